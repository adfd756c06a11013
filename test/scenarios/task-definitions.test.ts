import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { DEFINITIONS } from "../support/definition-fleet.ts";
import { api, Family } from "../support/definitions.ts";
import { Ecs } from "../support/ecs.ts";
import { atApply, raw, service, taskDefinitions } from "../support/hcl.ts";
import { Pipeline } from "../support/pipeline.ts";
import { scenario } from "../support/scenario.ts";
import { web } from "../support/world.ts";

const ADDRESS = "aws_ecs_task_definition.api";
const ONCE = { converges: false };

/** The names in the lines of a plan that change, apart from those that only open a nested value. */
const changedIn = (plan: string) =>
  [...plan.matchAll(/^ +[~+-] (\w+) += (?!jsonencode)/gm)].map(([, name]) => name);

scenario(
  "state from hashicorp/aws plans no changes, a new image is three lines, and moved keeps it",
  async ({ tf, sim }) => {
    const sample = new URL("../fixtures/states/aws-6.46.0/task-definition.json", import.meta.url);
    const { config, request, instance } = JSON.parse(readFileSync(sample, "utf8"));
    sim.call("RegisterTaskDefinition", request);
    const provider = 'provider["terraform.local/ecsteady/ecs"]';
    const resources = [
      { mode: "managed", type: "aws_ecs_task_definition", name: "api", provider, instances: [instance] },
    ];
    tf.write(
      "terraform.tfstate",
      JSON.stringify({ version: 4, terraform_version: "1.3.9", serial: 1, lineage: "a", resources }),
    );
    tf.write("main.tf", taskDefinitions({ api: config }));
    assert.match((await tf.run("plan")).output, /No changes\./);

    const next = { ...config, container_definitions: config.container_definitions.replace("api:1", "api:2") };
    const moved = `moved {\n from = ${ADDRESS}\n to = aws_ecs_task_definition.renamed\n}`;
    const { output, actions } = await tf.apply(taskDefinitions({ renamed: next }) + moved);
    assert.deepEqual(actions, { "aws_ecs_task_definition.renamed": "update" });
    assert.deepEqual(changedIn(output), ["arn", "image", "revision"]);
    assert.deepEqual(new Family(sim).active(), [1, 2]);
  },
);

scenario(
  "a plan names what changes in sensitive JSON, and no message or log has a value or a misplaced secret",
  async ({ tf }) => {
    tf.env.TF_LOG_PROVIDER = "trace";
    const withPassword = (value: string, more = "") => {
      const containers = `[{ name = "app", image = "api:1", environment = [{ name = "DB_PASSWORD", value = "${value}" }, { name = "A=${value}" }], ${more} }]`;
      return taskDefinitions({
        api: {
          ...api(),
          execution_role_arn: "execution",
          container_definitions: raw(`sensitive(jsonencode(${containers}))`),
        },
      });
    };
    const created = await tf.apply(withPassword("hunter1"), ONCE);
    const { output, warnings } = await tf.apply(
      withPassword("hunter2", 'port_mappings = [], secrets = [{ name = "KEY", valueFrom = "hunter5" }]'),
      ONCE,
    );
    assert.match(warnings.join(), /app: DB_PASSWORD changes/);
    assert.match(warnings.join(), /the variable "A=…" has no value/);
    assert.match(warnings.join(), /Parameter for KEY does not exist/);
    assert.match(warnings.join(), /Did you mean "portMappings"/);
    const refused = await tf.planFails(
      withPassword("hunter3", 'hostname = "hunter4", stopTimeout = 1, logConfiguration = {}'),
    );
    assert.match(refused, /stopTimeout must be at least 2.*has no logDriver.*hostname is not supported/);
    // Core's own log quotes a planned value that is not the configured text, as it does for hashicorp/aws.
    const log = tf.log().replace(/^ +- \.container_definitions: planned value .*$/gm, "");
    assert.doesNotMatch(created.output + output + refused + log, /hunter/);
  },
);

