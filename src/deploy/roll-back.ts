import type { ServiceDeploymentBrief } from "@aws-sdk/client-ecs";
import { AwsError } from "../aws/errors.ts";
import { stopRelease } from "./codedeploy/deployments.ts";
import { findRecord, isUnfinished } from "./records.ts";
import type { Run } from "./run.ts";
import { brief } from "./settling.ts";

export interface Rollback {
  readonly isStarted: boolean;
  /** Set when there was a deployment to roll back, and it could not be done. */
  readonly whyNot?: string;
}

/** A record can appear late, but Ctrl-C leaves little time. */
const RECORD_PAUSES_MS = [0, 250, 250, 250];

/** Rolls back the run's own deployment, if it has one that is unfinished. */
export async function rollBack(run: Run): Promise<Rollback> {
  const { rollout } = run;
  try {
    if (rollout?.kind === "codedeploy") return { isStarted: await stopRelease(run, rollout.id) };
    if (rollout?.kind !== "ecs" || rollout.previous === undefined) return { isStarted: false };
    const record = await awaitRecord(run, rollout.id);
    if (!record) return failed("ecs:ListServiceDeployments shows no record of it.");
    if (!isUnfinished(record)) return { isStarted: false };
    const { serviceDeploymentArn } = record;
    await run.aws.ecs.stopServiceDeployment({ serviceDeploymentArn, stopType: "ROLLBACK" }, brief(run));
    return { isStarted: true };
  } catch (thrown) {
    if (!(thrown instanceof AwsError)) throw thrown;
    return failed(`${thrown.action} failed: ${thrown.message}`);
  }
}

function failed(reason: string): Rollback {
  return { isStarted: false, whyNot: `It was not rolled back: ${reason}` };
}

async function awaitRecord(run: Run, deploymentId: string): Promise<ServiceDeploymentBrief | undefined> {
  for (const pause of RECORD_PAUSES_MS) {
    await run.clock.sleep(pause, run.graceLimits.signal);
    const record = await findRecord(run.aws, run.address, deploymentId, brief(run));
    if (record) return record;
  }
  return undefined;
}
