// What a configuration leaves out of a block is ECS's, or whoever set it, until we set it ourselves.
import assert from "node:assert/strict";
import { UNKNOWN } from "../../../../src/terraform/value.ts";
import { advancedConfiguration, unknownAt } from "../../../support/configs.ts";
import { lambdaArn, roleArn } from "../../../support/ecs.ts";
import { balancer, story, web } from "../../../support/world.ts";

const shifting = (block) => ({
  ...web,
  load_balancer: [{ ...balancer, advanced_configuration: [advancedConfiguration] }],
  deployment_configuration: block ? [{ strategy: "BLUE_GREEN", ...block }] : [],
});
const meshed = (service, more = {}) => ({
  ...web,
  service_connect_configuration: [
    {
      enabled: true,
      namespace: "mesh",
      service: [{ port_name: "http", client_alias: [{ port: 80 }], ...service }],
      ...more,
    },
  ],
});
const hook = {
  hook_target_arn: lambdaArn("check"),
  role_arn: roleArn("hooks"),
  lifecycle_stages: ["POST_SCALE_UP"],
};
const liveHook = {
  hookTargetArn: hook.hook_target_arn,
  roleArn: hook.role_arn,
  lifecycleStages: ["POST_SCALE_UP"],
};
const timeoutConfiguration = { action: "CONTINUE", timeoutInMinutes: 30 };
const pause = { targetType: "PAUSE", lifecycleStages: ["PRE_SCALE_UP"], timeoutConfiguration };

const rollout = (ecs) => ecs.service().deploymentConfiguration;
const connect = (ecs) => ecs.service().deployments[0].serviceConnectConfiguration;
const lastRequest = (ecs) => ecs.writes().at(-1).input;
/** As after a switch: the state stays, and there is no record of what an apply of ours set. */
const forget = (core) => {
  core.instance = { ...core.instance, privateData: Buffer.from('{"schema_version":"1"}') };
};

story("an omitted bake time is ECS's 15 minutes, and no diff after a switch", async ({ core, ecs }) => {
  await core.apply(shifting({}));
  assert.deepEqual(lastRequest(ecs).deploymentConfiguration, {
    maximumPercent: 200,
    minimumHealthyPercent: 100,
    strategy: "BLUE_GREEN",
  });
  assert.equal(rollout(ecs).bakeTimeInMinutes, 15);
  assert.equal(core.state.deployment_configuration[0].bake_time_in_minutes, "15");
  forget(core);
  assert.equal((await core.plan(shifting({}))).action, "none");
});

story("a bake time is reset only if we set it, or the strategy changes", async ({ core, ecs }) => {
  const bakeAfter = async (block) => {
    await core.apply(shifting(block));
    return rollout(ecs).bakeTimeInMinutes;
  };
  assert.equal(await bakeAfter({ bake_time_in_minutes: "0" }), 0);
  assert.equal(
    (await core.plan(shifting({}))).planned.deployment_configuration[0].bake_time_in_minutes,
    "15",
  );
  assert.equal(await bakeAfter({}), 15);
  ecs.update({ deploymentConfiguration: { bakeTimeInMinutes: 40 } });
  assert.equal((await core.plan(shifting({}))).action, "none");
  assert.equal(await bakeAfter({ lifecycle_hook: [hook] }), 40);
  assert.equal(await bakeAfter({ strategy: "LINEAR" }), 15);
  assert.equal(await bakeAfter({ strategy: "ROLLING" }), 0);
  assert.equal(await bakeAfter(null), 0);
  assert.equal(await bakeAfter({}), 15);
});

story("a reset that failed is made by the next apply", async ({ core, ecs, sim }) => {
  await core.apply(shifting({ bake_time_in_minutes: "3" }));
  sim.inject({ kind: "refuse", operation: "UpdateService" });
  await core.fails(shifting({}));
  await core.apply(shifting({}));
  assert.equal(rollout(ecs).bakeTimeInMinutes, 15);
});

