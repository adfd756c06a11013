import assert from "node:assert/strict";
import { test } from "node:test";
import { ECS } from "@aws-sdk/client-ecs";
import { hour, minute, network, refuses, step } from "./support.ts";
import { ecrImage, exitCodes, jobWorld, withCommand } from "./tasks-support.ts";

const migrate = withCommand("bin/rails", "db:migrate");

test("a task is missing at first, goes through every state, and is forgotten an hour after it stops", async (t) => {
  const { run, describe, task, trace, pass } = await jobWorld(t);
  const arn = run(migrate);
  const status = () => describe(arn).tasks?.[0]?.lastStatus ?? describe(arn).failures?.[0]?.reason;
  const states = ["MISSING", "PROVISIONING", "PENDING", "RUNNING", "DEPROVISIONING", "STOPPED"];
  assert.deepEqual(trace(status, 6 * step), states);
  assert.equal(task(arn).stopCode, "EssentialContainerExited");
  assert.deepEqual(exitCodes(task(arn)), { app: 0 });
  pass(hour - step);
  assert.equal(status(), "STOPPED");
  pass(step);
  assert.equal(status(), "MISSING");
});

test("a command fails or hangs by its words, and a task without one runs on", async (t) => {
  const { outcome } = await jobWorld(t);
  assert.deepEqual(exitCodes(outcome(withCommand("sh", "-c", "fail"))), { app: 1 });
  assert.equal(outcome(withCommand("stuck")).lastStatus, "RUNNING");
  assert.equal(outcome({}).lastStatus, "RUNNING");
});

test("a task reads back with its overrides, group, tags and capacity", async (t) => {
  const { outcome, define } = await jobWorld(t);
  define({}, { name: "proxy", image: "proxy:1" });
  const app = { name: "app", command: ["migrate"], environment: [{ name: "VERBOSE", value: "1" }] };
  const task = outcome({
    overrides: { containerOverrides: [app], memory: "1024" },
    startedBy: "ci/7",
    launchType: undefined,
    capacityProviderStrategy: [{ capacityProvider: "FARGATE_SPOT", weight: 1 }],
    tags: [{ key: "team", value: "a" }],
    enableECSManagedTags: true,
  });
  assert.deepEqual(task.overrides?.containerOverrides, [app, { name: "proxy" }]);
  assert.deepEqual(
    [task.group, task.startedBy, task.memory, task.launchType, task.capacityProviderName],
    ["family:job", "ci/7", "1024", "FARGATE", "FARGATE_SPOT"],
  );
  assert.deepEqual(
    task.tags?.map(({ key }) => key),
    ["team", "aws:ecs:clusterName"],
  );
});

test("RunTask refuses what ECS refuses, and starts nothing", async (t) => {
  const { sim, runTask } = await jobWorld(t);
  const cases: [Parameters<typeof runTask>[0], RegExp][] = [
    [{ capacityProviderStrategy: [{ capacityProvider: "FARGATE", weight: 1 }] }, /both a launch type/],
    [{ launchType: "MANAGED_INSTANCES" }, /need a capacity provider strategy/],
    [{ networkConfiguration: undefined }, /must be provided when networkMode 'awsvpc'/],
    [{ taskDefinition: "bridge:1", launchType: "EC2" }, /not valid for the given networkMode/],
    [{ taskDefinition: "bridge:1" }, /does not support launch_type FARGATE/],
    [{ launchType: "EC2", platformVersion: "1.4.0" }, /platform version must be null/],
    [{ propagateTags: "SERVICE" }, /cannot be propagated/],
    [{ count: 11 }, /between 1 and 10/],
    [{ startedBy: "ecsteady:web" }, /startedBy/],
    [{ startedBy: "a".repeat(129) }, /startedBy/],
    [{ group: "service:web" }, /cannot begin with/],
    [{ clientToken: "a".repeat(65) }, /clientToken/],
    [{ tags: [] }, /Tags can not be empty/],
    [{ enableExecuteCommand: true }, /taskRoleArn/],
    [{ placementConstraints: [{ type: "distinctInstance" }] }, /not supported with FARGATE/],
    [withCommand("a".repeat(8192)), /at most 8192/],
    [{ overrides: { containerOverrides: [{ name: "db" }] } }, /container named db is not/],
  ];
  for (const [request, message] of cases) refuses(() => runTask(request), message);
  sim.call("DeregisterTaskDefinition", { taskDefinition: "job:1" });
  refuses(() => runTask({ taskDefinition: "job:1" }), /inactive/, "InvalidParameterException");
  assert.deepEqual(sim.standaloneTasks(), []);
});

