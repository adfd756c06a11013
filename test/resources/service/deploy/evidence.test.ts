// Why a deployment failed, under both controllers.
import assert from "node:assert/strict";
import { advancedConfiguration } from "../../../support/configs.ts";
import type { Config } from "../../../support/core.ts";
import { withReplies } from "../../../support/replies.ts";
import { balancer, blueGreen, story, type World, waited } from "../../../support/world.ts";

const guarded = {
  ...waited,
  load_balancer: [balancer],
  deployment_circuit_breaker: [{ enable: true, rollback: true }],
};
const quickly = { timeouts: { create: "10s", update: "10s" } };
/** ECS stops no task for its health, and so writes no event. */
const lenient = { health_check_grace_period_seconds: 2_000_000 };
const UNHEALTHY =
  /^A target in group "\w+" was unhealthy: Health checks failed with these codes: \[404\]\.$/m;

const callsTo = ({ sim }: World, operation: string) => sim.log.filter((each) => each.operation === operation);

/** Creates the service, and gives the configuration that releases `image`. Logs are quoted, unless a story says not. */
async function releasing(world: World, config: Config, image: string): Promise<Config> {
  world.core.settings = { log_lines: 20, ...world.core.settings };
  await world.core.apply(config);
  if (config.deployment_controller) world.ecs.addDeploymentGroup();
  return { ...config, task_definition: world.ecs.register(image) };
}

const CAUSES: Record<string, RegExp> = {
  crash: /exited with code 1\..*\n {2}\| Starting the server\n {2}\| Error: DATABASE_URL is not set\n/s,
  missing: /CannotPullContainerError.*\nThe image cannot be pulled/s,
  "unreadable-secret": /AccessDeniedException.*\nA secret cannot be read/s,
  "out-of-memory": /code 137.*\| Loading the cache.*\nThe container ran out of memory/s,
  "wrong-arch": /\| exec .*exec format error.*another CPU architecture/s,
  "wrong-platform": /matching platform.*another CPU architecture/s,
  "no-route": /i\/o timeout.*\nThe task seems to have no route/s,
  unplaceable: /unable to place a task.*\nThe cluster has no capacity/s,
  "unhealthy-target": /failed ELB health checks.*these codes: \[404\].*path and matcher/s,
};

for (const [controller, config] of Object.entries({ ECS: guarded, CODE_DEPLOY: blueGreen })) {
  for (const [image, explained] of Object.entries(CAUSES)) {
    story(`${controller}: a release of "${image}" is explained, once`, async (world) => {
      const error = await world.core.fails(await releasing(world, { ...config, ...quickly }, image));
      assert.match(error, explained);
      assert.equal(error.split(" of web:3 stopped: ").length, image === "unplaceable" ? 1 : 2, error);
    });
  }

  for (const image of ["crash", "unplaceable", "unhealthy-target"]) {
    story(`${controller}: a first start of "${image}" is explained`, async (world) => {
      world.core.settings = { log_lines: 20 };
      const error = await world.core.fails({
        ...config,
        ...quickly,
        task_definition: world.ecs.register(image),
      });
      assert.match(error, CAUSES[image]);
      assert.ok(error.split(" of web:3 stopped: ").length <= 2, error);
    });
  }

  story(`${controller}: a healthy release asks neither ELB nor Logs`, async (world) => {
    await world.core.apply(await releasing(world, config, "healthy"));
    assert.deepEqual([...callsTo(world, "DescribeTargetHealth"), ...callsTo(world, "GetLogEvents")], []);
  });

  story(
    `${controller}: a timeout in the grace period has the target's reason, and quotes a running task`,
    async (world) => {
      world.sim.setOutput("unhealthy-target", ["GET /health 404"]);
      const error = await world.core.fails(
        await releasing(world, { ...config, ...quickly, ...lenient }, "unhealthy-target"),
      );
      assert.match(error, /timed out.*\n {2}\| GET \/health 404\n.*path and matcher/s);
      assert.equal(error.split(UNHEALTHY).length, 2);
      assert.ok(callsTo(world, "DescribeTargetHealth").length <= 2);
    },
  );

  story(`${controller}: a slow release shows the reason while it waits, and asks no more`, async (world) => {
    const slow = { ...config, ...lenient, timeouts: { update: "8m" } };
    assert.match(await world.core.fails(await releasing(world, slow, "unhealthy-target")), UNHEALTHY);
    assert.equal(world.core.progress.filter((line) => line.includes("[404]")).length, 1);
    assert.ok(callsTo(world, "DescribeTargetHealth").length <= 2);
  });

  for (const [image, said] of [
    ["crash", /exited with code 1.*that needs logs:GetLogEvents/s],
    ["unhealthy-target", /timed out.*that needs elasticloadbalancing:DescribeTargetHealth/s],
  ] as const) {
    story(
      `${controller}: a role that may not read the evidence of "${image}" is told what it lacks`,
      async (world) => {
        const broken = await releasing(world, { ...config, ...quickly, ...lenient }, image);
        world.sim.inject({ kind: "deny", operation: /GetLogEvents|DescribeTargetHealth/, times: Infinity });
        assert.match(await world.core.fails(broken), said);
        assert.ok(callsTo(world, "DescribeTargetHealth").length <= 2);
      },
    );
  }
}

