import assert from "node:assert/strict";
import { UNKNOWN } from "../../../../src/terraform/value.ts";
import { ecsArn, type GroupOptions, targetGroupArn } from "../../../support/ecs.ts";
import { balancer, blueGreen, MINUTE, story, type World, waited } from "../../../support/world.ts";

const v2 = { ...blueGreen, task_definition: "web:2" };
const realMinutes = { minuteMs: MINUTE };
const hooksOf = ({ sim, ecs }: World, earlier: string[]) =>
  sim.appSpec(ecs.releases().find((id) => !earlier.includes(id))).Hooks;

async function setUp({ core, ecs }: World, group?: GroupOptions, config = blueGreen) {
  await core.apply(config);
  ecs.addDeploymentGroup("web", group);
  ecs.writes();
}

story("the AppSpec restates what would otherwise be reset", async (world) => {
  const pinned = {
    ...blueGreen,
    launch_type: null,
    platform_version: "1.3.0",
    capacity_provider_strategy: [{ capacity_provider: "FARGATE_SPOT", weight: 2 }],
  };
  await setUp(world, {}, pinned);
  await world.core.apply({ ...pinned, load_balancer: [{ ...balancer, container_port: 8080 }] });
  assert.deepEqual(world.sim.appSpec(world.ecs.releases()[0]).Resources[0].TargetService.Properties, {
    TaskDefinition: ecsArn("task-definition/web:1"),
    LoadBalancerInfo: { ContainerName: "app", ContainerPort: 8080 },
    PlatformVersion: "1.3.0",
    NetworkConfiguration: {
      AwsvpcConfiguration: {
        Subnets: ["subnet-a", "subnet-b", "subnet-c"],
        SecurityGroups: ["sg-1"],
        AssignPublicIp: "DISABLED",
      },
    },
    CapacityProviderStrategy: [{ CapacityProvider: "FARGATE_SPOT", Base: 0, Weight: 2 }],
  });
});

story("hooks carry over from JSON and YAML, unless code_deploy names its own", async (world) => {
  const { core, ecs, pass } = world;
  const piped = { ...blueGreen, managed_externally: ["task_definition"], force_new_deployment: true };
  await setUp(world, {}, piped);
  const redeployed = async (n: string, more = {}) => {
    pass();
    const earlier = ecs.releases();
    await core.apply({ ...piped, triggers: { n }, ...more });
    return hooksOf(world, earlier);
  };
  ecs.release("web:2", { hooks: [{ BeforeAllowTraffic: "smoke" }] });
  assert.deepEqual(await redeployed("1"), [{ BeforeAllowTraffic: "smoke" }]);
  assert.equal(ecs.revision(), "web:2");

  pass();
  ecs.releaseAppSpec(`version: 0.0
Resources:
  - TargetService:
      Type: AWS::ECS::Service
      Properties:
        TaskDefinition: "${ecsArn("task-definition/web:1")}"
        LoadBalancerInfo:
          ContainerName: app
          ContainerPort: 80
Hooks:
  - AfterInstall: "migrate"
`);
  assert.deepEqual(await redeployed("2"), [{ AfterInstall: "migrate" }]);
  assert.deepEqual(await redeployed("3", { code_deploy: [{ hooks: { BeforeInstall: "own" } }] }), [
    { BeforeInstall: "own" },
  ]);
  assert.deepEqual((await redeployed("4", { code_deploy: [{ hooks: {} }] })) ?? [], []);
});

story("hooks that cannot be read refuse the release before anything is sent", async (world) => {
  await setUp(world);
  world.ecs.release("web:1");
  world.pass();
  world.sim.inject({ kind: "deny", operation: "GetApplicationRevision", times: Infinity });
  assert.match(await world.core.fails({ ...v2, desired_count: 3 }), /hooks .* cannot be read.*hooks = \{\}/s);
  assert.deepEqual(world.ecs.operations(), []);
});

