import { releaseDigest } from "../../service/appspec.ts";
import type { CodeDeployRollout } from "../../service/rollout.ts";
import { isEmpty } from "../../service/steps.ts";
import type { Run } from "../run.ts";
import { getDeployment, hasEnded, hasMovedTraffic, stopRelease } from "./deployments.ts";
import { followRelease } from "./follow.ts";
import { type Release, startRelease } from "./start.ts";

/** Takes a change through one CodeDeploy deployment: the one that an earlier apply began, or a new one. */
export async function release(run: Run, job: Release): Promise<void> {
  if (run.rollout?.kind === "codedeploy") await settleEarlierRelease(run, run.rollout, job);
  const rollout = isEmpty(job.aim()) ? undefined : await startRelease(run, job);
  if (!rollout) return;
  run.rollout = rollout;
  run.wrote = true;
  run.redeployed ||= rollout.forced;
  await followRelease(run, rollout);
}

/** Follows our unfinished deployment to its end, or rolls it back if it releases something no longer wanted. */
async function settleEarlierRelease(run: Run, earlier: CodeDeployRollout, job: Release): Promise<void> {
  const info = await getDeployment(run.aws, earlier.id, run.limits);
  const aim = job.aim();
  const isWanted = earlier.digest === releaseDigest(aim.target) && !aim.redeploy;
  // One that has failed is simply made again, unless it was forced: then nothing else asks for it.
  const isStillOurJob = isWanted && (!hasEnded(info) || isEmpty(aim));
  if (hasMovedTraffic(info) || isStillOurJob) return followRelease(run, earlier);
  if (!hasEnded(info)) {
    run.progress.status(`rolling back our earlier deployment ${earlier.id}, which this change supersedes`);
    await stopRelease(run, earlier.id);
  }
  run.rollout = undefined;
}
