// Finds or registers the copy of a revision that a step runs on.

import type { Aws } from "../../../../aws/api.ts";
import { AwsError } from "../../../../aws/errors.ts";
import { OperationError } from "../../../../aws/operation-error.ts";
import { type Definition, definitionOf } from "../../../../ecs/definition/definition.ts";
import { isSameDefinition, normalDefinition } from "../../../../ecs/definition/normalize.ts";
import { familyOf, shortName } from "../../../../ecs/names.ts";
import { type Revision, revisionsOf } from "../../../../ecs/revisions.ts";
import { type Tags, withoutReservedTags } from "../../../../ecs/tags.ts";
import { memoize } from "../../../../terraform/memoize.ts";
import { liveSpec } from "../../fields/specs.ts";
import type { Run } from "../run.ts";
import { jobDefinition, jobFamily } from "./job-definition.ts";
import { digest } from "./marks.ts";
import { defaultTags } from "./request.ts";
import { SharedWork } from "./sharing.ts";

const copiesOf = memoize((_: Aws) => new SharedWork<string>());

/**
 * The ARN to run for a command in `container`: the revision's own, unless that would get in a job's way. An earlier
 * attempt's copy is looked for among the latest `depth`.
 */
export async function revisionToRun(
  run: Run,
  revision: Revision,
  container: string,
  depth: number,
): Promise<string> {
  const definition = definitionOf(revision.description);
  const job = jobDefinition(definition, container);
  // A service can restart on a revision that was deregistered under it, but RunTask refuses that revision.
  const isActive = revision.description.status === "ACTIVE";
  const running = run.service && liveSpec(run.service).task_definition;
  if (!isActive && shortName(running ?? "") !== shortName(revision.arn)) throw deregistered(revision);
  if (isActive && isSameDefinition(job, definition)) return revision.arn;

  const copy = { ...job, family: jobFamily(familyOf(revision.arn)) };
  const tags = { ...defaultTags(run.session), ...withoutReservedTags(revision.tags) };
  return copiesOf(run.aws).once(
    digest([normalDefinition(copy), tags]),
    run.deadline,
    async () => (await findCopy(run, copy, tags, depth)) ?? register(run, copy, tags),
  );
}

async function findCopy(run: Run, copy: Definition, tags: Tags, depth: number): Promise<string | undefined> {
  const revisions = revisionsOf(run.aws);
  const latest = (await revisions.reread(copy.family ?? "", run.limits))?.description.revision ?? 0;
  for (let number = latest; number > Math.max(latest - depth, 0); number--) {
    const known = await revisions.read(`${copy.family}:${number}`, run.limits);
    if (known?.description.status !== "ACTIVE") continue;
    const hasTags = Object.entries(tags).every(([key, value]) => known.tags[key] === value);
    if (hasTags && isSameDefinition(definitionOf(known.description), copy)) return known.arn;
  }
  return undefined;
}

async function register(run: Run, copy: Definition, tags: Tags): Promise<string> {
  const { arn } = await run.prepare((writes) =>
    revisionsOf(run.aws).register(copy, tags, writes, run.deadline),
  );
  const what = `${shortName(arn)} was registered, a copy of the revision for before_release to run as a job.`;
  run.progress.say(what);
  run.preparations.push(what);
  return arn;
}

/** A copy would run, and the migration would be done for a release that ECS then refuses. */
function deregistered({ arn }: Revision): OperationError {
  return new OperationError(`The task definition ${shortName(arn)} is inactive`, [
    "It has been deregistered, so ECS cannot release it. before_release did not run.",
    "Set task_definition to an active revision, and apply again.",
  ]);
}

/** A policy that was written for the service's own family says nothing of the copy's. Any other error passes. */
export function explainDenial(thrown: unknown, run: Run, family: string): unknown {
  if (!(thrown instanceof AwsError && thrown.failure === "denied")) return thrown;
  if (!["ecs:RegisterTaskDefinition", "ecs:RunTask"].includes(thrown.action)) return thrown;
  return new OperationError(
    `before_release of ${run.subject} may not run its copy of the task definition`,
    [
      `${thrown.action} failed with ${thrown.code}: ${thrown.message}`,
      `The revision cannot run as a job as it is, so the command runs on a copy in the family ${family}.`,
      `Allow ecs:RegisterTaskDefinition, ecs:TagResource and ecs:RunTask for task-definition/${family}:*, and iam:PassRole for its roles. Then apply again.`,
    ],
    { cause: thrown },
  );
}
