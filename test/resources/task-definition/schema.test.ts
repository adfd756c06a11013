import assert from "node:assert/strict";
import { test } from "node:test";
import { RegisterTaskDefinitionRequest$ } from "@aws-sdk/client-ecs";
import { NormalizedSchema } from "@smithy/core/schema";
import { CONTAINER } from "../../../src/ecs/definition/members.ts";
import { definitionIn } from "../../../src/resources/task-definition/fields/values.ts";
import { TASK_DEFINITION_SCHEMA } from "../../../src/resources/task-definition/schema.ts";
import { conform } from "../../../src/terraform/stored.ts";
import { DEFINITIONS } from "../../support/definition-fleet.ts";
import { definitionStory as story } from "../../support/definitions.ts";
import { hashicorpSchema, schemaLines } from "../../support/schemas.ts";
import { membersOf, pathsIn } from "../../support/sdk-members.ts";

/** Members without an argument. An update repeats each from the revision before it. */
const CARRIED_OVER = ["inferenceAccelerators", "trustedExecutionConfiguration"];
/** Container keys that ecsteady reads and hashicorp/aws 6.46.0 drops, so the fleet that both apply lacks them. */
const OURS_ALONE = ["containerDefinitions.resourceRequirements.sharingStrategy"];

const REQUEST = NormalizedSchema.of(RegisterTaskDefinitionRequest$);

test("the schema is that of hashicorp/aws 6.46.0", () => {
  const theirs = hashicorpSchema("aws_ecs_task_definition");
  assert.equal(TASK_DEFINITION_SCHEMA.version, theirs.version);
  assert.deepEqual(schemaLines(TASK_DEFINITION_SCHEMA.block).sort(), schemaLines(theirs.block).sort());
});

// AWS adds members every few months. After an upgrade of the SDK, these two name each one that needs a decision.
test("every member of RegisterTaskDefinition is sent by the fleet, or is listed here", () => {
  const sent = Object.values(DEFINITIONS).flatMap((config) =>
    pathsIn(definitionIn(conform(TASK_DEFINITION_SCHEMA.block, { family: "api", ...config }))),
  );
  const isListed = (path: string) =>
    ["tags", ...CARRIED_OVER, ...OURS_ALONE].some((each) => `${path}.`.startsWith(`${each}.`));
  assert.deepEqual(
    membersOf(REQUEST).filter((path) => !sent.includes(path) && !isListed(path)),
    [],
  );
});

test("the keys of a container and their types are the SDK's", () => {
  const kindOf = (schema: NormalizedSchema) => {
    if (schema.isListSchema()) return [kindOf(schema.getValueSchema())];
    if (schema.isStructSchema())
      return Object.fromEntries([...schema.structIterator()].map(([name, each]) => [name, kindOf(each)]));
    if (schema.isMapSchema()) return "map";
    return schema.isStringSchema() ? "string" : schema.isBooleanSchema() ? "boolean" : "integer";
  };
  const ours = JSON.stringify(CONTAINER).replaceAll('"enum"', '"string"').replaceAll(" or 0", "");
  assert.deepEqual([JSON.parse(ours)], kindOf(REQUEST).containerDefinitions);
});

story("every argument and block converges, and is no change after an import", async ({ core }) => {
  for (const [family, each] of Object.entries(DEFINITIONS)) {
    const [definition, imported] = [core.taskDefinition(), core.taskDefinition()];
    await definition.apply({ ...each, family });
    assert.deepEqual(await definition.drift(), []);
    await imported.import(family);
    assert.equal(
      (await imported.plan({ ...each, family, skip_destroy: null, track_latest: null })).action,
      "none",
    );
    assert.equal(imported.state.container_definitions, definition.state.container_definitions);
  }
});
