import { setTimeout } from "node:timers/promises";

/** Time, passed in so that tests can run hours of waiting in milliseconds. */
export interface Clock {
  /** Milliseconds from any fixed moment. Never compared with a time from AWS. */
  now(): number;
  /** Resolves after `ms`, or at once when `signal` aborts. It never rejects. */
  sleep(ms: number, signal?: AbortSignal): Promise<void>;
}

export const systemClock: Clock = {
  now: () => performance.now(),
  sleep: (ms, signal) => setTimeout(ms, undefined, { signal }).catch(() => undefined),
};
