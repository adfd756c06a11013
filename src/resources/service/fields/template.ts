// With container paths in `managed_externally`, `task_definition` is a template for what runs. This is how that plans.

import {
  type ContainerPath,
  followsTemplate,
  withRunningValues,
} from "../../../ecs/definition/container-paths.ts";
import type { Definition } from "../../../ecs/definition/definition.ts";
import { isSameDefinition } from "../../../ecs/definition/normalize.ts";
import { isBareFamily, shortName } from "../../../ecs/names.ts";
import { listed, printable } from "../../../framework/text.ts";
import { stringsOf, UNKNOWN, type ValueObject } from "../../../terraform/value.ts";
import type { LookupRequest, Lookups } from "../lookups.ts";
import type { DesiredState, Diff, Ownership } from "../plan/stages.ts";
import { controllerOf } from "../spec.ts";

export function isTemplate({
  containerPaths,
  ignored,
  ignoreChanges,
  before,
  controller,
}: DesiredState): boolean {
  const isOurs = ![...ignored, ...ignoreChanges].includes("task_definition");
  const hasTasks = ![controllerOf(before), controller].includes("EXTERNAL");
  return containerPaths.length > 0 && isOurs && hasTasks;
}

export function templateOf(desired: DesiredState): string | undefined {
  return isTemplate(desired) ? desired.configured.task_definition : undefined;
}

/** The service's own paths. The provider block's are for every service, and may fit only some. */
export function ownPaths({
  containerPaths,
  config,
}: Pick<Ownership, "containerPaths" | "config">): ContainerPath[] {
  return containerPaths.filter(({ text }) => stringsOf(config.managed_externally).includes(text));
}

export const namesOf = (paths: readonly ContainerPath[]): string =>
  printable(listed(paths.map(({ text }) => text)));

/** Whether two revisions agree at these paths, in the containers that both have. */
export function haveSameValues(a: Definition, b: Definition, paths: readonly ContainerPath[]): boolean {
  return isSameDefinition(withRunningValues(a, b, paths), a);
}

export function needs(desired: DesiredState): LookupRequest {
  const { spec, before, unknown, privateState } = desired;
  const [template = "", running = ""] = [spec.task_definition, before.task_definition];
  const isShared = isTemplate(desired);
  // A bare family moves with the pipeline's releases, so its past says nothing.
  const applied = isShared && !isBareFamily(privateState.template) ? privateState.template : undefined;
  if (unknown.includes("task_definition")) return { revisions: { running, applied, isRequired: isShared } };
  if (!isShared) return {};
  const replaced = privateState.unrecorded?.replaced;
  // A bare family in state was the latest revision at the refresh, and this apply may have registered another.
  if (shortName(template) !== shortName(running) && !isBareFamily(running))
    return { revisions: { template, running, replaced, applied, isRequired: true } };
  return replaced || ownPaths(desired).length > 0 ? { revisions: { template, replaced } } : {};
}

export function isChanged({ containerPaths }: DesiredState, { definitions }: Lookups): boolean | undefined {
  const { template, running } = definitions ?? {};
  return template && running && !followsTemplate(template, running, containerPaths);
}

/** Whether the apply gives the service another revision. Undefined where the plan cannot tell. */
export function revisionChanges(diff: Diff): boolean | undefined {
  if (!diff.unknown.includes("task_definition")) return diff.fields.includes("task_definition");
  if (isChanged(diff, diff.lookups)) return true;
  // Without container paths, even an equal revision restarts the tasks.
  const { template, unknownArguments } = diff.lookups.definitions ?? {};
  return template && !unknownArguments && isTemplate(diff) ? false : undefined;
}

/** Whether the template's own values at the container paths have changed since the last apply. */
export function hasEditedPaths({ configured, containerPaths, lookups }: Diff): boolean {
  const { template, applied } = lookups.definitions ?? {};
  if (!template || !applied || isBareFamily(configured.task_definition)) return false;
  return !haveSameValues(template, applied, containerPaths);
}

/** A deployment that had nothing of the template to bring is the pipeline's. So is one that cannot be told. */
export function isOthersDeployment(desired: DesiredState, { definitions }: Lookups): boolean {
  if (!isTemplate(desired)) return false;
  const { template, replaced } = definitions ?? {};
  return !template || !replaced || followsTemplate(template, replaced, desired.containerPaths);
}

export function attributes(diff: Diff): ValueObject | undefined {
  // While AWS cannot be called, only the plan at apply can tell whether the running revision may stay.
  if (needs(diff).revisions?.running && !diff.lookups.definitions) return { task_definition: UNKNOWN };
  // An edit that releases nothing is an update all the same. Only an apply can record it, and so end its warning.
  return hasEditedPaths(diff) ? { task_definition: diff.config.task_definition ?? null } : undefined;
}
