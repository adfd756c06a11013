import assert from "node:assert/strict";
import { test } from "node:test";
import type * as Ecs from "@aws-sdk/client-ecs";
import {
  balancer,
  demoWorld,
  ecsArn,
  network,
  onEc2,
  present,
  refuses,
  underCodeDeploy,
  underExternal,
  web,
} from "./support.ts";

type Change = Partial<Ecs.UpdateServiceRequest>;

const spot = [{ capacityProvider: "FARGATE_SPOT", weight: 1, base: 0 }];
const forceNewDeployment = true;
const breaker = { deploymentConfiguration: { deploymentCircuitBreaker: { enable: true, rollback: true } } };

const restarting: Change[] = [
  { taskDefinition: "web:2" },
  { networkConfiguration: { awsvpcConfiguration: { subnets: ["subnet-z"] } } },
  { platformVersion: "1.3.0" },
  { loadBalancers: [balancer] },
  { serviceRegistries: [{ registryArn: "arn:aws:servicediscovery:us-east-1:123456789012:service/srv-1" }] },
  { serviceConnectConfiguration: { enabled: true, namespace: "mesh" } },
  { volumeConfigurations: [{ name: "data", managedEBSVolume: { roleArn: "role", sizeInGiB: 1 } }] },
  { vpcLatticeConfigurations: [{ portName: "http", roleArn: "role", targetGroupArn: "group" }] },
  { forceNewDeployment },
];

for (const change of restarting) {
  const [member] = Object.keys(change);

  test(`${member} replaces every task`, async (t) => {
    const { launch, update, pass, taskArns } = await demoWorld(t);
    launch();
    const before = taskArns();
    assert.equal(update(change).deployments?.length, 2);
    pass();
    assert.deepEqual(taskArns("STOPPED").sort(), before.sort());
    assert.equal(taskArns().length, 2);
  });

  test(`${member} is refused under CODE_DEPLOY and EXTERNAL`, async (t) => {
    const { create, update } = await demoWorld(t);
    create(underCodeDeploy);
    create({ ...underExternal, serviceName: "external" });
    refuses(
      () => update(change),
      /on services with a CODE_DEPLOY deployment controller\. Use AWS CodeDeploy/,
    );
    refuses(
      () => update({ ...change, service: "external" }),
      /on services with an EXTERNAL deployment controller/,
    );
  });
}

test("settings, a larger count and values that mean the same keep the running tasks", async (t) => {
  const { launch, update, pass, taskArns } = await demoWorld(t);
  launch({ launchType: "EC2" });
  const before = taskArns();
  const { deployments } = update({
    ...breaker,
    desiredCount: 3,
    healthCheckGracePeriodSeconds: 5,
    placementConstraints: [{ type: "distinctInstance" }],
    enableExecuteCommand: true,
    propagateTags: "SERVICE",
    taskDefinition: ecsArn("task-definition/web:1"),
    networkConfiguration: network,
    capacityProviderStrategy: [],
    serviceConnectConfiguration: { enabled: false },
    volumeConfigurations: [],
  });
  pass();
  assert.equal(deployments?.length, 1);
  assert.deepEqual(taskArns().slice(0, 2), before);
  assert.equal(taskArns().length, 3);
});

test("a refused update changes nothing", async (t) => {
  const { launch, update, service } = await demoWorld(t);
  const before = launch();
  refuses(() => update({ desiredCount: 9, taskDefinition: "bridge:1" }), /does not support launch_type/);
  assert.deepEqual(service(), before);
});

