import { familyOf, isBareFamily, parseArn, shortName } from "../../../ecs/names.ts";
import type { Findings } from "../../../framework/rules.ts";
import { string } from "../../../framework/shape.ts";
import { quoted } from "../../../framework/text.ts";
import { error, warning } from "../../../terraform/diagnostic.ts";
import { stringOf, stringsOf, type ValueObject } from "../../../terraform/value.ts";
import { UNAVAILABLE } from "../lookups.ts";
import { type Diff, subject } from "../plan/stages.ts";
import { controllerOf, type Spec } from "../spec.ts";
import { belongsToTaskSet } from "./controller.ts";
import { type Field, type PlanRule, type Rule, WITH_THE_TASKS } from "./field.ts";
import { lostInRename, lostInReplacement } from "./lost-values.ts";
import * as template from "./template.ts";
import { templateHazards } from "./template-warnings.ts";

/** The configured bare family, if the service runs one of its revisions. Only a lookup can tell if that is the latest. */
function familyToLookUp(live: Spec, configured: Spec): string | undefined {
  const [running, wanted] = [live.task_definition, configured.task_definition];
  if (!running || isBareFamily(running) || !isBareFamily(wanted)) return undefined;
  return familyOf(running) === familyOf(wanted) ? familyOf(wanted) : undefined;
}

/** The stored revision is the latest of the configured family, until the same apply registers another. */
function revisionMayMove({ before, after, fields }: Diff): boolean {
  return familyToLookUp(before, after) !== undefined && !fields.includes("task_definition");
}

const isPresent: Rule = (view) => [
  view.lacks("task_definition") &&
    view.knows("deployment_controller") &&
    controllerOf(view.spec) !== "EXTERNAL" &&
    error(
      "The service has no task definition",
      "Set task_definition. Only the EXTERNAL controller goes without.",
      ["task_definition"],
    ),
];

function bareFamily(config: ValueObject): Findings {
  const family = stringOf(config.task_definition);
  if (!isBareFamily(family) || stringsOf(config.managed_externally).includes("task_definition")) return [];
  const detail =
    `${quoted(family)} means the family's latest revision at plan time, so a revision that the same apply ` +
    "registers may be deployed only by the next one. If Terraform manages the task definition, pass its .arn.";
  return [warning("task_definition names no revision", detail, ["task_definition"])];
}

const uncheckedRevision: PlanRule = ({ before, spec, lookups }) => [
  lookups.latestRevision === UNAVAILABLE &&
    familyToLookUp(before, spec) !== undefined &&
    warning(
      `${subject(before)} may not run the latest revision`,
      "The family could not be read; that needs ecs:DescribeTaskDefinition. Any update of this service also " +
        "sends the family, which restarts its tasks if there is a newer revision.",
      ["task_definition"],
    ),
];

export const taskDefinition: Field<string> = {
  doc: "The revision to run, as an ARN or `family:revision`. A bare family means its latest ACTIVE revision. With container paths in `managed_externally`, it is a [template](pipelines.md).",
  shape: string({
    format: {
      pattern: /^(arn:[^/]+:task-definition\/)?[\w-]{1,255}(:\d+)?$/,
      expected: "a family, family:revision or a task definition's ARN",
    },
    normalize: shortName,
    isLocal: true,
  }),
  route: WITH_THE_TASKS,
  effect: "restart",
  isRevision: true,
  read: ({ running }) => running.taskDefinition,
  write: (taskDefinition) => ({ taskDefinition }),
  needs(live, configured) {
    const family = familyToLookUp(live, configured);
    return family ? { family } : undefined;
  },
  align(live, configured, { latestRevision }) {
    const isLatest =
      latestRevision === UNAVAILABLE || latestRevision === shortName(live.task_definition ?? "");
    return isLatest && familyToLookUp(live, configured) ? configured.task_definition : live.task_definition;
  },
  validate: {
    config: [belongsToTaskSet("task_definition")],
    plan: [isPresent],
    create: [({ config }) => bareFamily(config)],
  },
  plan: {
    needs: template.needs,
    isChanged: template.isChanged,
    isOthersDeployment: template.isOthersDeployment,
    attributes: template.attributes,
    onReplace: [lostInReplacement, lostInRename],
    // State is about to say that the latest revision runs. Where that could not be checked, the apply makes it so.
    withAnyUpdate(diff) {
      if (!revisionMayMove(diff)) return undefined;
      return diff.lookups.latestRevision === UNAVAILABLE ? "send" : "store";
    },
    unknownAttributes: (diff) => [
      diff.fields.includes("deployment_controller") &&
        controllerOf(diff.after) === "EXTERNAL" &&
        "task_definition",
      revisionMayMove(diff) && "deployment_status",
    ],
    diagnostics: [uncheckedRevision, ({ config }) => bareFamily(config), lostInRename, ...templateHazards],
  },
  state: {
    // A revision that has drifted reads best in the form that the user wrote.
    attributes: ({ live: { task_definition: running }, configured: { task_definition: written } }) =>
      running && written && !parseArn(written) ? { task_definition: shortName(running) } : undefined,
    warning: ({ task_definition = "" }, { latestRevision }) =>
      latestRevision === UNAVAILABLE &&
      warning(
        "The latest revision of a task definition could not be read",
        `Family ${quoted(familyOf(task_definition))} has no ACTIVE revision, or ecs:DescribeTaskDefinition is denied. ` +
          "The running revision is taken for the latest.",
      ),
  },
};
