import assert from "node:assert/strict";
import { taskDefinitionResource } from "../../../src/resources/task-definition/index.ts";
import { TASK_DEFINITION_SCHEMA } from "../../../src/resources/task-definition/schema.ts";
import { withoutComputed } from "../../../src/terraform/plan-check.ts";
import { conform } from "../../../src/terraform/stored.ts";
import { differingNames, UNKNOWN } from "../../../src/terraform/value.ts";
import { api, app, Family, plainApi, definitionStory as story } from "../../support/definitions.ts";
import { ecsArn } from "../../support/ecs.ts";
import { waited } from "../../support/world.ts";

const next = api({ image: "api:2" });
const tracked = { ...api(), track_latest: true };

story("a create registers a revision, and a destroy deregisters it", async ({ definition, family }) => {
  await definition.apply(api());
  const { id, arn, arn_without_revision, revision, region } = definition.state;
  assert.deepEqual(
    [id, arn, arn_without_revision, revision, region],
    ["api", ecsArn("task-definition/api:1"), ecsArn("task-definition/api"), 1, "us-east-1"],
  );
  assert.deepEqual(await definition.drift(), []);
  await definition.apply(null);
  assert.deepEqual([family.writes(), family.active()], [["Register", "Deregister"], []]);
});

story(
  "a new image changes the image, the ARN and the revision, and deregisters nothing",
  async ({ definition, family }) => {
    await definition.apply(api());
    const before = definition.state;
    const { action, planned, warnings } = await definition.apply(next);
    assert.equal(action, "update");
    assert.deepEqual(differingNames(planned, before).sort(), ["arn", "container_definitions", "revision"]);
    assert.equal(planned.container_definitions, before.container_definitions.replace("api:1", "api:2"));
    assert.deepEqual(warnings, []);
    assert.deepEqual([family.active(), definition.state.revision], [[1, 2], 2]);

    await definition.apply(null);
    assert.deepEqual(family.active(), [1]);
  },
);

story("any other change is named in a warning, with the image", async ({ definition }) => {
  await definition.apply(api());
  const { warnings } = await definition.plan(
    api({ image: "api:2", environment: [{ name: "A", value: "1" }] }),
    {
      obscure: (config) => ({ ...config, task_role_arn: UNKNOWN }),
    },
  );
  assert.deepEqual(warnings, [
    'Task definition "api" will get a new revision. Compared with revision 1, which stays active:\n' +
      "  app: image changes from api:1 to api:2\n  app: A is added\n\ntask_role_arn will not be known until apply.",
  ]);
});

story(
  "a service releases each revision, and can go back to the last one",
  async ({ definition, core, ecs }) => {
    for (const config of [api(), next]) {
      await definition.apply(config);
      await core.apply({ ...waited, task_definition: definition.state.arn });
    }
    assert.equal(ecs.revision(), "api:2");
    await core.apply({ ...waited, task_definition: "api:1" });
    assert.equal(ecs.revision(), "api:1");
  },
);

story("an unchanged plan makes one call", async ({ definition, family, sim }) => {
  for (const config of [api(), tracked]) {
    await definition.apply(config);
    const before = sim.log.length;
    family.calls();
    assert.deepEqual((await definition.plan(config)).warnings, []);
    assert.deepEqual(family.calls(), ["Describe"]);
    assert.deepEqual(
      sim.log.slice(before).filter(({ service }) => !["ecs", "sts"].includes(service)),
      [],
    );
  }
});

story(
  "the request has the containers as they were written, and state has them sorted",
  async ({ definition, family }) => {
    const containers = [
      {
        name: "web",
        image: "web",
        environment: [
          { name: "B", value: "1" },
          { name: "A", value: "<&>" },
        ],
      },
      app,
    ];
    await definition.apply({ ...api(), cpu: ".25 vCPU", container_definitions: JSON.stringify(containers) });
    assert.deepEqual(family.request(), {
      family: "api",
      containerDefinitions: containers,
      networkMode: "awsvpc",
      requiresCompatibilities: ["FARGATE"],
      cpu: ".25 vCPU",
      memory: "512",
    });
    assert.equal(
      definition.state.container_definitions,
      '[{"environment":[],"essential":true,"image":"api:1","mountPoints":[],"name":"app",' +
        '"portMappings":[{"containerPort":80,"hostPort":80,"protocol":"tcp"}],"systemControls":[],"volumesFrom":[]},' +
        '{"environment":[{"name":"A","value":"<&>"},{"name":"B","value":"1"}],"essential":true,"image":"web",' +
        '"mountPoints":[],"name":"web","portMappings":[],"systemControls":[],"volumesFrom":[]}]',
    );
  },
);

