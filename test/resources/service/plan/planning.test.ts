import assert from "node:assert/strict";
import { UNKNOWN } from "../../../../src/terraform/value.ts";
import { ecsArn, roleArn, targetGroupArn } from "../../../support/ecs.ts";
import { balancer, blueGreen, onEc2, story, waited, web } from "../../../support/world.ts";

const spot = [{ capacity_provider: "FARGATE_SPOT", weight: 1 }];
const onSpot = { ...waited, launch_type: null, capacity_provider_strategy: spot };
const noCapacity = { ...waited, launch_type: null };
const breaker = [{ enable: true, rollback: true }];
const hiding = (values) => ({ obscure: (config) => ({ ...config, ...values }) });

story("a restart gets one warning that names its causes, and other changes get none", async ({ core }) => {
  await core.apply(web);
  const quiet = { ...web, desired_count: 5, tags: { a: "b" }, enable_execute_command: true };
  assert.deepEqual((await core.plan(quiet)).warnings, []);
  assert.deepEqual(
    (await core.plan({ ...quiet, task_definition: "web:2", load_balancer: [balancer] })).warnings,
    [
      'Service "web" will restart its tasks. Changing task_definition and load_balancer starts a deployment that replaces them.',
    ],
  );
});

story("a replacement says which argument forces it, why, and at what cost", async ({ core }) => {
  await core.apply(web);
  const { action, warnings } = await core.plan({ ...web, launch_type: "EC2" });
  assert.equal(action, "replace");
  assert.equal(warnings.length, 1);
  assert.match(
    warnings[0],
    /^launch_type: .*launch_type forces it: .*created with FARGATE.*downtime.*autoscaling/s,
  );

  const guarded = { ...web, name: "www", prevent_replacement: true };
  assert.match(await core.fails(guarded), /^name: .*prevent_replacement is on.*name forces it/s);
  assert.match(await core.fails(guarded, hiding({ prevent_replacement: UNKNOWN })), /may be on/);
});

story("only what AWS cannot change in place replaces", async ({ core }) => {
  await core.apply(blueGreen);
  const registry = [{ registry_arn: "arn:aws:servicediscovery:us-east-1:123456789012:service/srv-1" }];
  const elsewhere = [{ ...balancer, target_group_arn: targetGroupArn("third") }];
  const underEcs = { deployment_controller: [{ type: "ECS" }] };
  const actionOf = async (change) => (await core.plan({ ...blueGreen, ...change })).action;
  assert.equal(await actionOf({ cluster: "other" }), "replace");
  assert.equal(await actionOf({ region: "eu-west-1" }), "replace");
  assert.equal(await actionOf({ service_registries: registry }), "replace");
  assert.equal(await actionOf({ load_balancer: elsewhere }), "replace");
  assert.equal(
    await actionOf({ ...underEcs, service_registries: registry, load_balancer: elsewhere }),
    "update",
  );
});

story("names equal their ARNs, and defaults equal nothing", async ({ core }) => {
  await core.apply(web);
  const equivalent = {
    ...web,
    cluster: ecsArn("cluster/main"),
    task_definition: ecsArn("task-definition/web:1"),
    platform_version: "LATEST",
    iam_role: roleArn("aws-service-role/ecs.amazonaws.com/AWSServiceRoleForECS"),
    propagate_tags: "NONE",
    health_check_grace_period_seconds: 0,
    deployment_maximum_percent: 200,
    force_new_deployment: false,
    managed_externally: [],
    tags: {},
  };
  assert.equal((await core.plan(equivalent)).action, "none");
});

story("an unknown replaces only in an immutable field, with a warning", async ({ core }) => {
  await core.apply(web);
  assert.equal(
    (await core.plan(web, hiding({ network_configuration: UNKNOWN, launch_type: UNKNOWN }))).action,
    "update",
  );
  const { action, warnings } = await core.plan(web, hiding({ cluster: UNKNOWN }));
  assert.equal(action, "replace");
  assert.match(warnings[0], /cluster is not known until apply/);
  assert.match(
    await core.fails(web, hiding({ managed_externally: [UNKNOWN] })),
    /managed_externally is not known yet/,
  );
});

