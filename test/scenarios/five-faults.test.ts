import assert from "node:assert/strict";
import { Ecs } from "../support/ecs.ts";
import { raw, service, services } from "../support/hcl.ts";
import { scenario } from "../support/scenario.ts";
import { blueGreen, onEc2, waited } from "../support/world.ts";

const strategy = (...names: string[]) => ({
  launch_type: null,
  capacity_provider_strategy: names.map((capacity_provider) => ({ capacity_provider, weight: 1 })),
});
const updated = (...names: string[]) =>
  Object.fromEntries(names.map((name) => [`aws_ecs_service.${name}`, "update"]));

scenario(
  "a blue/green service scales without a deployment, and releases through exactly one",
  async ({ tf, sim }) => {
    const ecs = new Ecs(sim);
    const changes = {
      image: { task_definition: "web:2", desired_count: 4 },
      network: { network_configuration: [{ subnets: ["subnet-f"] }] },
      platform: { platform_version: "1.3.0" },
      capacity: strategy("FARGATE_SPOT"),
    };
    const names = Object.keys(changes);
    const all = (change) =>
      services(Object.fromEntries(names.map((name) => [name, { ...blueGreen, ...change(name) }])));
    const scaled = { desired_count: 3, tags: { team: "a" } };

    await tf.apply(all(() => ({})));
    for (const name of names) ecs.addDeploymentGroup(name);
    assert.deepEqual((await tf.apply(all(() => scaled))).warnings, []);
    assert.deepEqual(
      names.flatMap((name) => ecs.releases(name)),
      [],
    );

    const { actions, warnings } = await tf.apply(all((name) => ({ ...scaled, ...changes[name] })));
    assert.deepEqual(actions, updated(...names));
    assert.equal(warnings.filter((each) => each.includes("will get a CodeDeploy deployment")).length, 4);
    assert.deepEqual(
      names.map((name) => ecs.releases(name).length),
      [1, 1, 1, 1],
    );
    assert.deepEqual([ecs.revision("image"), ecs.service("image").desiredCount], ["web:2", 4]);
    assert.deepEqual(ecs.service("network").networkConfiguration.awsvpcConfiguration.subnets, ["subnet-f"]);
    assert.equal(ecs.service("platform").platformVersion, "1.3.0");
    assert.equal(ecs.service("capacity").capacityProviderStrategy[0].capacityProvider, "FARGATE_SPOT");
  },
);

scenario(
  "a pipeline's release is no drift, and one variable replaces ignore_changes",
  async ({ tf, sim }) => {
    const ecs = new Ecs(sim);
    const owned = (names: string[]) => `
    variable "theirs" { default = ${JSON.stringify(names)} }
    ${services({
      web: { ...blueGreen, managed_externally: raw("var.theirs") },
      latest: { ...waited, task_definition: "web" },
    })}`;
    await tf.apply(owned(["task_definition", "desired_count"]));
    ecs.addDeploymentGroup();
    const release = ecs.release("web:2");
    ecs.update({ desiredCount: 7 });
    while (ecs.releaseStatus(release) !== "Succeeded") await new Promise((done) => setTimeout(done, 50));
    assert.match(ecs.service().loadBalancers[0].targetGroupArn, /green/);
    assert.deepEqual((await tf.plan()).actions, {});

    ecs.register("web:3");
    assert.deepEqual((await tf.apply(owned(["task_definition"]))).actions, updated("web", "latest"));
    assert.deepEqual(
      [ecs.service().desiredCount, ecs.revision(), ecs.revision("latest")],
      [2, "web:2", "web:3"],
    );
  },
);

scenario("capacity moves in place, and an inherited strategy is no diff", async ({ tf, sim }) => {
  const ecs = new Ecs(sim);
  ecs.setClusterDefault("FARGATE_SPOT");
  const moves = {
    to_provider: [{}, strategy("FARGATE")],
    add_spot: [strategy("FARGATE"), strategy("FARGATE", "FARGATE_SPOT")],
    launch_to_default: [{}, strategy()],
    own_to_default: [strategy("FARGATE"), strategy()],
  };
  const at = (step: number, more = {}) =>
    services({
      inherited: { ...waited, ...strategy() },
      ...Object.fromEntries(
        Object.entries(moves).map(([name, steps]) => [name, { ...waited, ...steps[step] }]),
      ),
      ...more,
    });
  const providers = (name) =>
    (ecs.service(name).capacityProviderStrategy ?? []).map((each) => each.capacityProvider).sort();

  await tf.apply(at(0));
  assert.deepEqual((await tf.apply(at(1))).actions, updated(...Object.keys(moves)));
  assert.deepEqual(Object.keys(moves).map(providers), [
    ["FARGATE"],
    ["FARGATE", "FARGATE_SPOT"],
    ["FARGATE_SPOT"],
    ["FARGATE_SPOT"],
  ]);

  ecs.setClusterDefault("FARGATE");
  assert.deepEqual((await tf.apply(at(1, { to_provider: waited }))).actions, updated("to_provider"));
  assert.equal(ecs.service("to_provider").launchType, "FARGATE");
});

scenario(
  "renaming placement_strategy changes nothing, and reordering restarts nothing",
  async ({ tf, sim }) => {
    const ecs = new Ecs(sim);
    const order = [
      { type: "spread", field: "host" },
      { type: "binpack", field: "memory" },
    ];
    await tf.apply(service({ ...onEc2, placement_strategy: order }));
    const tasks = ecs.tasks();
    assert.match(
      (await tf.plan(service({ ...onEc2, ordered_placement_strategy: order }))).output,
      /No changes\./,
    );

    const { actions, warnings } = await tf.apply(
      service({ ...onEc2, ordered_placement_strategy: order.toReversed() }),
    );
    assert.deepEqual([actions, warnings, ecs.tasks()], [updated("web"), [], tasks]);
    assert.deepEqual(
      ecs.service().placementStrategy.map(({ type }) => type),
      ["binpack", "spread"],
    );
  },
);

scenario("create sends the percentages beside a disabled circuit breaker", async ({ tf, sim }) => {
  const percentages = { deployment_minimum_healthy_percent: 50, deployment_maximum_percent: 100 };
  await tf.apply(
    service({ ...waited, ...percentages, deployment_circuit_breaker: [{ enable: false, rollback: false }] }),
  );
  const [{ operation, input }, ...others] = new Ecs(sim).writes();
  const { minimumHealthyPercent, maximumPercent } = input.deploymentConfiguration;
  assert.deepEqual(
    [operation, minimumHealthyPercent, maximumPercent, others],
    ["CreateService", 50, 100, []],
  );
});