story("a named group needs no discovery, and must be this service's", async (world) => {
  const { core, sim, ecs, another } = world;
  await setUp(world);
  await another().apply({ ...blueGreen, name: "api" });
  ecs.addDeploymentGroup("api");
  sim.inject({ kind: "deny", operation: "ListApplications", times: Infinity });
  const named = (name, more = {}) => ({
    ...v2,
    code_deploy: [{ application: name, deployment_group: name, ...more }],
  });
  assert.match(await core.fails(v2), /cannot be looked up.*code_deploy/s);
  assert.match(await core.fails(named("api")), /deploys another service/);
  assert.match(await core.fails(named("nope")), /does not exist/);

  const deployment_config_name = "CodeDeployDefault.ECSCanary10Percent5Minutes";
  await core.apply(named("web", { deployment_config_name }));
  assert.equal(ecs.writes().at(-1).input.deploymentConfigName, deployment_config_name);
});

story("a service without a group says so", async ({ core }) => {
  await core.apply(blueGreen);
  assert.match(await core.fails(v2), /has no CodeDeploy deployment group.*Nothing was changed/s);
});

story("a denied look-up never turns a swap into a replacement", async (world) => {
  await setUp(world);
  world.ecs.release("web:1");
  world.pass();
  world.sim.inject({ kind: "deny", operation: /Application|DeploymentGroups/, times: Infinity });
  const { action, warnings } = await world.core.plan(blueGreen);
  assert.equal(action, "none");
  assert.match(warnings[0], /usual swap/);
});

story("a failed release fails the apply with its reasons, and stays pending", async (world) => {
  await setUp(world);
  const broken = {
    ...blueGreen,
    wait_for_steady_state: false,
    desired_count: 3,
    code_deploy: [{ hooks: { AfterInstall: "fail" } }],
    task_definition: "web:2",
  };
  assert.match(
    await world.core.fails(broken),
    /CodeDeploy deployment d-\w+ of service "web" failed.*HOOK.*is on web:1/s,
  );
  assert.deepEqual([world.core.state.task_definition, world.core.state.desired_count], ["web:1", 3]);
  world.ecs.writes();
  await world.core.apply({ ...broken, code_deploy: [] });
  assert.deepEqual(world.ecs.operations(), ["CreateDeployment"]);
});

story(
  "someone else's deployment is waited out, and what it released is kept",
  async (world) => {
    const piped = { ...blueGreen, managed_externally: ["task_definition"] };
    await setUp(world, { terminationMinutes: 5 }, piped);
    const theirs = world.ecs.release("web:2");
    await world.core.apply({ ...piped, platform_version: "1.3.0" });
    assert.deepEqual([world.ecs.releaseStatus(theirs), world.ecs.revision()], ["Succeeded", "web:2"]);
    assert.deepEqual(world.ecs.operations(), ["CreateDeployment"]);
  },
  realMinutes,
);

story(
  "one that cannot end in time fails at once, with the commands",
  async (world) => {
    await setUp(world, { terminationMinutes: 120 });
    const theirs = world.ecs.release("web:1");
    const start = world.now();
    const error = await world.core.fails(v2);
    assert.match(
      error,
      new RegExp(`continue-deployment .*${theirs} .*TERMINATION_WAIT.*stop-deployment .*${theirs}`, "s"),
    );
    assert.ok(world.now() - start < 5000);
    assert.deepEqual(world.ecs.operations(), []);
  },
  realMinutes,
);

story(
  "the apply ends when traffic has moved, unless old tasks hold a removed subnet",
  async (world) => {
    const { core, ecs, pass } = world;
    await setUp(world, { terminationMinutes: 10 });
    await core.apply(v2);
    assert.deepEqual(
      ecs.releases().map((id) => ecs.releaseStatus(id)),
      ["InProgress"],
    );
    pass();
    await core.apply({
      ...v2,
      network_configuration: [{ subnets: ["subnet-a"], security_groups: ["sg-1"] }],
    });
    assert.deepEqual(
      ecs.releases().map((id) => ecs.releaseStatus(id)),
      ["Succeeded", "Succeeded"],
    );
  },
  realMinutes,
);

story(
  "a release that needs approval says so, and is resumed rather than repeated",
  async (world) => {
    const { core, ecs, sim } = world;
    await setUp(world, { approval: true });
    assert.match(await core.fails(v2), /timed out.*needs your approval.*READY_WAIT/s);
    assert.match(core.progress.join("\n"), /needs your approval/);
    const [deploymentId] = ecs.releases();
    await core.apply(v2, {
      meanwhile: () => sim.call("ContinueDeployment", { deploymentId, deploymentWaitType: "READY_WAIT" }),
    });
    assert.deepEqual(ecs.operations(), ["CreateDeployment"]);
  },
  realMinutes,
);

