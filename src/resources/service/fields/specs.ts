// A service as a whole: from Terraform's values or from ECS to a spec, and the comparison of two.

import type { Service } from "@aws-sdk/client-ecs";
import { withCurrentNames } from "../../../framework/arguments.ts";
import { toApi } from "../../../framework/convert.ts";
import { isEquivalent } from "../../../framework/normalize.ts";
import { memoize } from "../../../terraform/memoize.ts";
import type { ValueObject } from "../../../terraform/value.ts";
import { liveParts } from "../live.ts";
import type { LookupRequest, Lookups } from "../lookups.ts";
import type { FieldName, Spec } from "../spec.ts";
import type { Field } from "./field.ts";
import { FIELD_NAMES, FIELDS, fromEachField } from "./index.ts";

const BLANK = Object.fromEntries(FIELD_NAMES.map((name) => [name, undefined]));

function specFrom(value: (field: Field<unknown>, name: FieldName) => unknown): Spec {
  // Several times quicker than `fromEntries`, and a plan makes a dozen specs of each service.
  const spec: Record<string, unknown> = { ...BLANK };
  for (const name of FIELD_NAMES) spec[name] = value(FIELDS[name], name);
  return spec;
}

/** Drops what the kind of service makes meaningless. */
export function normalizeSpec(spec: Spec): Spec {
  return specFrom((field, name) => (field.normalize ? field.normalize(spec) : spec[name]));
}

/** The service that a configuration, plan or state describes. Whatever is unknown is missing from it. */
export const specOf = memoize((values: ValueObject): Spec => {
  const named = withCurrentNames(FIELDS, values);
  return normalizeSpec(
    specFrom((field, name) => field.fromValues?.(named) ?? toApi(field.shape, named[name])),
  );
});

export const liveSpec = memoize((service: Service): Spec => {
  const live = liveParts(service);
  return normalizeSpec(specFrom((field) => field.read(live)));
});

/** `live`, in the configured form wherever only a lookup or another field shows that the two are equivalent. */
export function align(live: Spec, configured: Spec, lookups: Lookups): Spec {
  return specFrom((field, name) => (field.align ? field.align(live, configured, lookups) : live[name]));
}

export function lookupsToAlign(live: Spec, configured: Spec): LookupRequest {
  return fromEachField((field) => field.needs?.(live, configured));
}

/** `lookups`, for a service that is known to have been given the configured value of these fields. */
export function assuming(lookups: Lookups, live: Spec, configured: Spec, names = FIELD_NAMES): Lookups {
  return { ...lookups, ...fromEachField((field) => field.assume?.(live, configured), names) };
}

export function differingFields(a: Spec, b: Spec, among: readonly FieldName[] = FIELD_NAMES): FieldName[] {
  return among.filter((name) => !isEquivalent(FIELDS[name].shape, a[name], b[name]));
}
