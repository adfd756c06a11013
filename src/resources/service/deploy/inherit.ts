// Gives a new service what a pipeline had released to its predecessor.

import type { ContainerDefinition } from "@aws-sdk/client-ecs";
import { OperationError } from "../../../aws/operation-error.ts";
import {
  type ContainerPath,
  isInContainer,
  withRunningValues,
} from "../../../ecs/definition/container-paths.ts";
import { type Definition, definitionOf } from "../../../ecs/definition/definition.ts";
import { familyOf, shortName } from "../../../ecs/names.ts";
import { type Revision, revisionsOf } from "../../../ecs/revisions.ts";
import { withoutReservedTags } from "../../../ecs/tags.ts";
import { quoted } from "../../../framework/text.ts";
import { describePart, type PipelinePart } from "../fields/inheritance.ts";
import { lostByRename } from "../fields/lost-values.ts";
import { liveSpec } from "../fields/specs.ts";
import type { Predecessor } from "../lookups.ts";
import { requireRevision } from "./definitions.ts";
import { describe } from "./locate.ts";
import { INHERITED_FROM } from "./predecessor.ts";
import { missingImages } from "./preflight.ts";
import { findOrRegister, holds, isActive } from "./register.ts";
import type { Run } from "./run.ts";

/** The revision to create the service with, in place of `template`. */
export async function inheritRevision(
  run: Run,
  predecessor: Predecessor,
  template: string,
  part: NonNullable<PipelinePart>,
): Promise<string> {
  if (!predecessor.hasPipelineValues) return template;
  const name = shortName(predecessor.revision);
  const fallBack = (why: string): string => {
    run.notes.push(
      `The earlier service ${quoted(predecessor.name)} ran ${name}, ${why}. So the configured ${describePart(part)} takes its place.`,
    );
    return template;
  };
  const last = await revisionsOf(run.aws).read(predecessor.revision, run.limits);
  if (!last) return fallBack("which ECS no longer has");
  if (name === shortName(template)) return activeCopy(run, last);

  const { containerDefinitions = [], ...task } = definitionOf(last.description);
  const owned = part === "revision" ? containerDefinitions : containersWithOwnedImage(last, part);
  const missing = await missingImages(run, last, owned);
  if (missing.length > 0) fallBack(`whose image ${missing.map(quoted).join(", ")} no longer exists`);
  if (part === "revision") return missing.length > 0 ? template : activeCopy(run, last);

  const usable = containerDefinitions.filter(({ image = "" }) => !missing.includes(image));
  return merged(run, template, last, { ...task, containerDefinitions: usable }, part);
}

function containersWithOwnedImage(
  { description }: Revision,
  paths: readonly ContainerPath[],
): ContainerDefinition[] {
  return (description.containerDefinitions ?? []).filter((container) =>
    paths.some((path) => path.member === "image" && isInContainer(path, container)),
  );
}

/** No service can be created on a deregistered revision. */
async function activeCopy(run: Run, { arn, description, tags }: Revision): Promise<string> {
  if (await isActive(run, arn)) return arn;
  const origin = `as a copy of ${shortName(arn)}, which is deregistered`;
  return findOrRegister(
    run,
    { definition: definitionOf(description), tags: withoutReservedTags(tags), origin },
    [familyOf(arn)],
  );
}

async function merged(
  run: Run,
  reference: string,
  last: Revision,
  values: Definition,
  paths: readonly ContainerPath[],
): Promise<string> {
  const template = await requireRevision(run.aws, "template", reference, run.limits);
  const lost = lostByRename(definitionOf(template.description), values, paths);
  if (lost)
    throw new OperationError(`The ${run.subject} ${lost.summary}`, [
      lost.cause,
      "No service was created.",
      lost.advice,
    ]);

  const definition = withRunningValues(definitionOf(template.description), values, paths);
  if (holds(template, definition)) return activeCopy(run, template);
  const from = last.tags[INHERITED_FROM] ?? shortName(last.arn);
  const tags = { ...withoutReservedTags(template.tags), [INHERITED_FROM]: from };
  const origin = `from ${shortName(template.arn)}, with the values that ${shortName(last.arn)} has from its pipeline`;
  return findOrRegister(run, { definition, tags, origin }, [last.arn, familyOf(template.arn)]);
}

/** Under create_before_destroy the pipeline can still release the old service, which is deleted next. */
export async function checkNotReleasedSince(
  run: Run,
  { name, revision, isActive }: Predecessor,
): Promise<void> {
  const service = isActive ? await describe(run.aws, { ...run.address, name }, run.limits) : undefined;
  const running = (service && liveSpec(service).task_definition) ?? revision;
  if (running === revision) return;
  throw new OperationError(`Someone else released service ${quoted(name)} during its replacement`, [
    `It has moved from ${shortName(revision)} to ${shortName(running)}, which the new service would not run. It stays as it is.`,
    "Plan and apply again, which starts from that release.",
  ]);
}