test("a token shows its task as it is now, until an hour after the task stops, and for a day at most", async (t) => {
  const { sim, run, runTask, pass } = await jobWorld(t);
  const request = { ...migrate, clientToken: "one" };
  const first = run(request);
  pass(hour);
  const { taskArn, lastStatus } = runTask(request).tasks?.[0] ?? {};
  assert.deepEqual([taskArn, lastStatus], [first, "STOPPED"]);
  pass(minute);
  assert.notEqual(run(request), first);

  const endless = run({ clientToken: "two" });
  pass(24 * hour);
  assert.equal(run({ clientToken: "two" }), endless);
  pass(1);
  assert.notEqual(run({ clientToken: "two" }), endless);
  assert.equal(sim.standaloneTasks().length, 4);
});

test("a token with other parameters is a conflict that names the task", async (t) => {
  const { sim, run } = await jobWorld(t);
  const arn = run({ ...migrate, clientToken: "one" });
  const ecs = new ECS({
    endpoint: sim.url,
    region: "us-east-1",
    credentials: { accessKeyId: "a", secretAccessKey: "b" },
  });
  await assert.rejects(
    ecs.runTask({
      cluster: "main",
      taskDefinition: "job",
      networkConfiguration: network,
      clientToken: "one",
    }),
    { name: "ConflictException", resourceIds: [arn] },
  );
});

test("a repeat whose revision has been deregistered is refused, though its task runs on", async (t) => {
  const { sim, run, task, pass } = await jobWorld(t);
  const request = { taskDefinition: "job:1", clientToken: "one" };
  const arn = run(request);
  sim.call("DeregisterTaskDefinition", { taskDefinition: "job:1" });
  refuses(() => run(request), /inactive/, "InvalidParameterException");
  pass(minute);
  assert.equal(task(arn).lastStatus, "RUNNING");
});

test("a cluster with no instances refuses a task, keeps no token, and holds a service back", async (t) => {
  const { sim, run, pass } = await jobWorld(t);
  sim.setInstances("main", 0);
  const request = { launchType: "EC2", clientToken: "one" } as const;
  refuses(() => run(request), /^No Container Instances were found in your cluster\.$/);
  run({ launchType: "FARGATE" });
  sim.call("CreateService", {
    cluster: "main",
    serviceName: "web",
    taskDefinition: "bridge",
    desiredCount: 1,
  });
  const service = () => sim.call("DescribeServices", { cluster: "main", services: ["web"] }).services?.[0];
  pass(minute);
  assert.match(service()?.events?.[0]?.message ?? "", /Reason: No Container Instances/);

  sim.setInstances("main", 1);
  run(request);
  pass(minute);
  assert.equal(service()?.runningCount, 1);
});

test("a fixed host port needs an instance on which no other task has it", async (t) => {
  const { sim, pass } = await jobWorld(t);
  for (const [family, hostPort] of [["fixed", 80] as const, ["dynamic", 0] as const]) {
    const app = { name: "app", image: "app:1", memory: 64, portMappings: [{ containerPort: 80, hostPort }] };
    sim.call("RegisterTaskDefinition", { family, containerDefinitions: [app] });
  }
  sim.setInstances("main", 2);
  sim.call("CreateService", {
    cluster: "main",
    serviceName: "web",
    taskDefinition: "fixed",
    desiredCount: 1,
  });
  pass(minute);
  const reason = (taskDefinition: string) =>
    sim.call("RunTask", { cluster: "main", taskDefinition }).failures?.[0]?.reason;
  assert.deepEqual(["fixed", "fixed", "dynamic"].map(reason), [undefined, "RESOURCE:PORTS", undefined]);
});

test("a lack of capacity is a reply with failures, which uses up its token", async (t) => {
  const { sim, runTask, define, pass } = await jobWorld(t);
  const reason = (request = {}) => runTask(request).failures?.[0]?.reason;
  sim.setCapacityShortage({ calls: 2 });
  assert.deepEqual(runTask({ clientToken: "one" }).tasks, []);
  assert.equal(reason({ launchType: "EC2" }), "RESOURCE:MEMORY");
  assert.match(reason({ clientToken: "one" }) ?? "", /^Capacity is unavailable/);
  assert.equal(reason(), undefined);

  sim.setCapacityShortage({ ms: minute, reason: "AGENT" });
  assert.equal(reason(), "AGENT");
  pass(minute);
  assert.equal(reason(), undefined);
  define({ image: "unplaceable" });
  assert.match(reason() ?? "", /^Capacity is unavailable/);
});