story("the steps of a strategy that were set by hand stay, and ours are reset", async ({ core, ecs }) => {
  const linear = (block) => shifting({ strategy: "LINEAR", ...block });
  await core.apply(linear({}));
  assert.equal(lastRequest(ecs).deploymentConfiguration.linearConfiguration, undefined);
  ecs.update({
    deploymentConfiguration: { linearConfiguration: { stepPercent: 20, stepBakeTimeInMinutes: 9 } },
  });
  assert.equal((await core.plan(linear({}))).action, "none");

  await core.apply(linear({ linear_configuration: [{ step_percent: 50 }] }));
  assert.deepEqual(rollout(ecs).linearConfiguration, { stepPercent: 50, stepBakeTimeInMinutes: 9 });
  await core.apply(linear({ linear_configuration: [{}] }));
  assert.deepEqual(rollout(ecs).linearConfiguration, { stepPercent: 10, stepBakeTimeInMinutes: 9 });
  await core.apply(shifting({}));
  await core.apply(linear({}));
  assert.deepEqual(rollout(ecs).linearConfiguration, { stepPercent: 10, stepBakeTimeInMinutes: 6 });
});

story("removing our block takes back what we set in it, and no more", async ({ core, ecs }) => {
  await core.apply(shifting(null));
  ecs.update({ deploymentConfiguration: { strategy: "BLUE_GREEN" } });
  await core.apply(shifting({ strategy: null, bake_time_in_minutes: "2", lifecycle_hook: [hook] }));
  await core.apply(shifting(null));
  const { strategy, bakeTimeInMinutes, lifecycleHooks } = rollout(ecs);
  assert.deepEqual([strategy, bakeTimeInMinutes, lifecycleHooks], ["BLUE_GREEN", 15, []]);
});

story("a hook's timeout that was set by hand survives every other change", async ({ core, ecs }) => {
  await core.apply(shifting({ lifecycle_hook: [hook] }));
  assert.deepEqual(lastRequest(ecs).deploymentConfiguration.lifecycleHooks, [liveHook]);
  ecs.update({ deploymentConfiguration: { lifecycleHooks: [{ ...liveHook, timeoutConfiguration }] } });
  assert.equal((await core.plan(shifting({ lifecycle_hook: [hook] }))).action, "none");

  await core.apply(shifting({ lifecycle_hook: [hook], bake_time_in_minutes: "5" }));
  assert.deepEqual(lastRequest(ecs).deploymentConfiguration, {
    strategy: "BLUE_GREEN",
    bakeTimeInMinutes: 5,
  });
  const other = { ...hook, hook_target_arn: lambdaArn("other") };
  await core.apply(shifting({ lifecycle_hook: [other, { ...hook, lifecycle_stages: ["PRE_SCALE_UP"] }] }));
  const timeouts = rollout(ecs).lifecycleHooks.map((each) => [
    each.hookTargetArn,
    each.timeoutConfiguration.timeoutInMinutes,
  ]);
  assert.deepEqual(Object.fromEntries(timeouts), {
    [other.hook_target_arn]: 1440,
    [hook.hook_target_arn]: 30,
  });
});

story("what is set by hand between a plan and its apply survives too", async ({ core, ecs }) => {
  await core.apply(shifting({ lifecycle_hook: [hook] }));
  const setHooks = (...lifecycleHooks) => ({
    meanwhile: () => ecs.update({ deploymentConfiguration: { lifecycleHooks } }),
  });
  const detailed = [{ ...hook, hook_details: '{"a":1}' }];
  await core.apply(shifting({ lifecycle_hook: detailed }), setHooks({ ...liveHook, timeoutConfiguration }));
  assert.deepEqual(rollout(ecs).lifecycleHooks[0].timeoutConfiguration, timeoutConfiguration);

  const { errors } = await core.attempt(
    shifting({ lifecycle_hook: detailed, bake_time_in_minutes: "5" }),
    setHooks(liveHook, pause),
  );
  assert.deepEqual([errors, rollout(ecs).lifecycleHooks[1]], [[], pause]);
});

story("a PAUSE hook and its timeout are set, changed and reset", async ({ core, ecs }) => {
  const paused = (timeout) =>
    shifting({
      lifecycle_hook: [
        { target_type: "PAUSE", lifecycle_stages: ["PRE_SCALE_UP"], timeout_configuration: timeout },
      ],
    });
  await core.apply(paused([{ action: "CONTINUE", timeout_in_minutes: 30 }]));
  assert.deepEqual(lastRequest(ecs).deploymentConfiguration.lifecycleHooks, [pause]);
  await core.apply(paused([{ timeout_in_minutes: 30 }]));
  assert.deepEqual(rollout(ecs).lifecycleHooks[0].timeoutConfiguration, {
    action: "ROLLBACK",
    timeoutInMinutes: 30,
  });
  await core.apply(paused([]));
  assert.deepEqual(rollout(ecs).lifecycleHooks[0].timeoutConfiguration, {
    action: "ROLLBACK",
    timeoutInMinutes: 1440,
  });
});

