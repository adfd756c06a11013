import type { ContainerPath } from "../../../ecs/definition/container-paths.ts";
import { isBareFamily, shortName } from "../../../ecs/names.ts";
import { revisionsOf } from "../../../ecs/revisions.ts";
import type { BeforeRelease } from "../before-release.ts";
import type { ReleaseOptions } from "../code-deploy.ts";
import { withController } from "../fields/controller.ts";
import { fieldsWithEffect, withAlternatives } from "../fields/index.ts";
import { liveSpec, normalizeSpec } from "../fields/specs.ts";
import { type Lookups, UNAVAILABLE } from "../lookups.ts";
import type { Change } from "../plan/stages.ts";
import { isBetweenDeployments } from "../rollout.ts";
import { type Controller, controllerOf, type Spec, withFields } from "../spec.ts";
import type { Rollout } from "../state/private-state.ts";
import { runBeforeRelease } from "./before-release/steps.ts";
import { checkRevisionIsActive, findGroup, findHooks } from "./codedeploy/prepare.ts";
import { isWanted, release } from "./codedeploy/release.ts";
import { awaitTurn, type Release } from "./codedeploy/start.ts";
import { awaitRollout, awaitSteady } from "./follow.ts";
import { type LookupCache, latestRevision } from "./lookup-cache.ts";
import { NextRevision, Overtaken, restatesRevision } from "./next-revision.ts";
import { awaitOthersDeployment } from "./others-deployment.ts";
import { preflightRelease } from "./preflight.ts";
import { retag } from "./retag.ts";
import type { Run } from "./run.ts";
import { notAppliedError, sendUpdate } from "./send-update.ts";
import {
  type FieldStep,
  isEmpty,
  notApplied,
  pendingFields,
  type Step,
  stepsFor,
  type UpdateTarget,
  updateTarget,
} from "./steps.ts";

export interface UpdateJob {
  readonly change: Change;
  readonly lookups: Lookups;
  readonly wait: boolean;
  /** What an earlier apply left unfinished. */
  readonly resumes: Rollout | undefined;
  readonly lookupCache: LookupCache;
  readonly codeDeploy: ReleaseOptions;
  readonly containerPaths: readonly ContainerPath[];
  readonly beforeRelease: BeforeRelease;
  /** The template, where `containerPaths` make `task_definition` one. */
  readonly template: string | undefined;
  /** The template of the last apply that succeeded, while a later one is unfinished. */
  readonly fallback: string | undefined;
  /** The last deployment that an apply started, which may still be under way. */
  readonly lastDeploymentId: string | undefined;
}

/** The job as it goes on. Its change is the revision's, since that can still move. */
interface Job extends Omit<UpdateJob, "change"> {
  readonly revision: NextRevision;
}

const NO_FIELDS: FieldStep = { kind: "codedeploy", fields: [], redeploy: false };

export async function updateService(run: Run, planned: UpdateJob): Promise<void> {
  run.rollout = planned.resumes;
  const active = await withActiveRevision(run, planned);
  const change = { ...active, after: await withRevision(run, active) };
  const hasSteps = planned.beforeRelease.steps.length > 0;
  const job: Job = {
    ...planned,
    revision: new NextRevision(run, change, planned.containerPaths, hasSteps, planned.fallback),
    // The plan has made sure of the target groups, and a deployment may swap them at any time.
    lookups: { ...planned.lookups, targetGroups: UNAVAILABLE },
  };
  await readBeforeWriting(run, job);
  await job.revision.confirmRunning();
  const steps = stepsFor(change, liveSpec(run.current));
  const releaseStep = steps.find((step): step is FieldStep => step.kind === "codedeploy");
  const codeDeploy = await findRelease(run, job, releaseStep);
  if (codeDeploy && !releaseStep) await release(run, codeDeploy);
  await prepareRelease(run, job, releaseStep && codeDeploy);

  for (const [index, step] of steps.entries()) {
    // A service that leaves EXTERNAL has nothing to run until the next step gives it a task definition.
    const followsSwitch = steps[index - 1]?.kind === "controller" && liveSpec(run.current).task_definition;
    if (followsSwitch) await awaitBetweenDeployments(run);
    await runStep(run, job, step, codeDeploy);
  }

  const followsById = run.rollout?.kind === "ecs";
  if (job.wait && (run.rollout || steps.some(({ kind }) => kind !== "tag"))) await awaitRollout(run);
  [run.unwaited, run.rollout] = [run.rollout, undefined];
  if ((job.wait || codeDeploy) && !followsById) await checkFieldsHeld(run, job);
}

/** A running revision that has been deregistered cannot be named again, so an equal one is released in its place. */
async function withActiveRevision(run: Run, { change, template }: UpdateJob): Promise<Change> {
  const { before, after, fields } = change;
  if (!template || fields.includes("task_definition") || !restatesRevision(change)) return change;
  const running = await run.optional((limits) =>
    revisionsOf(run.aws).reread(before.task_definition ?? "", limits),
  );
  if ((running?.description.status ?? "ACTIVE") === "ACTIVE") return change;
  return {
    ...change,
    after: { ...after, task_definition: template },
    fields: [...fields, "task_definition"],
  };
}

/** Pins a bare family to its revision now, which may be one that this apply registered. */
async function withRevision(run: Run, { after, fields }: Change): Promise<Spec> {
  if (!fields.includes("task_definition") || !isBareFamily(after.task_definition)) return after;
  const family = shortName(after.task_definition);
  const latest = await run.optional((limits) => latestRevision(run.aws, family, limits));
  return { ...after, task_definition: latest ?? after.task_definition };
}

