import type { Clock } from "./clock.ts";
import { stoppedBeforeSending } from "./errors.ts";
import { unlessAborted } from "./promises.ts";

export interface Quota {
  readonly burst: number;
  readonly perSecond: number;
}

/** Fractions of the documented rate: what a throttle leaves, the minimum, and what each second restores. */
const RATE = { afterThrottle: 0.6, minimum: 0.1, restored: 0.1 };
/** Calls that were in flight together are throttled together, so they lower the rate only once. */
const SLOW_DOWN_INTERVAL_MS = 1000;

/**
 * Our copy of one of AWS's throttling buckets. It serves callers in order of arrival.
 *
 * AWS takes a token at some moment between a request and its reply. A call reserves one before it starts and takes it
 * as it ends, so the copy never has more than AWS's bucket, however unevenly requests are delayed.
 */
export class TokenBucket {
  private readonly reservations = new Set<symbol>();
  private tokens: number;
  private rate = 1;
  private refilledAt: number;
  private slowedAt = Number.NEGATIVE_INFINITY;
  private queue: Promise<void> = Promise.resolve();
  private onCallerLeft: (() => void) | undefined;

  constructor(
    private readonly quota: Quota,
    private readonly clock: Clock,
  ) {
    this.tokens = quota.burst;
    this.refilledAt = clock.now();
  }

  /** Makes the call when it may be sent. A caller that is stopped leaves the queue and uses no token. */
  async pace<T>(signal: AbortSignal, call: () => Promise<T>): Promise<T> {
    const reservation = Symbol();
    this.queue = this.queue.then(() => this.reserve(reservation, signal));
    try {
      await unlessAborted(this.queue, signal, stoppedBeforeSending);
      return await call();
    } finally {
      this.refill();
      if (this.reservations.delete(reservation)) this.tokens -= 1;
      this.onCallerLeft?.();
    }
  }

  /** AWS throttled a call that we had a token for: someone else draws on the same bucket. */
  slowDown(): void {
    this.refill();
    this.tokens = this.reservations.size;
    if (this.clock.now() - this.slowedAt < SLOW_DOWN_INTERVAL_MS) return;
    this.slowedAt = this.clock.now();
    this.rate = Math.max(RATE.minimum, this.rate * RATE.afterThrottle);
  }

  private async reserve(reservation: symbol, signal: AbortSignal): Promise<void> {
    const lacking = (): number => this.reservations.size + 1 - this.tokens;
    for (this.refill(); lacking() > 0 && !signal.aborted; this.refill()) {
      const seconds = lacking() / (this.quota.perSecond * this.rate);
      // Time brings no token while calls in flight hold all that the bucket can.
      if (this.reservations.size >= this.quota.burst) await this.untilCallerLeaves();
      else await this.clock.sleep(Math.ceil(seconds * 1000), signal);
    }
    if (!signal.aborted) this.reservations.add(reservation);
  }

  private untilCallerLeaves(): Promise<void> {
    return new Promise((resolve) => {
      this.onCallerLeft = resolve;
    });
  }

  private refill(): void {
    const now = this.clock.now();
    const seconds = (now - this.refilledAt) / 1000;
    this.refilledAt = now;
    this.tokens = Math.min(this.quota.burst, this.tokens + seconds * this.quota.perSecond * this.rate);
    this.rate = Math.min(1, this.rate + seconds * RATE.restored);
  }
}