story(
  "a breaker's threshold is sent when written, kept when theirs, and reset when ours",
  async ({ core, ecs }) => {
    const guarded = (more) => ({
      ...web,
      deployment_circuit_breaker: [{ enable: true, rollback: true, ...more }],
    });
    const breaker = () => rollout(ecs).deploymentCircuitBreaker;
    await core.apply(guarded({}));
    assert.deepEqual(lastRequest(ecs).deploymentConfiguration.deploymentCircuitBreaker, {
      enable: true,
      rollback: true,
    });

    const theirs = { resetOnHealthyTask: false, thresholdConfiguration: { type: "COUNT", value: 7 } };
    ecs.update({
      deploymentConfiguration: { deploymentCircuitBreaker: { enable: true, rollback: true, ...theirs } },
    });
    assert.equal((await core.plan(guarded({}))).action, "none");
    await core.apply(guarded({ rollback: false }));
    assert.deepEqual(breaker(), { enable: true, rollback: false, ...theirs });
    await core.apply(web);
    assert.deepEqual(breaker(), { enable: false, rollback: false, ...theirs });

    await core.apply(guarded({ reset_on_healthy_task: false, threshold_configuration: [{ value: 9 }] }));
    assert.deepEqual(breaker().thresholdConfiguration, { type: "COUNT", value: 9 });
    await core.apply(guarded({}));
    assert.deepEqual(
      [breaker().resetOnHealthyTask, breaker().thresholdConfiguration],
      [true, { type: "BOUNDED_PERCENT", value: 50 }],
    );
  },
);

story(
  "early success is sent when written, kept when theirs, and switched off when ours",
  async ({ core, ecs }) => {
    const criteria = { enable: true, healthyPercent: 100, sourceServiceRevisionCleanup: "DEFERRED" };
    const early_success_criteria = [
      { enable: true, healthy_percent: 100, source_service_revision_cleanup: "DEFERRED" },
    ];
    const rolling = (block) => ({ ...web, deployment_configuration: [block] });
    await core.apply(rolling({ early_success_criteria }));
    assert.deepEqual(lastRequest(ecs).deploymentConfiguration.earlySuccessCriteria, criteria);
    await core.apply(rolling({}));
    assert.equal(rollout(ecs).earlySuccessCriteria.enable, false);
    ecs.update({ deploymentConfiguration: { earlySuccessCriteria: criteria } });
    await core.apply(rolling({ bake_time_in_minutes: "1" }));
    assert.deepEqual(rollout(ecs).earlySuccessCriteria, criteria);
  },
);

story(
  "an omitted Service Connect timeout is not sent, so a TCP port takes the other",
  async ({ core, ecs }) => {
    await core.apply(meshed({ port_name: "admin", timeout: [{ idle_timeout_seconds: 3600 }] }));
    assert.deepEqual(connect(ecs).services[0].timeout, { idleTimeoutSeconds: 3600 });
    await core.apply(meshed({ timeout: [{}] }));
    assert.equal(connect(ecs).services[0].timeout, undefined);
  },
);

story(
  "a Service Connect timeout that hashicorp/aws sent as 0 restarts nothing, and stays",
  async ({ core, ecs }) => {
    await core.apply(meshed({ timeout: [{ idle_timeout_seconds: 600, per_request_timeout_seconds: 0 }] }));
    forget(core);
    const timeout = [{ idle_timeout_seconds: 600 }];
    assert.equal((await core.plan(meshed({ timeout }))).action, "none");
    assert.equal((await core.plan(meshed({}))).action, "update");
    await core.apply(meshed({ timeout, ingress_port_override: 9000 }));
    assert.deepEqual(connect(ecs).services[0].timeout, {
      idleTimeoutSeconds: 600,
      perRequestTimeoutSeconds: 0,
    });
  },
);

for (const namespaceArns of [false, true]) {
  story(
    `state holds the names that ECS derived, and they follow what they derive from (ARNs: ${namespaceArns})`,
    async ({ core }) => {
      const namesIn = (values) => {
        const [service] = values.service_connect_configuration[0].service;
        return [service.discovery_name, service.client_alias[0].dns_name];
      };
      const namesAfter = async (config) => [namesIn((await core.apply(config)).planned), namesIn(core.state)];
      assert.deepEqual(await namesAfter(meshed({})), [
        [UNKNOWN, UNKNOWN],
        ["http", "http.mesh"],
      ]);
      assert.deepEqual((await namesAfter(meshed({ ingress_port_override: 9000 })))[0], ["http", "http.mesh"]);
      assert.deepEqual(await namesAfter(meshed({ discovery_name: "api" })), [
        ["api", UNKNOWN],
        ["api", "api.mesh"],
      ]);
      assert.deepEqual((await namesAfter(meshed({}, { namespace: "other" })))[1], ["http", "http.other"]);
    },
    { namespaceArns },
  );
}

