// With container paths in `managed_externally`, `task_definition` is a template for what runs. This is how that plans.

import {
  type ContainerPath,
  followsTemplate,
  isInContainer,
  withRunningValues,
} from "../../../ecs/definition/container-paths.ts";
import type { Definition } from "../../../ecs/definition/definition.ts";
import { describeChanges } from "../../../ecs/definition/differences.ts";
import { isBareFamily, shortName } from "../../../ecs/names.ts";
import { lines, listed, printable, quoted, suggestion } from "../../../framework/text.ts";
import { type Diagnostic, warning } from "../../../terraform/diagnostic.ts";
import { stringsOf, UNKNOWN, type ValueObject } from "../../../terraform/value.ts";
import type { LookupRequest, Lookups } from "../lookups.ts";
import { type DesiredState, type Diff, subject } from "../plan/stages.ts";
import { controllerOf, type Spec } from "../spec.ts";
import type { PlanRule } from "./field.ts";

function isTemplate({ containerPaths, ignored, ignoreChanges, before, controller }: DesiredState): boolean {
  const isOurs = ![...ignored, ...ignoreChanges].includes("task_definition");
  const hasTasks = ![controllerOf(before), controller].includes("EXTERNAL");
  return containerPaths.length > 0 && isOurs && hasTasks;
}

/** The service's own paths. The provider block's are for every service, and may fit only some. */
function ownPaths({ containerPaths, config }: DesiredState): ContainerPath[] {
  return containerPaths.filter(({ text }) => stringsOf(config.managed_externally).includes(text));
}

const namesOf = (paths: readonly ContainerPath[]): string => printable(listed(paths.map(({ text }) => text)));

export function needs(desired: DesiredState): LookupRequest {
  const { spec, before, unknown, privateState } = desired;
  if (!isTemplate(desired) || unknown.includes("task_definition")) return {};
  const [template = "", running = ""] = [spec.task_definition, before.task_definition];
  const replaced = privateState.unrecorded?.replaced;
  // A bare family in state was the latest revision at the refresh, and this apply may have registered another.
  if (shortName(template) !== shortName(running) && !isBareFamily(running))
    return { revisions: { template, running, replaced } };
  return replaced || ownPaths(desired).length > 0 ? { revisions: { template, replaced } } : {};
}

export function isChanged({ containerPaths }: DesiredState, { definitions }: Lookups): boolean | undefined {
  const { template, running } = definitions ?? {};
  return template && running && !followsTemplate(template, running, containerPaths);
}

/** A deployment that had nothing of the template to bring is the pipeline's. So is one that cannot be told. */
export function isOthersDeployment(desired: DesiredState, { definitions }: Lookups): boolean {
  if (!isTemplate(desired)) return false;
  const { template, replaced } = definitions ?? {};
  return !template || !replaced || followsTemplate(template, replaced, desired.containerPaths);
}

/** While AWS cannot be called, only the plan at apply can tell whether the running revision may stay. */
export function attributes(diff: Diff): ValueObject | undefined {
  const isOpen = needs(diff).revisions?.running && !diff.lookups.definitions;
  return isOpen ? { task_definition: UNKNOWN } : undefined;
}

export function onReplace(diff: Diff): string | false {
  return (
    isTemplate(diff) &&
    `The new service starts with the template's ${namesOf(diff.containerPaths)}, not with what runs now.`
  );
}

/** Core shows only that the ARN changes, from the pipeline's revision to the template. */
const whatChanges: PlanRule = (diff) => {
  if (!isTemplate(diff) || !diff.fields.includes("task_definition")) return [];
  const { before, containerPaths, lookups } = diff;
  const { template, running } = lookups.definitions ?? {};
  const changes =
    template && running ? describeChanges(running, withRunningValues(template, running, containerPaths)) : [];
  const list = lines(changes.map((change) => `- ${change}`));
  const compared = `\n\nCompared with ${shortName(before.task_definition ?? "")}, which runs now:\n${list}`;
  const detail = `The release takes ${namesOf(containerPaths)} from the revision that runs at apply, and all else from task_definition.`;
  return [
    warning(
      `${subject(before)} keeps what is managed externally in its containers`,
      changes.length > 0 ? detail + compared : detail,
      ["task_definition"],
    ),
  ];
};

const noEffect: PlanRule = (diff) => [
  ownPaths(diff).length > 0 &&
    [...diff.managed, ...diff.ignoreChanges].includes("task_definition") &&
    warning(
      `${subject(diff.before)} ignores its whole task definition`,
      `So ${namesOf(ownPaths(diff))} has no effect, and no change of the template is released. ` +
        `Take task_definition out of ${diff.managed.includes("task_definition") ? "managed_externally" : "ignore_changes"}.`,
      ["managed_externally"],
    ),
];

export function templateToCheck(
  { task_definition: template }: Spec,
  paths: readonly ContainerPath[],
): LookupRequest {
  return template && paths.length > 0 ? { revisions: { template } } : {};
}

export function missingContainers(
  spec: Spec,
  paths: readonly ContainerPath[],
  template: Definition | undefined,
): Diagnostic[] {
  const containers = template?.containerDefinitions;
  if (!containers) return [];
  const missing = paths.filter((path) => !containers.some((container) => isInContainer(path, container)));
  const names = containers.map(({ name = "" }) => name);
  return missing.map(({ text, container }) =>
    warning(
      `${subject(spec)} has no container ${quoted(container)}`,
      `managed_externally lists ${quoted(text)}, and task_definition has only ${listed(names.map(quoted))}.` +
        `${suggestion(container, names)} As it stands, an apply undoes a pipeline's release of any of those.`,
      ["managed_externally"],
    ),
  );
}

/** The provider block's paths count only when the revision changes, which is when a wrong one does harm. */
const typos: PlanRule = (diff) => {
  const paths = diff.fields.includes("task_definition") ? diff.containerPaths : ownPaths(diff);
  return missingContainers(diff.before, paths, diff.lookups.definitions?.template);
};

export const diagnostics = [whatChanges, noEffect, typos];