story("real drift shows, and is put right", async ({ core, ecs, sim }) => {
  await core.apply({ ...waited, tags: { team: "a" } });
  ecs.update({
    taskDefinition: "web:2",
    enableExecuteCommand: true,
    deploymentConfiguration: { maximumPercent: 150 },
  });
  sim.call("TagResource", { resourceArn: ecs.service().serviceArn, tags: [{ key: "stray", value: "x" }] });
  await core.apply({ ...waited, tags: { team: "a" } });
  const { enableExecuteCommand, deploymentConfiguration } = ecs.service();
  assert.deepEqual(
    [ecs.revision(), enableExecuteCommand, deploymentConfiguration.maximumPercent],
    ["web:1", false, 200],
  );
  assert.deepEqual(ecs.tags(), { team: "a" });
});

story("a saved plan leaves alone what someone else changed since", async ({ core, ecs }) => {
  await core.apply(waited);
  ecs.writes();
  const meanwhile = () => ecs.update({ desiredCount: 7 });
  await core.attempt({ ...waited, task_definition: "web:2" }, { meanwhile });
  assert.deepEqual(ecs.writes()[0].input, {
    cluster: ecsArn("cluster/main"),
    service: "web",
    taskDefinition: "web:2",
  });
  assert.equal(ecs.service().desiredCount, 7);
});

story(
  "any argument can be managed externally, and comes back when taken off the list",
  async ({ core, ecs }) => {
    const shared = {
      ...waited,
      managed_externally: ["network_configuration", "capacity_provider_strategy", "tags", "alarms"],
    };
    await core.apply({ ...shared, tags: { a: "1" } });
    ecs.update({
      forceNewDeployment: true,
      capacityProviderStrategy: [{ capacityProvider: "FARGATE_SPOT", weight: 1 }],
      networkConfiguration: { awsvpcConfiguration: { subnets: ["subnet-f"] } },
      deploymentConfiguration: { alarms: { alarmNames: ["x"], enable: true, rollback: true } },
    });
    const { action, warnings } = await core.plan({ ...shared, tags: { a: "2" } });
    assert.deepEqual([action, warnings], ["none", []]);

    await core.apply({ ...waited, tags: { a: "2" } });
    const { launchType, networkConfiguration } = ecs.service();
    assert.deepEqual(
      [launchType, networkConfiguration.awsvpcConfiguration.subnets.length, ecs.tags()],
      ["FARGATE", 3, { a: "2" }],
    );
  },
);

story(
  "a bare family follows the latest revision, even one that the same apply registers",
  async ({ core, ecs }) => {
    await core.apply({ ...waited, task_definition: "web:2" });
    const bare = { ...waited, task_definition: "web" };
    const { action, warnings } = await core.plan(bare);
    assert.equal(action, "none");
    assert.match(warnings[0], /same apply.*\.arn/s);

    await core.apply({ ...bare, desired_count: 3 }, { meanwhile: () => ecs.register("web:3") });
    assert.equal(ecs.revision(), "web:3");
    ecs.register("web:4");
    await core.apply({ ...bare, desired_count: 3 });
    assert.equal(ecs.revision(), "web:4");
  },
);

story(
  "protection that we configured is reset when removed, and someone else's stays",
  async ({ core, ecs }) => {
    await core.apply({ ...web, deployment_circuit_breaker: breaker });
    ecs.update({ deploymentConfiguration: { alarms: { alarmNames: ["x"], enable: true, rollback: true } } });
    assert.deepEqual((await core.apply(web)).warnings, []);
    const { alarms, deploymentCircuitBreaker } = ecs.service().deploymentConfiguration;
    assert.deepEqual([alarms.enable, deploymentCircuitBreaker.enable], [true, false]);
  },
);

