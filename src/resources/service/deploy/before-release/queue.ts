// Runs one-off tasks one at a time, whichever processes ask for them.
//
// The lock is RunTask's token. It is derived from a family and its latest task, so all who have seen that task end send
// the same token. ECS starts a task for the first of them, and names that task to the others. A token of the service
// would not do: a task that services share may be started by any of them, and it can hold only one token.

import type { RunTaskRequest, Task } from "@aws-sdk/client-ecs";
import { familyOf, shortName } from "../../../../ecs/names.ts";
import { liveSpec } from "../../fields/specs.ts";
import type { Run } from "../run.ts";
import { type Followed, followTask } from "./follow.ts";
import { jobFamily } from "./job-definition.ts";
import { digest, marksOf, newGroup } from "./marks.ts";
import { awaitCapacity, startTask } from "./start.ts";
import { createdAt, describeTasks, hasStopped, listTasks } from "./tasks.ts";

/** A step, as it applies to the revision that is being released. */
export interface Job extends Followed {
  /** What its task says of itself. */
  readonly mark: string;
  readonly request: RunTaskRequest;
}

/** How long a task that another process is starting at this moment may take to show as its token's holder. */
const HOLDER_MS = 1000;

export class TaskQueue {
  /** Stands for the family that the service runs now, on which two releases agree whatever each is about to release. */
  readonly lock: string;
  /** Where earlier tasks may be. A task that is stopping can be listed only by its family. */
  readonly #families: ReadonlySet<string>;
  /** The tasks that ours must not overlap, by id. Lists lag, so each stands as it was seen until a read shows its end. */
  readonly #tasks = new Map<string, Task>();
  /** The ids that have been looked at, which are mostly those of services' own tasks. */
  readonly #seen = new Set<string>();
  /** For each token that is known to be used, the one that comes after it. */
  readonly #nextToken = new Map<string, string>();
  /** The earlier steps, and whatever else we have waited for. */
  readonly #ended: Task[] = [];

  constructor(
    private readonly run: Run,
    private readonly startedBy: string,
    revision: string,
    private readonly jobs: readonly Job[],
  ) {
    const running = familyOf((run.service && liveSpec(run.service).task_definition) ?? revision);
    this.lock = digest(running);
    this.#families = new Set([running, familyOf(revision)].flatMap((family) => [family, jobFamily(family)]));
  }

  /** Gives the task that did `job`, once it has ended: a new one, or one that was found still doing this very job. */
  async complete(job: Job): Promise<Task> {
    const { run } = this;
    let shortages = 0;
    /** The token that was last sent and started no task. */
    let fruitless: string | undefined;
    for (;;) {
      await this.#refresh();
      const [unfinished] = this.#unfinished();
      if (unfinished) {
        const { task, wasRunning } = await this.#follow(unfinished);
        if (wasRunning && this.#jobOf(task) === job && this.isInOrder(task)) return task;
        continue;
      }

      const token = this.#token();
      const group = newGroup({ step: job.mark, lock: this.lock });
      const request = { ...job.request, startedBy: this.startedBy, group, clientToken: token };
      const start = await startTask(run, request, () => this.#find(group));
      if (start.kind === "started") {
        const { task } = await this.#follow(start.task, run.clock.now());
        this.#nextToken.set(token, this.#tokenAfter(task.taskArn));
        return task;
      }
      if (start.kind === "not placed") {
        // The token stays, and with it the lock. If this reply has used it up, the next try is told so.
        await awaitCapacity(run, start.reason, shortages++);
      } else if (start.holder) await this.#addHolder(start.holder, token);
      else if (fruitless === token) this.#nextToken.set(token, this.#tokenAfter(token));
      else await run.deadline.pause(HOLDER_MS);
      fruitless = token;
    }
  }

  /** For a service whose `job` another one runs: waits for what this service has left running from another release. */
  async awaitLeftovers(job: Job): Promise<void> {
    await this.#refresh(new Set());
    for (const task of this.#unfinished()) if (this.#jobOf(task) !== job) await this.#follow(task);
  }

  /** Whether a task began after all the others had ended that we have waited for. */
  isInOrder(task: Task): boolean {
    return this.#ended.every(
      ({ taskArn, stoppedAt }) => taskArn === task.taskArn || (stoppedAt?.getTime() ?? 0) <= createdAt(task),
    );
  }

  recordEnd(task: Task): void {
    this.#add(task);
    this.#ended.push(task);
  }

  async #follow(first: Task, startedAt?: number): ReturnType<typeof followTask> {
    const followed = await followTask(this.run, first, (seen) => this.#jobOf(seen), startedAt);
    this.recordEnd(followed.task);
    return followed;
  }

  #jobOf(task: Task): Job | undefined {
    return this.jobs.find(({ mark }) => mark === marksOf(task)?.step);
  }

  #token(): string {
    const latest = this.#oldestFirst().findLast((task) => marksOf(task)?.lock === this.lock);
    let token = this.#tokenAfter(latest?.taskArn);
    for (let next: string | undefined = token; next; next = this.#nextToken.get(token)) token = next;
    return token;
  }

  #tokenAfter(previous = ""): string {
    return digest([this.lock, previous], 64);
  }

  /** The holder may be in no list yet, or have ended long ago. */
  async #addHolder(holder: string, token: string): Promise<void> {
    const id = shortName(holder);
    const [task = { taskArn: holder }] = this.#tasks.has(id)
      ? [this.#tasks.get(id)]
      : await describeTasks(this.run, [holder]);
    this.#add(task);
    this.#nextToken.set(token, this.#tokenAfter(task.taskArn));
  }

  async #find(group: string): Promise<Task | undefined> {
    await this.#refresh();
    return this.#oldestFirst().find((task) => task.group === group);
  }

  /** Finds the service's running tasks, and the one-off tasks of any service in these families. */
  async #refresh(families = this.#families): Promise<void> {
    const { run, startedBy } = this;
    const own = await listTasks(run, { startedBy });
    const listed = new Set(own);
    // In this order, a task that stops in between is in the later list.
    for (const desiredStatus of ["RUNNING", "STOPPED"] as const) {
      const lists = [...families].map((family) => listTasks(run, { family, desiredStatus }));
      for (const arn of (await Promise.all(lists)).flat()) listed.add(arn);
    }
    const isNew = (arn: string): boolean => !this.#seen.has(shortName(arn));
    for (const task of await describeTasks(run, [...listed].filter(isNew))) {
      this.#seen.add(shortName(task.taskArn ?? ""));
      if (marksOf(task)) this.#add(task);
    }
    // A new task can be listed before it can be described.
    for (const taskArn of own.filter(isNew)) this.#tasks.set(shortName(taskArn), { taskArn });
  }

  #add(task: Task): void {
    const id = shortName(task.taskArn ?? "");
    this.#tasks.set(id, task);
    this.#seen.add(id);
  }

  #unfinished(): Task[] {
    return this.#oldestFirst().filter((task) => !hasStopped(task));
  }

  /** Every process has to come to the same order, so a tie goes by the ARN. */
  #oldestFirst(): Task[] {
    const byArn = (a: Task, b: Task): number => ((a.taskArn ?? "") < (b.taskArn ?? "") ? -1 : 1);
    return [...this.#tasks.values()].sort((a, b) => createdAt(a) - createdAt(b) || byArn(a, b));
  }
}