for (const task_definition of ["web:1", "web:2"]) {
  story(
    `our own stuck release gives way to ${task_definition}`,
    async (world) => {
      const { core, ecs, pass } = world;
      await setUp(world);
      await core.fails({ ...blueGreen, task_definition: ecs.register("stuck") });
      const [stuck] = ecs.releases();
      await core.apply({ ...blueGreen, task_definition });
      pass();
      assert.deepEqual([ecs.releaseStatus(stuck), ecs.revision()], ["Stopped", task_definition]);
    },
    realMinutes,
  );
}

story("the apply of a release reads each revision once", async (world) => {
  const { core, sim } = world;
  await setUp(world);
  let planned = 0;
  await core.apply(v2, {
    meanwhile: () => {
      planned = sim.log.length;
    },
  });
  const reads = sim.log.slice(planned).filter(({ operation }) => operation === "DescribeTaskDefinition");
  assert.deepEqual(reads.map(({ input }) => input.taskDefinition).sort(), ["web:1", "web:2"]);
});

story("an INACTIVE running revision cannot be released again, but still scales", async (world) => {
  await setUp(world);
  world.sim.call("DeregisterTaskDefinition", { taskDefinition: "web:1" });
  await world.core.apply({ ...blueGreen, desired_count: 3 });
  assert.match(
    await world.core.fails({ ...blueGreen, platform_version: "1.3.0" }),
    /running revision, web:1, was deregistered/,
  );
});

story(
  "sigint_rollback stops our release, and never another's",
  async (world) => {
    const { core, ecs, sim, pass } = world;
    await setUp(world);
    const stuck = ecs.register("stuck");
    const careful = { ...blueGreen, sigint_rollback: true, task_definition: stuck };
    const interruptSoon = () =>
      sim.inject({ kind: "observe", operation: "GetDeployment", skip: 3, onHit: () => core.interrupt() });
    interruptSoon();
    assert.match(await core.fails(careful), /is rolling back/);
    assert.deepEqual(ecs.operations(), ["CreateDeployment", "StopDeployment"]);

    pass();
    ecs.release(stuck);
    interruptSoon();
    assert.match(await core.fails({ ...careful, task_definition: "web:2" }), /was interrupted/);
    assert.deepEqual(ecs.operations(), []);
  },
  realMinutes,
);

story(
  "a controller changes in place, alone in its call, with its blockers cleared first",
  async ({ core, ecs }) => {
    const rolling = { ...waited, load_balancer: [balancer], deployment_controller: [{ type: "ECS" }] };
    await core.apply({ ...rolling, deployment_circuit_breaker: [{ enable: true, rollback: true }] });
    const sent = () =>
      ecs.writes().map(({ input: { cluster, service, ...rest } }) => Object.keys(rest).sort().join());
    sent();
    await core.apply(v2);
    assert.deepEqual(sent(), ["deploymentConfiguration,taskDefinition", "deploymentController"]);
    await core.apply(rolling);
    assert.deepEqual(sent(), ["deploymentController", "taskDefinition"]);
  },
);

for (const enabled of [true, false]) {
  story(
    `a failure after traffic has moved is never green on retry (rollback ${enabled ? "on" : "off"})`,
    async (world) => {
      const { core, ecs } = world;
      await setUp(world, { autoRollbackConfiguration: { enabled, events: ["DEPLOYMENT_FAILURE"] } });
      const checked = (lambda) => ({ ...v2, code_deploy: [{ hooks: { AfterAllowTraffic: lambda } }] });
      await core.fails(checked("fail"));
      assert.equal(core.state.task_definition, enabled ? "web:1" : "web:2");
      assert.match(await core.fails(checked("fail")), /HOOK/);
      await core.apply(checked("pass"));
      assert.equal(ecs.revision(), "web:2");
    },
  );
}