story("without a record, protection is kept with a warning", async ({ core, another }) => {
  await core.apply({ ...web, deployment_circuit_breaker: breaker });
  const adopter = another();
  await adopter.import("main/web");
  const { action, warnings } = await adopter.plan(web);
  assert.equal(action, "none");
  assert.match(warnings[0], /keeps protection.*deployment_circuit_breaker/);
});

story("rebalancing that ECS turned on gives way to a change that excludes it", async ({ core, ecs }) => {
  await core.apply(web);
  assert.equal(ecs.service().availabilityZoneRebalancing, "ENABLED");
  const tight = { ...web, deployment_maximum_percent: 100, deployment_minimum_healthy_percent: 50 };
  assert.equal((await core.apply(tight)).planned.availability_zone_rebalancing, "DISABLED");
});

story("an inherited strategy is no diff, even after the cluster's default changes", async ({ core, ecs }) => {
  ecs.setClusterDefault("FARGATE_SPOT");
  await core.apply(noCapacity);
  ecs.setClusterDefault("FARGATE");
  assert.equal((await core.plan(noCapacity)).action, "none");
  assert.equal((await core.plan(waited)).action, "replace");
});

story(
  "without a cluster default, removed capacity returns to the first launch type or stays",
  async ({ core, ecs, another }) => {
    await core.apply(waited);
    assert.equal((await core.plan(noCapacity)).action, "none");
    await core.apply(onSpot);
    await core.apply(noCapacity);
    assert.equal(ecs.service().launchType, "FARGATE");

    const other = another();
    await other.apply({ ...onSpot, name: "spot" });
    assert.match((await other.apply({ ...noCapacity, name: "spot" })).warnings[0], /keeps its capacity/);
    assert.equal(ecs.service("spot").capacityProviderStrategy.length, 1);
  },
);

story("a cluster default that the same apply sets is used", async ({ core, ecs }) => {
  await core.apply(waited);
  await core.apply(
    { ...noCapacity, desired_count: 3 },
    { meanwhile: () => ecs.setClusterDefault("FARGATE_SPOT") },
  );
  assert.equal(ecs.service().capacityProviderStrategy[0].capacityProvider, "FARGATE_SPOT");
});

for (const defaults of [[], ["FARGATE"]]) {
  story(
    `an unknown first launch type warns, fails honestly and is then known (default: [${defaults}])`,
    async ({ core, ecs, another }) => {
      await core.apply(onSpot);
      ecs.setClusterDefault(...defaults);
      const adopter = another();
      await adopter.import("main/web");
      assert.match((await adopter.plan(waited)).warnings.join(), /may not be able to return to FARGATE/);
      assert.match(await adopter.fails(waited), /cannot return to the FARGATE launch type/);
      assert.equal((await adopter.apply(waited)).action, "replace");
    },
  );
}

story(
  "force_new_deployment redeploys once when switched on or triggered, and never for count or tags",
  async ({ core, ecs }) => {
    const restarts = async (config) => {
      const before = ecs.tasks();
      await core.apply({ ...waited, ...config });
      return !before.every((task) => ecs.tasks().includes(task));
    };
    await core.apply(waited);
    const forced = { force_new_deployment: true, desired_count: 3, tags: { a: "b" } };
    assert.equal(await restarts({ triggers: { n: "0" } }), false);
    assert.equal(await restarts({ force_new_deployment: true }), true);
    assert.equal(await restarts(forced), false);
    assert.equal(await restarts({ ...forced, triggers: { n: "1" } }), true);
    assert.equal(await restarts(forced), false);
    assert.equal(await restarts({ ...forced, enable_execute_command: true }), true);
  },
);

story(
  "the first apply after an import never redeploys, and a later one does",
  async ({ core, ecs, another }) => {
    await core.apply(waited);
    const forced = { ...web, force_new_deployment: true, triggers: { n: "1" } };
    const [eager, patient] = [another(), another()];
    await eager.import(ecsArn("service/main/web"));
    await patient.import("main/web@us-east-1");
    ecs.writes();
    await eager.apply(forced);
    await patient.apply(web);
    assert.deepEqual(ecs.operations(), []);
    await patient.apply(forced);
    assert.deepEqual(ecs.operations(), ["UpdateService"]);
  },
);

