import { fromApi, isEquivalentValue, isSet } from "../../../framework/convert.ts";
import { plannedValue } from "../../../framework/planned-value.ts";
import type { Plan } from "../../../framework/resource.ts";
import type { Shape } from "../../../framework/shape.ts";
import { sameObject } from "../../../terraform/plan-check.ts";
import type { Value, ValueObject } from "../../../terraform/value.ts";
import { isList, isWhollyKnown, pick, stringOf, UNKNOWN } from "../../../terraform/value.ts";
import type { Field } from "../fields/field.ts";
import { FIELD_NAMES, FIELDS, fieldsWithEffect, fromEachField } from "../fields/index.ts";
import { ignoredRevision } from "../fields/lost-values.ts";
import { assuming } from "../fields/specs.ts";
import { templateOf } from "../fields/template.ts";
import { type Lookups, storedLookups } from "../lookups.ts";
import { unknownManagedErrors } from "../managed-externally.ts";
import { plannedOptions } from "../options.ts";
import { SERVICE_SCHEMA } from "../schema.ts";
import type { FieldName } from "../spec.ts";
import type { Intent, PrivateState } from "../state/private-state.ts";
import { routeOf } from "./change.ts";
import { configuredIn } from "./desired.ts";
import { updateDiagnostics } from "./diagnostics.ts";
import { diffOf } from "./diff.ts";
import { locationErrors } from "./location.ts";
import { laggingOptions } from "./redeploy.ts";
import { replacementCauses, replacementDiagnostics } from "./replacement.ts";
import type { DesiredState, Diff } from "./stages.ts";

export function planUpdate(desired: DesiredState, lookups: Lookups): Plan<PrivateState> {
  const diff = diffOf(desired, lookups);
  const planned = plannedState(diff);
  const causes = replacementCauses(diff);
  const intent: Intent = {
    fields: [
      ...diff.fields,
      ...FIELD_NAMES.filter(
        (name) => FIELDS[name].plan?.withAnyUpdate?.(diff) === "send" || isRestated(name, diff),
      ),
    ],
    redeploy: diff.redeploy,
    resume: diff.unfinished === "resume",
    implied: diff.implied,
    template: templateOf(diff),
    ignoredRevision: ignoredRevision(diff),
    ...configuredIn(diff.written ?? diff.config, diff.inherited),
  };
  // What the first plan after an import assumed has to outlast its apply.
  const assumed = diff.privateState.imported ? storedLookups(assuming(lookups, diff.before, diff.after)) : {};
  return {
    state: planned,
    privateState: { ...diff.privateState, ...assumed, intent },
    replace: causes.map(({ name }) => name),
    diagnostics: [
      ...unknownManagedErrors(diff),
      ...locationErrors(diff, stringOf(planned.region)),
      // The new service of a replacement gets a plan of its own.
      ...(causes.length > 0 ? replacementDiagnostics(diff, causes) : updateDiagnostics(diff, planned)),
    ],
  };
}

/** A failed release may not have been rolled back yet, so its retry restates what the service seems to have. */
function isRestated(name: FieldName, diff: Diff): boolean {
  const isSpokenFor = ![...diff.fields, ...diff.ignored, ...diff.ignoreChanges].includes(name);
  return diff.unfinished === "retry" && isSpokenFor && routeOf(name, diff) === "codedeploy";
}

function plannedState(diff: Diff): ValueObject {
  const { prior, config } = diff;
  const withAnyUpdate = FIELD_NAMES.filter((name) => FIELDS[name].plan?.withAnyUpdate?.(diff));
  const planned: ValueObject = {
    ...prior,
    ...fromEachField((field, name) => field.plan?.attributes?.(diff) ?? plannedArguments(field, name, diff)),
    ...plannedOptions(config, prior),
    ...pick(config, withAnyUpdate),
    region: (isSet(config.region) ? config.region : prior.region) ?? null,
    deployment_status: plannedStatus(diff),
  };
  // These differ from the state in a way that is worth storing, but not worth an update of its own.
  const minor = [...withAnyUpdate, ...laggingOptions(diff)];
  if (sameObject(SERVICE_SCHEMA.block, { ...planned, ...pick(prior, minor) }, prior)) return prior;

  // Core makes this plan again at apply, and with unknowns it may then turn out to be nothing after all.
  const unknown = [...unknownAttributes(diff), ...(isWhollyKnown(config) ? [] : minor)];
  return { ...planned, ...Object.fromEntries(unknown.map((name) => [name, UNKNOWN])) };
}

function plannedArguments({ shape, oldName }: Field<unknown>, name: FieldName, diff: Diff): ValueObject {
  if (diff.ignored.includes(name) && !diff.fields.includes(name)) return {};
  const old = oldName && diff.config[oldName.name];
  if (!old || !isSet(old)) return { [name]: plannedField(shape, name, diff) };
  // State keeps a field under its current name for as long as it does not change, which an unknown leaves open.
  return diff.unknown.includes(name)
    ? { [name]: UNKNOWN, [oldName.name]: UNKNOWN }
    : { [name]: [], [oldName.name]: plannedValue(shape, old, [], "changed") };
}

function plannedField(shape: Shape, name: FieldName, { prior, values, after, fields, unknown }: Diff): Value {
  const [configured, stored]: [Value, Value] = [values[name] ?? null, prior[name] ?? null];
  if (shape.kind === "block") {
    if (unknown.includes(name)) return plannedValue(shape, configured, stored, "unknown");
    if (fields.includes(name)) return plannedValue(shape, configured, stored, "changed");
    return shape.nesting === "set" ? stored : plannedValue(shape, configured, stored, "same");
  }
  if (!fields.includes(name)) return stored ?? configured;
  return configured ?? (unknown.includes(name) ? UNKNOWN : fromApi(shape, after[name]));
}

function plannedStatus(diff: Diff): Value {
  const { prior, config, unfinished } = diff;
  const deploys = diff.redeploy || fieldsWithEffect(diff, "restart").length > 0;
  // A change of count leaves the status COMPLETED, so only an unknown makes the wait for it show as an update.
  const isOpen = !isWhollyKnown(config) || prior.deployment_status === "COMPLETED";
  if (deploys || (unfinished && isOpen)) return UNKNOWN;
  return unfinished ? "COMPLETED" : (prior.deployment_status ?? null);
}

/** The omitted attributes and blocks that depend on an unknown, or on a lookup that the same apply may change. */
function unknownAttributes(diff: Diff): string[] {
  const { config, prior, managed, isControllerKnown } = diff;
  const followsController = (name: FieldName): boolean => {
    const { shape, route } = FIELDS[name];
    return (
      shape.kind === "block" && route.ECS !== route.EXTERNAL && !isEquivalentValue(shape, prior[name], [])
    );
  };
  const names = FIELD_NAMES.flatMap((name) => [
    ...(FIELDS[name].plan?.unknownAttributes?.(diff) ?? []),
    !isControllerKnown && followsController(name) && name,
  ]);
  // Only the legacy type system lets a block be unknown, so one that is certain to stay is not.
  const isOpenBlock = (name: string): boolean =>
    isList(config[name]) && !isSet(config[name]) && !managed.some((each) => each === name);
  return names.filter((name) => name !== false).filter((name) => config[name] === null || isOpenBlock(name));
}