story("a misspelt or deleted group never turns a swap into a replacement", async (world) => {
  const { core, sim, pass } = world;
  await setUp(world);
  await core.apply(v2);
  pass();
  const misspelt = { ...v2, code_deploy: [{ application: "web", deployment_group: "wbe" }] };
  assert.deepEqual((await core.apply(misspelt)).warnings, []);
  sim.call("DeleteDeploymentGroup", { applicationName: "web", deploymentGroupName: "web" });
  const { action, warnings } = await core.plan(misspelt);
  assert.equal(action, "none");
  assert.match(warnings[0], /usual swap/);
});

story("leaving CODE_DEPLOY after a swap has to stay on the live target group", async (world) => {
  const { core, ecs, pass } = world;
  await setUp(world);
  await core.apply(v2);
  pass();
  ecs.writes();
  const live = ecs.service().loadBalancers[0].targetGroupArn;
  const on = (target_group_arn: string) => ({
    ...v2,
    deployment_controller: [{ type: "ECS" }],
    load_balancer: [{ ...balancer, target_group_arn }],
  });
  const idle = on(balancer.target_group_arn);
  const leaves = /would leave the target group that has its traffic.*targetgroup\/green/;
  assert.match((await core.plan(idle)).errors.join(), leaves);

  const obscure = (values) => ({
    ...values,
    load_balancer: [{ ...values.load_balancer[0], target_group_arn: UNKNOWN }],
  });
  const { warnings, errors } = await core.attempt(idle, { obscure });
  assert.match(warnings.join(), /may leave the target group that has its traffic/);
  assert.match(errors.join(), leaves);
  assert.deepEqual(ecs.operations(), []);

  const elsewhere = await core.plan(on(targetGroupArn("admin")));
  assert.deepEqual(elsewhere.errors, []);
  assert.match(elsewhere.warnings.join(), /may leave the target group.*move the listener in the same apply/);

  // State from an import, like that of hashicorp/aws, holds the live target group and no record of a swap.
  const imported = world.another();
  await imported.import("main/web");
  assert.match((await imported.plan(idle)).errors.join(), leaves);

  assert.doesNotMatch((await core.apply(on(live))).warnings.join(), /leave the target group/);
  assert.equal(ecs.service().loadBalancers[0].targetGroupArn, live);
});

story("a forced release that could not start stays pending, though its cause is done", async (world) => {
  const forced = { ...blueGreen, force_new_deployment: true };
  await setUp(world, {}, forced);
  world.sim.inject({ kind: "deny", operation: "CreateDeployment" });
  await world.core.fails({ ...forced, enable_execute_command: true });
  world.ecs.writes();
  await world.core.apply({ ...forced, enable_execute_command: true });
  assert.deepEqual(world.ecs.operations(), ["CreateDeployment"]);
});

story(
  "Ctrl-C just after a release has succeeded rolls nothing back, and the retry sends nothing",
  async (world) => {
    const { core, sim, ecs, pass } = world;
    await setUp(world);
    const onHit = () => {
      pass(MINUTE);
      core.interrupt();
    };
    sim.inject({ kind: "observe", operation: "GetDeployment", onHit });
    const forced = { ...blueGreen, force_new_deployment: true, sigint_rollback: true };
    assert.doesNotMatch(await core.fails(forced), /rolling back/);
    await core.apply(forced);
    assert.equal(ecs.releases().length, 1);
  },
);

story("server errors on CreateDeployment are retried", async (world) => {
  await setUp(world);
  world.sim.inject({ kind: "server-error", operation: "CreateDeployment", times: 8 });
  await world.core.apply(v2);
  assert.equal(world.ecs.releases().length, 1);
});

story("a release whose tasks crash quotes them, after their task set is gone", async (world) => {
  await setUp(world);
  const error = await world.core.fails({ ...blueGreen, task_definition: world.ecs.register("crash") });
  assert.match(error, /failed and rolled back.*tasks of web:3 stopped.*exited with code 1/s);
});

story("state holds a release that moved traffic, though the next two reads are denied", async (world) => {
  const { core, sim, pass } = world;
  await setUp(world);
  const onHit = () => {
    pass(MINUTE);
    sim.inject({ kind: "deny", operation: "DescribeServices", times: 2 });
  };
  sim.inject({ kind: "observe", operation: "GetDeployment", onHit });
  assert.match(await core.fails(v2), /ecs:DescribeServices failed/);
  assert.equal(core.state.task_definition, "web:2");
});
