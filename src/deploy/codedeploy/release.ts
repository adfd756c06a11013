import { createHash, randomUUID } from "node:crypto";
import type { DeploymentInfo } from "@aws-sdk/client-codedeploy";
import { AwsError } from "../../aws/errors.ts";
import { appSpec, type GroupName, type ReleaseOptions, releaseProperties } from "../../service/appspec.ts";
import { liveSpec } from "../../service/live.ts";
import type { CodeDeployRollout } from "../../service/rollout.ts";
import type { Spec } from "../../service/spec.ts";
import type { Aim } from "../../service/steps.ts";
import type { Run } from "../run.ts";
import { isRefusal, optional } from "../settling.ts";
import {
  ACTIVE_STATUSES,
  describeStage,
  getDeployment,
  hasEnded,
  hasMovedTraffic,
  refuseHopelessWait,
} from "./deployments.ts";
import { awaitPrimary, followRelease } from "./follow.ts";
import { namedGroup } from "./groups.ts";
import { findHooks } from "./prepare.ts";

export interface Release {
  readonly group: GroupName;
  readonly options: ReleaseOptions;
  /** The step against the service as it is now; it is asked again after every wait. */
  aim(): Aim;
}

const MOST_UNANSWERED = 5;
const OTHERS_READ_BACK_MS = 15_000;

/** Takes a change through one CodeDeploy deployment: the one that an earlier apply began, or a new one. */
export async function release(run: Run, job: Release): Promise<void> {
  if (run.rollout?.kind === "codedeploy" && (await settleEarlierRelease(run, run.rollout, job))) return;
  const rollout = await start(run, job);
  if (!rollout) return;
  run.rollout = rollout;
  run.wrote = true;
  run.redeployed ||= rollout.forced;
  await followRelease(run, rollout);
}

function digestOf(run: Run, { target }: Aim): string {
  const properties = releaseProperties(target, run.current.serviceArn ?? "");
  return createHash("sha256").update(JSON.stringify(properties)).digest("hex").slice(0, 16);
}

/** Whether our unfinished deployment did the job. One that releases something no longer wanted is rolled back. */
async function settleEarlierRelease(run: Run, earlier: CodeDeployRollout, job: Release): Promise<boolean> {
  const info = await getDeployment(run.aws, earlier.id, run.limits);
  const aim = job.aim();
  const isWanted = earlier.digest === digestOf(run, aim) && !aim.redeploy;
  if (hasMovedTraffic(info) || (isWanted && !hasEnded(info))) {
    await followRelease(run, earlier);
    return !aim.redeploy && job.aim().fields.length === 0;
  }
  if (!hasEnded(info)) {
    run.progress.status(`rolling back our earlier deployment ${earlier.id}, which this change supersedes`);
    await stopRelease(run, earlier.id);
  } else if (earlier.forced && !aim.redeploy && aim.fields.length === 0) {
    await followRelease(run, earlier);
  }
  run.rollout = undefined;
  return false;
}

export async function stopRelease(run: Run, deploymentId: string): Promise<void> {
  try {
    await run.aws.codeDeploy.stopDeployment({ deploymentId, autoRollbackEnabled: true }, run.graceLimits);
  } catch (thrown) {
    if (!isRefusal(thrown, /^DeploymentAlreadyCompletedException/)) throw thrown;
  }
}

/** Starts a deployment once the group is free, unless nothing is left to release by then. */
async function start(run: Run, job: Release): Promise<CodeDeployRollout | undefined> {
  // CreateDeployment has no idempotency token. After a lost reply, this is how we know our own.
  const description = `ecsteady ${randomUUID()}`;
  let sent: Omit<CodeDeployRollout, "id"> | undefined;
  let unanswered = 0;
  let blocker: string | undefined;
  let awaited: string | undefined;

  for await (const _ of run.polls()) {
    const recent = await recentDeployments(run, job.group, blocker, unanswered > 0);
    const ours = recent.find((each) => each.description === description);
    if (sent && ours?.deploymentId) return { ...sent, id: ours.deploymentId };

    const active = recent.find((each) => !hasEnded(each));
    if (!active && recent.some((each) => each.deploymentId === blocker && each.status === "Succeeded")) {
      await awaitPrimary(run, blocker, OTHERS_READ_BACK_MS);
    } else if (blocker) await run.read();
    blocker = active?.deploymentId;

    const aim = job.aim();
    if (aim.fields.length === 0 && !aim.redeploy) return undefined;
    if (active) {
      if (awaited !== blocker)
        refuseHopelessWait(run, active, "A group runs one deployment at a time, so ours has not started.");
      awaited = blocker;
      run.progress.status(
        `waiting for deployment ${blocker}, which ${describeStage(active, run.aws.region)}`,
      );
      continue;
    }

    const drains = removesNetwork(liveSpec(run.current), aim.target);
    sent = { kind: "codedeploy", digest: digestOf(run, aim), forced: aim.redeploy, drains };
    try {
      const id = await createDeployment(run, job, aim, description);
      if (id) return { ...sent, id };
      unanswered++;
    } catch (thrown) {
      if (isRefusal(thrown, /already has an active Deployment/i))
        blocker = /\bd-\w+/.exec(thrown.message)?.[0];
      else if (!isUnanswered(thrown) || ++unanswered === MOST_UNANSWERED) throw thrown;
    }
  }
  return undefined;
}

function isUnanswered(thrown: unknown): boolean {
  return thrown instanceof AwsError && thrown.failure === "uncertain";
}

/** The group's active deployments, the one that blocked us, and on request the last one even if it has ended. */
async function recentDeployments(
  run: Run,
  group: GroupName,
  blocker: string | undefined,
  withLast: boolean,
): Promise<DeploymentInfo[]> {
  const query = { ...group, includeOnlyStatuses: [...ACTIVE_STATUSES] };
  const active = (await optional(run.aws.codeDeploy.listDeployments(query, run.limits)))?.deployments ?? [];
  const last = withLast ? (await namedGroup(run.aws, group, run.limits))?.lastAttemptedDeployment : undefined;
  const ids = [...new Set([...active, blocker, last?.deploymentId])].filter((id) => id !== undefined);
  return Promise.all(ids.map((id) => getDeployment(run.aws, id, run.limits)));
}

async function createDeployment(
  run: Run,
  job: Release,
  aim: Aim,
  description: string,
): Promise<string | undefined> {
  const hooks = await findHooks(run, job.group, job.options);
  const content = appSpec(releaseProperties(aim.target, run.current.serviceArn ?? ""), hooks);
  run.throwIfHalted();
  const { deploymentId } = await run.aws.codeDeploy.createDeployment(
    {
      ...job.group,
      description,
      deploymentConfigName: job.options.deploymentConfigName,
      revision: { revisionType: "AppSpecContent", appSpecContent: { content } },
    },
    run.graceLimits,
  );
  return deploymentId;
}

function removesNetwork(live: Spec, target: Spec): boolean {
  const idsOf = ({ network_configuration: network }: Spec): string[] => [
    ...(network?.subnets ?? []),
    ...(network?.securityGroups ?? []),
  ];
  return idsOf(live).some((id) => !idsOf(target).includes(id));
}
