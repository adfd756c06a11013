// Two things that look alike and differ, and two that look different and are one.
import assert from "node:assert/strict";
import { UNKNOWN } from "../../../src/terraform/value.ts";
import { api, plainApi, definitionStory as story } from "../../support/definitions.ts";
import { waited } from "../../support/world.ts";

const levels = (...values: string[]) => values.map((value) => ({ name: "LEVEL", value }));
const logging = (...values: string[]) => api({ environment: levels(...values) });

story(
  "of a variable that is written twice the later one is sent, so their order is a change",
  async ({ definition, family }) => {
    await definition.apply(logging("debug", "info"));
    assert.deepEqual(family.request().containerDefinitions[0].environment, levels("info"));
    for (const same of [logging("info"), logging("warn", "info")])
      assert.equal((await definition.plan(same)).action, "none");

    await definition.apply(logging("info", "debug"));
    assert.deepEqual(family.revision(2).containerDefinitions[0].environment, levels("debug"));
  },
);

story(
  "a revision that holds both values is no change, and the next one holds the later",
  async ({ definition, family, core }) => {
    await definition.apply(api());
    family.push("api:1", {
      containerDefinitions: JSON.parse(logging("info", "debug").container_definitions),
    });
    const imported = core.taskDefinition();
    await imported.import("api");
    const { action, warnings } = await imported.plan(logging("info", "debug"));
    assert.equal(action, "none");
    assert.match(warnings.join(), /more than one value for "LEVEL".*Keep only the one/);

    await imported.apply({ ...logging("info", "debug"), memory: "1024" });
    assert.deepEqual(family.revision(3).containerDefinitions[0].environment, levels("debug"));
    assert.equal((await imported.plan({ ...logging("debug", "info"), memory: "1024" })).action, "update");
  },
);

story("two spellings of one volume are one volume", async ({ definition, family }) => {
  const efs = (more: object) => ({
    name: "e",
    efs_volume_configuration: [{ file_system_id: "fs-1", ...more }],
  });
  const volume = [
    { name: "v" },
    { name: "v", host_path: "" },
    efs({}),
    efs({ transit_encryption: "DISABLED" }),
  ];
  assert.deepEqual((await definition.apply({ ...plainApi(), volume })).warnings, []);
  assert.deepEqual(
    family.request().volumes.map(({ name }) => name),
    ["v", "e"],
  );
  assert.equal((await definition.plan({ ...plainApi(), volume: [{ name: "v" }, efs({})] })).action, "none");
});

const LATE = "known at apply";

/** `config` with `late` for each LATE, and a plan that does not know those. */
function withLate(config: object, late: unknown) {
  const swapped = (values: object, value: unknown) =>
    JSON.parse(JSON.stringify(values), (_, each) => (each === LATE ? value : each));
  return [
    swapped(config, late),
    { obscure: (known) => ({ ...known, ...swapped(config, UNKNOWN) }) },
  ] as const;
}

story("an unknown element of a map or set may turn out null", async ({ core }) => {
  const cases = [
    [{}, { tags: { a: LATE } }],
    [{ tags: { b: "1" } }, { tags: { a: LATE, b: "1", c: null } }],
    [{ tags: { a: "1" } }, { tags: { a: LATE } }],
    [{}, { requires_compatibilities: [LATE] }],
    [{ requires_compatibilities: ["EC2"] }, { requires_compatibilities: [LATE, "EC2"] }],
  ];
  for (const [before, after] of cases) {
    const definition = core.taskDefinition();
    await definition.apply({ ...plainApi(), ...before });
    const [config, options] = withLate(after, null);
    await definition.apply({ ...plainApi(), ...config }, options);
  }
});

story("so may one of a service", async ({ core, ecs }) => {
  await core.apply(waited);
  ecs.writes();
  for (const after of [{ tags: { a: LATE } }, { triggers: { a: LATE } }]) {
    const [config, options] = withLate(after, null);
    await core.apply({ ...waited, ...config }, options);
  }
  assert.deepEqual(ecs.operations(), []);
});

story("an unknown element that cannot take the stored form stays in the plan", async ({ definition }) => {
  await definition.apply({ ...api(), tags: { a: "1" } });
  const [config, options] = withLate({ tags: { a: LATE } }, "2");
  const { planned } = await definition.apply({ ...api(), ...config }, options);
  assert.deepEqual(planned.tags, { a: UNKNOWN });
});

story("a refusal by ECS is passed on without a misplaced secret", async ({ definition, sim }) => {
  const message = "Variable 'A=hunter2' and parameter hunter3 are invalid.";
  sim.inject({ kind: "refuse", operation: "RegisterTaskDefinition", type: "ClientException", message });
  const container = {
    environment: [{ name: "A=hunter2", value: "" }],
    secrets: [{ name: "B", valueFrom: "hunter3" }],
  };
  const { errors, warnings } = await definition.attempt({
    ...api(container),
    execution_role_arn: "execution",
  });
  assert.match(errors.join(), /Variable 'A=…' and parameter \(hidden\) are invalid/);
  assert.match(warnings.join(), /Parameter for B does not exist/);
  assert.doesNotMatch([...errors, ...warnings].join(), /hunter/);
});
