// Runs the `before_release` blocks of one release: each to its end, and never two at once.

import type { RunTaskRequest, Task } from "@aws-sdk/client-ecs";
import { OperationError } from "../../../../aws/operation-error.ts";
import { type Definition, definitionOf } from "../../../../ecs/definition/definition.ts";
import { normalDefinition } from "../../../../ecs/definition/normalize.ts";
import { explainTasks } from "../../../../ecs/evidence/explain.ts";
import { familyOf, shortName } from "../../../../ecs/names.ts";
import { quoted } from "../../../../framework/text.ts";
import { type BeforeRelease, containerOf, overrideOf, type Step } from "../../before-release.ts";
import type { Spec } from "../../spec.ts";
import { requireRevision } from "../definitions.ts";
import { describeRunning } from "../evidence.ts";
import { describe } from "../locate.ts";
import type { Run } from "../run.ts";
import { type Followed, followTask, timedOut } from "./follow.ts";
import { digest, groupOf, keyOf, type Marks, marksOf, startedBy } from "./marks.ts";
import { baseRequest } from "./request.ts";
import { startTask } from "./start.ts";
import { createdAt, findTasks, hasStopped, hasSucceeded } from "./tasks.ts";

const FIX_IT = "Fix the cause and apply again, which runs it again.";

/** A step, as it applies to the revision that is being released. */
interface Job extends Followed {
  readonly marks: Marks;
  readonly request: RunTaskRequest;
}

/** Returns the ARN of the revision once every step has succeeded on it. `spec` is the service as it is about to be. */
export async function runBeforeRelease(
  run: Run,
  beforeRelease: BeforeRelease,
  reference: string,
  spec: Spec,
): Promise<string> {
  const { arn, description } = await requireRevision(run.aws, "template", reference, run.limits);
  const base = await baseRequest(run, arn, spec);
  try {
    const jobs = jobsOf(run, beforeRelease, definitionOf(description), base);
    const runner = new Runner(run, jobs);
    for (const job of jobs) await runner.complete(job);
    return arn;
  } catch (thrown) {
    if (!(thrown instanceof OperationError)) throw thrown;
    const service = run.service && (await run.optional((limits) => describe(run.aws, run.address, limits)));
    if (service?.status === "ACTIVE") run.accept(service);
    const status = run.service ? describeRunning(run.service) : "No service was created.";
    const where = `${shortName(arn)} was not released. ${status}`;
    throw new OperationError(thrown.summary, thrown.paragraphs.toSpliced(-1, 0, where), thrown);
  }
}

function jobsOf(
  run: Run,
  { steps, namePrefix }: BeforeRelease,
  definition: Definition,
  base: RunTaskRequest,
): Job[] {
  const release = digest(normalDefinition(definition), 16);
  const digests: string[] = [];
  return steps.map((step, index) => {
    const container = requireContainer(run, step, definition);
    const override = overrideOf(step, container);
    digests.push(digest(override, 16));
    // The same command may be asked for twice.
    const marks = {
      release,
      step: `${digests[index]}-${digests.filter((each) => each === digests[index]).length}`,
    };
    return {
      label: steps.length > 1 ? `before_release ${index + 1} of ${steps.length}` : "before_release",
      container,
      timeout: step.timeout,
      marks,
      request: {
        ...base,
        startedBy: startedBy(namePrefix ?? run.address.name),
        group: groupOf(marks),
        overrides: { containerOverrides: [override] },
      },
    };
  });
}

function requireContainer(run: Run, step: Step, definition: Definition): string {
  const { name, problem = "" } = containerOf(step, definition);
  if (name) return name;
  throw new OperationError(`before_release of ${run.subject} has no container to run in`, [problem, FIX_IT]);
}

class Runner {
  /** By ARN. Lists lag, so what this apply has seen of a task stands until a read shows its end. */
  readonly #tasks = new Map<string | undefined, Task>();

  constructor(
    private readonly run: Run,
    private readonly jobs: readonly Job[],
  ) {}

  async complete(job: Job): Promise<void> {
    const { run } = this;
    for (;;) {
      await this.#findNew(job);
      const tasks = [...this.#tasks.values()];
      const unfinished = tasks.find((task) => !hasStopped(task));
      const first = unfinished ?? (await this.#start(job, tasks));
      const startedAt = unfinished ? undefined : run.clock.now();
      const task = await followTask(run, first, (seen) => this.#jobOf(seen), startedAt);
      this.#tasks.set(task.taskArn, task);
      const owner = this.#jobOf(task);
      // One that was ending when we came is an earlier attempt, and the next round judges it as such.
      if (unfinished?.desiredStatus === "STOPPED" || owner !== job) continue;
      if (!hasSucceeded(task, job.container)) throw await this.#failure(job, task);
      return run.progress.say(`${job.label} succeeded`);
    }
  }

  #jobOf(task: Task): Job | undefined {
    return this.jobs.find(({ marks }) => keyOf(marks) === keyOf(marksOf(task)));
  }

  async #findNew({ request }: Job): Promise<Task | undefined> {
    const revisions = [request.taskDefinition, this.run.service?.taskDefinition];
    const families = new Set(revisions.flatMap((revision) => (revision ? familyOf(revision) : [])));
    const found = await findTasks(this.run, request.startedBy ?? "", families);
    const fresh = found.filter(({ taskArn }) => !this.#tasks.has(taskArn));
    for (const task of fresh) this.#tasks.set(task.taskArn, task);
    return fresh[0];
  }

  /** The token names the task that came before, so any apply that sees what this one sees asks for the same task. */
  #start(job: Job, tasks: readonly Task[]): Promise<Task> {
    const previous = tasks.toSorted((a, b) => createdAt(a) - createdAt(b)).at(-1)?.taskArn;
    const token = digest([job.request.startedBy, previous ?? ""], 64);
    return startTask(this.run, job.request, token, tasks, () => this.#findNew(job));
  }

  async #failure({ label, container, timeout }: Job, task: Task): Promise<OperationError> {
    const { run } = this;
    const isLate = timeout !== undefined && task.stoppedReason === timedOut(timeout);
    const how = isLate ? `was stopped after its timeout of ${timeout}` : "failed";
    const findings = await explainTasks(run.session, run.aws, [task], container);
    return new OperationError(`${label} of ${run.subject} ${how}`, [
      `It ran in container ${quoted(container)} of task ${shortName(task.taskArn ?? "")}.`,
      ...findings,
      FIX_IT,
    ]);
  }
}
