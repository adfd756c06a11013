// Between Terraform's values and a definition.
import { isDeepStrictEqual } from "node:util";
import type { Definition } from "../../../ecs/definition/definition.ts";
import { isSameDefinition, withoutOverriddenVariables } from "../../../ecs/definition/normalize.ts";
import { fromApi, toApi } from "../../../framework/convert.ts";
import { isWhollyKnown, pick, type ValueObject } from "../../../terraform/value.ts";
import { FIELD_NAMES, FIELDS, mapFields } from "./index.ts";

/** `base`, with each field that `values` has. Whatever is unknown is missing from it. */
export function definitionIn(
  values: ValueObject,
  base: Definition = { family: undefined, containerDefinitions: undefined },
): Definition {
  const members = Object.entries(FIELDS)
    .filter(([name]) => name in values)
    .map(([name, { shape, member, write }]) => {
      const encoded = toApi(shape, values[name]);
      return [member, write && encoded !== undefined ? write(encoded) : encoded];
    });
  return { ...base, ...Object.fromEntries(members) };
}

/** The fields as hashicorp/aws stores them. A block that `stored` has in another form keeps that. */
export function valuesOf(definition: Definition, stored: ValueObject = {}): ValueObject {
  return mapFields(({ shape, member, read }, name) => {
    const live = definition[member];
    return fromApi(shape, read && live !== undefined ? read(live) : live, stored[name]);
  });
}

/** Whether `stored` holds what is `written`. An older revision may hold overridden variables too. */
export function holds(stored: Definition, written: Definition): boolean {
  return isSameDefinition(stored, written) || isSameDefinition(stored, withoutOverriddenVariables(written));
}

/** The fields of `other` that could stand in for those of `values` without changing the definition. */
export function equivalentFields(
  values: ValueObject,
  other: ValueObject,
  isSame: (withOther: Definition, definition: Definition) => boolean,
): ValueObject {
  let definition: Definition | undefined;
  const names = FIELD_NAMES.filter((name) => {
    if (!(name in other && isWhollyKnown(values[name]) && isWhollyKnown(other[name]))) return false;
    if (isDeepStrictEqual(values[name], other[name])) return true;
    definition ??= definitionIn(values);
    return isSame(definitionIn(pick(other, [name]), definition), definition);
  });
  return pick(other, names);
}