story("a refresh fills in the derived names that a state lacks", async ({ core }) => {
  await core.apply(meshed({}));
  const [stored] = core.state.service_connect_configuration[0].service;
  Object.assign(stored, {
    discovery_name: null,
    client_alias: [{ ...stored.client_alias[0], dns_name: null }],
  });
  const { action, planned } = await core.plan(meshed({}));
  const [service] = planned.service_connect_configuration[0].service;
  assert.deepEqual(
    [action, service.discovery_name, service.client_alias[0].dns_name],
    ["none", "http", "http.mesh"],
  );
});

const group = (name) => `arn:aws:vpc-lattice:us-east-1:123456789012:targetgroup/tg-${name}`;
const lattice = (name, port_name, role = "a") => ({
  port_name,
  role_arn: roleArn(role),
  target_group_arn: group(name),
});

story("a VPC Lattice setting that has no argument survives a change beside it", async ({ core, ecs }) => {
  const latticed = (role, name = "blue", port = "http") => ({
    ...web,
    wait_for_steady_state: true,
    vpc_lattice_configurations: [lattice(name, port, role)],
  });
  await core.apply(latticed("a"));
  const live = () => ecs.service().deployments[0].vpcLatticeConfigurations[0];
  const advancedConfiguration = { alternateTargetGroupArn: group("green") };
  ecs.update({ vpcLatticeConfigurations: [{ ...live(), advancedConfiguration }] });
  assert.equal((await core.plan(latticed("a"))).action, "none");
  await core.apply(latticed("b"));
  assert.deepEqual([live().roleArn, live().advancedConfiguration], [roleArn("b"), advancedConfiguration]);
  await core.apply(latticed("b", "blue", "admin"));
  assert.deepEqual([live().portName, live().advancedConfiguration], ["admin", advancedConfiguration]);
  await core.apply(latticed("b", "red", "admin"));
  assert.deepEqual(
    [live().targetGroupArn, live().advancedConfiguration],
    [group("red"), advancedConfiguration],
  );
  await core.apply(latticed("b", "other", "http"));
  assert.equal(live().advancedConfiguration, undefined);
});

story("two VPC Lattice target groups that swap ports each keep their own settings", async ({ core, ecs }) => {
  const live = () => ecs.service().deployments[0].vpcLatticeConfigurations;
  await core.apply({ ...web, vpc_lattice_configurations: [lattice("a", "http"), lattice("b", "admin")] });
  const advanced = ({ targetGroupArn }) => ({ alternateTargetGroupArn: `${targetGroupArn}-green` });
  ecs.update({
    vpcLatticeConfigurations: live().map((each) => ({ ...each, advancedConfiguration: advanced(each) })),
  });
  await core.apply({ ...web, vpc_lattice_configurations: [lattice("a", "admin"), lattice("b", "http")] });
  assert.deepEqual(
    live().map((each) => each.advancedConfiguration),
    live().map(advanced),
  );
});

story(
  "a Service Connect endpoint that moves to another port keeps what was set by hand",
  async ({ core, ecs }) => {
    await core.apply(meshed({ discovery_name: "api" }));
    const timeout = { idleTimeoutSeconds: 900 };
    ecs.update({
      serviceConnectConfiguration: { ...connect(ecs), services: [{ ...connect(ecs).services[0], timeout }] },
    });
    await core.apply(meshed({ discovery_name: "api", port_name: "admin" }));
    assert.deepEqual(connect(ecs).services[0].timeout, timeout);

    await core.apply(
      meshed({ discovery_name: "api" }),
      unknownAt("service_connect_configuration", 0, "service", 0, "discovery_name"),
    );
    assert.deepEqual(connect(ecs).services[0].timeout, timeout);
    await core.apply(meshed({ discovery_name: "other", port_name: "admin" }));
    assert.equal(connect(ecs).services[0].timeout, undefined);
  },
);