story(
  "only family and region replace, and the plan says what is deregistered",
  async ({ definition, family, sim }) => {
    await definition.apply(api());
    const { action, warnings } = await definition.apply({ ...api(), family: "other" });
    assert.equal(action, "replace");
    assert.match(warnings[0], /^family: Task definition "api" will be replaced.*api:1 will be deregistered/s);
    assert.deepEqual([family.active(), new Family(sim, "other").active()], [[], [1]]);

    const moved = { ...api(), family: "other", region: "eu-west-1" };
    assert.equal((await definition.apply(moved)).action, "replace");
    assert.match(definition.state.arn, /:eu-west-1:.*other:1$/);
    assert.equal(
      (await definition.apply({ ...next, family: "other", region: "eu-west-1" })).action,
      "update",
    );
    assert.match(
      await definition.fails({ ...next, family: "other" }),
      /is in eu-west-1, but provider "ecs" is set up for us-east-1/,
    );
  },
);

story(
  "skip_destroy and track_latest change without a write, and skip_destroy keeps the revision",
  async ({ definition, family }) => {
    await definition.apply(api());
    family.calls();
    assert.equal((await definition.apply({ ...tracked, skip_destroy: true })).action, "update");
    await definition.apply(null);
    assert.deepEqual([family.writes(), family.active()], [[], [1]]);
  },
);

story(
  "a revision that someone deregistered or deleted is registered again",
  async ({ definition, family, sim, pass }) => {
    await definition.apply(api());
    family.deregister(1);
    assert.equal((await definition.plan(api())).action, "create");
    sim.call("DeleteTaskDefinitions", { taskDefinitions: ["api:1"] });
    assert.equal((await definition.plan(api())).action, "create");
    pass();
    assert.equal((await definition.apply(api())).action, "create");
    assert.deepEqual(family.active(), [2]);
  },
);

story("without track_latest, a pipeline's revision is no diff", async ({ definition, family }) => {
  await definition.apply(api());
  family.push("api:9");
  assert.equal((await definition.plan(api())).action, "none");
  await definition.apply(next);
  assert.deepEqual([definition.state.revision, family.active()], [3, [1, 2, 3]]);
});

story(
  "track_latest follows a pipeline's revision, and never deregisters it",
  async ({ definition, family }) => {
    await definition.apply(tracked);
    family.push("api:2");
    assert.equal((await definition.apply({ ...next, track_latest: true })).action, "none");
    assert.equal(definition.state.revision, 2);

    family.push("api:3");
    assert.match(
      (await definition.apply({ ...next, track_latest: true })).warnings[0],
      /will replace another release's image.*found revision 3.*\n {2}app: api:3 becomes api:2\n/,
    );
    family.push("api:5");
    await definition.apply(null);
    assert.deepEqual(family.active(), [1, 2, 3, 5]);
  },
);

story("nor does a replacement, a taint, or turning track_latest off", async ({ core, sim }) => {
  const endings = {
    replaced: async (definition, config) => definition.apply({ ...config, family: "elsewhere" }),
    async untracked(definition, config) {
      await definition.apply({ ...config, track_latest: false });
      await definition.apply(null);
    },
    async tainted(definition, config) {
      definition.tainted = true;
      assert.match((await definition.apply(config)).warnings.join(), /No revision was deregistered/);
    },
  };
  const active = {};
  for (const [name, end] of Object.entries(endings)) {
    const [definition, family] = [core.taskDefinition(), new Family(sim, name)];
    await definition.apply({ ...tracked, family: name });
    family.push("api:2");
    await end(definition, { ...next, track_latest: true, family: name });
    active[name] = family.active();
  }
  assert.deepEqual(active, { replaced: [2], untracked: [2], tainted: [1, 2, 3] });
});

