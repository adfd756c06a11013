import type { Facts } from "../../service/facts.ts";
import { FIELD_NAMES, FIELDS } from "../../service/fields/index.ts";
import type { FieldName } from "../../service/spec.ts";
import type { Diagnostic } from "../../terraform/diagnostic.ts";
import type { ValueObject } from "../../terraform/value.ts";
import { managedFields } from "../managed.ts";
import { OPTION_BLOCKS, OPTIONS } from "../options.ts";
import type { Intent, Memory } from "../state/memory.ts";
import type { TagPolicy } from "../tags.ts";
import { fromApi, isSet } from "../values.ts";
import { spell } from "./spelling.ts";

/** All that a plan depends on besides the prior state and the configuration. */
export interface PlanContext {
  readonly memory: Memory;
  readonly facts: Facts;
  readonly tags: TagPolicy;
  /** The provider's region, unless it is not known yet. */
  readonly region: string | undefined;
}

export interface Plan {
  readonly planned: ValueObject;
  readonly intent: Intent;
  /** The attributes that force a replacement. */
  readonly replace: readonly string[];
  readonly diagnostics: readonly Diagnostic[];
}

export const NOTHING_TO_DO: Intent = { fields: [], redeploy: false, resume: false, configured: [] };

/** The fields whose later removal from the configuration will reset them. */
export function configuredFields(config: ValueObject): FieldName[] {
  const managed = managedFields(config);
  return FIELD_NAMES.filter(
    (name) => FIELDS[name].omitted === "keep-unless-ours" && isSet(config[name]) && !managed.includes(name),
  );
}

export function planOptions(config: ValueObject, prior?: ValueObject): ValueObject {
  const options = Object.entries(OPTIONS).map(([name, { shape }]) => {
    const planned = spell(shape, config[name] ?? null, prior?.[name], "changed");
    return [name, planned ?? (name === "name_prefix" ? null : fromApi(shape, undefined))];
  });
  return Object.fromEntries([...options, ...Object.keys(OPTION_BLOCKS).map((name) => [name, config[name]])]);
}
