import { AwsError } from "../aws/errors.ts";
import { commandsFor } from "./codedeploy/deployments.ts";
import { gatherEvidence, whatRuns } from "./evidence.ts";
import { Failure, Halt, RolloutFailure } from "./failure.ts";
import { explainAwsError } from "./refusal.ts";
import { rollBack } from "./roll-back.ts";
import type { Run } from "./run.ts";
import { brief, optional } from "./settling.ts";

export interface Ending {
  readonly operation: "create" | "update" | "delete";
  readonly rollsBackOnInterrupt: boolean;
}

/** Turns whatever ended a run into words, and brings `run.service` up to date so that state can be true. */
export async function conclude(run: Run, thrown: unknown, ending: Ending): Promise<Failure> {
  if (thrown instanceof Failure) return thrown;
  if (!(thrown instanceof AwsError || thrown instanceof Halt)) {
    return new Failure(`ecsteady failed on ${run.subject}`, [
      thrown instanceof Error ? (thrown.stack ?? thrown.message) : String(thrown),
      "This is a fault in the provider; please report it. State holds what was last read.",
    ]);
  }
  const wasCutShort =
    thrown instanceof Halt || (["unsent", "uncertain"].includes(thrown.failure) && run.halt);
  const interrupted = wasCutShort && run.halt?.why === "interrupted";
  const rollback = interrupted && ending.rollsBackOnInterrupt ? await rollBack(run) : undefined;
  await lastLook(run, rollback?.isStarted === true);

  const standing = run.service && ending.operation !== "delete" ? whatRuns(run.service) : "";
  if (rollback?.isStarted) {
    return new RolloutFailure(`The deployment of ${run.subject} was interrupted and is rolling back`, [
      "sigint_rollback is on, so the unfinished deployment was stopped.",
      standing,
      "Apply again to deploy it once more.",
    ]);
  }
  if (interrupted) {
    return new Failure(`The ${ending.operation} of ${run.subject} was interrupted`, [
      rollback?.whyNot ?? "",
      standing,
      whatNext(run, ending),
    ]);
  }
  if (!wasCutShort && thrown instanceof AwsError) {
    return explainAwsError(
      thrown,
      `${ending.operation} ${run.subject}`,
      `${standing} ${whatWasDone(run, thrown)}`.trim(),
    );
  }
  return explainTimeout(run, ending, standing, thrown instanceof AwsError ? thrown : undefined);
}

const LAST_LOOK_PAUSES_MS = [0, 100, 200];

/** Whatever ended the run may spoil a read too. If it spoils them all, state holds the last one that was good. */
async function lastLook(run: Run, believesAnything: boolean): Promise<void> {
  if (!run.service) return;
  const limits = brief(run);
  for (const pause of LAST_LOOK_PAUSES_MS) {
    await run.clock.sleep(pause, limits.signal);
    const service = await optional(run.glance(limits));
    if (service && (believesAnything || run.isFresh(service))) return run.believe(service);
  }
}

async function explainTimeout(
  run: Run,
  ending: Ending,
  standing: string,
  last: AwsError | undefined,
): Promise<Failure> {
  const { rollout, subject, progress } = run;
  const seconds = run.timeoutMs / 1000;
  const limit = seconds % 60 === 0 ? `${seconds / 60}m` : `${seconds}s`;
  const summary =
    rollout && ending.operation === "create"
      ? `The ${subject} is not steady yet after ${limit}`
      : `The ${ending.operation} of ${subject} timed out after ${limit}`;
  const lastCall = last ? `${last.action} had not succeeded: ${last.message}` : "";
  const evidence = rollout && (await gatherEvidence(run, "id" in rollout ? rollout.id : undefined));
  return new Failure(summary, [
    progress.lastStatus ? `Last seen: ${progress.lastStatus}` : lastCall,
    ...(evidence?.findings ?? []),
    standing,
    `${whatNext(run, ending)} To allow more time, raise timeouts { ${ending.operation} }.`,
  ]);
}

function whatNext(run: Run, { operation }: Ending): string {
  if (operation === "delete") return "The service stays in state. Apply again to finish.";
  if (!run.rollout)
    return run.wrote ? "State holds what was done. Apply again to finish." : "Nothing was changed.";
  const resume = "The deployment goes on in AWS, and the next apply resumes the wait.";
  if (run.rollout.kind !== "codedeploy") return resume;
  return `To give it up instead of waiting:\n  ${commandsFor(run.rollout.id, run.aws.region).rollBack}\n${resume}`;
}

function whatWasDone(run: Run, { failure }: AwsError): string {
  if (run.wrote) return "State holds the steps that were done.";
  return failure === "uncertain" ? "" : "Nothing was changed.";
}