story(
  "track_latest goes back to an older revision only if the newer one is deregistered",
  async ({ definition, family, sim }) => {
    const config = { ...next, track_latest: true };
    await definition.apply(tracked);
    await definition.apply(config);
    const unseen = { type: "ClientException", message: "Unable to describe task definition." };
    sim.inject({ kind: "refuse", when: ({ input }) => input.taskDefinition === "api", ...unseen });
    assert.equal((await definition.plan(config)).action, "none");

    family.deregister(2);
    assert.equal((await definition.plan(config)).action, "update");
    await definition.apply(null);
    assert.deepEqual(family.active(), [1]);
  },
);

story(
  "an omitted network_mode is kept, unless our last apply set it",
  async ({ definition, family, core }) => {
    await definition.apply({ ...plainApi(), network_mode: "host", enable_fault_injection: true });
    const imported = core.taskDefinition();
    await imported.import("api");
    assert.equal((await imported.apply(plainApi())).action, "none");
    await imported.apply(plainApi({ image: "api:2" }));
    assert.deepEqual([family.revision().networkMode, family.revision().enableFaultInjection], ["host", true]);

    await definition.apply(plainApi());
    assert.deepEqual(Object.keys(family.request()).sort(), ["containerDefinitions", "family"]);
  },
);

story("a member that has no argument is no diff, and is carried over", async ({ definition, family }) => {
  await definition.apply(tracked);
  const trustedExecutionConfiguration = { isolationMode: "ENCLAVE" };
  family.push("api:1", { trustedExecutionConfiguration });
  assert.equal((await definition.apply(tracked)).action, "none");
  await definition.apply({ ...next, track_latest: true });
  assert.deepEqual(family.request().trustedExecutionConfiguration, trustedExecutionConfiguration);
});

story("containers under ignore_changes stay as they are, in their order", async ({ definition, family }) => {
  const withSidecar = (image) => api({ image }, { name: "agent", image: "agent" });
  await definition.apply(withSidecar("api:1"));
  definition.ignoreChanges.push(["container_definitions"], ["memory"]);
  await definition.apply({ ...withSidecar("api:2"), memory: "2048", pid_mode: "task" });
  const { containerDefinitions, memory, pidMode } = family.revision();
  assert.deepEqual(
    [containerDefinitions.map(({ image }) => image), memory, pidMode],
    [["api:1", "agent"], "512", "task"],
  );
});

story(
  "import takes an ARN, family:revision or a family, in any region",
  async ({ definition, core, family }) => {
    await definition.apply(api());
    await definition.apply(next);
    await core.taskDefinition().apply({ ...api(), region: "eu-west-1" });
    const ids = {
      [ecsArn("task-definition/api:1")]: api(),
      [ecsArn("task-definition/api")]: next,
      "api:1": api(),
      " api\n": next,
      "api@eu-west-1": { ...api(), region: "eu-west-1" },
      [ecsArn("task-definition/api:1").replace("us-east-1", "eu-west-1")]: { ...api(), region: "eu-west-1" },
    };
    for (const [id, config] of Object.entries(ids)) {
      const imported = core.taskDefinition();
      assert.deepEqual(await imported.import(id), []);
      assert.equal((await imported.plan(config)).action, "none", id);
    }

    const imported = core.taskDefinition();
    await imported.import("api:1");
    await imported.attempt({ ...api(), track_latest: true });
    await imported.apply(null);
    assert.deepEqual(family.active(), [2]);
  },
);

story("an import that cannot be done says why", async ({ definition, family, core }) => {
  await definition.apply(api());
  family.deregister(1);
  const refusals = {
    "api:1": /"api:1" is deregistered in us-east-1/,
    "api:7": /"api:7" does not exist.*list-task-definitions --region us-east-1 --family-prefix api$/s,
    api: /"api" has no active revision/,
    "main/web": /Invalid import id/,
    "api:0": /Invalid import id/,
    "": /Invalid import id/,
    [ecsArn("service/main/web")]: /Invalid import id/,
    [ecsArn("task-definition/web:1").replace("123456789012", "999999999999")]:
      /belongs to account 999999999999/,
  };
  for (const [id, message] of Object.entries(refusals))
    assert.match((await core.taskDefinition().import(id)).join(), message);
});