scenario(
  "an unknown that means the same restarts nothing, and a replacement spares a pipeline's revision",
  async ({ tf, sim }) => {
    const stack = (config: object) =>
      taskDefinitions({ api: { ...config, track_latest: true } }) +
      service({ ...web, task_definition: raw(`${ADDRESS}.arn`) });
    const [ecs, family] = [new Ecs(sim), new Family(sim)];
    const efs = (id: unknown) => ({
      volume: [{ name: "data", efs_volume_configuration: [{ file_system_id: id }] }],
    });
    await tf.apply(stack({ ...api(), ...efs(atApply("fs-1")) }), ONCE);
    ecs.writes();
    const platform = { runtime_platform: [{ cpu_architecture: atApply("X86_64") }] };
    await tf.apply(
      stack({
        ...api(),
        ...platform,
        ...efs(atApply("fs-1")),
        network_mode: atApply("awsvpc"),
        memory: atApply("0.5 GB"),
      }),
      ONCE,
    );
    assert.deepEqual([ecs.operations(), family.active()], [[], [1]]);

    family.push("api:9");
    await tf.apply(stack({ ...api(), lifecycle: { ignore_changes: raw("all") } }), ONCE);
    assert.deepEqual([ecs.revision(), family.active()], ["api:2", [1, 2]]);
    await tf.apply(stack(api()), { ...ONCE, args: [`-replace=${ADDRESS}`] });
    assert.deepEqual([ecs.revision(), family.active()], ["api:3", [2, 3]]);
  },
  { tolerate: ["task_definition"] },
);

scenario(
  "repeated variables, keys and volumes, a tag that turns out null, and a key named __proto__",
  async ({ tf, sim }) => {
    const family = new Family(sim);
    const stack = (levels: string[], tags: object = {}) => {
      const environment = levels.map((value) => ({ name: "LEVEL", value }));
      const router = {
        name: "logs",
        image: "logs",
        user: "1000",
        firelensConfiguration: { type: "fluentbit" },
      };
      const config = api({ environment, logConfiguration: { logDriver: "awsfirelens" } }, router);
      const labels = '"dockerLabels":{"__proto__":"1"},"dockerLabels":{"b":"2"},"image"';
      return taskDefinitions({
        api: {
          ...config,
          container_definitions: String(config.container_definitions).replace('"image"', labels),
          volume: [{ name: "v" }, { name: "v", host_path: "" }],
          tags: { ["__proto__"]: "text", ...tags },
        },
      });
    };
    await tf.apply(stack(["debug", "info"]));
    const [{ dockerLabels }] = family.request().containerDefinitions;
    assert.equal(
      JSON.stringify([dockerLabels, family.tags()]),
      '[{"__proto__":"1","b":"2"},{"__proto__":"text"}]',
    );

    await tf.apply(stack(["info", "debug"], { a: raw('length(timestamp()) > 0 ? null : "x"') }), ONCE);
    assert.deepEqual(family.revision(2).containerDefinitions[0].environment, [
      { name: "LEVEL", value: "debug" },
    ]);
  },
);

scenario(
  "under track_latest, a release that drops versionConsistency and the tags is no diff",
  async ({ tf, sim }) => {
    const ecs = new Ecs(sim);
    const pipeline = new Pipeline(ecs);
    const stack = (memory: string) =>
      taskDefinitions({
        api: { ...api({ versionConsistency: "disabled" }), memory, track_latest: true, tags: { a: "b" } },
      }) + service({ ...web, task_definition: raw(`${ADDRESS}.arn`) });
    await tf.apply(stack("512"), ONCE);
    pipeline.deploy(pipeline.build({ image: "api:3", versionConsistency: undefined }));
    assert.deepEqual((await tf.plan()).actions, {});

    await tf.apply(stack("1024"));
    assert.deepEqual([pipeline.running().image, pipeline.copy().memory], ["api:3", "1024"]);
  },
  {
    provider: 'managed_externally = ["containers.*.image", "containers.*.versionConsistency"]',
    tolerate: ["task_definition"],
  },
);

scenario("the configuration that an import generates plans nothing", async ({ tf, sim }) => {
  await tf.apply(taskDefinitions(DEFINITIONS), ONCE);
  tf.write("terraform.tfstate", "");
  const names = Object.keys(DEFINITIONS);
  tf.write(
    "main.tf",
    names
      .map((name) => `import {\n provider = ecs\n to = aws_ecs_task_definition.${name}\n id = "${name}"\n}\n`)
      .join(""),
  );
  const generated = await tf.run("plan", "-generate-config-out=generated.tf");
  assert.equal(generated.code, 0, generated.output);
  assert.deepEqual(generated.output.match(/Warning: (?!Config generation).*/g), null);
  assert.match(readFileSync(join(tf.dir, "generated.tf"), "utf8"), /container_definitions += jsonencode/);
  const { output } = await tf.apply();
  assert.match(output, new RegExp(`${names.length} to import, 0 to add, 0 to change, 0 to destroy`));
  assert.deepEqual(new Family(sim, "fargate").active(), [1]);
});
