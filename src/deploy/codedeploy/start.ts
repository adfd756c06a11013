import { randomUUID } from "node:crypto";
import type { DeploymentInfo } from "@aws-sdk/client-codedeploy";

import {
  appSpec,
  type GroupName,
  type ReleaseOptions,
  releaseDigest,
  releaseProperties,
} from "../../service/appspec.ts";
import { liveSpec } from "../../service/live.ts";
import type { CodeDeployRollout } from "../../service/rollout.ts";
import type { Spec } from "../../service/spec.ts";
import { type Aim, isEmpty } from "../../service/steps.ts";
import type { Run } from "../run.ts";
import { backOff, isRefusal, isUnanswered, optional } from "../settling.ts";
import {
  ACTIVE_STATUSES,
  describeStage,
  getDeployment,
  hasEnded,
  refuseHopelessWait,
} from "./deployments.ts";
import { awaitPrimary } from "./follow.ts";
import { namedGroup } from "./groups.ts";
import { findHooks } from "./prepare.ts";

export interface Release {
  readonly group: GroupName;
  readonly options: ReleaseOptions;
  /** The step against the service as it is now; it is asked again after every wait. */
  aim(): Aim;
}

/** What our calls of CreateDeployment have come to so far. */
interface Attempts {
  /** The call has no idempotency token. After a lost reply, this is how we know our own. */
  readonly description: string;
  unanswered: number;
  /** The deployment in whose way the last call was refused. */
  blocker?: string;
}

const OTHERS_READ_BACK_MS = 15_000;

/** Starts one deployment once the group is free, unless nothing is left to release by then. */
export async function startRelease(run: Run, job: Release): Promise<CodeDeployRollout | undefined> {
  const attempts: Attempts = { description: `ecsteady ${randomUUID()}`, unanswered: 0 };
  let sent: Omit<CodeDeployRollout, "id"> | undefined;
  for await (const _ of run.polls()) {
    const found = await awaitTurn(run, job, attempts);
    if (found && sent) return { ...sent, id: found };
    const aim = job.aim();
    if (isEmpty(aim)) break;

    const drains = removesNetwork(liveSpec(run.current), aim.target);
    sent = { kind: "codedeploy", digest: releaseDigest(aim.target), forced: aim.redeploy, drains };
    const id = await createDeployment(run, job, aim, attempts);
    if (id) return { ...sent, id };
  }
  return undefined;
}

/** Waits out other deployments and reads what they leave. Gives the id of ours, if an unanswered call made one. */
async function awaitTurn(run: Run, job: Release, attempts: Attempts): Promise<string | undefined> {
  let awaited: string | undefined;
  for await (const _ of run.polls()) {
    const recent = await recentDeployments(
      run,
      job.group,
      awaited ?? attempts.blocker,
      attempts.unanswered > 0,
    );
    const ours = recent.find(({ description }) => description === attempts.description);
    if (ours) return ours.deploymentId;

    const hasSucceeded = recent.some(
      ({ deploymentId, status }) => deploymentId === awaited && status === "Succeeded",
    );
    await (hasSucceeded ? awaitPrimary(run, awaited, OTHERS_READ_BACK_MS) : run.read());
    const active = recent.find((each) => !hasEnded(each));
    if (!active || isEmpty(job.aim())) break;

    if (active.deploymentId !== awaited) {
      refuseHopelessWait(run, active, "A group runs one deployment at a time, so ours has not started.");
    }
    awaited = active.deploymentId;
    run.progress.status(`waiting for deployment ${awaited}, which ${describeStage(active, run.aws.region)}`);
  }
  return undefined;
}

/** The group's active deployments, one that we know of, and on request the last one even if it has ended. */
async function recentDeployments(
  run: Run,
  group: GroupName,
  known: string | undefined,
  withLast: boolean,
): Promise<DeploymentInfo[]> {
  const query = { ...group, includeOnlyStatuses: [...ACTIVE_STATUSES] };
  const active = (await optional(run.aws.codeDeploy.listDeployments(query, run.limits)))?.deployments ?? [];
  const last = withLast ? (await namedGroup(run.aws, group, run.limits))?.lastAttemptedDeployment : undefined;
  const ids = [...new Set([...active, known, last?.deploymentId])].filter((id) => id !== undefined);
  return Promise.all(ids.map((id) => getDeployment(run.aws, id, run.limits)));
}

/** Undefined when the call went unanswered or another deployment got there first, which `attempts` then records. */
async function createDeployment(
  run: Run,
  job: Release,
  aim: Aim,
  attempts: Attempts,
): Promise<string | undefined> {
  const hooks = await findHooks(run, job.group, job.options);
  const content = appSpec(releaseProperties(aim.target), hooks);
  run.throwIfHalted();
  try {
    const { deploymentId } = await run.aws.codeDeploy.createDeployment(
      {
        ...job.group,
        description: attempts.description,
        deploymentConfigName: job.options.deploymentConfigName,
        revision: { revisionType: "AppSpecContent", appSpecContent: { content } },
      },
      run.graceLimits,
    );
    return deploymentId;
  } catch (thrown) {
    if (isRefusal(thrown, /already has an active Deployment/i)) {
      attempts.blocker = /active Deployment '?(d-\w+)/i.exec(thrown.message)?.[1];
    } else if (isUnanswered(thrown)) {
      await backOff(run, attempts.unanswered++, thrown);
    } else {
      throw thrown;
    }
    return undefined;
  }
}

function removesNetwork(live: Spec, target: Spec): boolean {
  const idsOf = ({ network_configuration: network }: Spec): string[] => [
    ...(network?.subnets ?? []),
    ...(network?.securityGroups ?? []),
  ];
  return idsOf(live).some((id) => !idsOf(target).includes(id));
}
