import type { Limits } from "./api.ts";
import { type Deadline, REPLY_GRACE_MS } from "./deadline.ts";
import { AwsError } from "./errors.ts";
import { Withdrawn } from "./retry.ts";

/** One request that changes something, and how to find out whether it did. */
export interface Write<Result> {
  /** The IAM action, such as `ecs:UpdateService`. */
  readonly action: string;
  /** Runs just before every attempt leaves, after any wait for its turn, and throws if the request is out of date. */
  check?(): Promise<void>;
  send(limits: Limits): Promise<Result>;
  /** Reads once, after a request that got no answer. Undefined or false when its effect does not show. */
  find(limits: Limits): Promise<Result | undefined | false>;
  /** Called once the write is known to be done, which may be as late as the last read. */
  record?(result: Result): void;
  /** How long to look for the effect of a request that got no answer. */
  readonly findMs?: number;
  /** Send it again when no effect shows. The AWS layer repeats only the calls that are idempotent. */
  readonly resend?: boolean;
}

/** A refusal that goes away by itself, and how long that may take. */
export interface Delay {
  readonly matches: RegExp;
  readonly forMs: number;
  readonly waitingFor: string;
}

interface UnknownWrite {
  readonly cause: AwsError;
  find(limits: Limits): Promise<void>;
}

const FIND_MS = 250;
const LAST_LOOK_MS = 3000;
/** After a failure, the reads that find out where things stand get this long, whatever the deadline was. */
export const EXTRA_TIME_MS = 10_000;

/** The writes of one operation. Each is done, not done, or unknown until a read shows its effect. */
export class Writes {
  anyDone = false;
  #unknown: UnknownWrite | undefined;

  constructor(
    private readonly random: () => number,
    private readonly progress: { status(text: string): void; say(text: string): void },
  ) {}

  /** The error of the write whose outcome is unknown, if there is one. */
  get unknown(): AwsError | undefined {
    return this.#unknown?.cause;
  }

  /** Returns once the write is done and recorded. */
  async send<Result>(write: Write<Result>, deadline: Deadline): Promise<Result> {
    const { action, findMs = FIND_MS } = write;
    const sayLate = () =>
      this.progress.say(
        `waiting up to ${REPLY_GRACE_MS / 1000} s for the reply to ${action}, which was already sent`,
      );
    const done = (result: Result): Result => {
      this.anyDone = true;
      this.#unknown = undefined;
      write.record?.(result);
      return result;
    };
    let found: Result | undefined | false;
    const find = async (limits: Limits): Promise<void> => {
      found = await write.find(limits);
      if (found) done(found);
    };
    // A read that fails in the check must not pass for a write that got no answer.
    const beforeSend = async (): Promise<void> =>
      write.check?.().catch((cause: unknown) => {
        throw new Withdrawn(action, { cause });
      });

    for (let attempt = 0; ; attempt++) {
      try {
        return done(await deadline.awaitReply((limits) => write.send({ ...limits, beforeSend }), sayLate));
      } catch (cause) {
        if (cause instanceof Withdrawn) throw cause.cause;
        if (!(cause instanceof AwsError && cause.failure === "uncertain")) throw cause;
        this.#unknown = { cause, find };
        await this.confirm(deadline, findMs);
        if (found) return found;
        if (!write.resend) throw cause;
        this.progress.status(`retrying ${action} after ${cause.code}: ${cause.message}`);
      }
      await deadline.pause(this.#backoffMs(attempt));
    }
  }

  /** Looks for the effect of the unknown write, for up to `forMs`. */
  async confirm(deadline: Deadline, forMs = LAST_LOOK_MS): Promise<void> {
    for await (const _ of deadline.polls(Math.min(forMs, deadline.remainingMs / 3))) {
      await this.#unknown?.find(deadline.limits);
      if (!this.#unknown) return;
    }
  }

  /** Runs `send` again, with jittered back-off, for as long as it is refused with one of `delays`. */
  async retryDuring<T>(delays: readonly Delay[], deadline: Deadline, send: () => Promise<T>): Promise<T> {
    const start = deadline.clock.now();
    for (let attempt = 0; ; attempt++) {
      try {
        return await send();
      } catch (thrown) {
        const delay = delays.find(({ matches }) => isRefusal(thrown, matches));
        const pause = this.#backoffMs(attempt);
        // Giving up before the timeout keeps AWS's own words as the error.
        if (!delay || deadline.clock.now() - start > delay.forMs || pause >= deadline.remainingMs)
          throw thrown;
        this.progress.status(`waiting for ${delay.waitingFor}`);
        await deadline.pause(pause);
      }
    }
  }

  #backoffMs(attempt: number): number {
    return Math.min(250 * 2 ** attempt, 8000) * (0.5 + this.random() / 2);
  }
}

export function describeUnknownWrite({ action }: AwsError): string {
  return `${action} was sent and got no usable answer. No read has shown its effect, so it may or may not have taken effect.`;
}

export function isRefusal(thrown: unknown, matches: RegExp): thrown is AwsError {
  return thrown instanceof AwsError && matches.test(`${thrown.code}: ${thrown.message}`);
}

/** Whether AWS or IAM said no, which an outage does not. */
export function isDeclined(thrown: unknown): thrown is AwsError {
  return thrown instanceof AwsError && (thrown.failure === "denied" || thrown.failure === "refused");
}