test("deploymentConfiguration merges at the top and replaces below", async (t) => {
  const { create, update } = await demoWorld(t);
  const deploymentCircuitBreaker = {
    enable: true,
    rollback: true,
    resetOnHealthyTask: false,
    thresholdConfiguration: { type: "COUNT", value: 5 } as const,
  };
  const linearConfiguration = { stepPercent: 50, stepBakeTimeInMinutes: 1 };
  create({
    deploymentConfiguration: {
      maximumPercent: 150,
      strategy: "LINEAR",
      deploymentCircuitBreaker,
      linearConfiguration,
    },
  });
  const { deploymentConfiguration } = update({
    deploymentConfiguration: {
      deploymentCircuitBreaker: { enable: true, rollback: undefined },
      linearConfiguration: { stepPercent: 25 },
    },
  });
  assert.equal(deploymentConfiguration?.maximumPercent, 150);
  assert.deepEqual(deploymentConfiguration?.deploymentCircuitBreaker, {
    ...deploymentCircuitBreaker,
    rollback: false,
  });
  assert.deepEqual(deploymentConfiguration?.linearConfiguration, {
    stepPercent: 25,
    stepBakeTimeInMinutes: 6,
  });
});

test("rebalancing that ECS turned on blocks 100 percent unless the same call turns it off", async (t) => {
  const { create, update } = await demoWorld(t);
  create();
  const deploymentConfiguration = { maximumPercent: 100, minimumHealthyPercent: 50 };
  refuses(() => update({ deploymentConfiguration }), /couldn't be updated .* maximumPercent <= 100 %/);
  const updated = update({ deploymentConfiguration, availabilityZoneRebalancing: "DISABLED" });
  assert.equal(updated.deploymentConfiguration?.maximumPercent, 100);
});

test("a service with its own role gets the service-linked one when its load balancers change", async (t) => {
  const { create, update } = await demoWorld(t);
  create({ ...onEc2, role: "ecs", loadBalancers: [balancer] });
  assert.match(update({ desiredCount: 3 }).roleArn, /role\/ecs$/);
  assert.match(
    update({ loadBalancers: [{ ...balancer, containerPort: 8080 }] }).roleArn,
    /AWSServiceRoleForECS$/,
  );
});

test("a service on a deregistered task definition scales, but cannot name it", async (t) => {
  const { sim, create, update } = await demoWorld(t);
  create({ taskDefinition: "web:2" });
  sim.call("DeregisterTaskDefinition", { taskDefinition: "web:2" });
  assert.equal(update({ desiredCount: 5 }).desiredCount, 5);
  refuses(() => update({ taskDefinition: "web:2" }), /TaskDefinition is inactive/, "ClientException");
  assert.equal(update({ taskDefinition: "web" }).taskDefinition, ecsArn("task-definition/web:1"));
});

test("a change of capacity needs force, and an empty strategy returns to the first launch type", async (t) => {
  const { create, update } = await demoWorld(t);
  create();
  refuses(() => update({ capacityProviderStrategy: spot }), /you must force a new deployment/);
  const moved = update({ capacityProviderStrategy: spot, forceNewDeployment });
  assert.deepEqual([moved.launchType, moved.capacityProviderStrategy], [undefined, spot]);
  assert.equal(update({ capacityProviderStrategy: spot }).deployments?.length, 2);
  refuses(() => update({ capacityProviderStrategy: [] }), /you must force a new deployment/);
  const back = update({ capacityProviderStrategy: [], forceNewDeployment });
  assert.deepEqual([back.launchType, back.capacityProviderStrategy], ["FARGATE", undefined]);
});

test("a service created with a strategy falls back to the cluster's default, or an old one to a launch type", async (t) => {
  const { sim, create, update } = await demoWorld(t);
  const clear = () => update({ capacityProviderStrategy: [], forceNewDeployment });
  create({ launchType: undefined, capacityProviderStrategy: spot });
  refuses(clear, /No launch type to fall back to/);

  const pool = [{ capacityProvider: "pool", weight: 100, base: 0 }];
  const capacityProviders = ["FARGATE_SPOT", "pool"];
  sim.call("PutClusterCapacityProviders", {
    cluster: "main",
    capacityProviders,
    defaultCapacityProviderStrategy: pool,
  });
  const { capacityProviderStrategy, platformVersion } = clear();
  assert.deepEqual([capacityProviderStrategy, platformVersion], [pool, undefined]);
  assert.deepEqual(create({ serviceName: "heir", launchType: undefined }).capacityProviderStrategy, pool);

  sim.setServiceTraits(web, { predatesClusterFallback: true });
  assert.equal(clear().launchType, "EC2");
});

test("tasks spread over providers by base, then weight", async (t) => {
  const { launch, tasks } = await demoWorld(t);
  const capacityProviderStrategy = [
    { capacityProvider: "FARGATE", base: 2, weight: 1 },
    { capacityProvider: "FARGATE_SPOT", weight: 3 },
  ];
  launch({ launchType: undefined, capacityProviderStrategy, desiredCount: 10 });
  assert.equal(tasks().filter((task) => task.capacityProviderName === "FARGATE_SPOT").length, 6);
});

test("under CODE_DEPLOY a new strategy needs force, and force is refused", async (t) => {
  const { launch, update } = await demoWorld(t);
  const { platformVersion, deployments, taskSets } = launch(underCodeDeploy);
  assert.deepEqual(
    [platformVersion, deployments, taskSets?.[0]?.stabilityStatus],
    ["1.4.0", undefined, "STEADY_STATE"],
  );
  refuses(() => update({ capacityProviderStrategy: spot }), /you must force/);
  refuses(() => update({ capacityProviderStrategy: spot, forceNewDeployment }), /Cannot force/);
  refuses(() => update({ taskDefinition: "web:1" }), /Unable to update task definition/);
  assert.equal(update({ desiredCount: 4 }).taskSets?.[0]?.computedDesiredCount, 4);
});

test("leaving the ECS controller needs calm and no ECS feature, and keeps reporting deployments", async (t) => {
  const { create, update, pass, service } = await demoWorld(t);
  const leave = (change?: Change) => update({ ...change, deploymentController: { type: "CODE_DEPLOY" } });
  create({ ...breaker, loadBalancers: [balancer] });
  refuses(leave, /while a deployment is in progress/);
  pass();
  refuses(leave, /circuit breaker is only supported/);
  update({ deploymentConfiguration: { deploymentCircuitBreaker: { enable: false, rollback: false } } });
  refuses(() => leave({ taskDefinition: "web:2" }), /Unable to update task definition/);
  leave();
  pass();
  assert.deepEqual([service().deployments?.length, service().taskSets], [1, undefined]);
});

test("a service moves from CODE_DEPLOY to ECS with a new task definition in the same call", async (t) => {
  const { launch, update, pass, service, primary } = await demoWorld(t);
  launch(underCodeDeploy);
  update({ deploymentController: { type: "ECS" }, taskDefinition: "web:2" });
  pass();
  assert.deepEqual(
    [primary().rolloutState, primary().taskDefinition],
    ["COMPLETED", ecsArn("task-definition/web:2")],
  );
  assert.deepEqual([service().runningCount, service().taskSets], [2, undefined]);
});

test("an EXTERNAL service runs the task sets that it is given", async (t) => {
  const { sim, launch, update, pass, service } = await demoWorld(t);
  assert.deepEqual(launch({ ...underExternal, desiredCount: 4 }).taskSets, []);
  const created = sim.call("CreateTaskSet", { ...web, taskDefinition: "bridge:1", scale: { value: 50 } });
  const taskSet = present(created.taskSet?.taskSetArn);
  sim.call("UpdateServicePrimaryTaskSet", { ...web, primaryTaskSet: taskSet });
  pass();
  assert.deepEqual([service().runningCount, service().taskDefinition], [2, undefined]);
  refuses(() => sim.call("DeleteTaskSet", { ...web, taskSet }), /scaled above 0/);
  sim.call("UpdateTaskSet", { ...web, taskSet, scale: { value: 100 } });
  pass();
  assert.equal(sim.call("DescribeTaskSets", web).taskSets?.[0]?.runningCount, 4);

  assert.equal(
    update({ deploymentController: { type: "ECS" } }).taskDefinition,
    ecsArn("task-definition/bridge:1"),
  );
  refuses(() => sim.call("DeleteTaskSet", { ...web, taskSet }), /EXTERNAL deployment controller/);
});

test("tags change without a deployment, but not AWS's own and not under a short ARN", async (t) => {
  const { sim, launch, service } = await demoWorld(t);
  const resourceArn = launch({ tags: [{ key: "old", value: "1" }] }).serviceArn;
  sim.setServiceTraits(web, { awsTags: { "aws:stack": "s" } });
  sim.call("TagResource", { resourceArn, tags: [{ key: "new", value: "2" }] });
  sim.call("UntagResource", { resourceArn, tagKeys: ["old"] });
  refuses(() => sim.call("UntagResource", { resourceArn, tagKeys: ["aws:stack"] }), /reserved/);
  assert.deepEqual(
    service().tags?.map(({ key }) => key),
    ["aws:stack", "new"],
  );

  sim.setServiceTraits(web, { shortArn: true });
  assert.equal(service().serviceArn, ecsArn("service/web"));
  refuses(() => sim.call("ListTagsForResource", { resourceArn: service().serviceArn }), /Long arn format/);
});

test("a breaker that is off reads back with no rollback", async (t) => {
  const { launch, update } = await demoWorld(t);
  launch();
  const deploymentCircuitBreaker = { enable: false, rollback: true };
  const { deploymentConfiguration } = update({ deploymentConfiguration: { deploymentCircuitBreaker } });
  assert.equal(deploymentConfiguration?.deploymentCircuitBreaker?.rollback, false);
});

test("after a change of count the deployment shows the old one for a moment, and stays COMPLETED", async (t) => {
  const { launch, update, primary, trace } = await demoWorld(t);
  launch();
  assert.equal(update({ desiredCount: 5 }).desiredCount, 5);
  assert.deepEqual(
    trace(() => `${primary().runningCount}/${primary().desiredCount} ${primary().rolloutState}`),
    ["2/2 COMPLETED", "2/5 COMPLETED", "5/5 COMPLETED"],
  );
});

test("a deployment of no tasks completes, whatever its image, and its revision has no digest", async (t) => {
  const { sim, launch, register } = await demoWorld(t);
  const { deployments, currentServiceRevisions = [] } = launch({
    desiredCount: 0,
    taskDefinition: register("missing"),
  });
  assert.equal(deployments?.[0]?.rolloutState, "COMPLETED");
  const serviceRevisionArns = currentServiceRevisions.map(({ arn = "" }) => arn);
  const [revision] = sim.call("DescribeServiceRevisions", { serviceRevisionArns }).serviceRevisions ?? [];
  assert.deepEqual(revision?.containerImages, [{ containerName: "app", image: "missing" }]);
});

test("monitoring starts a deployment, shows only on its revision, and survives being omitted", async (t) => {
  const { sim, launch, update, pass } = await demoWorld(t);
  launch();
  const every = (resolutionSeconds: number) => ({
    metricConfigurations: [{ metricNames: ["CPUUtilization"], resolutionSeconds }],
  });
  refuses(() => update({ monitoring: every(30) }), /resolution must be one of/);
  assert.equal(update({ monitoring: every(20) }).deployments?.length, 2);
  pass();
  const arn = update({ taskDefinition: "web:2" }).currentServiceRevisions?.[0]?.arn ?? "";
  pass();
  const [revision] =
    sim.call("DescribeServiceRevisions", { serviceRevisionArns: [arn] }).serviceRevisions ?? [];
  assert.deepEqual([revision?.taskDefinition?.slice(-5), revision?.monitoring], ["web:2", every(20)]);
  assert.match(revision?.containerImages?.[0]?.imageDigest ?? "", /^sha256:[0-9a-f]{64}$/);
});
