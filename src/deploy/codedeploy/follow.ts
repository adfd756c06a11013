import type { DeploymentInfo } from "@aws-sdk/client-codedeploy";

import type { CodeDeployRollout } from "../../service/rollout.ts";
import { counted, printable } from "../../service/words.ts";
import { gatherEvidence, whatRuns } from "../evidence.ts";
import { type Failure, RolloutFailure } from "../failure.ts";
import { type Run, STALE_MS } from "../run.ts";
import {
  describeStage,
  getDeployment,
  hasMovedTraffic,
  isPrimary,
  refuseHopelessWait,
  statusOfRelease,
} from "./deployments.ts";

const ROLLBACK_MS = 300_000;

/** Follows our deployment until traffic has moved, or until the old tasks have ended when they must. */
export async function followRelease(run: Run, rollout: CodeDeployRollout): Promise<void> {
  let isDraining = false;
  for await (const _ of run.polls()) {
    const info = await getDeployment(run.aws, rollout.id, run.limits);
    if (hasMovedTraffic(info)) await awaitPrimary(run, rollout.id);
    else await run.read();

    const status = statusOfRelease(rollout, info);
    if (status === "FAILED") {
      await awaitRollback(run, info);
      throw await explainFailure(run, info);
    }
    if (status === "COMPLETED") break;
    if (hasMovedTraffic(info) && !isDraining) {
      isDraining = true;
      refuseHopelessWait(
        run,
        info,
        "The new tasks serve traffic, but the old ones hold a subnet or security group that this change removes.",
      );
    }
    const taskSet = run.current.taskSets?.find(({ externalId }) => externalId === rollout.id);
    const tasks = `${taskSet?.runningCount ?? 0} of ${counted(run.current.desiredCount ?? 0, "new task")} running`;
    run.progress.status(
      `${tasks}, CodeDeploy deployment ${rollout.id} ${describeStage(info, run.aws.region)}`,
    );
  }
  run.rollout = undefined;
}

/** A deployment can fail after it has moved traffic. State should hold what the rollback puts back. */
async function awaitRollback(run: Run, { deploymentId, rollbackInfo }: DeploymentInfo): Promise<void> {
  if (!rollbackInfo?.rollbackDeploymentId) return;
  for await (const _ of run.polls(Math.min(ROLLBACK_MS, run.remainingMs / 2))) {
    if (!isPrimary(deploymentId, await run.read())) return;
    run.progress.status(`CodeDeploy deployment ${deploymentId} is being rolled back`);
  }
}

/** Reads until ECS shows what a deployment that has moved traffic put there. */
export async function awaitPrimary(
  run: Run,
  deploymentId: string | undefined,
  forMs = STALE_MS,
): Promise<void> {
  for await (const _ of run.polls(forMs)) {
    if (isPrimary(deploymentId, await run.read())) return;
  }
}

async function explainFailure(run: Run, info: DeploymentInfo): Promise<Failure> {
  const { findings, whereToLook } = await gatherEvidence(run, info.deploymentId);
  const { errorInformation: cause, rollbackInfo: rollback } = info;
  const outcome = info.status === "Stopped" ? "was stopped" : "failed";
  const rolledBack = rollback?.rollbackDeploymentId ? " and rolled back" : "";
  const said = [cause && `${cause.code}: ${cause.message}`, rollback?.rollbackMessage];
  return new RolloutFailure(
    `CodeDeploy deployment ${info.deploymentId} of ${run.subject} ${outcome}${rolledBack}`,
    [
      said.flatMap((each) => (each ? printable(each) : [])).join("\n"),
      ...findings,
      whatRuns(run.current),
      `${whereToLook}, fix it and apply again.`,
    ],
  );
}
