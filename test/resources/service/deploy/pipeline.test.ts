import assert from "node:assert/strict";
import { UNKNOWN } from "../../../../src/terraform/value.ts";
import { Pipeline, shop, variables } from "../../../support/pipeline.ts";
import { blueGreen, story, type World, waited } from "../../../support/world.ts";

const IMAGE = ["containers.app.image"];
const sent = ({ sim }: World, operation: string) => sim.log.filter((each) => each.operation === operation);

for (const [controller, base] of Object.entries({ ECS: waited, CODE_DEPLOY: blueGreen })) {
  const RELEASE = controller === "ECS" ? "UpdateService" : "CreateDeployment";

  /** A story in which Terraform has created the service, and the pipeline has then released shop:v1. */
  function shared(name: string, told: (world: ReturnType<typeof cast>) => Promise<void>) {
    story(`${controller}: ${name}`, async (plain) => {
      const world = cast(plain);
      await world.core.apply(world.first);
      if (controller === "CODE_DEPLOY") world.ecs.addDeploymentGroup();
      world.pipeline.release("shop:v1");
      world.pass();
      world.ecs.writes();
      await told(world);
    });
  }

  function cast(world: World) {
    const pipeline = new Pipeline(world.ecs);
    const on = (task_definition: string, managed_externally = IMAGE) => ({
      ...base,
      task_definition,
      managed_externally,
    });
    const withLevel = (LEVEL: string) =>
      on(pipeline.register(shop({ environment: variables({ LEVEL }) }), [{ key: "team", value: "shop" }]));
    const releases = () => world.ecs.operations().filter((each) => each === RELEASE).length;
    return { ...world, pipeline, on, withLevel, releases, first: withLevel("info") };
  }

  shared("a pipeline's release is no diff, and state names what runs", async ({ core, first }) => {
    const { action, warnings } = await core.apply(first);
    assert.deepEqual({ action, warnings }, { action: "none", warnings: [] });
    assert.match(String(core.state.task_definition), /task-definition\/shop:2$/);
  });

  shared("it is no diff while it rolls out either", async ({ core, first, pipeline, pass }) => {
    pipeline.release("shop:stuck");
    pass(1000);
    assert.equal((await core.apply(first)).action, "none");
  });

  shared("a change of the template ships with the running image and the template's tags", async (world) => {
    const { core, withLevel, pipeline, sim, ecs } = world;
    const { warnings } = await core.apply(withLevel("debug"));
    assert.match(warnings.join(), /Compared with shop:2, which runs now:\n- app: LEVEL changes/);
    assert.doesNotMatch(warnings.join(), /debug|image changes/);
    assert.equal(pipeline.running().image, "shop:v1");
    assert.deepEqual(pipeline.environment(), { LEVEL: "debug" });
    const { tags } = sim.call("DescribeTaskDefinition", {
      taskDefinition: ecs.revision(),
      include: ["TAGS"],
    });
    assert.deepEqual(tags, [{ key: "team", value: "shop" }]);
    assert.equal(sent(world, "RegisterTaskDefinition").length, 1);
  });

  shared("a template that differs only in its image writes nothing", async ({ core, on, pipeline, ecs }) => {
    const next = on(
      pipeline.register(shop({ image: "shop:other", environment: variables({ LEVEL: "info" }) })),
    );
    await core.apply(next, { obscure: (config) => ({ ...config, task_definition: UNKNOWN }) });
    assert.deepEqual(ecs.operations(), []);
  });

  shared(
    "a revision that was registered and not released stays unreleased",
    async ({ core, first, withLevel, pipeline }) => {
      const next = withLevel("debug");
      pipeline.build({ image: "shop:v2" });
      assert.equal((await core.plan(first)).action, "none");
      await core.apply(next);
      assert.equal(pipeline.running().image, "shop:v1");
    },
  );

  shared(
    "an image that was rolled back does not return",
    async ({ core, withLevel, pipeline, pass, ecs }) => {
      const good = ecs.service().taskDefinition;
      pipeline.release("shop:v2");
      pass();
      const back = () => {
        pipeline.deploy(good);
        pass();
      };
      await core.apply(withLevel("debug"), { meanwhile: back });
      assert.equal(pipeline.running().image, "shop:v1");
    },
  );

  shared("a release between a saved plan and its apply is kept", async ({ core, withLevel, pipeline }) => {
    await core.apply(withLevel("debug"), { meanwhile: () => pipeline.release("shop:v2") });
    assert.equal(pipeline.running().image, "shop:v2");
    assert.deepEqual(pipeline.environment(), { LEVEL: "debug" });
  });

  shared(
    "a release during our registration is kept",
    async ({ core, withLevel, pipeline, sim, releases }) => {
      sim.inject({
        kind: "observe",
        operation: "RegisterTaskDefinition",
        onHit: () => pipeline.release("shop:v2"),
      });
      await core.apply(withLevel("debug"));
      assert.equal(pipeline.running().image, "shop:v2");
      assert.deepEqual(pipeline.environment(), { LEVEL: "debug" });
      assert.equal(releases(), 1);
    },
  );

  shared(
    "a request that failed is not repeated over a newer release",
    async ({ core, withLevel, pipeline, sim }) => {
      sim.inject({ kind: "server-error", operation: RELEASE, onHit: () => pipeline.release("shop:v2") });
      await core.apply(withLevel("debug"));
      assert.equal(pipeline.running().image, "shop:v2");
    },
  );

  shared("nor is one that was throttled", async ({ core, withLevel, pipeline, sim, pass }) => {
    const onHit = () => {
      pipeline.release("shop:v2");
      pass(5000);
    };
    sim.inject({ kind: "throttle", operation: RELEASE, onHit });
    await core.apply(withLevel("debug"));
    assert.equal(pipeline.running().image, "shop:v2");
  });

  shared(
    "a stale read does not bring back the old image",
    async ({ core, withLevel, pipeline, sim, pass }) => {
      pipeline.release("shop:v2");
      if (controller === "CODE_DEPLOY") pass();
      const meanwhile = () => sim.inject({ kind: "stale", operation: "DescribeServices", times: 3 });
      await core.apply(withLevel("debug"), { meanwhile });
      assert.equal(pipeline.running().image, "shop:v2");
    },
  );

  shared("stale reads do not undo a rollback", async ({ core, withLevel, pipeline, sim, pass, ecs }) => {
    const good = ecs.service().taskDefinition;
    pipeline.release("shop:v2");
    pass();
    pipeline.deploy(good);
    pass();
    const meanwhile = () => sim.inject({ kind: "stale", times: 3 });
    await core.apply(withLevel("debug"), { meanwhile });
    assert.equal(pipeline.running().image, "shop:v1");
  });

  shared("stale reads do not undo a release that one read has shown", async (world) => {
    const { core, withLevel, pipeline, sim, pass } = world;
    const meanwhile = () => {
      pipeline.release("shop:v2");
      pass();
      sim.inject({ kind: "stale", skip: 1, times: 2 });
    };
    await core.apply(withLevel("debug"), { meanwhile });
    assert.equal(pipeline.running().image, "shop:v2");
  });

  shared("nor do they in a change of the network alone", async ({ core, first, pipeline, sim }) => {
    const meanwhile = () => sim.inject({ kind: "stale", times: 3 });
    await core.apply({ ...first, network_configuration: [{ subnets: ["subnet-a"] }] }, { meanwhile });
    assert.equal(pipeline.running().image, "shop:v1");
  });

  if (controller === "CODE_DEPLOY") {
    shared("a release while the hooks are slow to read is kept", async (world) => {
      const { core, withLevel, pipeline, sim, pass } = world;
      const when = () => sent(world, "RegisterTaskDefinition").length > 0;
      const onHit = () => {
        pipeline.release("shop:v2");
        pass(5000);
      };
      sim.inject({ kind: "observe", operation: "GetApplicationRevision", when, onHit });
      await core.apply(withLevel("debug"));
      assert.equal(pipeline.running().image, "shop:v2");
    });
  }

  shared(
    "the previous revision may be deregistered, the template too",
    async ({ core, first, withLevel, pipeline, pass }) => {
      pipeline.deregister("shop:1");
      assert.equal((await core.plan(first)).action, "none");
      const next = withLevel("debug");
      const release = () => {
        pipeline.release("shop:v2");
        pipeline.deregister("shop:2");
        pipeline.deregister(next.task_definition);
        pass();
      };
      await core.apply(next, { meanwhile: release });
      assert.equal(pipeline.running().image, "shop:v2");
    },
  );

  shared(
    "a pipeline that starts from its own file causes drift, which the plan names",
    async ({ core, first, pipeline, pass }) => {
      pipeline.deploy(pipeline.register({ ...shop({ image: "shop:v2" }), memory: "1024" }));
      pass();
      const { warnings } = await core.apply(first);
      assert.match(warnings.join(), /app: LEVEL is added\n- the task's memory changes from 1024 to 512/);
      assert.equal(pipeline.running().image, "shop:v2");
    },
  );

  shared(
    "a pipeline that starts from the family's latest revision ships the template",
    async ({ core, withLevel, pipeline, pass }) => {
      const next = withLevel("debug");
      pipeline.deploy(pipeline.build({ image: "shop:v2" }, pipeline.copy("shop")));
      pass();
      assert.equal((await core.plan(next)).action, "none");
    },
  );

  shared("ignore_changes can give way to it without a write", async ({ core, first, ecs }) => {
    core.ignoreChanges.push(["task_definition"]);
    await core.apply({ ...first, managed_externally: null });
    assert.match(
      (await core.plan(first)).warnings.join(),
      /ignores its whole task definition.*out of ignore_changes/,
    );
    core.ignoreChanges.length = 0;
    await core.apply(first);
    assert.deepEqual(ecs.operations(), []);
  });

  shared("taking the path off the list gives the image back", async ({ core, first, ecs }) => {
    await core.apply({ ...first, managed_externally: [] });
    assert.equal(ecs.revision(), "shop:1");
  });

  shared("a refused release reuses its revision when it is tried again", async (world) => {
    const { core, withLevel, sim } = world;
    const next = withLevel("debug");
    sim.inject({ kind: "deny", operation: RELEASE });
    const error = await core.fails(next);
    assert.match(error, /shop:4 was registered from shop:3/);
    assert.doesNotMatch(error, /Nothing was changed/);
    await core.apply(next);
    assert.equal(sent(world, "RegisterTaskDefinition").length, 1);
  });

  shared("a lost reply registers once", async ({ core, withLevel, sim, ecs }) => {
    const next = withLevel("debug");
    sim.inject({ kind: "lost-reply", operation: "RegisterTaskDefinition" });
    await core.apply(next);
    assert.equal(ecs.revision(), "shop:4");
  });

  for (const stop of ["interrupt", "kill"] as const) {
    shared(
      `our own release is followed to its end after ${stop}`,
      async ({ core, withLevel, sim, ecs, releases }) => {
        const next = withLevel("debug");
        sim.inject({ kind: "observe", operation: RELEASE, beforeReply: () => core[stop]() });
        await core.fails(next);
        assert.equal((await core.apply(next)).action, "update");
        assert.equal(releases(), 1);
        assert.equal(ecs.revision(), "shop:4");
      },
    );
  }

  shared(
    "a revision that cannot be read is an error, and the template stays out",
    async ({ core, withLevel, sim, ecs }) => {
      const next = withLevel("debug");
      const deny = () => sim.inject({ kind: "deny", operation: "DescribeTaskDefinition", times: Infinity });
      const allow = deny();
      assert.match(await core.fails(next), /Allow ecs:DescribeTaskDefinition/);
      allow();
      assert.match(await core.fails(next, { meanwhile: deny }), /Allow ecs:DescribeTaskDefinition/);
      assert.deepEqual(ecs.operations(), []);
    },
  );

  shared("a forced deployment keeps the pipeline's revision", async ({ core, first, ecs }) => {
    await core.apply({ ...first, force_new_deployment: true });
    assert.equal(ecs.revision(), "shop:2");
  });
}

const service = (task_definition: string, ...managed_externally: string[]) => ({
  ...waited,
  task_definition,
  managed_externally,
});

story(
  "variables, labels and * are taken as they run, and a new container keeps its own",
  async ({ core, ecs, pass }) => {
    const pipeline = new Pipeline(ecs);
    const paths = [
      "containers.*.image",
      "containers.app.environment.GIT.SHA",
      "containers.*.environment.GONE",
      "containers.app.dockerLabels.com.example/version",
    ];
    const app = { environment: variables({ GONE: "1", KEPT: "1" }), dockerLabels: { team: "a" } };
    await core.apply(service(pipeline.register(shop(app)), ...paths));
    const dockerLabels = { team: "a", "com.example/version": "1" };
    pipeline.deploy(
      pipeline.build({
        image: "shop:v1",
        environment: variables({ KEPT: "1", "GIT.SHA": "abc" }),
        dockerLabels,
      }),
    );
    pass();
    assert.equal((await core.plan(service("shop:1", ...paths))).action, "none");

    const proxy = { name: "proxy", image: "proxy:1", environment: variables({ GONE: "2" }) };
    await core.apply(
      service(pipeline.register(shop({ ...app, dockerLabels: { team: "b" } }, proxy)), ...paths),
    );
    assert.equal(pipeline.running().image, "shop:v1");
    assert.deepEqual(pipeline.environment(), { KEPT: "1", "GIT.SHA": "abc" });
    assert.deepEqual(pipeline.running().dockerLabels, { ...dockerLabels, team: "b" });
    assert.equal(pipeline.running("proxy").image, "proxy:1");
    assert.deepEqual(pipeline.environment("proxy"), { GONE: "2" });
  },
);

story("the provider block's list adds to every service's", async ({ core, ecs, pass }) => {
  const pipeline = new Pipeline(ecs);
  core.settings = { managed_externally: ["containers.app.image", "containers.other.image", "desired_count"] };
  await core.apply(service(pipeline.register(shop())));
  pipeline.release("shop:v1");
  ecs.update({ desiredCount: 5 });
  pass();
  const { action, warnings } = await core.plan(service("shop:1"));
  assert.deepEqual({ action, warnings }, { action: "none", warnings: [] });
  await core.apply(service(pipeline.register(shop({ cpu: 128 }))));
  assert.equal(pipeline.running().image, "shop:v1");
  assert.equal(ecs.service().desiredCount, 5);
});

story("a template that is a bare family is its latest revision", async ({ core, ecs, pass }) => {
  const pipeline = new Pipeline(ecs);
  pipeline.register(shop());
  const config = service("shop", ...IMAGE);
  await core.apply(config);
  pipeline.release("shop:v1");
  pass();
  pipeline.build({ image: "shop:unreleased" });
  assert.equal((await core.plan(config)).action, "none");
  pipeline.register(shop({ cpu: 128 }));
  await core.apply(config);
  assert.deepEqual([pipeline.running().image, pipeline.running().cpu], ["shop:v1", 128]);
});

story("the template itself is released while its image is the one that runs", async ({ core, ecs }) => {
  const pipeline = new Pipeline(ecs);
  await core.apply(service(pipeline.register(shop()), ...IMAGE));
  await core.apply(service(pipeline.register(shop({ cpu: 128 })), ...IMAGE));
  assert.equal(ecs.revision(), "shop:2");
});

story(
  "a path that names no container is an error wherever the template would be released",
  async ({ core, ecs, pass }) => {
    const pipeline = new Pipeline(ecs);
    const template = pipeline.register(shop());
    const config = service(template, "containers.ap.image");
    const typo = /has no container "ap".*Did you mean "app"\?/;
    assert.match((await core.plan(config)).errors.join(), typo);

    await core.apply(service(template));
    assert.match((await core.apply(config)).warnings.join(), typo, "there is nothing to undo yet");
    pipeline.release("shop:v3");
    pass();
    assert.match((await core.plan(config)).errors.join(), typo);
  },
);

story("the provider block's paths warn only where none of them fits", async ({ core, ecs }) => {
  const pipeline = new Pipeline(ecs);
  core.settings = { managed_externally: ["containers.app.image", "containers.other.image"] };
  const config = service(pipeline.register(shop()));
  assert.doesNotMatch((await core.plan(config)).warnings.join(), /has no container/);
  core.settings = { managed_externally: ["containers.ap.image"] };
  assert.match((await core.apply(config)).warnings.join(), /has no container "ap"/);
});

story("a path that is not of a known form is refused, in either list", async ({ core }) => {
  for (const path of [
    "containers.app",
    "container.app.image",
    "containers.app.environment.",
    "containers.a*.image",
  ]) {
    assert.match(await core.fails(service("web:1", path)), /is not of the form containers.NAME.MEMBER/);
  }
  assert.match(await core.fails(service("web:1", "containers.app.environment.*")), /is no pattern/);
});

story("with unknown provider settings, the plan leaves the revision open", async ({ core, ecs, pass }) => {
  const pipeline = new Pipeline(ecs);
  const config = service(pipeline.register(shop()), ...IMAGE);
  await core.apply(config);
  pipeline.release("shop:v1");
  pass();
  await core.apply(config);
  core.settings = { token: UNKNOWN };
  const meanwhile = () => {
    core.settings = {};
  };
  await core.apply(config, { meanwhile });
  assert.equal(ecs.revision(), "shop:2");
});
