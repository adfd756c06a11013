import type { Service } from "@aws-sdk/client-ecs";
import { align } from "../../service/align.ts";
import { type Facts, UNAVAILABLE } from "../../service/facts.ts";
import { differingFields, FIELD_NAMES } from "../../service/fields/index.ts";
import { liveSpec } from "../../service/live.ts";
import type { FieldName } from "../../service/spec.ts";
import { isWhollyKnown, pick, type ValueObject } from "../../terraform/value.ts";
import type { TagPolicy } from "../tags.ts";
import { specOf } from "../values.ts";
import { stateOf } from "./observe.ts";

export const REDEPLOY_ARGUMENTS: readonly string[] = ["force_new_deployment", "triggers"];

function knownPart(values: ValueObject): ValueObject {
  return Object.fromEntries(Object.entries(values).filter(([, value]) => isWhollyKnown(value)));
}

/** Core demands the planned values back from an apply that succeeded. `source` fills in what was unknown. */
export function stateAfterSuccess(planned: ValueObject, source: ValueObject): ValueObject {
  return { ...source, ...knownPart(planned) };
}

export interface Observation {
  readonly service: Service;
  readonly facts: Facts;
  readonly tags: TagPolicy;
}

/** The live service, spelled as planned where the plan came true and as before elsewhere. */
export function stateAfterApply(
  prior: ValueObject | null,
  planned: ValueObject,
  { service, facts, tags }: Observation,
): ValueObject {
  // An apply looks nothing up. A swap is no difference; a bare family may be one, which the next refresh settles.
  const assumed: Facts = { ...facts, targetGroups: UNAVAILABLE };
  const missed = missedFields(service, planned, assumed);
  const names = [...missed, ...(missed.includes("tags") ? ["tags_all"] : [])];
  const written = { ...knownPart(planned), ...pick(prior ?? {}, names) };
  return stateOf(service, written, assumed, tags);
}

export function missedFields(service: Service, planned: ValueObject, facts: Facts): FieldName[] {
  const wanted = specOf(planned);
  return differingFields(align(liveSpec(service), wanted, facts), wanted, FIELD_NAMES);
}
