// What the plan of an update in place has to say. A field adds what concerns it alone.

import { applyRules } from "../../../framework/rules.ts";
import { listed } from "../../../framework/text.ts";
import { type Diagnostic, error, warning } from "../../../terraform/diagnostic.ts";
import type { ValueObject } from "../../../terraform/value.ts";
import { wrongContainers } from "../before-release.ts";
import type { Field, PlanRule } from "../fields/field.ts";
import { FIELD_NAMES, FIELDS } from "../fields/index.ts";
import { differingFields } from "../fields/specs.ts";
import { validate } from "../validate.ts";
import { routeOf } from "./change.ts";
import { isRelease, updateNotice } from "./notice.ts";
import { withheldRedeploy } from "./redeploy.ts";
import { type Diff, subject } from "./stages.ts";

export function updateDiagnostics(diff: Diff, planned: ValueObject): Diagnostic[] {
  const ofFields = FIELD_NAMES.flatMap((name) => FIELDS[name].plan?.diagnostics ?? []);
  return [
    ...(diff.fields.length > 0 ? newErrors(diff.prior, planned) : []),
    ...applyRules(
      [
        taskSetChanges,
        stepContainers,
        updateNotice,
        failedBefore,
        withheldRedeploy,
        keptProtection,
        ...ofFields,
      ],
      diff,
    ),
  ];
}

/** A rule that the live service already breaks is evidently one that AWS does not enforce there. */
function newErrors(prior: ValueObject, planned: ValueObject): Diagnostic[] {
  const errors = validate(planned, "always", "plan");
  const tolerated = errors.length > 0 ? validate(prior, "always", "plan").map(({ detail }) => detail) : [];
  return errors.filter(({ detail }) => !tolerated.includes(detail));
}

const taskSetChanges: PlanRule = (diff) =>
  diff.fields.map(
    (name) =>
      diff.isControllerKnown &&
      routeOf(name, diff) === "task-set" &&
      !diff.unknown.includes(name) &&
      error(
        `${name} belongs to the task set`,
        `Under the EXTERNAL controller, ECS does not change ${name} on the service. ` +
          "Change it on aws_ecs_task_set and remove it here, which leaves the service as it is.",
        [name],
      ),
  );

const stepContainers: PlanRule = (diff) =>
  wrongContainers(diff.config, diff.lookups.definitions?.template, isRelease(diff));

/** After a rollback the configuration still asks for what failed, so any later apply deploys it again. */
const failedBefore: PlanRule = ({ before, after, fields, unknown, privateState }) => {
  const { failure, fields: failed = [], values = {} } = privateState.lastDeployment ?? {};
  const isRepeated =
    failed.some((name) => fields.includes(name)) &&
    !failed.some((name) => unknown.includes(name)) &&
    differingFields(values, after, failed).length === 0;
  return [
    failure !== undefined &&
      isRepeated &&
      warning(
        `${subject(before)} will repeat a deployment that has failed`,
        `An earlier apply deployed this ${listed(failed)}, and the service did not stay on it.\n\n${failure}\n\n` +
          `This apply tries it again. Unless the cause is fixed, change ${listed(failed, "or")} first.`,
        failed.slice(0, 1),
      ),
  ];
};

const keptProtection: PlanRule = ({ before, ignored, managed, privateState }) => {
  const kept = ignored.filter((name) => {
    const field: Field<unknown> = FIELDS[name];
    return field.isProtection?.(before[name]) && !managed.includes(name);
  });
  return [
    privateState.configured === undefined &&
      kept.length > 0 &&
      warning(
        `${subject(before)} keeps protection that is not in its configuration`,
        `The live service has ${listed(kept.toSorted())}, and there is no record of who set that, so it stays. ` +
          "To keep it, copy it into the configuration or list it in managed_externally. " +
          'To turn it off, write the block with enable = false, or strategy = "ROLLING".',
      ),
  ];
};
