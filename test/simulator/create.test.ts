import assert from "node:assert/strict";
import { test } from "node:test";
import type * as Ecs from "@aws-sdk/client-ecs";
import {
  balancer,
  daemon,
  demoWorld,
  ecsArn,
  network,
  onEc2,
  refuses,
  underCodeDeploy,
  underExternal,
  web,
} from "./support.ts";

const many = <T>(count: number, item: (index: number) => T) =>
  Array.from({ length: count }, (_, index) => item(index));
const strategy = (...capacityProviderStrategy: Ecs.CapacityProviderStrategyItem[]) => ({
  launchType: undefined,
  capacityProviderStrategy,
});
const deployment = (deploymentConfiguration: Ecs.DeploymentConfiguration) => ({ deploymentConfiguration });
const subnets = (...ids: string[]) => ({ networkConfiguration: { awsvpcConfiguration: { subnets: ids } } });
const spot = { capacityProvider: "FARGATE_SPOT", weight: 1 };
const rebalanced = { availabilityZoneRebalancing: "ENABLED" } as const;

const refusals: [string, Partial<Ecs.CreateServiceRequest>, RegExp, string?][] = [
  ["an unknown cluster", { cluster: "other" }, /not found/, "ClusterNotFoundException"],
  [
    "a cluster of another account",
    { cluster: "arn:aws:ecs:us-east-1:999999999999:cluster/main" },
    /Identifier is for 9/,
  ],
  [
    "a cluster of another region",
    { cluster: "arn:aws:ecs:eu-west-1:123456789012:cluster/main" },
    /Invalid Region/,
  ],
  ["a bad name", { serviceName: "a.b" }, /must match/],
  ["a long client token", { clientToken: "x".repeat(37) }, /at most 36/],
  ...[underCodeDeploy, underExternal].map((controller): (typeof refusals)[number] => [
    `alarms that are off under ${controller.deploymentController?.type}`,
    {
      ...controller,
      deploymentConfiguration: { alarms: { alarmNames: [], enable: false, rollback: false } },
    },
    /^Alarm based rollback/,
  ]),
  ["no count", { desiredCount: undefined }, /DesiredCount is missing/],
  ["a negative count", { desiredCount: -1 }, /desiredCount must be between/],
  ["no task definition", { taskDefinition: undefined }, /can not be blank/],
  ["an unknown task definition", { taskDefinition: "web:9" }, /not found/, "ClientException"],
  ["a launch type beside a strategy", { capacityProviderStrategy: [spot] }, /Specifying both/],
  ["a provider that does not exist", strategy({ capacityProvider: "other", weight: 1 }), /does not exist/],
  ["two kinds of provider", strategy(spot, { capacityProvider: "pool" }), /mix/],
  ["two bases", strategy({ ...spot, base: 1 }, { capacityProvider: "FARGATE", base: 1 }), /Only one/],
  ["no weight", strategy({ capacityProvider: "FARGATE" }), /greater than zero/],
  ["too much weight", strategy({ ...spot, weight: 1001 }), /weight must be between/],
  ["bridge mode on Fargate", { ...onEc2, launchType: "FARGATE" }, /does not support launch_type FARGATE/],
  ["awsvpc without a network", { networkConfiguration: undefined }, /must be provided/],
  [
    "bridge mode with a network",
    { ...onEc2, networkConfiguration: network },
    /not valid for the given networkMode/,
  ],
  ["no subnet", subnets(), /can not be empty/],
  ["17 subnets", subnets(...many(17, (index) => `subnet-${index}`)), /at most 16/],
  ["a malformed subnet", subnets("sg-1"), /Invalid id/],
  [
    "a platform version on EC2",
    { ...onEc2, platformVersion: "LATEST" },
    /must be null when specifying an EC2/,
  ],
  ["an unknown platform version", { platformVersion: "9" }, /does not exist/, "PlatformUnknownException"],
  [
    "an unknown container",
    { loadBalancers: [{ ...balancer, containerName: "x" }] },
    /container x does not exist/,
  ],
  ["an unknown port", { loadBalancers: [{ ...balancer, containerPort: 81 }] }, /container port 81/],
  ["two registries", { serviceRegistries: [{ registryArn: "a" }, { registryArn: "b" }] }, /at most 1/],
  ["a role without a load balancer", { ...onEc2, role: "ecs" }, /only valid for services configured/],
  ["a role under awsvpc", { role: "ecs", loadBalancers: [balancer] }, /service linked role/],
  ["placement on Fargate", { placementStrategy: [{ type: "random" }] }, /not supported with FARGATE/],
  [
    "a field for random",
    { ...onEc2, placementStrategy: [{ type: "random", field: "cpu" }] },
    /takes no field/,
  ],
  [
    "six placement strategies",
    { ...onEc2, placementStrategy: many(6, () => ({ type: "random" })) },
    /at most 5/,
  ],
  ["a daemon's count", { ...daemon, desiredCount: 1 }, /a desired count for services/],
  ["a daemon's placement", { ...daemon, placementStrategy: [{ type: "random" }] }, /placement strategies/],
  ["a daemon's 200 percent", { ...daemon, ...deployment({ maximumPercent: 200 }) }, /values above 100/],
  [
    "a daemon on Fargate",
    { schedulingStrategy: "DAEMON", desiredCount: undefined },
    /does not support Fargate/,
  ],
  ["a daemon under CODE_DEPLOY", { ...daemon, ...underCodeDeploy }, /does not support the CODE_DEPLOY/],
  ["100 and 100 percent", deployment({ maximumPercent: 100 }), /cannot be 100/],
  ["a minimum above 100", deployment({ minimumHealthyPercent: 101 }), /between 0 and 100/],
  ["a long bake", deployment({ bakeTimeInMinutes: 1441 }), /between 0 and 1440/],
  ["linear settings under ROLLING", deployment({ linearConfiguration: {} }), /only be specified/],
  [
    "a small linear step",
    deployment({ strategy: "LINEAR", linearConfiguration: { stepPercent: 2 } }),
    /between 3/,
  ],
  [
    "blue/green with a plain load balancer",
    { ...deployment({ strategy: "BLUE_GREEN" }), loadBalancers: [balancer] },
    /advancedConfiguration field is required/,
    "ClientException",
  ],
  [
    "rebalancing at 100 percent",
    { ...rebalanced, ...deployment({ maximumPercent: 100, minimumHealthyPercent: 50 }) },
    /couldn't be created because Availability Zone/,
  ],
  [
    "rebalancing with binpack first",
    { ...rebalanced, ...onEc2, placementStrategy: [{ type: "binpack", field: "cpu" }] },
    /Rebalancing does not support a placement/,
  ],
  [
    "CODE_DEPLOY without a target group",
    { ...underCodeDeploy, loadBalancers: [] },
    /exactly one target group/,
  ],
  [
    "CODE_DEPLOY with a breaker",
    { ...underCodeDeploy, ...deployment({ deploymentCircuitBreaker: { enable: true, rollback: false } }) },
    /only supported with the ECS/,
  ],
  ["EXTERNAL with a task definition", { ...underExternal, taskDefinition: "web" }, /must be blank/],
  ["EXTERNAL with a load balancer", { ...underExternal, loadBalancers: [balancer] }, /must be empty or null/],
  [
    "Service Connect without a namespace",
    { serviceConnectConfiguration: { enabled: true } },
    /Namespace is missing/,
  ],
  [
    "an unknown port name",
    { vpcLatticeConfigurations: [{ portName: "x", roleArn: "r", targetGroupArn: "t" }] },
    /portName\(x\)/,
  ],
  ["a reserved tag", { tags: [{ key: "aws:x" }] }, /reserved/],
  ["a tag with a bad character", { tags: [{ key: "a", value: "b!" }] }, /invalid characters/],
  ["51 tags", { tags: many(51, (index) => ({ key: `k${index}` })) }, /at most 50/],
];

