import type { Limits } from "../../aws/api.ts";
import { Deadline } from "../../aws/deadline.ts";
import { AwsError, stoppedInFlight } from "../../aws/errors.ts";
import { unlessAborted } from "../../aws/promises.ts";
import type { Session } from "../session.ts";
import { findingsOf, type MissingUse } from "./findings.ts";
import { type Batches, Inquiry } from "./inquiry.ts";
import type { Missing, Need, Verdict } from "./need.ts";
import type { Stops } from "./policy.ts";
import type { Use } from "./uses.ts";

/** How long a whole plan, or one release, waits for its checks. */
const DEADLINE_MS = 5000;
/** How long an answer is used again. Core also plans during an apply, which may last for hours. */
const FRESH_MS = 30_000;
/** What an apply has just created or pushed can take a moment to show. */
const SETTLE_MS = 3000;

const OF_SESSION = new WeakMap<Session, Preflight>();

export function preflightOf(session: Session): Preflight {
  const preflight = OF_SESSION.get(session) ?? new Preflight(session);
  OF_SESSION.set(session, preflight);
  return preflight;
}

/** Runs checks side by side, and bounds how long plans and releases wait for them. */
class Preflight {
  readonly #batches: Batches = new Map();
  /** When each need was found. It is all that a release takes from others: the apply may have created the rest since. */
  readonly #foundAt = new Map<string, number>();
  #plans: { readonly inquiry: Inquiry; readonly since: number } | undefined;
  /** The plans' deadline runs only while one of them waits, so a slow refresh in between does not use it up. */
  #planTimeLeftMs = DEADLINE_MS;
  #waiting: { readonly deadline: Deadline; plans: number } | undefined;

  constructor(private readonly session: Session) {}

  /** Gives a plan what is left of the one deadline that all plans share. Undefined means "cannot tell". */
  async duringPlan<T>(work: (limits: Limits) => Promise<T>): Promise<T | undefined> {
    const { clock, stop } = this.session;
    this.#waiting ??= { deadline: new Deadline(clock, this.#planTimeLeftMs, stop), plans: 0 };
    const waiting = this.#waiting;
    waiting.plans++;
    try {
      return await within(waiting.deadline, work);
    } finally {
      if (--waiting.plans === 0) {
        this.#planTimeLeftMs = waiting.deadline.halt ? 0 : waiting.deadline.remainingMs;
        waiting.deadline.close();
        this.#waiting = undefined;
      }
    }
  }

  async checkPlan(uses: readonly Use[]): Promise<Missing[]> {
    const now = this.session.clock.now();
    if (!this.#plans || now - this.#plans.since > FRESH_MS)
      this.#plans = { inquiry: new Inquiry(this.session, this.#batches), since: now };
    const { inquiry } = this.#plans;
    const verdicts = await Promise.all(
      uses.map(({ need }) => this.duringPlan(() => this.#check(need, inquiry))),
    );
    return findingsOf(missingOf(uses, verdicts));
  }

  /** Where a finding stops the release, it has to outlast a second look. */
  async checkRelease(uses: readonly Use[], stops: Stops, stop: AbortSignal): Promise<Missing[]> {
    const missing = missingOf(uses, await this.#checkAfresh(uses, stop));
    if (!missing.some(stops)) return findingsOf(missing);
    await this.session.clock.sleep(SETTLE_MS, stop);
    const verdicts = await this.#checkAfresh(missing, stop);
    return findingsOf(missing.filter((_, index) => verdicts[index] !== "found"));
  }

  async #checkAfresh(uses: readonly Use[], stop: AbortSignal): Promise<Verdict[]> {
    const inquiry = new Inquiry(this.session, this.#batches);
    const deadline = new Deadline(this.session.clock, DEADLINE_MS, stop);
    try {
      return await Promise.all(uses.map(({ need }) => within(deadline, () => this.#check(need, inquiry))));
    } finally {
      deadline.close();
    }
  }

  async #check(need: Need, inquiry: Inquiry): Promise<Verdict> {
    const { clock } = this.session;
    if (clock.now() - (this.#foundAt.get(need.key) ?? -Infinity) <= FRESH_MS) return "found";
    const verdict = await need.check(inquiry);
    if (verdict === "found") this.#foundAt.set(need.key, clock.now());
    return verdict;
  }
}

function missingOf(uses: readonly Use[], verdicts: readonly Verdict[]): MissingUse[] {
  return uses.flatMap((use, index) => {
    const verdict = verdicts[index];
    return verdict && verdict !== "found" ? [{ ...use, ...verdict }] : [];
  });
}

/** Only the wait ends with the deadline: others may share the calls, which have limits of their own. */
async function within<T>(deadline: Deadline, work: (limits: Limits) => Promise<T>): Promise<T | undefined> {
  if (deadline.halt) return undefined;
  try {
    return await unlessAborted(work(deadline.limits), deadline.limits.signal, stoppedInFlight);
  } catch (thrown) {
    if (thrown instanceof AwsError) return undefined;
    throw thrown;
  }
}