story("a bad import says what to type", async ({ core }) => {
  for (const id of ["web", "a/b/c", ecsArn("service/web"), ecsArn("task/main/1"), ""]) {
    assert.match((await core.import(id))[0], /Invalid import id.*shop\/cart/s);
  }
  assert.match((await core.import("main/nope"))[0], /no active service "nope"/);
});

story(
  "a namespace that reads back as an ARN is no diff, and a move to another is",
  async ({ core, ecs }) => {
    const service = [{ port_name: "http", client_alias: [{ port: 80 }] }];
    const inside = (namespace) => ({
      ...waited,
      service_connect_configuration: [{ enabled: true, namespace, service }],
    });
    await core.apply(inside("mesh"));
    assert.match((await core.apply(inside("other"))).warnings[0], /will restart/);
    ecs.update({
      serviceConnectConfiguration: {
        enabled: true,
        namespace: "third",
        services: [{ portName: "http", clientAliases: [{ port: 80 }] }],
      },
    });
    assert.equal((await core.apply(inside("other"))).action, "update");
  },
  { namespaceArns: true },
);

story("an EXTERNAL service refuses at plan what belongs to its task sets", async ({ core }) => {
  const external = { ...waited, task_definition: null, deployment_controller: [{ type: "EXTERNAL" }] };
  // ECS creates no such service with a network, but one that was under its own controller keeps it.
  await core.apply(waited);
  await core.apply(external);
  const moved = { ...external, network_configuration: [{ subnets: ["subnet-f"] }] };
  assert.match(await core.fails(moved), /^network_configuration: .*belongs to the task set/);
  assert.equal((await core.plan({ ...external, network_configuration: [] })).action, "none");
});

story("a controller that is omitted still judges the change", async ({ core }) => {
  await core.apply(blueGreen);
  const unsaid = { ...blueGreen, deployment_controller: [] };
  assert.equal((await core.plan(unsaid)).action, "none");
  assert.match(
    await core.fails({ ...unsaid, deployment_circuit_breaker: breaker }),
    /needs the ECS controller/,
  );
});

story(
  "our strategy can give way to a cluster default that changes in the same apply",
  async ({ core, ecs }) => {
    ecs.setClusterDefault("FARGATE_SPOT");
    await core.apply(onSpot);
    await core.apply(noCapacity, { meanwhile: () => ecs.setClusterDefault("FARGATE") });
    assert.equal(ecs.service().capacityProviderStrategy[0].capacityProvider, "FARGATE");
  },
);

story("a replacement is refused when it would lose a cluster that was omitted", async ({ core }) => {
  await core.apply(web);
  assert.match(
    (await core.plan({ ...web, cluster: null, name: "www" })).errors[0],
    /the cluster "default".*Set cluster = "main"/,
  );
});

story(
  "a load balancer changes in place on a service with its own role, which ECS then swaps",
  async ({ core, ecs }) => {
    const withRole = (name) => ({
      ...onEc2,
      iam_role: "ecs",
      load_balancer: [{ ...balancer, target_group_arn: targetGroupArn(name) }],
    });
    await core.apply(withRole("blue"));
    assert.equal((await core.apply(withRole("green"))).action, "update");
    assert.match(ecs.service().roleArn, /AWSServiceRoleForECS$/);
  },
);

story("a bare family that cannot be looked up is sent with the next update", async ({ core, ecs, sim }) => {
  await core.apply(waited);
  sim.inject({ kind: "deny", operation: "DescribeTaskDefinition", times: Infinity });
  const { warnings } = await core.apply({ ...waited, task_definition: "web", desired_count: 3 });
  assert.match(warnings[0], /may not run the latest revision/);
  assert.equal(ecs.revision(), "web:2");
});
