import type { Service, ServiceDeploymentBrief } from "@aws-sdk/client-ecs";
import { primaryDeployment, primaryTaskSet } from "../service/live.ts";
import { shortName } from "../service/names.ts";
import { type EcsRollout, isSteady, type Standing, standingOf, wasRolledBack } from "../service/rollout.ts";
import { counted, printable } from "../service/words.ts";
import { gatherEvidence, whatRuns } from "./evidence.ts";
import { Failure, RolloutFailure, Superseded } from "./failure.ts";
import { describeRecord, findRecord, hasFailed } from "./records.ts";
import { type Run, STALE_MS } from "./run.ts";
import { brief } from "./settling.ts";

/** How long a deployment that was seen may be missing from reads, with no record to ask, before it is gone. */
const MISSING_MS = 5000;
/** How long after failing a deployment ECS may take to begin its rollback. */
const ROLLBACK_START_MS = 20_000;

/** Waits for the deployment that the run has started under the ECS controller, and for steady state. */
export async function awaitRollout(run: Run): Promise<void> {
  const { rollout } = run;
  if (rollout?.kind === "ecs") await followDeployment(run, rollout, "finished");
  run.rollout = { kind: "steady" };
  // What someone else deploys after ours has succeeded is not ours to wait for.
  const isOvertaken = rollout?.kind === "ecs" && primaryDeployment(run.current)?.id !== rollout.id;
  if (!isOvertaken && !isSteady(run.current)) await awaitSteady(run);
  run.rollout = undefined;
}

/** Follows a deployment by its id. Counts alone would not do: a finished rollback has the right ones too. */
export async function followDeployment(
  run: Run,
  rollout: EcsRollout,
  until: "seen" | "finished",
): Promise<void> {
  let lastSeen: number | undefined;
  let failedAt: number | undefined;
  let reason: string | undefined;
  for await (const elapsed of run.polls()) {
    const service = await run.look();
    const isListed = standingOf(rollout, service) !== "absent";
    if (isListed && until === "seen") return run.believe(service);
    const wantsRecord = primaryDeployment(service)?.id !== rollout.id || isStaged(service);
    const record = wantsRecord ? await findRecord(run.aws, run.address, rollout.id, brief(run)) : undefined;
    const patience = lastSeen === undefined || record ? STALE_MS : MISSING_MS;
    const standing = judge(rollout, service, record, elapsed - (lastSeen ?? 0) > patience);
    if (standing === "absent") continue;

    run.believe(service);
    if (standing === "COMPLETED" || until === "seen") return;
    if (isListed) lastSeen = elapsed;
    const ours = service.deployments?.find(({ id }) => id === rollout.id);
    if (standing === "IN_PROGRESS") {
      const tasks = `${ours?.runningCount ?? 0} of ${counted(service.desiredCount ?? 0, "task")} running`;
      run.progress.status(`${shortName(ours?.taskDefinition ?? "")}, ${tasks}${await stageOf(run, record)}`);
      continue;
    }
    if (ours?.rolloutState === "FAILED") reason = ours.rolloutStateReason;
    failedAt ??= elapsed;
    const awaitsRollback = standing === "FAILED" && mayRollBack(rollout, service);
    if (
      !awaitsRollback ||
      elapsed - failedAt > ROLLBACK_START_MS ||
      run.remainingMs < ROLLBACK_START_MS / 4
    ) {
      throw await explainFailure(run, rollout, standing, reason, record);
    }
  }
}

/** A read that lacks our deployment is stale, unless its record or a newer deployment says otherwise. */
function judge(
  rollout: EcsRollout,
  service: Service,
  record: ServiceDeploymentBrief | undefined,
  isOverdue: boolean,
): Standing {
  const standing = standingOf(rollout, service);
  if (standing === "IN_PROGRESS" && hasFailed(record)) return "FAILED";
  if (standing === "displaced" && record?.status === "SUCCESSFUL") return "COMPLETED";
  if (standing !== "absent") return standing;
  const hasSuccessor = ![undefined, rollout.previous].includes(primaryDeployment(service)?.id);
  if (record?.status === "SUCCESSFUL") return hasSuccessor || isOverdue ? "COMPLETED" : "absent";
  return hasFailed(record) || (hasSuccessor && !record) || isOverdue ? "displaced" : "absent";
}

function isStaged(service: Service): boolean {
  return (service.deploymentConfiguration?.strategy ?? "ROLLING") !== "ROLLING";
}

function mayRollBack(rollout: EcsRollout, service: Service): boolean {
  const { deploymentCircuitBreaker, alarms } = service.deploymentConfiguration ?? {};
  const isArmed = [deploymentCircuitBreaker, alarms].some((guard) => guard?.enable && guard.rollback);
  return rollout.previous !== undefined && (isArmed || isStaged(service));
}

async function stageOf(run: Run, record: ServiceDeploymentBrief | undefined): Promise<string> {
  const details = record && (await describeRecord(run.aws, record, brief(run)));
  const paused = details?.lifecycleHookDetails?.find(({ status }) => status === "AWAITING_ACTION");
  const stage = details?.lifecycleStage ? `, stage ${details.lifecycleStage}` : "";
  if (!paused) return stage;
  return (
    `${stage}; it needs your approval: aws ecs continue-service-deployment ` +
    `--service-deployment-arn ${details?.serviceDeploymentArn} --hook-id ${paused.hookId}`
  );
}

async function explainFailure(
  run: Run,
  rollout: EcsRollout,
  standing: Standing,
  reason: string | undefined,
  knownRecord: ServiceDeploymentBrief | undefined,
): Promise<Failure> {
  const record = knownRecord ?? (await findRecord(run.aws, run.address, rollout.id, brief(run)));
  const { findings, whereToLook } = await gatherEvidence(run, rollout.id);
  const reasons = [...new Set([reason, record?.statusReason])].flatMap((each) =>
    each ? printable(each) : [],
  );
  const isRolledBack = wasRolledBack(rollout, run.current) || record?.status?.startsWith("ROLLBACK");
  if (standing === "displaced" && !isRolledBack) {
    return new Superseded(`The deployment of ${run.subject} was superseded`, [
      `Someone else started ${primaryDeployment(run.current)?.id} before our ${rollout.id} had finished.`,
      ...findings,
      whatRuns(run.current),
      "Find out who else deploys this service, then plan again to see what is left to do.",
    ]);
  }
  return new RolloutFailure(
    `The deployment of ${run.subject} ${isRolledBack ? "was rolled back" : "failed"}`,
    [reasons.join("\n"), ...findings, whatRuns(run.current), `${whereToLook}, fix it and apply again.`],
  );
}

/** For a write that started no deployment: waits until the service runs what it should. */
export async function awaitSteady(run: Run, isDone: (service: Service) => boolean = isSteady): Promise<void> {
  for await (const _ of run.polls()) {
    const service = await run.read();
    if (isDone(service)) return;
    const primary = primaryDeployment(service);
    if (primary?.rolloutState === "FAILED") {
      const { findings, whereToLook } = await gatherEvidence(run, primary.id);
      throw new Failure(`The ${run.subject} cannot become steady`, [
        printable(`Its latest deployment, ${primary.id}, has failed. ${primary.rolloutStateReason ?? ""}`),
        ...findings,
        whatRuns(service),
        `${whereToLook}, and deploy a task definition that starts.`,
      ]);
    }
    const running = (primaryTaskSet(service) ?? primary)?.runningCount ?? 0;
    run.progress.status(`${running} of ${counted(service.desiredCount ?? 0, "task")} running`);
  }
}
