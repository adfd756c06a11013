import { isDeepStrictEqual } from "node:util";
import { allTags, strandedTags } from "../../../ecs/tags.ts";
import { withZeroValues } from "../../../framework/arguments.ts";
import { isSet } from "../../../framework/convert.ts";
import { plannedValue } from "../../../framework/planned-value.ts";
import type { Plan } from "../../../framework/resource.ts";
import { map } from "../../../framework/shape.ts";
import { sameObject, withoutComputed } from "../../../terraform/plan-check.ts";
import { pick, UNKNOWN, type ValueObject } from "../../../terraform/value.ts";
import { FIELD_NAMES, FIELDS } from "../fields/index.ts";
import { ARGUMENTS, OPTIONS, TASK_DEFINITION_SCHEMA } from "../schema.ts";
import { ownRevision, type PrivateState } from "../state/private-state.ts";
import { planDiagnostics } from "./diagnostics.ts";
import { plannedFields } from "./fields.ts";
import type { PlanInput } from "./input.ts";
import { trackedContainers } from "./tracked.ts";

const KEPT_WHEN_OMITTED = FIELD_NAMES.filter((name) => FIELDS[name]?.isKeptWhenOmitted);
const NEW_REVISION: ValueObject = { arn: UNKNOWN, revision: UNKNOWN };
const NEW_FAMILY: ValueObject = { ...NEW_REVISION, id: UNKNOWN, arn_without_revision: UNKNOWN };

export function planTaskDefinition(input: PlanInput): Plan<PrivateState> {
  const { config, written, prior, privateState, tags } = input;
  if (prior && ignoresAllChanges(input, prior))
    return { state: prior, privateState, replace: [], diagnostics: [] };

  const isKept = (name: string): boolean => !isSet(config[name]) && !privateState.configured?.includes(name);
  const desired = {
    ...withZeroValues(ARGUMENTS, config),
    ...pick(prior ?? {}, KEPT_WHEN_OMITTED.filter(isKept)),
  };
  const fields = plannedFields({ ...desired, ...trackedContainers(desired, input) }, prior);
  const stranded = strandedTags(prior ?? {}, tags, privateState.defaultTags ?? []);
  const registers = FIELD_NAMES.some((name) => !isDeepStrictEqual(fields[name], prior?.[name]));
  const state: ValueObject = {
    ...(prior ? { ...prior, ...(registers && NEW_REVISION) } : NEW_FAMILY),
    ...fields,
    ...pick(desired, Object.keys(OPTIONS)),
    tags: plannedValue(map(), desired.tags ?? null, prior?.tags, "changed"),
    tags_all: allTags(config.tags, tags, stranded, prior?.tags_all) ?? UNKNOWN,
    region:
      (isSet(config.region) ? config.region : (prior?.region ?? config.region ?? input.region)) ?? UNKNOWN,
  };
  const replace = prior ? ["family", "region"].filter((name) => state[name] !== prior[name]) : [];
  return {
    state,
    privateState: {
      ...privateState,
      // The delete of a tainted instance gets this in place of its own record.
      own: prior ? ownRevision({ state: prior, privateState }) : null,
      intent: { configured: KEPT_WHEN_OMITTED.filter((name) => isSet(written[name])) },
    },
    replace,
    diagnostics: planDiagnostics({ ...input, desired, planned: state, registers, replace, stranded }),
  };
}

/** For `ignore_changes = all`, some cores send the prior state with every computed attribute nulled. */
function ignoresAllChanges({ config, written }: PlanInput, prior: ValueObject): boolean {
  const { block } = TASK_DEFINITION_SCHEMA;
  return sameObject(block, config, withoutComputed(block, prior)) && !sameObject(block, config, written);
}
