// The planned value of each field. Core plans again at apply, and what is known here must then come out the same.
import { isDeepStrictEqual } from "node:util";
import { plannedValue } from "../../../framework/planned-value.ts";
import { isWhollyKnown, UNKNOWN, type ValueObject } from "../../../terraform/value.ts";
import { FIELDS, mapFields } from "../fields/index.ts";
import { definitionIn, equivalentFields, holds } from "../fields/values.ts";

export function plannedFields(desired: ValueObject, prior: ValueObject | undefined): ValueObject {
  const open = Object.entries(FIELDS).filter(
    ([name, { extremes }]) => extremes && !isWhollyKnown(desired[name]),
  );
  if (open.length === 0) return plannedInContext(desired, prior);

  const assuming = (side: 0 | 1): ValueObject => {
    const assumed = open.map(([name, { extremes }]) => [name, extremes?.[side]]);
    return plannedInContext({ ...desired, ...Object.fromEntries(assumed) }, prior);
  };
  const [one, other] = [assuming(0), assuming(1)];
  return mapFields(({ shape }, name) => {
    if (!open.some(([each]) => each === name))
      return isDeepStrictEqual(one[name], other[name]) ? (one[name] ?? null) : UNKNOWN;
    // A block may turn out to say no more than its absence did, and is then not planned at all.
    if (shape.kind === "block") return prior ? UNKNOWN : (desired[name] ?? null);
    return plannedValue(shape, desired[name] ?? null, prior?.[name], "changed");
  });
}

function plannedInContext(desired: ValueObject, prior: ValueObject | undefined): ValueObject {
  const kept = prior ? equivalentFields(desired, prior, holds) : {};
  return mapFields(({ shape, plan }, name) => {
    const value = desired[name] ?? null;
    if (name in kept) return kept[name] ?? null;
    if (plan && isWhollyKnown(value)) return plan(definitionIn(desired), prior && definitionIn(prior));
    return plannedValue(shape, value, prior?.[name], "changed");
  });
}
