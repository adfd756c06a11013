import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import * as Ecs from "@aws-sdk/client-ecs";
import type { SimulatorOptions } from "../../src/simulator/index.ts";
import { demoWorld, ecsArn, hour, present, refuses, web } from "./support.ts";

type Task = Partial<Ecs.RegisterTaskDefinitionRequest>;

const app = { name: "app", image: "nginx", memory: 128 };
const arnOf = (name: string) => ecsArn(`task-definition/${name}`);

async function registry(t: TestContext, options?: SimulatorOptions) {
  const world = await demoWorld(t, options);
  const { sim } = world;
  const describe = (taskDefinition: string) =>
    present(sim.call("DescribeTaskDefinition", { taskDefinition }).taskDefinition);
  /** Registers a revision of the family "api", and reads it back. */
  function register(task: Task = {}, container: object = {}): Ecs.TaskDefinition {
    const request = { family: "api", containerDefinitions: [{ ...app, ...container }], ...task };
    const { taskDefinition } = sim.call("RegisterTaskDefinition", request);
    assert.deepEqual(describe(present(taskDefinition?.taskDefinitionArn)), taskDefinition);
    return present(taskDefinition);
  }
  return {
    ...world,
    describe,
    register,
    readBack: (container: object, task?: Task) =>
      present(register(task, container).containerDefinitions?.[0]),
    deregister: (taskDefinition: string) =>
      sim.call("DeregisterTaskDefinition", { taskDefinition }).taskDefinition,
    remove: (...taskDefinitions: string[]) => sim.call("DeleteTaskDefinitions", { taskDefinitions }),
  };
}

test("the least definition gains ECS's defaults, and nothing else", async (t) => {
  const { register, now } = await registry(t);
  const lists = { portMappings: [], environment: [], mountPoints: [], volumesFrom: [], systemControls: [] };
  assert.deepEqual(register({}, { port_mappings: [], command: null }), {
    taskDefinitionArn: arnOf("api:1"),
    family: "api",
    revision: 1,
    status: "ACTIVE",
    containerDefinitions: [{ ...app, cpu: 0, essential: true, ...lists }],
    volumes: [],
    placementConstraints: [],
    compatibilities: ["EC2", "EXTERNAL"],
    registeredAt: new Date(now()),
    registeredBy: "arn:aws:iam::123456789012:user/simulator",
  });
});

test("a container's members are filled in, or read back as sent", async (t) => {
  const { readBack } = await registry(t);
  const command = ["CMD", "true"];
  const asSent = {
    links: [],
    privileged: false,
    linuxParameters: { capabilities: {}, devices: [] },
    restartPolicy: { enabled: true },
    dnsServers: ["10.0.0.3", "10.0.0.2"],
    user: "0:1337",
  };
  for (const [sent, read] of [
    [asSent, asSent],
    [
      { healthCheck: { command, timeout: 9 } },
      { healthCheck: { command, interval: 30, timeout: 9, retries: 3 } },
    ],
    [
      { firelensConfiguration: { type: "fluentbit" }, logConfiguration: { logDriver: "awsfirelens" } },
      { user: "0" },
    ],
    [
      { linuxParameters: { capabilities: { drop: ["ALL"] } } },
      { linuxParameters: { capabilities: { add: [], drop: ["ALL"] } } },
    ],
    [
      { environment: [{ name: "A" }, { name: "B", value: null }, { name: "C", value: "" }] },
      { environment: [{ name: "C", value: "" }] },
    ],
  ]) {
    const container = readBack(present(sent));
    assert.deepEqual(container, { ...container, ...read });
  }
});

test("a port's defaults follow the network mode, and only udp is not tcp", async (t) => {
  const { readBack } = await registry(t);
  const portMappings = [
    { containerPort: 80 },
    { containerPort: 53, hostPort: 0, protocol: "udp" },
    { containerPort: 54, protocol: "UDP" },
  ];
  const ports = (networkMode?: Ecs.NetworkMode) =>
    readBack({ portMappings }, { networkMode }).portMappings?.map(
      (port) => `${port.hostPort}/${port.protocol}`,
    );
  assert.deepEqual(ports("awsvpc"), ["80/tcp", "53/udp", "54/tcp"]);
  assert.deepEqual(ports("host"), ports("awsvpc"));
  assert.deepEqual(ports("bridge"), ["0/tcp", "0/udp", "0/tcp"]);
  assert.deepEqual(ports(), ports("bridge"));
  assert.deepEqual(readBack({ portMappings: [{ containerPortRange: "80-90" }] }).portMappings, [
    { containerPortRange: "80-90", protocol: "tcp" },
  ]);
});