story("a CodeDeploy deployment that someone stops has the reason that was sampled", async (world) => {
  const { core, sim, ecs } = world;
  const slow = await releasing(world, { ...blueGreen, ...lenient }, "unhealthy-target");
  const stop = () =>
    sim.call("StopDeployment", { deploymentId: ecs.releases()[0], autoRollbackEnabled: true });
  sim.inject({
    kind: "observe",
    when: () => core.progress.some((line) => line.includes("[404]")),
    onHit: stop,
  });
  assert.match(await core.fails(slow), /was stopped.*group "green" was unhealthy/s);
});

story("ECS's own blue/green has both of its groups read", async (world) => {
  const staged = {
    ...waited,
    ...quickly,
    ...lenient,
    deployment_configuration: [{ strategy: "BLUE_GREEN", bake_time_in_minutes: "0" }],
    load_balancer: [{ ...balancer, advanced_configuration: [advancedConfiguration] }],
  };
  assert.match(await world.core.fails(await releasing(world, staged, "unhealthy-target")), UNHEALTHY);
  assert.equal(
    new Set(callsTo(world, "DescribeTargetHealth").map(({ input }) => input.TargetGroupArn)).size,
    2,
  );
});

story("the healthy release that follows a failed one does not ask ELB", async (world) => {
  const stalling = { ...guarded, deployment_circuit_breaker: [{ enable: true, rollback: false }] };
  await world.core.fails(await releasing(world, stalling, "crash"));
  const before = callsTo(world, "DescribeTargetHealth").length;
  await world.core.apply({ ...stalling, task_definition: "web:2" });
  assert.equal(callsTo(world, "DescribeTargetHealth").length, before);
});

story(
  "a log group that is missing is named as the cause, and no log is read",
  async (world) => {
    const error = await world.core.fails({ ...guarded, task_definition: world.ecs.register("healthy") });
    assert.match(error, /log group does not exist.*\nThe log group is missing/s);
    assert.deepEqual(callsTo(world, "GetLogEvents"), []);
  },
  { requireResources: true },
);

story("an event's reason needs no call to ELB", async (world) => {
  const broken = await releasing(world, guarded, "unhealthy-target");
  const error = await world.core.fails(broken);
  assert.deepEqual([error.match(/\[404\]/g).length, callsTo(world, "DescribeTargetHealth")], [1, []]);
});

story("by default, a crash's log is in neither the error nor the progress", async (world) => {
  const error = await world.core.fails({ ...guarded, task_definition: world.ecs.register("crash") });
  assert.match(error, /of log group \/ecs\/web\. To read it:\n {2}aws logs get-log-events/);
  assert.doesNotMatch([error, ...world.core.progress].join(), /DATABASE_URL/);
});

story("log_lines = 0 keeps the log out of errors and progress", async (world) => {
  world.core.settings = { log_lines: 0 };
  const error = await world.core.fails(await releasing(world, guarded, "crash"));
  assert.match(error, /is in stream web\/app\/\w+ of log group \/ecs\/web/);
  assert.doesNotMatch([error, ...world.core.progress].join(), /DATABASE_URL/);
  assert.deepEqual(callsTo(world, "GetLogEvents"), []);
});

story("where only ECS has an endpoint, ELB is not asked", async (world) => {
  const { url } = world.sim;
  // Were the call made, the proxy would keep it on this machine.
  world.core.settings = { endpoints: [{ ecs: url, sts: url }], https_proxy: url };
  const error = await world.core.fails(
    await releasing(world, { ...guarded, ...quickly, ...lenient }, "unhealthy-target"),
  );
  assert.match(error, /timed out after 10s/);
  assert.doesNotMatch(error, /target/i);
});

story("calls that never answer delay the failure by seconds", async (world) => {
  const broken = await releasing(world, guarded, "unhealthy-target");
  world.sim.inject({ kind: "hang", operation: /GetLogEvents|DescribeTargetHealth/, times: Infinity });
  const start = performance.now();
  assert.match(await world.core.fails(broken), /was rolled back.*logs:GetLogEvents was slow.*\[404\]/s);
  assert.ok(performance.now() - start < 15_000);
});

story("stopped tasks are found behind an empty page", async (world) => {
  const config = await releasing(world, guarded, "crash");
  // The simulator's tokens name a position, so this one leads back to the first task.
  function ListTasks(reply, request) {
    if (!request.nextToken) Object.assign(reply, { taskArns: [], nextToken: "page-0" });
  }
  assert.match(await withReplies(world, { ListTasks }, () => world.core.fails(config)), CAUSES.crash);
});
