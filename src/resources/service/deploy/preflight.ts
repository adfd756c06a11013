import type { ContainerDefinition } from "@aws-sdk/client-ecs";
import { OperationError } from "../../../aws/operation-error.ts";
import { shortName } from "../../../ecs/names.ts";
import { imageNeed } from "../../../ecs/preflight/images.ts";
import { mayCheck } from "../../../ecs/preflight/index.ts";
import { RELEASE_ANYWAY, stopsRelease } from "../../../ecs/preflight/policy.ts";
import { preflightOf } from "../../../ecs/preflight/preflight.ts";
import { allUses } from "../../../ecs/preflight/uses.ts";
import { type Revision, revisionsOf } from "../../../ecs/revisions.ts";
import { bulleted } from "../../../framework/text.ts";
import { taskOf } from "../preflight.ts";
import { missingTargets, notActive } from "../refusals.ts";
import { runsTaskDefinition } from "../rollout.ts";
import { isDaemon, type Spec } from "../spec.ts";
import type { Run } from "./run.ts";

/** Checks all that the revision needs, before anything runs it. `spec` is the service as it is about to be. */
export async function preflightRelease(run: Run, reference: string, spec: Spec): Promise<void> {
  const { session, aws } = run;
  if (!mayCheck(session)) return;
  const revision = await run.optional((limits) => revisionsOf(aws).read(reference, limits));
  if (!revision) return;
  const task = taskOf(revision, spec, aws.region);
  const wantsTasks = !!spec.desired_count || isDaemon(spec);
  const stops = stopsRelease(session, !!run.service?.runningCount && wantsTasks);
  const name = shortName(revision.arn);
  const inactive = !(run.service && runsTaskDefinition(run.service, name)) && notActive(name, revision);
  const missing = [
    ...(await preflightOf(session).checkRelease(allUses(task), stops, run.limits.signal)),
    ...missingTargets(name, task.definition, spec),
    ...(inactive ? [inactive] : []),
  ];
  run.deadline.throwIfHalted();

  const worstFirst = missing.toSorted((a, b) => Number(stops(b)) - Number(stops(a)));
  const findings = worstFirst.map(({ problem, advice }) => `${problem}. ${advice}`);
  if (missing.some(stops)) {
    throw new OperationError(`Preflight stopped the release of ${name} to ${run.subject}`, [
      bulleted(findings),
      `Nothing was released. Correct that and apply again, or ${RELEASE_ANYWAY}.`,
    ]);
  }
  for (const finding of findings) run.progress.say(`preflight: ${finding}`);
  run.warnings.push(...findings);
}

/** The images of these containers that ECR is known to lack. */
export async function missingImages(
  run: Run,
  revision: Revision,
  containers: readonly ContainerDefinition[],
): Promise<string[]> {
  if (!mayCheck(run.session)) return [];
  const { home } = taskOf(revision, {}, run.aws.region);
  const isMissing = await Promise.all(
    containers.map(async ({ name: container = "", image = "" }) => {
      const need = imageNeed(image, undefined, home);
      const uses = need ? [{ need, container }] : [];
      return (await preflightOf(run.session).checkRelease(uses, () => true, run.limits.signal)).length > 0;
    }),
  );
  return containers.flatMap(({ image = "" }, index) => (isMissing[index] ? image : []));
}