story("an unknown that turns out to mean the same registers nothing", async ({ definition, family }) => {
  await definition.apply(api());
  family.calls();
  for (const name of [
    "container_definitions",
    "cpu",
    "network_mode",
    "requires_compatibilities",
    "runtime_platform",
    "volume",
  ]) {
    const obscure = (config) => ({ ...config, [name]: UNKNOWN });
    const { planned, warnings } = await definition.apply(
      { ...api({ essential: true }), cpu: "0.25 vcpu" },
      { obscure },
    );
    assert.deepEqual([planned.arn, planned.id, warnings], [UNKNOWN, "api", []]);
  }
  assert.deepEqual([family.writes(), definition.state.revision], [[], 1]);
});

story(
  "a plan that changes an image warns that it is missing, and an unchanged one does not ask",
  async ({ definition }) => {
    const image = "123456789012.dkr.ecr.us-east-1.amazonaws.com/api:typo";
    assert.match((await definition.apply(plainApi({ image }))).warnings.join(), /api:typo/);
    assert.deepEqual((await definition.plan(plainApi({ image }))).warnings, []);
    assert.equal((await definition.plan(plainApi({ image, memory: 256 }))).warnings.length, 1);
  },
);

story("the empty values that modules pass for nothing are nothing", async ({ definition, family }) => {
  const names = [
    "region",
    "cpu",
    "memory",
    "network_mode",
    "task_role_arn",
    "execution_role_arn",
    "ipc_mode",
    "pid_mode",
  ];
  const empty = {
    ...Object.fromEntries(names.map((name) => [name, ""])),
    runtime_platform: [{}],
    tags: { unset: null },
  };
  await definition.apply({ ...plainApi(), ...empty });
  assert.deepEqual(Object.keys(family.request()).sort(), ["containerDefinitions", "family"]);
  assert.equal((await definition.plan(plainApi())).action, "none");
});

story(
  "while the provider block is unknown nothing is read, and the plan says so",
  async ({ definition, family }) => {
    await definition.apply(api());
    family.calls();
    definition.unknownSettings = ["region"];
    const { action, warnings } = await definition.plan(api());
    assert.deepEqual([action, family.calls()], ["none", []]);
    assert.match(warnings.join(), /task definitions were not refreshed. region in provider "ecs"/);
  },
);

story(
  "ignore_changes = all is no change where core nulls every computed attribute for it",
  async ({ definition }) => {
    await definition.apply({ ...api(), volume: [{ name: "data" }] });
    const { block } = TASK_DEFINITION_SCHEMA;
    const [, resource] = taskDefinitionResource(() => ({ defaultRegion: async () => "us-east-1" }));
    resource.validate(conform(block, next));
    const { state: prior, privateData } = definition.instance;
    assert.deepEqual(
      (await resource.plan({ prior, config: withoutComputed(block, prior), privateData })).state,
      prior,
    );
  },
);

story("a volume with an unknown keeps the rest of its block in the plan", async ({ definition }) => {
  const docker = (members: object) => ({ name: "cache", docker_volume_configuration: [members] });
  await definition.apply({ ...plainApi(), volume: [docker({})] });
  const efs = { name: "data", efs_volume_configuration: [{ file_system_id: "fs-1" }] };
  const hidden = (value) =>
    JSON.parse(JSON.stringify(value), (key, each) =>
      ["driver", "file_system_id"].includes(key) ? UNKNOWN : each,
    );
  const { planned } = await definition.apply(
    { ...plainApi(), volume: [docker({ scope: "task" }), efs] },
    { obscure: hidden },
  );
  assert.equal(planned.volume[1].efs_volume_configuration[0].root_directory, "/");

  await definition.apply({ ...plainApi(), volume: [{ name: "cache" }, efs] });
  assert.equal(definition.state.revision, 3);
});
