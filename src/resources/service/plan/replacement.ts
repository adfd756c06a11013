import { isSet } from "../../../framework/convert.ts";
import { applyRules } from "../../../framework/rules.ts";
import { type Diagnostic, error, warning } from "../../../terraform/diagnostic.ts";
import { isWhollyKnown, UNKNOWN } from "../../../terraform/value.ts";
import { wrongContainers } from "../before-release.ts";
import type { PlanRule } from "../fields/field.ts";
import { FIELD_NAMES, FIELDS, fieldsWithEffect, writtenName } from "../fields/index.ts";
import { isDaemon } from "../spec.ts";
import { replacementsIn } from "./change.ts";
import { type Diff, subject } from "./stages.ts";

/** One reason for a replacement. */
interface Cause {
  /** The attribute whose planned value differs. */
  readonly name: string;
  /** The argument that the user changed. */
  readonly written: string;
  readonly because: string;
  readonly isUnknown: boolean;
}

export function replacementCauses(diff: Diff): Cause[] {
  const { prior, config, unknown } = diff;
  const causes = replacementsIn(diff).map(({ field, because }): Cause => {
    const written = writtenName(field, config);
    const isUnknown = written === field ? unknown.includes(field) : !isWhollyKnown(config[written]);
    return { name: field, written, because, isUnknown };
  });
  if (!isSet(config.region) || config.region === prior.region) return causes;
  const because = "a service cannot move to another region";
  return [...causes, { name: "region", written: "region", because, isUnknown: config.region === UNKNOWN }];
}

export function replacementDiagnostics(diff: Diff, causes: readonly Cause[]): Diagnostic[] {
  const ofFields = FIELD_NAMES.flatMap((name) => FIELDS[name].plan?.onReplace ?? []);
  const steps: PlanRule = ({ config, lookups }) =>
    wrongContainers(config, lookups.definitions?.template, true);
  return [causesAndCost(diff, causes), ...applyRules([steps, ...ofFields], diff)];
}

function causesAndCost(diff: Diff, causes: readonly Cause[]): Diagnostic {
  const reasons = causes.map(({ written, because, isUnknown }) =>
    isUnknown
      ? `${written} is not known until apply and may change: ${because}. Apply what it depends on first, with -target, to find out.`
      : `${written} forces it: ${because}.`,
  );
  if (fieldsWithEffect({ fields: diff.ignored }, "scale").length > 0 && !isDaemon(diff.after))
    reasons.push("The new service keeps the old one's count, since the configuration leaves that to others.");
  if (isSet(diff.config.before_release))
    reasons.push("before_release runs after the deletion, before the new service is made.");
  const path = causes.slice(0, 1).map(({ written }) => written);
  const guard = diff.config.prevent_replacement;
  if (guard === true || guard === UNKNOWN) {
    const state = guard === true ? "is on" : "is not known yet, and may be on";
    const advice = "Nothing was changed. Undo the change, or set prevent_replacement = false to allow it.";
    const summary = `${subject(diff.before)} would be replaced, and prevent_replacement ${state}`;
    return error(summary, paragraphs(reasons, advice), path);
  }
  const cost =
    "Expect downtime from the deletion until the new tasks are healthy, unless name_prefix and create_before_destroy are set. " +
    "The service's autoscaling target and policies are lost with it, and must be made again.";
  return warning(`${subject(diff.before)} will be destroyed and replaced`, paragraphs(reasons, cost), path);
}

function paragraphs(lines: readonly string[], last: string): string {
  return `${lines.join("\n")}\n\n${last}`;
}