story(
  "a hook's timeout that was set by hand follows it to a new function, but not to a pause",
  async ({ core, ecs }) => {
    const timeoutAfter = async (members) => {
      await core.apply(shifting({ lifecycle_hook: [{ ...hook, ...members }] }));
      return rollout(ecs).lifecycleHooks[0].timeoutConfiguration;
    };
    await timeoutAfter({});
    ecs.update({ deploymentConfiguration: { lifecycleHooks: [{ ...liveHook, timeoutConfiguration }] } });
    assert.deepEqual(await timeoutAfter({ hook_target_arn: lambdaArn("check:2") }), timeoutConfiguration);
    const paused = await timeoutAfter({ target_type: "PAUSE", hook_target_arn: null, role_arn: null });
    assert.equal(paused.action, "ROLLBACK");
  },
);

story(
  "an S3 Files volume of the task definition is no diff, and is never sent",
  async ({ core, ecs, sim }) => {
    const { taskDefinition: first } = sim.call("DescribeTaskDefinition", { taskDefinition: "web:1" });
    const { family, networkMode, cpu, memory, containerDefinitions } = first;
    const fileSystemArn = "arn:aws:s3files:us-east-1:123456789012:file-system/fs-1";
    const volumes = [
      { name: "shared", s3filesVolumeConfiguration: { fileSystemArn } },
      { name: "scratch", configuredAtLaunch: true },
    ];
    const taskRoleArn = roleArn("task");
    sim.call("RegisterTaskDefinition", {
      family,
      networkMode,
      cpu,
      memory,
      containerDefinitions,
      volumes,
      taskRoleArn,
    });
    const sized = (size_in_gb) => ({
      ...web,
      task_definition: "web:3",
      volume_configuration: [
        { name: "scratch", managed_ebs_volume: [{ role_arn: roleArn("ebs"), size_in_gb }] },
      ],
    });
    await core.apply(sized(10));
    assert.equal(ecs.service().deployments[0].volumeConfigurations.length, 2);
    await core.apply(sized(20));
    assert.deepEqual(
      lastRequest(ecs).volumeConfigurations.map(({ name }) => name),
      ["scratch"],
    );
  },
);

story("early success is switched on with the written clean-up", async ({ core, ecs }) => {
  const early = (enable, source_service_revision_cleanup) => ({
    ...web,
    deployment_configuration: [
      { early_success_criteria: [{ enable, healthy_percent: 100, source_service_revision_cleanup }] },
    ],
  });
  await core.apply(early(true, "BLOCKING"));
  await core.apply(early(false, "DEFERRED"));
  await core.apply(early(false, "BLOCKING"));
  await core.apply(early(true, "BLOCKING"));
  assert.equal(
    ecs.service().deploymentConfiguration.earlySuccessCriteria.sourceServiceRevisionCleanup,
    "BLOCKING",
  );
});

story("what ignore_changes copied from state is not ours", async ({ core, ecs }) => {
  core.ignoreChanges.push(["deployment_configuration"], ["deployment_circuit_breaker"]);
  await core.apply(shifting(null));
  const deploymentCircuitBreaker = { enable: true, rollback: true };
  ecs.update({ deploymentConfiguration: { strategy: "BLUE_GREEN", deploymentCircuitBreaker } });
  await core.apply({ ...shifting(null), desired_count: 3 });
  core.ignoreChanges.length = 0;
  await core.apply({ ...shifting(null), desired_count: 3 });
  assert.deepEqual(
    [
      ecs.service().deploymentConfiguration.strategy,
      ecs.service().deploymentConfiguration.deploymentCircuitBreaker.enable,
    ],
    ["BLUE_GREEN", true],
  );
});

story("steps that are sent are not said to have no effect", async ({ core, ecs }) => {
  await core.apply(shifting(null));
  ecs.update({ deploymentConfiguration: { strategy: "LINEAR" } });
  const { warnings } = await core.apply(
    shifting({ strategy: null, linear_configuration: [{ step_percent: 50 }] }),
  );
  assert.equal(ecs.service().deploymentConfiguration.linearConfiguration.stepPercent, 50);
  assert.doesNotMatch(warnings.join(), /has no effect/);
});

story("state shows the steps that ECS gave a strategy", async ({ core }) => {
  await core.apply(shifting({ strategy: "LINEAR" }));
  assert.equal(core.state.deployment_configuration[0].linear_configuration[0].step_percent, 10);
  await core.apply(shifting({ strategy: "CANARY" }));
  assert.equal(core.state.deployment_configuration[0].canary_configuration[0].canary_percent, 5);
});