for (const [what, overrides, message, type] of refusals) {
  test(`CreateService refuses ${what}`, async (t) => {
    const { sim, create } = await demoWorld(t);
    refuses(() => create(overrides), message, type);
    assert.deepEqual(sim.call("ListServices", { cluster: "main" }).serviceArns, []);
  });
}

test("a service reads back with AWS's defaults, in AWS's form", async (t) => {
  const service = (await demoWorld(t)).launch({ taskDefinition: "web" });
  assert.equal(service.serviceArn, ecsArn("service/main/web"));
  assert.equal(service.taskDefinition, ecsArn("task-definition/web:2"));
  assert.match(service.roleArn ?? "", /AWSServiceRoleForECS$/);
  assert.equal(service.availabilityZoneRebalancing, "ENABLED");
  assert.deepEqual([service.platformVersion, service.deployments?.[0]?.platformVersion], ["LATEST", "1.4.0"]);
  assert.deepEqual(service.deploymentConfiguration, {
    deploymentCircuitBreaker: {
      enable: false,
      rollback: false,
      resetOnHealthyTask: true,
      thresholdConfiguration: { type: "BOUNDED_PERCENT", value: 50 },
    },
    maximumPercent: 200,
    minimumHealthyPercent: 100,
    strategy: "ROLLING",
    bakeTimeInMinutes: 0,
  });
  const { subnets, ...rest } = service.networkConfiguration?.awsvpcConfiguration ?? {};
  assert.deepEqual(rest, { securityGroups: [], assignPublicIp: "DISABLED" });
  assert.notDeepEqual(subnets, network.awsvpcConfiguration.subnets);
  assert.deepEqual(subnets?.toSorted(), network.awsvpcConfiguration.subnets);
});

