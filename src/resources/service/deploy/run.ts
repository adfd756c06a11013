import type { Service } from "@aws-sdk/client-ecs";
import type { Aws, Limits } from "../../../aws/api.ts";
import type { Clock } from "../../../aws/clock.ts";
import { Deadline, optional } from "../../../aws/deadline.ts";
import { OperationError } from "../../../aws/operation-error.ts";
import { type Delay, type Write, Writes } from "../../../aws/writes.ts";
import type { Session } from "../../../ecs/session.ts";
import { quoted } from "../../../framework/text.ts";
import type { Address } from "../address.ts";
import type { PrivateState, Rollout } from "../state/private-state.ts";
import { describe } from "./locate.ts";
import { Progress } from "./progress.ts";

/** How long a new service or deployment may be missing from reads. hashicorp/aws allows the same. */
export const STALE_MS = 120_000;
/** How long a service that was there may read as missing before it counts as deleted. */
const VANISHED_MS = 10_000;
/** How long reads may contradict our write before that counts as someone else's later change. */
const CONTRADICTED_MS = 5000;

/** One create, update or delete of one service: its limits, and what is known to be true so far. */
export class Run {
  readonly clock: Clock;
  readonly progress: Progress;
  readonly writes: Writes;
  /** The operation's own, until `conclude` gives the last calls time of their own. */
  deadline: Deadline;

  /** The latest view of the service that is not older than our last write. */
  service: Service | undefined;
  /** Whether the service is known to be deleted, by us or by someone else. */
  isDeleted = false;
  /** What we started and have not seen succeed. */
  rollout: Rollout | undefined;
  /** What we started and were not to wait for. */
  unwaited: Rollout | undefined;
  /** Whether a write that is done replaces the tasks as was asked. */
  redeployed = false;
  /** What preflight found. It may explain a failure, so any failure repeats it. */
  readonly warnings: string[] = [];
  /** What the user has to hear of even after a success. */
  readonly notes: string[] = [];
  /** What was done for the release beside the service, such as a registration, in sentences for a failure. */
  readonly preparations: string[] = [];
  /** What a failure has revealed, for the next plan. */
  learned: PrivateState | undefined;
  /** The task set of each CodeDeploy deployment that was seen. A failed one is gone before its tasks are explained. */
  readonly taskSetOf = new Map<string | undefined, string | undefined>();
  /** The deployments that ECS has counted a failed task for. It resets that count once a task runs. */
  readonly hadFailedTasks = new Set<string | undefined>();

  #showsLastWrite: ((service: Service) => boolean) | undefined;
  #hasSeenService = false;

  constructor(
    readonly session: Session,
    readonly aws: Aws,
    readonly address: Address,
    readonly timeoutMs: number,
  ) {
    const { clock, random, stop, showProgress } = session;
    this.clock = clock;
    this.progress = new Progress(address.name, showProgress);
    this.writes = new Writes(random, this.progress);
    this.deadline = new Deadline(clock, timeoutMs, stop);
  }

  get subject(): string {
    return `service ${quoted(this.address.name)}`;
  }

  get limits(): Limits {
    return this.deadline.limits;
  }

  /** The service as last accepted. Every step comes after a read or a create. */
  get current(): Service {
    if (!this.service) throw new Error(`The ${this.subject} was used before it was read.`);
    return this.service;
  }

  polls(forMs?: number): AsyncGenerator<number> {
    return this.deadline.polls(forMs);
  }

  optional<T>(call: (limits: Limits) => Promise<T>): Promise<T | undefined> {
    return optional(this.clock, this.limits.signal, call);
  }

  write<Result>(write: Write<Result>): Promise<Result> {
    return this.writes.send(write, this.deadline);
  }

  /** Gives `work` writes of its own, for what is not the service. */
  async prepare<T>(work: (writes: Writes) => Promise<T>): Promise<T> {
    const writes = new Writes(this.session.random, this.progress);
    try {
      return await work(writes);
    } catch (thrown) {
      const action = writes.unknown?.action;
      if (action) this.preparations.push(`${action} got no usable answer, and may have taken effect.`);
      throw thrown;
    }
  }

  retryDuring<T>(delays: readonly Delay[], send: () => Promise<T>): Promise<T> {
    return this.writes.retryDuring(delays, this.deadline, send);
  }

  /** Takes in the service as our write left it. A later read that fails `shows` is suspected of being stale. */
  recordWrite(service: Service, shows: (service: Service) => boolean): void {
    // A reply carries tags only on create.
    this.service = { ...service, tags: service.tags ?? this.service?.tags };
    this.#showsLastWrite = shows;
  }

  accept(service: Service): void {
    this.service = service;
    for (const { externalId, id } of service.taskSets ?? []) this.taskSetOf.set(externalId, id);
    for (const { id, failedTasks } of service.deployments ?? []) if (failedTasks) this.hadFailedTasks.add(id);
    this.progress.events(service);
  }

  /** One read of the service in any status. It may be stale. */
  describe(): Promise<Service | undefined> {
    return describe(this.aws, this.address, this.limits);
  }

  async describeActive(): Promise<Service | undefined> {
    const service = await this.describe();
    return service?.status === "ACTIVE" ? service : undefined;
  }

  /** One read of a service that must exist. It may be stale. */
  async require(): Promise<Service> {
    const isNew = this.writes.anyDone && !this.#hasSeenService;
    for await (const _ of this.polls(isNew ? STALE_MS : VANISHED_MS)) {
      const service = await this.describe();
      const isActive = service?.status === "ACTIVE";
      this.#hasSeenService ||= isActive;
      if (isActive) return service;
      // A stale read can show a deleted predecessor, but cannot show this very service as deleted.
      if (isSameService(service, this.service)) throw this.#gone();
    }
    if (!isNew) throw this.#gone();
    throw new OperationError(`ECS does not show ${this.subject}`, [
      `It accepted the service, and no read has shown it for ${STALE_MS / 1000} s. The next refresh tells whether it exists.`,
    ]);
  }

  #gone(): OperationError {
    this.isDeleted = true;
    return new OperationError(`The ${this.subject} is gone`, [
      "ECS no longer has it, so someone else deleted it.",
      "Plan again to create it anew.",
    ]);
  }

  /** Reads until ECS shows our last write, or has contradicted it for so long that someone else must have undone it. */
  async read(): Promise<Service> {
    const isFresh = (service: Service): boolean => this.#showsLastWrite?.(service) ?? true;
    let service = await this.require();
    if (!isFresh(service)) {
      for await (const _ of this.polls(Math.min(CONTRADICTED_MS, this.deadline.remainingMs / 2))) {
        service = await this.require();
        if (isFresh(service)) break;
      }
    }
    if (!isFresh(service)) this.#showsLastWrite = undefined;
    this.accept(service);
    return service;
  }
}

/** A service that is made again has the same ARN, so only its time of creation tells it from the last. */
export function isSameService(a: Service | undefined, b: Service | undefined): boolean {
  return a?.createdAt !== undefined && a.createdAt.getTime() === b?.createdAt?.getTime();
}
