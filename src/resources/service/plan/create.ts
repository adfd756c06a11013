import { parseArn } from "../../../ecs/names.ts";
import { fromApi } from "../../../framework/convert.ts";
import { plannedValue } from "../../../framework/planned-value.ts";
import type { Plan } from "../../../framework/resource.ts";
import { stringOf, UNKNOWN, type Value, type ValueObject } from "../../../terraform/value.ts";
import { revisionToCheck, wrongContainers } from "../before-release.ts";
import type { Field } from "../fields/field.ts";
import { fromEachField } from "../fields/index.ts";
import {
  describeInheritance,
  inheritanceErrors,
  pipelinePart,
  revisionsToInherit,
  templateOfNew,
} from "../fields/inheritance.ts";
import { lostWithIgnoreChanges } from "../fields/lost-values.ts";
import { specOf } from "../fields/specs.ts";
import { type LookupRequest, type Lookups, type Predecessor, UNAVAILABLE } from "../lookups.ts";
import { unknownManagedErrors } from "../managed-externally.ts";
import { plannedOptions } from "../options.ts";
import type { FieldName, Spec } from "../spec.ts";
import { NOTHING_TO_DO, type PrivateState } from "../state/private-state.ts";
import { validate } from "../validate.ts";
import { configuredIn } from "./desired.ts";
import { foreignArnErrors } from "./location.ts";
import { createNotice } from "./notice.ts";
import type { PlanInput } from "./stages.ts";

/** A create reads revisions only to check the names of containers, and what it keeps of its predecessor. */
export function lookupsToCreate(input: PlanInput, predecessor: Predecessor | undefined): LookupRequest {
  const { config, inherited } = input;
  if (config.region === UNKNOWN) return {};
  return {
    ...revisionToCheck(input, specOf(config)),
    ...revisionsToInherit(config, pipelinePart(config, inherited), predecessor),
  };
}

export function planCreate(input: PlanInput, lookups: Lookups): Plan<PrivateState> {
  const { config } = input;
  const values: ValueObject = { ...config, ...fromEachField((field) => field.plan?.expand?.(input)) };
  const spec = specOf(config);
  const planned: ValueObject = {
    ...values,
    ...fromEachField((field, name) => plannedArguments(field, name, values, spec)),
    ...plannedOptions(config),
    region: config.region ?? input.region ?? UNKNOWN,
    id: UNKNOWN,
    arn: UNKNOWN,
    deployment_status: UNKNOWN,
  };
  const part = pipelinePart(config, input.inherited);
  const intent = {
    ...NOTHING_TO_DO,
    ...configuredIn(config, input.inherited),
    template: templateOfNew(config, part),
  };
  // A tainted service is planned as a new one, and only its predecessor tells the account before the deletion.
  const home = lookups.predecessor === UNAVAILABLE ? undefined : parseArn(lookups.predecessor?.arn);
  const findings = [
    ...unknownManagedErrors(input),
    ...foreignArnErrors(config, { ...home, region: stringOf(planned.region) }),
    ...validate(planned, "always", "plan"),
    ...validate(config, "create"),
    ...inheritanceErrors(config, part, lookups),
    ...lostWithIgnoreChanges(config, spec, input.privateState),
    ...wrongContainers(config, lookups.definitions?.template, true),
    ...createNotice(config, spec, describeInheritance(part, lookups)),
  ];
  return {
    state: planned,
    privateState: { intent },
    replace: [],
    diagnostics: findings.flatMap((finding) => finding || []),
  };
}

function plannedArguments(
  { shape, omitted, oldName }: Field<unknown>,
  name: FieldName,
  values: ValueObject,
  spec: Spec,
): ValueObject {
  const planned = (argument: string): Value => {
    const configured = values[argument] ?? null;
    if (shape.kind === "block" || configured !== null)
      return plannedValue(shape, configured, undefined, "changed");
    return omitted ? UNKNOWN : fromApi(shape, spec[name]);
  };
  return { [name]: planned(name), ...(oldName && { [oldName.name]: planned(oldName.name) }) };
}
