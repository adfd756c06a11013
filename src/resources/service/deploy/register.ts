import { type Definition, definitionOf } from "../../../ecs/definition/definition.ts";
import { isSameDefinition } from "../../../ecs/definition/normalize.ts";
import { shortName } from "../../../ecs/names.ts";
import { type Revision, revisionsOf } from "../../../ecs/revisions.ts";
import type { Tags } from "../../../ecs/tags.ts";
import type { Run } from "./run.ts";

/** A revision that a release needs. */
export interface Wanted {
  readonly definition: Definition;
  readonly tags: Tags;
  /** Completes "shop:7 was registered …". */
  readonly origin: string;
}

/** The ARN of the first of `candidates` that is the wanted revision, or else of a new one. */
export async function findOrRegister(
  run: Run,
  wanted: Wanted,
  candidates: Iterable<string>,
): Promise<string> {
  const { definition, tags, origin } = wanted;
  const revisions = revisionsOf(run.aws);
  for (const reference of new Set(candidates)) {
    const known = await revisions.read(reference, run.limits);
    const hasTags = known && Object.entries(tags).every(([key, value]) => known.tags[key] === value);
    if (hasTags && holds(known, definition) && (await isActive(run, known.arn))) return known.arn;
  }
  const { arn } = await run.prepare((writes) => revisions.register(definition, tags, writes, run.deadline));
  const what = `${shortName(arn)} was registered ${origin}.`;
  run.progress.say(what);
  run.preparations.push(what);
  return arn;
}

export function holds({ description }: Revision, definition: Definition): boolean {
  return isSameDefinition(definitionOf(description), definition);
}

/** Someone may have deregistered it since this run read it. */
export async function isActive(run: Run, reference: string): Promise<boolean> {
  return (await revisionsOf(run.aws).reread(reference, run.limits))?.description.status === "ACTIVE";
}
