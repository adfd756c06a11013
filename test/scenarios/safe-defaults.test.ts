// What Terraform itself decides for these cases: the order of a replacement, which plan it shows, and what it saves.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { Ecs, roleArn } from "../support/ecs.ts";
import { raw, service, services, taskDefinitions } from "../support/hcl.ts";
import { Pipeline, variables } from "../support/pipeline.ts";
import { ecrImage } from "../support/preflight.ts";
import { scenario } from "../support/scenario.ts";
import { balancer, blueGreen, waited, web } from "../support/world.ts";

const ONCE = { converges: false };
const QUICK = { simulator: { stepMs: 10, minuteMs: 10 }, tolerate: ["task_definition"] };
const REPLACE = "-replace=aws_ecs_service.web";
const migrate = { before_release: [{ command: ["migrate"] }] };
const breaker = { deployment_circuit_breaker: [{ enable: true, rollback: true }] };
const shared = { ...web, ...migrate, managed_externally: ["containers.*.image"] };

/** The task definition "shop", whose container takes `app`, and a service on it for each of `names`. */
function stack(app: object, config: object, { label = "shop", names = ["web"] } = {}): string {
  const container = { name: "app", image: "shop:v1", portMappings: [{ containerPort: 80 }], ...app };
  const definition = {
    family: "shop",
    network_mode: "awsvpc",
    requires_compatibilities: ["FARGATE"],
    cpu: "256",
    memory: "512",
    execution_role_arn: roleArn("execution"),
    container_definitions: JSON.stringify([container]),
  };
  const task_definition = raw(`aws_ecs_task_definition.${label}.arn`);
  return (
    taskDefinitions({ [label]: definition }) +
    services(Object.fromEntries(names.map((name) => [name, { ...config, task_definition }])))
  );
}

async function until(isDone: () => boolean): Promise<void> {
  while (!isDone()) await sleep(20);
}

scenario(
  "the pipeline's image outlasts a replacement, and a rename that would lose it fails at plan",
  async ({ tf, sim }) => {
    const pipeline = new Pipeline(new Ecs(sim));
    await tf.apply(stack({}, shared), ONCE);
    pipeline.release("shop:v3");
    await tf.apply(undefined, { ...ONCE, args: [REPLACE] });
    await tf.run("taint", "aws_ecs_service.web");
    await tf.apply(stack({ cpu: 128 }, shared));
    assert.deepEqual([pipeline.running().image, pipeline.running().cpu], ["shop:v3", 128]);
    const migrated = sim.log
      .filter(({ operation }) => operation === "RunTask")
      .map(({ input }) => pipeline.copy(input.taskDefinition).containerDefinitions[0].image);
    assert.deepEqual(migrated, ["shop:v1", "shop:v3", "shop:v3"]);

    const names = /would lose the pipeline's.*image changes from shop:v1 to shop:v3/;
    assert.match(await tf.planFails(stack({}, shared).replace('name = "web"', 'name = "www"')), names);
    assert.match(await tf.planFails(stack({ name: "main" }, shared)), names);
    const typo = { ...shared, managed_externally: ["containers.ap.image"] };
    assert.match(await tf.planFails(stack({ cpu: 128 }, typo)), /has no container "ap"/);
  },
  QUICK,
);

scenario(
  "the plan of a shared service tells what the apply will do, and the apply does no more",
  async ({ tf, sim }) => {
    const ecs = new Ecs(sim);
    const pipeline = new Pipeline(ecs);
    const config = { ...shared, load_balancer: [balancer] };
    await tf.apply(stack({}, config), ONCE);
    assert.match(
      await tf.planFails(stack({ portMappings: [{ containerPort: 81 }] }, config)),
      /not map port 80/,
    );

    await tf.apply(stack({}, config, { label: "renamed" }), ONCE);
    const forced = { ...config, force_new_deployment: true };
    const on = (app: object) => stack(app, forced, { label: "renamed" });
    await tf.apply(on({}), ONCE);
    assert.equal(ecs.revision(), "shop:2");

    pipeline.release("shop:v3");
    await until(() => ecs.service().deployments.length === 1);
    const { warnings } = await tf.apply(on({ image: "shop:v2" }));
    assert.match(warnings.join(), /changes nothing that runs.*from shop:v3 to shop:v2/);
    assert.doesNotMatch(warnings.join(), /restart/);

    await tf.plan(on({ image: "shop:v2", cpu: 128 }));
    pipeline.deploy(pipeline.build({ environment: variables({ ADDED: "1" }) }));
    assert.match((await tf.run("apply", "saved.tfplan")).output, /has changed since the plan/);
    assert.match((await tf.plan()).warnings.join(), /app: ADDED is removed/);
    assert.deepEqual(pipeline.environment(), { ADDED: "1" });
  },
  QUICK,
);

