// The plans that would put the template's values, such as an old image, in place of the pipeline's. Each is an error.

import type { ContainerDefinition } from "@aws-sdk/client-ecs";
import {
  type ContainerPath,
  isInContainer,
  withRunningValues,
} from "../../../ecs/definition/container-paths.ts";
import type { Definition } from "../../../ecs/definition/definition.ts";
import { describeChanges } from "../../../ecs/definition/differences.ts";
import { familyOf, isBareFamily, shortName } from "../../../ecs/names.ts";
import { isSet } from "../../../framework/convert.ts";
import type { Findings } from "../../../framework/rules.ts";
import { bulleted, listed, quoted } from "../../../framework/text.ts";
import { error } from "../../../terraform/diagnostic.ts";
import { stringOf, type ValueObject } from "../../../terraform/value.ts";
import { type Diff, subject } from "../plan/stages.ts";
import type { Spec } from "../spec.ts";
import type { PrivateState } from "../state/private-state.ts";
import type { PlanRule } from "./field.ts";
import { haveSameValues, isTemplate, namesOf } from "./template.ts";

const PATH = ["task_definition"];
const CANNOT_TELL =
  "Under another name, cluster or family, the new service cannot tell which one it replaces";

/** A create finds its predecessor in its own cluster: by name, or by prefix and family. */
function isOutOfReach({ fields, config, prior, before, configured, lookups }: Diff): boolean {
  const movesRegion = isSet(config.region) && config.region !== prior.region;
  if (movesRegion || fields.includes("name") || fields.includes("cluster")) return true;
  const family = lookups.definitions?.template?.family ?? configured.task_definition;
  return isSet(config.name_prefix) && !!family && familyOf(family) !== familyOf(before.task_definition ?? "");
}

export const lostInReplacement: PlanRule = (diff) =>
  isTemplate(diff) ? lostContainerValues(diff) : lostRevision(diff);

function lostContainerValues(diff: Diff): Findings {
  const { before, containerPaths: paths } = diff;
  const { template, running } = diff.lookups.definitions ?? {};
  if (!running || !isOutOfReach(diff) || (template && haveSameValues(template, running, paths))) return [];
  const images = (running.containerDefinitions ?? [])
    .filter((container) => paths.some((path) => path.member === "image" && isInContainer(path, container)))
    .map(({ name, image = "" }) => `${name}: image is ${quoted(image)}`);
  const values = template ? describeChanges(template, withRunningValues(template, running, paths)) : images;
  const revision = shortName(before.task_definition ?? "");
  return [
    error(
      `${subject(before)} would lose the pipeline's ${namesOf(paths)}`,
      `${CANNOT_TELL}, and would start with the template's values. ` +
        `Nothing was changed.\n\nWrite what ${revision} runs into the template, and plan again:\n${bulleted(values)}` +
        (template ? "" : "\n\nThe template is not known until apply, so apply it alone first, with -target."),
      PATH,
    ),
  ];
}

/** Where the pipeline owns the whole revision. */
function lostRevision(diff: Diff): Findings {
  const { before, managed, written = diff.config } = diff;
  const isLost = managed.includes("task_definition") && isOutOfReach(diff);
  return isLost ? revisionErrors(written, before, before.task_definition, `${CANNOT_TELL}, so`, "") : [];
}

export function ignoredRevision({ before, managed, ignoreChanges }: Diff): string | undefined {
  const isIgnored = ignoreChanges.includes("task_definition") && !managed.includes("task_definition");
  return isIgnored ? before.task_definition : undefined;
}

/** For the create of a replacement, to which Terraform applies no `ignore_changes`. */
export function lostWithIgnoreChanges(config: ValueObject, spec: Spec, { intent }: PrivateState): Findings {
  const why = "ignore_changes does not hold for the new service, so";
  const orElse = ", or list task_definition in managed_externally";
  return revisionErrors(config, spec, intent?.ignoredRevision, why, orElse);
}

function revisionErrors(
  config: ValueObject,
  spec: Spec,
  running: string | undefined,
  why: string,
  orElse: string,
): Findings {
  const wanted = stringOf(config.task_definition);
  // A bare family's latest revision is no older than the one that runs.
  if (!running || !isSet(config.task_definition) || isBareFamily(wanted)) return [];
  return [
    shortName(wanted ?? "") !== shortName(running) &&
      error(
        `${subject(spec)} would lose the revision that runs`,
        `That is ${shortName(running)}. ${why} it would start on ${wanted ? shortName(wanted) : "the configured revision"}. ` +
          `Nothing was changed.\n\nFor this apply, set task_definition = ${quoted(shortName(running))}${orElse}.`,
        PATH,
      ),
  ];
}

export const lostInRename: PlanRule = (diff) => {
  const { template, running } = diff.lookups.definitions ?? {};
  return isTemplate(diff) && template && running
    ? renameErrors(diff.before, template, running, diff.containerPaths)
    : [];
};

export function renameErrors(
  spec: Spec,
  template: Definition,
  running: Definition,
  paths: readonly ContainerPath[],
): Findings {
  const lost = lostByRename(template, running, paths);
  return [lost && error(`${subject(spec)} ${lost.summary}`, `${lost.cause}\n\n${lost.advice}`, PATH)];
}

/** Values are carried over by the container's name. So one that goes while another comes may be a rename that loses them. */
export function lostByRename(
  template: Definition,
  running: Definition,
  paths: readonly ContainerPath[],
): { readonly summary: string; readonly cause: string; readonly advice: string } | undefined {
  const [gone, added] = [onlyIn(running, template), onlyIn(template, running)];
  const pathsOf = (old: ContainerDefinition, next: ContainerDefinition): ContainerPath[] =>
    paths.filter((path) => isInContainer(path, old) || isInContainer(path, next));
  const valuesToWrite = (old: ContainerDefinition, next: ContainerDefinition): string[] => {
    const alone = (container: ContainerDefinition): Definition => ({
      ...template,
      containerDefinitions: [{ ...container, name: next.name }],
    });
    const shared = pathsOf(old, next).map((path) => ({ ...path, container: "*" }));
    return describeChanges(alone(next), withRunningValues(alone(next), alone(old), shared));
  };
  const pairs = gone
    .flatMap((old) => added.map((next) => ({ old, next, values: valuesToWrite(old, next) })))
    .filter(({ old, next }) => pathsOf(old, next).length > 0);
  const kept = pairs.filter(({ values }) => values.length === 0);
  const lost = pairs.filter((pair) => !kept.some(({ old, next }) => old === pair.old || next === pair.next));
  if (lost.length === 0) return undefined;

  const names = (side: "old" | "next"): string =>
    listed([...new Set(lost.map((pair) => quoted(pair[side].name ?? "")))]);
  return {
    summary: `would lose the pipeline's values of container ${names("old")}`,
    cause: `The template drops ${names("old")} and adds ${names("next")}, which would start with the template's values.`,
    advice:
      `If that is a rename, write what runs into the template:\n${bulleted(lost.flatMap(({ values }) => values))}\n\n` +
      "If the containers are unrelated, add the new one in one apply and drop the old one in the next.",
  };
}

function onlyIn(definition: Definition, other: Definition): ContainerDefinition[] {
  const names = (other.containerDefinitions ?? []).map(({ name }) => name);
  return (definition.containerDefinitions ?? []).filter(({ name }) => !names.includes(name));
}