test("the environment is shuffled, in an order that the seed decides", async (t) => {
  const environment = [..."ABCDEFGH"].map((name) => ({ name, value: name }));
  const order = async (seed: number) =>
    present((await registry(t, { seed })).readBack({ environment }).environment).map(({ name }) => name);
  const first = await order(1);
  assert.notEqual(first.join(""), "ABCDEFGH");
  assert.equal(first.toSorted().join(""), "ABCDEFGH");
  assert.deepEqual(await order(1), first);
  assert.notDeepEqual(await order(2), first);
});

test("sizes read back in units and MiB", async (t) => {
  const { register } = await registry(t);
  for (const [cpu, memory, read] of [
    ["1 vCPU", "2GB", "1024 2048"],
    [".25 vcpu", "0.5 GB", "256 512"],
    ["512", "1024", "512 1024"],
  ]) {
    const definition = register({ cpu, memory });
    assert.equal(`${definition.cpu} ${definition.memory}`, read);
  }
});

test("volumes gain the defaults of their kind", async (t) => {
  const { register } = await registry(t);
  const { volumes } = register({
    volumes: [
      { name: "scratch", configuredAtLaunch: false },
      { name: "ebs", configuredAtLaunch: true },
      { name: "docker", dockerVolumeConfiguration: {} },
      { name: "efs", efsVolumeConfiguration: { fileSystemId: "fs-1" } },
    ],
  });
  assert.deepEqual(volumes, [
    { name: "scratch", configuredAtLaunch: false, host: {} },
    { name: "ebs", configuredAtLaunch: true },
    { name: "docker", dockerVolumeConfiguration: { scope: "task", driver: "local" } },
    { name: "efs", efsVolumeConfiguration: { fileSystemId: "fs-1", rootDirectory: "/" } },
  ]);
});

test("compatibilities and attributes follow from the contents", async (t) => {
  const { register } = await registry(t);
  const task: Task = { networkMode: "awsvpc", cpu: "256", memory: "512", executionRoleArn: "pull" };
  const definition = register(
    { ...task, requiresCompatibilities: ["FARGATE", "EC2"] },
    { image: "123456789012.dkr.ecr.us-east-1.amazonaws.com/api" },
  );
  assert.deepEqual(definition.requiresCompatibilities, ["EC2", "FARGATE"]);
  assert.deepEqual(definition.compatibilities, ["EC2", "MANAGED_INSTANCES", "FARGATE"]);
  assert.deepEqual(
    definition.requiresAttributes?.map(({ name }) => name?.split("capability.")[1]),
    ["ecr-auth", "execution-role-ecr-pull", "docker-remote-api.1.18", "task-eni"],
  );
});

test("tags belong to one revision, and are described only on request", async (t) => {
  const { sim, register } = await registry(t);
  const tags = [{ key: "team", value: "a" }];
  const tagsOf = (taskDefinition: string, include?: ["TAGS"]) =>
    sim.call("DescribeTaskDefinition", { taskDefinition, include }).tags;
  register({ tags });
  register();
  assert.deepEqual([tagsOf("api:1", ["TAGS"]), tagsOf("api:1"), tagsOf("api:2", ["TAGS"])], [tags, [], []]);
  sim.call("UntagResource", { resourceArn: arnOf("api:1"), tagKeys: ["team"] });
  sim.call("TagResource", { resourceArn: arnOf("api:2"), tags });
  assert.deepEqual([tagsOf("api:1", ["TAGS"]), tagsOf("api", ["TAGS"])], [[], tags]);
  refuses(() => sim.call("TagResource", { resourceArn: arnOf("api"), tags }), /^Revision is missing$/);
});

test("a family means its latest ACTIVE revision, and a deregistered one can still be described", async (t) => {
  const { describe, deregister, now, pass } = await registry(t);
  for (const reference of ["web", "web:2", arnOf("web"), arnOf("web:2")])
    assert.equal(describe(reference).revision, 2);
  refuses(() => deregister("web"), /^Revision is missing$/);
  refuses(() => deregister("web:3"), /does not exist/, "ClientException");

  const inactive = { ...describe("web:2"), status: "INACTIVE", deregisteredAt: new Date(now()) };
  assert.deepEqual(deregister("web:2"), { ...inactive, previousStatus: "ACTIVE" });
  pass();
  assert.deepEqual(deregister("web:2"), { ...inactive, previousStatus: "INACTIVE" });
  assert.deepEqual(describe("web:2"), inactive);
  assert.equal(describe("web").revision, 1);
  deregister("web:1");
  for (const reference of ["web", "web:0", "web:3", "other"])
    refuses(() => describe(reference), /^Unable to describe task definition\.$/, "ClientException");
});