function restartingPart({ revision: { change } }: Job): UpdateTarget {
  return { target: change.after, fields: fieldsWithEffect(change, "restart"), redeploy: false };
}

/** A read that says a rollout is no longer needed may be stale, so it has to say so for a while. */
async function readBeforeWriting(run: Run, job: Job): Promise<void> {
  const wanted = restartingPart(job);
  for await (const _ of run.polls(2000)) {
    if (pendingFields(wanted, liveSpec(await run.read()), job.lookups).length === wanted.fields.length)
      return;
  }
}

/** Steady state is also what someone else's rollback looks like. */
async function checkFieldsHeld(run: Run, job: Job): Promise<void> {
  const live = liveSpec(run.current);
  let lost = controllerOf(live) === "EXTERNAL" ? [] : notApplied(restartingPart(job), live, job.lookups);
  if (lost.includes("task_definition") && (await job.revision.isCarriedOn()))
    lost = lost.filter((name) => name !== "task_definition");
  if (lost.length > 0) throw notAppliedError(run, lost);
}

/** Finds out what could refuse a CodeDeploy deployment before anything is written. */
async function findRelease(run: Run, job: Job, step: FieldStep | undefined): Promise<Release | undefined> {
  if (!step && run.rollout?.kind !== "codedeploy") return undefined;
  const { revision, codeDeploy: options } = job;
  const group = await findGroup(run, job.lookupCache, options.group);
  if (step) await findHooks(run, group, options);
  const pending = () => updateTarget(step ?? NO_FIELDS, revision.change, liveSpec(run.current), job.lookups);
  return { group, options, revision, pending };
}

/** What comes before the first write to the service: the revision, preflight and `before_release`. */
async function prepareRelease(run: Run, job: Job, codeDeploy: Release | undefined): Promise<void> {
  const { revision, beforeRelease } = job;
  const hasTasks = beforeRelease.steps.length > 0;
  // A deployment in the way may change what runs, and would keep the release waiting long after its migration.
  const earlier =
    codeDeploy && (revision.isMerged || hasTasks) && (await awaitTurn(run, codeDeploy, undefined, new Set()));
  await settleRevision(run, job);
  if (hasTasks) revision.beforeRelease = "skipped";
  if (codeDeploy && earlier && isWanted(earlier, codeDeploy.pending())) return;
  if (codeDeploy) await checkRevisionIsActive(run, codeDeploy.pending());

  const { after, fields, redeploy } = revision.change;
  const target = normalizeSpec(withFields(liveSpec(run.current), after, withAlternatives(fields)));
  if (!restartsTasks(run, job) || controllerOf(target) === "EXTERNAL") return;
  await preflightRelease(run, revision.reference, target);
  if (!hasTasks || (revision.isRunning && !redeploy)) return;
  await runBeforeRelease(run, beforeRelease, revision.reference, target);
  revision.beforeRelease = "done";
  await run.read();
  if (revision.isOvertaken) await revision.settle();
}

function restartsTasks(run: Run, job: Job): boolean {
  const pending = pendingFields(restartingPart(job), liveSpec(run.current), job.lookups);
  return job.revision.change.redeploy || pending.length > 0;
}

/** A deployment that is made from the running revision waits until that revision is the pipeline's last word. */
async function settleRevision(run: Run, job: Job): Promise<void> {
  const { revision, resumes, lastDeploymentId } = job;
  if (revision.followsRunning && revision.beforeRelease !== "done" && restartsTasks(run, job))
    await awaitOthersDeployment(run, [lastDeploymentId, resumes?.kind === "ecs" ? resumes.id : undefined]);
  await revision.settle();
}

async function runStep(run: Run, job: Job, step: Step, codeDeploy: Release | undefined): Promise<void> {
  switch (step.kind) {
    case "tag":
      return retag(run, step);
    case "controller":
      return switchController(run, step.to, job.lookups);
    case "codedeploy":
      return codeDeploy && release(run, codeDeploy);
    case "update":
      return updateFields(run, job, step);
  }
}

/** A revision that follows the running one is held against a read just before each attempt. */
async function updateFields(run: Run, job: Job, step: FieldStep): Promise<void> {
  const { revision, lookups } = job;
  const isGuarded = revision.needsGuard && (step.redeploy || step.fields.includes("task_definition"));
  const check = async (): Promise<void> => {
    await run.read();
    if (revision.isOvertaken) throw new Overtaken();
  };
  for (;;) {
    const update = updateTarget(step, revision.change, liveSpec(run.current), lookups);
    try {
      if (!isEmpty(update)) await sendUpdate(run, update, lookups, isGuarded ? check : undefined);
      return;
    } catch (thrown) {
      if (!(thrown instanceof Overtaken)) throw thrown;
      await settleRevision(run, job);
    }
  }
}

/** ECS changes a controller only between deployments, and judges the rest of that call by the new one's rules. */
async function switchController(run: Run, type: Controller, lookups: Lookups): Promise<void> {
  if (run.rollout?.kind === "ecs") await awaitRollout(run);
  await awaitBetweenDeployments(run);
  const target = withController(liveSpec(run.current), type);
  await sendUpdate(run, { target, fields: ["deployment_controller"], redeploy: false }, lookups);
}

async function awaitBetweenDeployments(run: Run): Promise<void> {
  if (!isBetweenDeployments(run.current)) await awaitSteady(run, isBetweenDeployments);
}
