// Reads the revisions that a plan or a release compares.

import type { Aws, Limits } from "../../../aws/api.ts";
import { optional } from "../../../aws/deadline.ts";
import { OperationError } from "../../../aws/operation-error.ts";
import { type Definition, definitionOf } from "../../../ecs/definition/definition.ts";
import { familyOf, shortName } from "../../../ecs/names.ts";
import { plannedDefinition } from "../../../ecs/planned-definitions.ts";
import { type Revision, revisionsOf } from "../../../ecs/revisions.ts";
import type { Session } from "../../../ecs/session.ts";
import type { Definitions, Revisions, RevisionsRequest } from "../lookups.ts";

const MISSING = {
  template: "task_definition names it. Correct that, or register the revision first.",
  running:
    "The service runs it, so it alone has the values that managed_externally lists. Have the pipeline release again, " +
    "or take the container paths off that list for one apply, which releases the template as it is.",
};

export async function requireRevision(
  aws: Aws,
  role: keyof typeof MISSING,
  reference: string,
  limits: Limits,
): Promise<Revision> {
  const revision = await revisionsOf(aws).read(reference, limits);
  if (revision) return revision;
  throw new OperationError(`ECS has no task definition ${shortName(reference)}`, [
    MISSING[role],
    "Nothing was released.",
  ]);
}

export async function lookUpDefinitions(
  session: Session,
  aws: Aws,
  { isRequired, ...references }: RevisionsRequest,
): Promise<Definitions> {
  const { clock, stop: signal } = session;
  const planned =
    references.template || !references.running ? undefined : plannedAfter(session, aws, references.running);
  if (!references.template && !planned && !isRequired) return {};

  async function read(role: keyof Revisions<string>): Promise<Revision | undefined> {
    const reference = references[role];
    if (!reference) return undefined;
    const ask = (limits: Limits) => revisionsOf(aws).read(reference, limits);
    if (!isRequired || role === "replaced") return optional(clock, signal, ask);
    return role === "applied" ? ask({ signal }) : requireRevision(aws, role, reference, { signal });
  }
  const revisions = await Promise.all([read("template"), read("running"), read("replaced"), read("applied")]);
  const [template, running, replaced, applied] = revisions.map(
    (each) => each && definitionOf(each.description),
  );
  if (!planned || !running) return { template, running, replaced, applied };
  return {
    template: { ...running, ...planned.members },
    running,
    applied,
    unknownArguments: planned.unknownArguments,
  };
}

/** What this plan's task definition is going to register in place of a revision, if its containers are known. */
export function plannedAfter(
  session: Session,
  aws: Aws,
  revision: string,
): { readonly members: Partial<Definition>; readonly unknownArguments?: readonly string[] } | undefined {
  const planned = plannedDefinition(session, aws.region, familyOf(revision));
  if (planned?.kind === "known") return { members: planned.definition };
  return planned?.kind === "unknown" && planned.known.containerDefinitions
    ? { members: planned.known, unknownArguments: planned.unknownArguments }
    : undefined;
}
