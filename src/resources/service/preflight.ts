import { isDeepStrictEqual } from "node:util";
import { type ContainerPath, withRunningValues } from "../../ecs/definition/container-paths.ts";
import { definitionOf } from "../../ecs/definition/definition.ts";
import { isBareFamily, parseArn, shortName } from "../../ecs/names.ts";
import { planWarning } from "../../ecs/preflight/findings.ts";
import { mayCheck } from "../../ecs/preflight/index.ts";
import { missingTargets } from "../../ecs/preflight/load-balancers.ts";
import { preflightOf } from "../../ecs/preflight/preflight.ts";
import { changedUses, type Task } from "../../ecs/preflight/uses.ts";
import { type Revision, revisionsOf } from "../../ecs/revisions.ts";
import type { Session } from "../../ecs/session.ts";
import { type Diagnostic, warning } from "../../terraform/diagnostic.ts";
import { UNKNOWN, type ValueObject } from "../../terraform/value.ts";
import { addressOf } from "./address.ts";
import { specOf } from "./fields/specs.ts";
import { containerPaths } from "./managed-externally.ts";
import { runsOnFargate, type Spec } from "./spec.ts";

/** Warns of what is missing for a revision or a load balancer that the plan gives the service. */
export async function preflightPlan(
  session: Session,
  prior: ValueObject | undefined,
  planned: ValueObject,
): Promise<Diagnostic[]> {
  if (planned === prior || !mayCheck(session) || planned.region === UNKNOWN) return [];
  const [before, after] = [prior ? specOf(prior) : {}, specOf(planned)];
  const [old, reference] = [before.task_definition, after.task_definition];
  // The same apply may register another revision of a bare family.
  if (!reference || isBareFamily(reference)) return [];
  const isNewRevision = shortName(reference) !== shortName(old ?? "");
  if (!isNewRevision && isDeepStrictEqual(targetsOf(before), targetsOf(after))) return [];

  const aws = await session.aws(addressOf(planned).region);
  const preflight = preflightOf(session);
  const read = async (name: string | undefined): Promise<Revision | undefined> =>
    name ? preflight.duringPlan((limits) => revisionsOf(aws).read(name, limits)) : undefined;
  const [revision, running] = await Promise.all([read(reference), read(old)]);
  if (!revision) return [];

  const paths = old ? containerPaths(planned, session.managedExternally) : [];
  const current = running && taskOf(running, before, aws.region);
  const next = released(taskOf(revision, after, aws.region), current, paths);
  const findings = next && isNewRevision ? await preflight.checkPlan(changedUses(current, next)) : [];
  return [
    ...findings.map((finding) => planWarning(finding, ["task_definition"])),
    ...missingTargets(revision, after.load_balancer).map(({ problem, advice }) =>
      warning(problem, advice, ["load_balancer"]),
    ),
  ];
}

export function taskOf({ arn, description }: Revision, spec: Spec, region: string): Task {
  return {
    definition: definitionOf(description),
    home: { region, account: parseArn(arn)?.account },
    isOnFargate: runsOnFargate(spec),
  };
}

/** What a release would run. Where a pipeline owns the image, the template's may be a placeholder. */
function released(
  template: Task,
  running: Task | undefined,
  paths: readonly ContainerPath[],
): Task | undefined {
  if (paths.length === 0) return template;
  return (
    running && { ...template, definition: withRunningValues(template.definition, running.definition, paths) }
  );
}

function targetsOf({ load_balancer = [] }: Spec): Set<string> {
  return new Set(
    load_balancer.map(({ containerName, containerPort }) => `${containerName}:${containerPort}`),
  );
}