test("startedBy finds running tasks alone, and the family finds stopped ones", async (t) => {
  const { sim, run, launch, pass } = await jobWorld(t);
  launch();
  const list = (filters: object) => sim.call("ListTasks", { cluster: "main", ...filters }).taskArns;
  const arn = run({ ...migrate, startedBy: "me" });
  run({ taskDefinition: "web:1", startedBy: "you" });
  assert.deepEqual(list({ startedBy: "me" }), [arn]);
  assert.equal(list({ serviceName: "web" })?.length, 2);
  assert.equal(list({})?.length, 4);
  pass(minute);
  assert.deepEqual(list({ startedBy: "me" }), []);
  refuses(() => list({ startedBy: "me", desiredStatus: "STOPPED" }), /cannot be combined/);
  assert.deepEqual(list({ family: "job", desiredStatus: "STOPPED" }), [arn]);
  pass(hour);
  assert.deepEqual(list({ family: "job", desiredStatus: "STOPPED" }), []);
});

test("sidecars are stopped with the task, and killed if they linger", async (t) => {
  const { sim, define, outcome } = await jobWorld(t);
  define({}, { name: "proxy", image: "proxy:1" }, { name: "agent", image: "agent:1", stopTimeout: 5 });
  sim.setDrainTime("agent:1", hour);
  assert.deepEqual(exitCodes(outcome()), { app: 0, proxy: 0, agent: 137 });
});

test("when an essential sidecar dies, the command that it cuts short exits with 0", async (t) => {
  const { sim, define, outcome } = await jobWorld(t);
  define({}, { name: "proxy", image: "proxy:1", command: ["tunnel"] });
  sim.setCommand("migrate", { durationMs: hour });
  sim.setCommand("tunnel", { durationMs: 3 * step, exitCode: 1 });
  const task = outcome();
  assert.deepEqual([task.stopCode, exitCodes(task)], ["EssentialContainerExited", { app: 0, proxy: 1 }]);
  assert.equal(Number(task.executionStoppedAt) - Number(task.startedAt), 3 * step);
});

test("a container has the digest that its tag had when it was pulled, even if it never started", async (t) => {
  const { sim, define, outcome, task } = await jobWorld(t);
  const image = ecrImage("job:1");
  const digest = sim.pushImage(image);
  const init = { name: "init", image: "crash", essential: false };
  define({ image, dependsOn: [{ containerName: "init", condition: "SUCCESS" }] }, init);
  const { taskArn = "" } = outcome();
  assert.notEqual(sim.pushImage(image, ["linux/amd64"]), digest);
  const app = task(taskArn).containers?.[0];
  assert.deepEqual([app?.imageDigest, typeof app?.runtimeId, app?.exitCode], [digest, "string", undefined]);

  define({ image: "missing" });
  assert.equal(outcome().containers?.[0]?.imageDigest, undefined);
});

test("a container that is not essential, or that restarts, leaves the task running", async (t) => {
  const { sim, define, outcome, task, pass } = await jobWorld(t);
  define({ essential: false }, { name: "proxy", image: "proxy:1" });
  const running = outcome();
  assert.deepEqual([running.lastStatus, exitCodes(running)], ["RUNNING", { app: 0, proxy: undefined }]);

  define({ restartPolicy: { enabled: true, restartAttemptPeriod: 60 } });
  assert.equal(outcome().lastStatus, "STOPPED");
  sim.setCommand("migrate", { durationMs: minute });
  const { taskArn = "" } = outcome();
  pass(hour);
  assert.equal(task(taskArn).lastStatus, "RUNNING");
});

test("a crash of a container that is not essential matters only if another waits for it", async (t) => {
  const { define, outcome } = await jobWorld(t);
  const init = { name: "init", image: "crash", essential: false };
  define({}, init);
  assert.deepEqual(exitCodes(outcome()), { app: 0, init: 1 });
  define({ dependsOn: [{ containerName: "init", condition: "SUCCESS" }] }, init);
  const task = outcome();
  assert.deepEqual([task.stopCode, exitCodes(task)], ["TaskFailedToStart", { app: undefined, init: 1 }]);
});

