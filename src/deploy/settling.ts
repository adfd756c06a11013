import { AwsError } from "../aws/errors.ts";
import type { Run } from "./run.ts";

/** A refusal that goes away by itself, and how long that may take. */
export interface Delay {
  readonly matches: RegExp;
  readonly patienceMs: number;
  readonly waitingFor: string;
}

const MINUTE = 60_000;

export const IAM_AND_ELB_DELAYS: readonly Delay[] = [
  {
    matches: /role being passed has the proper permissions|unable to assume/i,
    patienceMs: 3 * MINUTE,
    waitingFor: "IAM to make the role usable",
  },
  {
    matches: /does not have an associated load balancer/i,
    patienceMs: 3 * MINUTE,
    waitingFor: "the target group to be attached to a load balancer",
  },
];

export function isRefusal(thrown: unknown, matches: RegExp): thrown is AwsError {
  return thrown instanceof AwsError && matches.test(`${thrown.code}: ${thrown.message}`);
}

/** Whether AWS or IAM said no, which an outage does not. */
export function isDeclined(thrown: unknown): thrown is AwsError {
  return thrown instanceof AwsError && (thrown.failure === "denied" || thrown.failure === "refused");
}

function backOffMs(run: Run, attempt: number): number {
  return Math.min(250 * 2 ** attempt, 8000) * (0.5 + run.random() / 2);
}

/** The pause before a write that got no answer, and left no trace, is sent again. */
export async function backOff(run: Run, attempt: number, cause: AwsError): Promise<void> {
  run.progress.status(`retrying ${cause.action} after ${cause.code}: ${cause.message}`);
  await run.pause(backOffMs(run, attempt));
}

export function isUnanswered(thrown: unknown): thrown is AwsError & { failure: "uncertain" } {
  return thrown instanceof AwsError && thrown.failure === "uncertain";
}

/** Sends a write again, with jittered back-off, for as long as its refusal is one of `delays`. */
export async function whileSettling<T>(
  run: Run,
  delays: readonly Delay[],
  write: () => Promise<T>,
): Promise<T> {
  const start = run.clock.now();
  for (let attempt = 0; ; attempt++) {
    run.throwIfHalted();
    try {
      return await write();
    } catch (thrown) {
      const delay = delays.find(({ matches }) => isRefusal(thrown, matches));
      const pause = backOffMs(run, attempt);
      // Giving up before the timeout keeps AWS's own words as the error.
      if (!delay || run.clock.now() - start > delay.patienceMs || pause >= run.remainingMs) throw thrown;
      run.progress.status(`waiting for ${delay.waitingFor}`);
      await run.pause(pause);
    }
  }
}

/** For calls that only explain. A role that suffices for hashicorp/aws may not be allowed to make them. */
export async function optional<T>(call: Promise<T>): Promise<T | undefined> {
  try {
    return await call;
  } catch (thrown) {
    if (thrown instanceof AwsError) return undefined;
    throw thrown;
  }
}

/** Limits for a call that is not worth retrying for long. */
export function brief(run: Run): Run["limits"] {
  return { signal: run.graceLimits.signal, deadline: run.clock.now() + 3000 };
}