test("an EC2 service reads back its role as an ARN and binpack's field in capitals", async (t) => {
  const service = (await demoWorld(t)).launch({
    ...onEc2,
    launchType: undefined,
    role: "/team/ecs",
    loadBalancers: [balancer],
    placementStrategy: [{ type: "binpack", field: "memory" }],
  });
  assert.equal(service.launchType, "EC2");
  assert.equal(service.roleArn, "arn:aws:iam::123456789012:role/team/ecs");
  assert.deepEqual(service.placementStrategy, [{ type: "binpack", field: "MEMORY" }]);
  assert.equal(service.availabilityZoneRebalancing, "DISABLED");
});

test("Service Connect shows only on the deployment, with its defaults filled", async (t) => {
  const serviceConnectConfiguration = {
    enabled: true,
    namespace: "mesh",
    services: [{ portName: "http", clientAliases: [{ port: 80 }] }],
  };
  const service = (await demoWorld(t)).launch({ serviceConnectConfiguration });
  assert.ok(!("serviceConnectConfiguration" in service));
  assert.deepEqual(service.deployments?.[0]?.serviceConnectConfiguration, {
    ...serviceConnectConfiguration,
    services: [
      { portName: "http", discoveryName: "http", clientAliases: [{ port: 80, dnsName: "http.mesh" }] },
    ],
  });

  const respelt = (await demoWorld(t, { namespaceArns: true })).launch({ serviceConnectConfiguration });
  assert.match(respelt.deployments?.[0]?.serviceConnectConfiguration?.namespace ?? "", /:namespace\/ns-/);
});

test("a daemon gets its count from ECS, and is deleted without force", async (t) => {
  const { sim, launch } = await demoWorld(t);
  const { desiredCount, runningCount, deploymentConfiguration } = launch(daemon);
  assert.deepEqual([desiredCount, runningCount], [2, 2]);
  assert.deepEqual(
    [deploymentConfiguration?.maximumPercent, deploymentConfiguration?.minimumHealthyPercent],
    [100, 0],
  );
  assert.equal(sim.call("DeleteService", web).service?.status, "DRAINING");
});

test("a client token repeats the create of one name, whatever its tags", async (t) => {
  const { create } = await demoWorld(t);
  const first = create({ clientToken: "once" });
  assert.equal(create({ clientToken: "once" }).deployments?.[0]?.id, first.deployments?.[0]?.id);
  refuses(() => create({ clientToken: "once", desiredCount: 3 }), /not idempotent/);
  refuses(() => create({ clientToken: "twice" }), /not idempotent/);
  assert.equal(create({ clientToken: "once", tags: [{ key: "a", value: "b" }] }).tags, undefined);
  assert.equal(create({ clientToken: "once", serviceName: "other" }).serviceName, "other");
});

test("a deleted service drains, and then frees its name", async (t) => {
  const { sim, launch, create, update, service, trace } = await demoWorld(t);
  const first = launch();
  refuses(() => sim.call("DeleteService", web), /scaled above 0/);
  sim.call("DeleteService", { ...web, force: true });
  refuses(() => create(), /still Draining/);
  refuses(() => update({ desiredCount: 1 }), /not ACTIVE/, "ServiceNotActiveException");
  assert.deepEqual(
    trace(() => service().status),
    ["DRAINING", "INACTIVE"],
  );
  assert.notEqual(create().deployments?.[0]?.id, first.deployments?.[0]?.id);
});

test("DescribeServices reports unknown names as failures, ten at most, and tags on request", async (t) => {
  const { sim, create, update } = await demoWorld(t);
  refuses(() => update({}), /not found/, "ServiceNotFoundException");
  create({ tags: [{ key: "team", value: "a" }] });
  const describe = (...services: string[]) => sim.call("DescribeServices", { cluster: "main", services });
  const { services, failures } = describe(ecsArn("service/main/web"), "gone");
  assert.deepEqual(
    services?.map(({ serviceName, tags }) => [serviceName, tags]),
    [["web", undefined]],
  );
  assert.deepEqual(failures, [{ arn: ecsArn("service/main/gone"), reason: "MISSING" }]);
  refuses(() => describe(...many(11, String)), /^service names can have at most 10 items\.$/);
  refuses(() => describe(ecsArn("service/other/web")), /Identifier is for cluster other/);
});
