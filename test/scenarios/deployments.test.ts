import assert from "node:assert/strict";
import { Ecs } from "../support/ecs.ts";
import { atApply, raw, service, services } from "../support/hcl.ts";
import { scenario } from "../support/scenario.ts";
import { balancer, waited, web } from "../support/world.ts";

const guarded = { ...waited, deployment_circuit_breaker: [{ enable: true, rollback: true }] };

scenario(
  "a rollback fails the apply and quotes the tasks, and state holds what runs",
  async ({ tf, sim }) => {
    await tf.apply(service(guarded));
    const error = await tf.applyFails(
      service({ ...guarded, task_definition: new Ecs(sim).register("crash") }),
    );
    assert.match(error, /was rolled back.*tasks of web:3 stopped.*exited with code 1/);
    assert.equal((await tf.state()).task_definition, "web:1");
    assert.match(tf.log(), /web: web:3, 0 of 2 tasks running/);
  },
);

scenario("a slow first start is kept, and the next apply resumes the wait", async ({ tf, sim }) => {
  const slow = { ...waited, task_definition: new Ecs(sim).register("stuck"), timeouts: { create: "3s" } };
  const { warnings } = await tf.apply(service(slow), { converges: false });
  assert.match(warnings.join(), /not steady yet after 3s/);
  assert.equal(tf.instances()[0].status, undefined);

  sim.inject({
    kind: "observe",
    operation: "DescribeServices",
    skip: 2,
    onHit: () => sim.setImage("stuck", "healthy"),
  });
  assert.match((await tf.apply()).output, /deployment_status += "IN_PROGRESS" -> "COMPLETED"/);
  assert.deepEqual(new Ecs(sim).operations(), ["CreateService"]);
});

scenario("Ctrl-C ends a wait within two seconds, and sigint_rollback rolls back", async ({ tf, sim }) => {
  const ecs = new Ecs(sim);
  await tf.apply(service(waited));
  tf.write("main.tf", service({ ...waited, sigint_rollback: true, task_definition: ecs.register("stuck") }));
  const isWaiting = new Promise((onHit) => {
    const when = () => sim.log.some(({ operation }) => operation === "UpdateService");
    sim.inject({ kind: "observe", when, skip: 4, onHit });
  });
  const running = await tf.start("apply", "-auto-approve");
  await isWaiting;
  const interrupted = Date.now();
  running.interrupt("SIGINT");
  const { code, output } = await running.done;

  assert.ok(sim.log.at(-1).at - interrupted < 2000);
  assert.equal(code, 1);
  assert.match(output, /interrupted and is rolling back/);
  assert.deepEqual(ecs.operations(), ["CreateService", "UpdateService", "StopServiceDeployment"]);
});

scenario(
  "name_prefix makes create_before_destroy work, and a fixed name says why it cannot",
  async ({ tf, sim }) => {
    const lifecycle = { create_before_destroy: true };
    const both = services({
      fixed: { ...web, lifecycle },
      prefixed: { ...web, name: null, name_prefix: "web-", lifecycle },
    });
    await tf.apply(both);
    const old = (await tf.state("aws_ecs_service.prefixed")).name;
    const error = await tf.applyFails(
      both,
      "-replace=aws_ecs_service.fixed",
      "-replace=aws_ecs_service.prefixed",
    );
    assert.match(error, /"fixed" is taken.*import.*name_prefix/);
    const { name } = await tf.state("aws_ecs_service.prefixed");
    assert.notEqual(name, old);
    assert.deepEqual(new Ecs(sim).activeServices().sort(), ["fixed", name]);
  },
);

scenario(
  "timestamp() in triggers redeploys once an apply, and an unknown provider updates in place",
  async ({ tf, sim }) => {
    const ecs = new Ecs(sim);
    const stamped = { ...web, force_new_deployment: true, triggers: { stamp: raw("uuid()") } };
    const late = {
      ...web,
      launch_type: null,
      capacity_provider_strategy: [{ capacity_provider: atApply("FARGATE_SPOT"), weight: 1 }],
    };
    await tf.apply(services({ stamped, late: web }), { converges: false });
    const updates = () =>
      ecs
        .writes()
        .flatMap(({ input }) => input.service ?? [])
        .sort();
    for (const expected of [["late", "stamped"], ["stamped"]]) {
      const { actions } = await tf.apply(services({ stamped, late }), { converges: false });
      assert.deepEqual([Object.values(actions), updates()], [["update", "update"], expected]);
    }
  },
);

scenario("every fault of a configuration is reported at once, and nothing is sent", async ({ tf, sim }) => {
  const error = await tf.planFails(
    service({
      ...web,
      desired_count: -1,
      managed_externally: ["desired_cont"],
      deployment_configuration: [{ strategy: "LINEAR" }],
      load_balancer: [balancer],
    }),
  );
  assert.match(error, /desired_count must be a whole number/);
  assert.match(error, /Did you mean "desired_count"/);
  assert.match(error, /LINEAR needs advanced_configuration/);
  assert.deepEqual(sim.log, []);
});

scenario(
  "ignore_changes still works, for a list, for all, and for a strategy beside a launch type",
  async ({ tf, sim }) => {
    const ecs = new Ecs(sim);
    const ignoring = (what: string, more = {}) => ({
      ...web,
      ...more,
      lifecycle: { ignore_changes: raw(what) },
    });
    const rich = { tags: { a: "b" }, enable_execute_command: true, health_check_grace_period_seconds: 5 };
    const config = (desired_count: number) =>
      services({
        some: ignoring("[capacity_provider_strategy, task_definition]", { desired_count }),
        all: ignoring("all", { ...rich, desired_count }),
      });
    await tf.apply(config(2));
    const capacityProviderStrategy = [{ capacityProvider: "FARGATE_SPOT", weight: 1 }];
    for (const name of ["some", "all"])
      ecs.update({ capacityProviderStrategy, taskDefinition: "web:2", forceNewDeployment: true }, name);
    ecs.writes();
    assert.deepEqual((await tf.apply(config(3))).actions, { "aws_ecs_service.some": "update" });
    assert.deepEqual(
      ecs.writes().map(({ input }) => Object.keys(input).sort()),
      [["cluster", "desiredCount", "service"]],
    );
  },
);