scenario(
  "no release of ours passes over someone else's",
  async ({ tf, sim }) => {
    const ecs = new Ecs(sim);
    const pipeline = new Pipeline(ecs);
    const owned = { ...web, ...migrate };
    await tf.apply(stack({}, owned), ONCE);
    sim.inject({ kind: "observe", operation: "RunTask", onHit: () => pipeline.release("shop:v3") });
    assert.match(await tf.applyFails(stack({ image: "shop:v2" }, owned)), /Someone else released/);
    assert.equal(pipeline.running().image, "shop:v3");

    const ignoring = { ...owned, lifecycle: { ignore_changes: raw("[task_definition]") } };
    const error = await tf.planFails(stack({ image: "shop:v2" }, ignoring), REPLACE);
    assert.match(error, /would lose the revision that runs/);

    await until(() => ecs.service().deployments.length === 1);
    const lifecycleHooks = [{ targetType: "PAUSE", lifecycleStages: ["POST_SCALE_UP"] }];
    ecs.update({ deploymentConfiguration: { strategy: "BLUE_GREEN", lifecycleHooks } });
    pipeline.release("shop:unapproved");
    sim.log.length = 0;
    const impatient = { ...shared, timeouts: { update: "2s" } };
    assert.match(
      await tf.applyFails(stack({ cpu: 128 }, impatient)),
      /waiting for someone else's deployment/,
    );
    assert.deepEqual(
      sim.log.filter(({ operation }) => /RunTask|UpdateService/.test(operation)),
      [],
    );
  },
  { ...QUICK, simulator: { stepMs: 10 } },
);

scenario(
  "a release that must fail is stopped, and one that has failed is named",
  async ({ tf, sim }) => {
    const ecs = new Ecs(sim);
    const config = { ...waited, ...breaker };
    await tf.apply(stack({}, config), ONCE);
    ecs.writes();
    const missing = { image: ecrImage("shop:typo") };
    assert.match(await tf.planFails(stack(missing, config), REPLACE), /old one is not deleted/);
    assert.match(await tf.applyFails(), /shop:typo" does not exist.*preflight = "warn"/);
    assert.deepEqual(ecs.operations(), []);

    const unwaited = { ...web, ...breaker };
    await tf.apply(stack({ image: "shop:crash" }, unwaited), ONCE);
    await until(() => ecs.revision() === "shop:1");
    const { warnings } = await tf.plan(stack({ image: "shop:crash" }, { ...unwaited, desired_count: 3 }));
    assert.match(warnings.join(), /deployment that has failed.*tasks failed to start/);
  },
  QUICK,
);

scenario(
  "a service with a migration waits by default, and three services get three notices",
  async ({ tf, sim }) => {
    sim.setCommand("migrate", { exitCode: 0 });
    const names = ["web", "worker", "mailer"];
    const crashing = stack({ image: "shop:crash" }, { ...shared, ...breaker });
    assert.match(await tf.applyFails(crashing), /deployment of service "web" failed/);
    await tf.apply(stack({}, { ...web, ...migrate }, { names }), ONCE);
    const { warnings } = await tf.plan(stack({ image: "shop:v2" }, { ...web, ...migrate }, { names }));
    assert.deepEqual(
      warnings.map((each) => each.match(/^Service "(\w+)" will restart its tasks/)?.[1]).toSorted(),
      names.toSorted(),
    );
  },
  QUICK,
);

scenario(
  "leaving CODE_DEPLOY for the target group that has no traffic fails at plan",
  async ({ tf, sim }) => {
    await tf.apply(service(blueGreen), ONCE);
    new Ecs(sim).addDeploymentGroup();
    const released = { ...blueGreen, task_definition: "web:2" };
    await tf.apply(service(released), ONCE);
    const error = await tf.planFails(service({ ...released, deployment_controller: [{ type: "ECS" }] }));
    assert.match(error, /would leave the target group that has its traffic/);
  },
  QUICK,
);