test("only a deregistered revision can be deleted, ten at a time", async (t) => {
  const { describe, deregister, remove, now } = await registry(t);
  deregister("web:2");
  refuses(() => remove("web:2", "web"), /^Revision is missing$/);
  refuses(() => remove(...Array(11).fill("web:2")), /at most 10/);
  assert.equal(describe("web:2").status, "INACTIVE");

  const { taskDefinitions, failures } = remove("web:1", "web:2", "web:9");
  assert.match(
    present(failures?.map(({ arn, reason }) => `${arn} ${reason}`).join()),
    /^web:1 .*still in ACTIVE status.*,web:9 .*does not exist\.$/,
  );
  const deleted = { ...describe("web:2"), status: "DELETE_IN_PROGRESS", deleteRequestedAt: new Date(now()) };
  assert.deepEqual(taskDefinitions, [{ ...deleted, previousStatus: "INACTIVE" }]);
  refuses(() => deregister("web:2"), /in the process of being deleted/, "ClientException");
});

test("a deleted revision is purged once no service uses it, and its number is not used again", async (t) => {
  const { sim, launch, describe, deregister, remove, register, pass } = await registry(t);
  launch();
  deregister("web:1");
  deregister("web:2");
  remove("web:1", "web:2");
  pass(hour);
  assert.equal(describe("web:1").status, "DELETE_IN_PROGRESS");
  refuses(() => describe("web:2"), /^Unable to describe/, "ClientException");
  sim.call("DeleteService", { ...web, force: true });
  pass(hour);
  assert.deepEqual(sim.call("ListTaskDefinitions", { status: "DELETE_IN_PROGRESS" }).taskDefinitionArns, []);
  assert.deepEqual(sim.call("ListTaskDefinitionFamilies", {}).families, ["bridge"]);
  assert.equal(register({ family: "web" }).revision, 3);
});

test("revisions are listed by whole family, status and number, a hundred to a page", async (t) => {
  const { sim, register, deregister } = await registry(t);
  const list = (request: Ecs.ListTaskDefinitionsRequest) => sim.call("ListTaskDefinitions", request);
  for (let count = 0; count < 102; count++) register();
  deregister("api:5");
  const { taskDefinitionArns: first, nextToken } = list({});
  assert.deepEqual([first?.length, first?.at(-1)], [100, arnOf("api:101")]);
  assert.deepEqual(list({ nextToken }), {
    taskDefinitionArns: ["api:102", "bridge:1", "web:1", "web:2"].map(arnOf),
  });
  assert.deepEqual(list({ familyPrefix: "api", sort: "DESC", maxResults: 1 }).taskDefinitionArns, [
    arnOf("api:102"),
  ]);
  assert.deepEqual(list({ status: "INACTIVE" }).taskDefinitionArns, [arnOf("api:5")]);
  assert.deepEqual(list({ familyPrefix: "ap" }).taskDefinitionArns, []);
});

test("families are listed by prefix, and are ACTIVE while a revision is", async (t) => {
  const { sim, deregister } = await registry(t);
  const list = (request: Ecs.ListTaskDefinitionFamiliesRequest) =>
    sim.call("ListTaskDefinitionFamilies", request).families;
  deregister("bridge:1");
  deregister("web:2");
  assert.deepEqual(list({}), ["bridge", "web"]);
  assert.deepEqual(list({ status: "ACTIVE" }), ["web"]);
  assert.deepEqual(list({ status: "INACTIVE" }), ["bridge"]);
  assert.deepEqual(list({ familyPrefix: "w" }), ["web"]);
});

test("Register and Deregister share a bucket of 20, which gains one a second", async (t) => {
  const { sim, pass } = await demoWorld(t);
  const credentials = { accessKeyId: "test", secretAccessKey: "test" };
  const ecs = new Ecs.ECS({ endpoint: sim.url, region: "us-east-1", credentials, maxAttempts: 1 });
  const register = () => ecs.registerTaskDefinition({ family: "api", containerDefinitions: [app] });
  for (let count = 0; count < 20; count++) await register();
  await assert.rejects(ecs.deregisterTaskDefinition({ taskDefinition: "api:1" }), {
    name: "ThrottlingException",
  });
  await ecs.describeTaskDefinition({ taskDefinition: "api" });
  pass(1000);
  assert.equal((await register()).taskDefinition?.revision, 21);
  await assert.rejects(register(), { name: "ThrottlingException" });
});