test("a secret's ARN with a key and no closing colons registers, and then starts no task", async (t) => {
  const { define, outcome } = await jobWorld(t);
  const valueFrom = "arn:aws:secretsmanager:us-east-1:123456789012:secret:db-AbCdEf:password";
  define({ secrets: [{ name: "A", valueFrom }] });
  assert.match(outcome().stoppedReason ?? "", /^ResourceInitializationError: .* invalid ARN format/);
  define({ secrets: [{ name: "A", valueFrom: `${valueFrom}::` }] });
  assert.deepEqual(exitCodes(outcome()), { app: 0 });
});

test("StopTask gives its reason, leaves the tags out of its own reply, and cuts the command short", async (t) => {
  const { sim, run, task, lines, pass } = await jobWorld(t);
  sim.setCommand(/^bin/, { durationMs: hour, output: ["begun", "ended"] });
  const arn = run({ ...migrate, tags: [{ key: "a", value: "b" }] });
  pass(minute);
  refuses(() => sim.call("DeleteCluster", { cluster: "main" }), /Tasks/, "ClusterContainsTasksException");
  const unborn = run(migrate);
  for (const task of [arn, unborn])
    assert.deepEqual(sim.call("StopTask", { cluster: "main", task, reason: "Too slow" }).task?.tags, []);
  assert.deepEqual([task(arn).lastStatus, task(arn).desiredStatus], ["RUNNING", "STOPPED"]);
  pass(hour - minute);
  const { stopCode, stoppedReason, tags } = task(arn);
  assert.deepEqual(
    [stopCode, stoppedReason, tags],
    ["UserInitiated", "Too slow", [{ key: "a", value: "b" }]],
  );
  assert.deepEqual([exitCodes(task(arn)), exitCodes(task(unborn))], [{ app: 0 }, { app: undefined }]);
  assert.deepEqual(lines(arn), ["begun"]);
});

test("a command's output is spread over its duration, and its last line comes after the stop", async (t) => {
  const { sim, run, task, lines, trace, pass } = await jobWorld(t);
  sim.setCommand("db:migrate", { exitCode: 3, durationMs: 10 * step, output: ["a", "b", "c"] });
  const arn = run(migrate);
  refuses(() => lines(arn), /does not exist/, "ResourceNotFoundException");
  pass(2 * step);
  assert.deepEqual(
    trace(() => `${task(arn).stoppedAt ? "stopped" : "running"} ${lines(arn)}`),
    ["running ", "running a", "running a,b", "stopped a,b", "stopped a,b,c"],
  );
  assert.deepEqual(exitCodes(task(arn)), { app: 3 });
});

test("a set command outranks an image that crashes, but not one that is missing or stuck", async (t) => {
  const { sim, define, outcome, task, pass } = await jobWorld(t);
  define({ image: "crash" });
  assert.deepEqual(exitCodes(outcome()), { app: 1 });
  sim.setCommand("migrate", {});
  assert.deepEqual(exitCodes(outcome()), { app: 0 });
  define({ image: "missing" });
  assert.deepEqual(exitCodes(outcome()), { app: undefined });
  define({ image: "stuck" });
  const { taskArn = "", lastStatus } = outcome();
  assert.equal(lastStatus, "PENDING");
  sim.setImage("stuck", "healthy");
  pass(minute);
  assert.deepEqual(exitCodes(task(taskArn)), { app: 0 });
});

test("the history keeps tasks that ECS has forgotten, and a later change does not reach back", async (t) => {
  const { sim, run, define, now, pass } = await jobWorld(t);
  const taskDefinition = define();
  const createdAt = now();
  const arn = run({ ...migrate, startedBy: "me" });
  pass(2 * hour);
  sim.setCommand("db:migrate", { exitCode: 9 });
  assert.deepEqual(sim.standaloneTasks(), [
    {
      arn,
      taskDefinition,
      startedBy: "me",
      command: ["bin/rails", "db:migrate"],
      createdAt,
      startedAt: createdAt + 2 * step,
      stoppedAt: createdAt + 5.5 * step,
      stopCode: "EssentialContainerExited",
      exitCode: 0,
    },
  ]);
});
