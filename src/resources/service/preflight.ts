import { isDeepStrictEqual } from "node:util";
import { withRunningValues } from "../../ecs/definition/container-paths.ts";
import { definitionOf } from "../../ecs/definition/definition.ts";
import { familyOf, isBareFamily, parseArn, shortName } from "../../ecs/names.ts";
import { planWarning } from "../../ecs/preflight/findings.ts";
import { mayCheck } from "../../ecs/preflight/index.ts";
import { missingTargets } from "../../ecs/preflight/load-balancers.ts";
import type { Missing } from "../../ecs/preflight/need.ts";
import { RELEASE_ANYWAY, stopsRelease } from "../../ecs/preflight/policy.ts";
import { preflightOf } from "../../ecs/preflight/preflight.ts";
import { allUses, changedUses, type Task } from "../../ecs/preflight/uses.ts";
import { type Revision, revisionsOf } from "../../ecs/revisions.ts";
import type { Session } from "../../ecs/session.ts";
import { bulleted } from "../../framework/text.ts";
import { type Diagnostic, error, warning } from "../../terraform/diagnostic.ts";
import { UNKNOWN, type ValueObject } from "../../terraform/value.ts";
import { addressOf, describeService } from "./address.ts";
import { plannedAfter } from "./deploy/definitions.ts";
import { pipelinePart } from "./fields/inheritance.ts";
import { isScaledToZero } from "./fields/scheduling.ts";
import { specOf } from "./fields/specs.ts";
import { runsOnFargate, type Spec } from "./spec.ts";

/** The service as a plan finds it. For a create, that is its predecessor, or nothing. */
export interface Existing {
  readonly spec: Spec;
  /** Whether what a pipeline owns is carried over from it. */
  readonly hasPipelineValues: boolean;
  /** Set if the apply deletes it, after which it would be too late to stop. */
  readonly replaced?: { readonly hasRunningTasks: boolean };
}

/** What is missing for a revision or a load balancer that the plan gives the service. */
export async function preflightPlan(
  session: Session,
  existing: Existing,
  planned: ValueObject,
): Promise<Diagnostic[]> {
  if (!mayCheck(session) || planned.region === UNKNOWN) return [];
  const [before, after, { replaced }] = [existing.spec, specOf(planned), existing];
  const isNewRevision = shortName(after.task_definition ?? "") !== shortName(before.task_definition ?? "");
  if (!replaced && !isNewRevision && isDeepStrictEqual(targetsOf(before), targetsOf(after))) return [];
  const { current, next, name } = (await plannedTask(session, existing, planned)) ?? {};
  if (!next || !name) return [];

  const stops = stopsRelease(session, !!replaced?.hasRunningTasks && !isScaledToZero(planned));
  const ports = missingTargets(name, next.definition, after.load_balancer).map((port) =>
    stops(port)
      ? error(
          port.problem,
          `${port.advice} ECS refuses the service otherwise. To try it anyway, set preflight = "warn" in the provider block.`,
          ["load_balancer"],
        )
      : warning(port.problem, port.advice, ["load_balancer"]),
  );
  // The plan of a task definition has already warned of what is new in it.
  const isNews = isNewRevision && planned.task_definition !== UNKNOWN;
  const ofReplacement = session.preflight === "error" ? allUses(next) : changedUses(undefined, next);
  const findings = await preflightOf(session).checkPlan(
    replaced ? ofReplacement : isNews ? changedUses(current, next) : [],
  );
  if (replaced && findings.some(stops)) return [stoppedReplacement(planned, findings), ...ports];
  return [...findings.map((finding) => planWarning(finding, ["task_definition"])), ...ports];
}

function stoppedReplacement(planned: ValueObject, findings: readonly Missing[]): Diagnostic {
  return error(
    `Preflight stopped the replacement of ${describeService(planned)}`,
    `${bulleted(findings.map(({ problem, advice }) => `${problem}. ${advice}`))}\n\n` +
      "The new service could not start, so the old one is not deleted. " +
      `If the same apply provides what is missing, apply that first, with -target. Or ${RELEASE_ANYWAY}.`,
    ["task_definition"],
  );
}

/** What runs now and what would run, as far as the plan can tell. */
async function plannedTask(
  session: Session,
  { spec: before, hasPipelineValues }: Existing,
  planned: ValueObject,
): Promise<{ current?: Task; next: Task; name: string } | undefined> {
  const after = specOf(planned);
  const old = before.task_definition;
  const part = old && hasPipelineValues ? pipelinePart(planned, session.managedExternally) : undefined;
  const reference = part === "revision" ? old : after.task_definition;
  // The same apply may register another revision of a bare family.
  if (isBareFamily(reference) || !(reference ?? old)) return undefined;
  const aws = await session.aws(addressOf(planned).region);
  const members =
    !reference && old && planned.task_definition === UNKNOWN && plannedAfter(session, aws, old)?.members;
  if (!reference && !members) return undefined;

  const read = async (name: string | undefined): Promise<Revision | undefined> =>
    name ? preflightOf(session).duringPlan((limits) => revisionsOf(aws).read(name, limits)) : undefined;
  const [revision, running] = await Promise.all([read(reference ?? old), read(old)]);
  if (!revision || (part && !running)) return undefined;
  const [current, written] = [
    running && taskOf(running, before, aws.region),
    taskOf(revision, after, aws.region),
  ];
  const template = { ...written.definition, ...members };
  // Where a pipeline owns the image, the template's may be a placeholder.
  const definition =
    current && part && part !== "revision" ? withRunningValues(template, current.definition, part) : template;
  const name = members ? (template.family ?? familyOf(revision.arn)) : shortName(revision.arn);
  return { current, next: { ...written, definition }, name };
}

export function taskOf({ arn, description }: Revision, spec: Spec, region: string): Task {
  return {
    definition: definitionOf(description),
    home: { region, account: parseArn(arn)?.account },
    isOnFargate: runsOnFargate(spec),
  };
}

function targetsOf({ load_balancer = [] }: Spec): Set<string> {
  return new Set(
    load_balancer.map(({ containerName, containerPort }) => `${containerName}:${containerPort}`),
  );
}
