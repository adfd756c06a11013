import type { Service } from "@aws-sdk/client-ecs";
import type { Aws, Limits } from "../aws/api.ts";
import type { Clock } from "../aws/clock.ts";
import type { Address } from "../service/names.ts";
import type { Rollout } from "../service/rollout.ts";
import { quoted } from "../service/words.ts";
import { Failure, Halt } from "./failure.ts";
import { describe } from "./locate.ts";
import { Progress } from "./progress.ts";

export interface RunOptions {
  readonly aws: Aws;
  readonly clock: Clock;
  readonly random: () => number;
  readonly address: Address;
  readonly timeoutMs: number;
  /** Aborts on Ctrl-C. */
  readonly stop: AbortSignal;
  readonly report: (line: string) => void;
}

/** How long a read may lag a write. hashicorp/aws allows the same. */
export const STALE_MS = 120_000;
/** How long a service that was there may read as missing before it counts as deleted. */
const VANISHED_MS = 10_000;
/** How long a call may go on after Ctrl-C or the timeout, so that state records what it did. */
const GRACE_MS = { interrupted: 1500, timeout: 5000 };
const LONGEST_TIMER_MS = 2 ** 31 - 1;
const SHORTEST_POLL_MS = 125;
const LONGEST_POLL_MS = 4000;

/** One create, update or delete of one service: its limits, and what is known to be true so far. */
export class Run {
  readonly aws: Aws;
  readonly clock: Clock;
  readonly random: () => number;
  readonly address: Address;
  readonly timeoutMs: number;
  readonly progress: Progress;
  readonly limits: Limits;
  /** For writes, and for the last calls of a run that was cut short. */
  readonly graceLimits: Limits;

  /** The latest view of the service that is not older than our last write. */
  service: Service | undefined;
  /** What we started and have not seen succeed. */
  rollout: Rollout | undefined;
  /** The task set of each CodeDeploy deployment that was seen. A failed one is gone before its tasks are explained. */
  readonly taskSetOf = new Map<string | undefined, string | undefined>();
  /** Whether AWS accepted a write, and whether one of them replaces the tasks as was asked. */
  wrote = false;
  redeployed = false;

  readonly #stop: AbortSignal;
  readonly #deadline: number;
  readonly #over = new AbortController();
  readonly #timers: NodeJS.Timeout[] = [];
  readonly #end: () => void;
  #lastWrite: { readonly at: number; readonly shows: (service: Service) => boolean } | undefined;
  #hasSeenService = false;

  constructor({ aws, clock, random, address, timeoutMs, stop, report }: RunOptions) {
    this.aws = aws;
    this.clock = clock;
    this.random = random;
    this.address = address;
    this.timeoutMs = timeoutMs;
    this.progress = new Progress(address.name, report);
    this.#stop = stop;
    this.#deadline = clock.now() + timeoutMs;

    const graceOver = new AbortController();
    this.limits = { signal: this.#over.signal, deadline: this.#deadline };
    this.graceLimits = { signal: graceOver.signal, deadline: this.#deadline };
    this.#end = () => {
      this.#over.abort();
      this.#timers.push(
        setTimeout(() => graceOver.abort(), GRACE_MS[stop.aborted ? "interrupted" : "timeout"]),
      );
    };
    this.#timers.push(setTimeout(this.#end, Math.min(timeoutMs, LONGEST_TIMER_MS)));
    stop.addEventListener("abort", this.#end);
    if (stop.aborted) this.#end();
  }

  close(): void {
    this.#stop.removeEventListener("abort", this.#end);
    for (const timer of this.#timers) clearTimeout(timer);
  }

  get subject(): string {
    return `service ${quoted(this.address.name)}`;
  }

  get remainingMs(): number {
    return this.#deadline - this.clock.now();
  }

  get halt(): Halt | undefined {
    if (this.#stop.aborted) return new Halt("interrupted");
    return this.remainingMs <= 0 || this.#over.signal.aborted ? new Halt("timeout") : undefined;
  }

  throwIfHalted(): void {
    const { halt } = this;
    if (halt) throw halt;
  }

  /** The service as last believed. Every step comes after a read or a create. */
  get current(): Service {
    if (!this.service) throw new Error(`The ${this.subject} was used before it was read.`);
    return this.service;
  }

  async pause(ms: number): Promise<void> {
    await this.clock.sleep(Math.min(ms, Math.max(this.remainingMs, 0)), this.limits.signal);
    this.throwIfHalted();
  }

  /**
   * Yields the time elapsed, at once and then at growing intervals, for `forMs` or until the run halts.
   * Intervals are powers of two on a common grid, so the waits of many services share their reads.
   */
  async *polls(forMs = Infinity): AsyncGenerator<number> {
    const start = this.clock.now();
    for (let elapsed = 0; ; elapsed = this.clock.now() - start) {
      this.throwIfHalted();
      yield elapsed;
      if (elapsed >= forMs) return;
      const doublings = Math.floor(Math.log2(Math.max(elapsed / 4 / SHORTEST_POLL_MS, 1)));
      const interval = Math.min(SHORTEST_POLL_MS * 2 ** doublings, LONGEST_POLL_MS);
      await this.pause(1.5 * interval - ((this.clock.now() + interval / 2) % interval));
    }
  }

  /** Records a write, with its reply if there is one. Until a read `shows` the write, reads are not believed. */
  record(reply: Service | undefined, shows: (service: Service) => boolean): void {
    this.wrote = true;
    // A reply carries tags only on create.
    if (reply) this.service = { ...reply, tags: this.service?.tags ?? reply.tags };
    this.#lastWrite = { at: this.clock.now(), shows };
  }

  believe(service: Service): void {
    this.service = service;
    for (const { externalId, id } of service.taskSets ?? []) this.taskSetOf.set(externalId, id);
    this.progress.events(service);
  }

  isFresh(service: Service): boolean {
    const write = this.#lastWrite;
    return !write || write.shows(service) || this.clock.now() - write.at > STALE_MS;
  }

  /** One read, which may be stale. */
  async glance(limits = this.limits): Promise<Service | undefined> {
    const service = await describe(this.aws, this.address, limits);
    return service?.status === "ACTIVE" ? service : undefined;
  }

  /** One read of a service that must exist, which may be stale. */
  async look(): Promise<Service> {
    for await (const _ of this.polls(this.wrote && !this.#hasSeenService ? STALE_MS : VANISHED_MS)) {
      const service = await this.glance();
      this.#hasSeenService ||= service !== undefined;
      if (service) return service;
    }
    throw new Failure(`The ${this.subject} is gone`, [
      "ECS no longer has it, so someone deleted it since the plan.",
      "Plan again to create it anew.",
    ]);
  }

  /** Reads until ECS shows our last write. */
  async read(): Promise<Service> {
    for await (const _ of this.polls()) {
      const service = await this.look();
      if (!this.isFresh(service)) continue;
      this.believe(service);
      break;
    }
    return this.current;
  }
}
