// Runs the `before_release` blocks of one release: every one, in order, and each to its end.

import type { Task } from "@aws-sdk/client-ecs";
import type { Aws } from "../../../../aws/api.ts";
import { OperationError } from "../../../../aws/operation-error.ts";
import { explainTasks } from "../../../../ecs/evidence/explain.ts";
import { familyOf, shortName } from "../../../../ecs/names.ts";
import { quoted } from "../../../../framework/text.ts";
import { memoize } from "../../../../terraform/memoize.ts";
import type { BeforeRelease } from "../../before-release.ts";
import type { Spec } from "../../spec.ts";
import { requireRevision } from "../definitions.ts";
import { describeRunning } from "../evidence.ts";
import { describe } from "../locate.ts";
import type { Run } from "../run.ts";
import { explainDenial } from "./copy.ts";
import { timedOut } from "./follow.ts";
import { type ComparedJob, jobsOf } from "./jobs.ts";
import { startedBy } from "./marks.ts";
import { type Job, TaskQueue } from "./queue.ts";
import { SharedWork, Turns } from "./sharing.ts";
import { hasSucceeded } from "./tasks.ts";

/** What the services of one apply share, in each region. */
const applyOf = memoize((_: Aws) => ({ tasks: new SharedWork<Task>(), turns: new Turns() }));

/** Returns the ARN of the revision once every step has succeeded on it. `spec` is the service as it is about to be. */
export async function runBeforeRelease(
  run: Run,
  { steps, namePrefix }: BeforeRelease,
  reference: string,
  spec: Spec,
): Promise<string> {
  const revision = await requireRevision(run.aws, "template", reference, run.limits);
  const { arn } = revision;
  try {
    const jobs = await jobsOf(run, steps, revision, spec);
    const queue = new TaskQueue(run, startedBy(namePrefix ?? run.address.name), arn, jobs);
    for (const job of jobs) {
      const task = await taskFor(run, queue, job).catch((thrown: unknown) => {
        const { taskDefinition = arn } = job.request;
        throw taskDefinition === arn ? thrown : explainDenial(thrown, run, familyOf(taskDefinition));
      });
      if (!hasSucceeded(task, job.container)) throw await explainFailure(run, job, task);
      run.progress.say(`${job.label} succeeded`);
      run.preparations.push(`${job.label} has succeeded. The next attempt at this release runs it again.`);
    }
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

/** The task that did the job, once it has ended. Another service of this apply may have run it. */
async function taskFor(run: Run, queue: TaskQueue, job: ComparedJob): Promise<Task> {
  const { tasks, turns } = applyOf(run.aws);
  function inTurn(key: string, work: () => Promise<Task>): Promise<Task> {
    if (turns.isTaken(key)) run.progress.status(`${job.label}: waiting for another service's task to end`);
    return turns.take(key, run.deadline, work);
  }
  const complete = (): Promise<Task> =>
    inTurn(job.sameWork, () => inTurn(queue.lock, () => queue.complete(job)));
  if (!tasks.has(job.sameTask)) return tasks.once(job.sameTask, run.deadline, complete);

  await queue.awaitLeftovers(job);
  run.progress.status(`${job.label}: waiting for the same task of another service`);
  const task = await tasks.once(job.sameTask, run.deadline, complete);
  if (!queue.isInOrder(task) && hasSucceeded(task, job.container)) return complete();
  queue.recordEnd(task);
  return task;
}

async function explainFailure(
  run: Run,
  { label, container, timeout }: Job,
  task: Task,
): Promise<OperationError> {
  const isLate = timeout !== undefined && task.stoppedReason === timedOut(timeout);
  const how = isLate ? `was stopped after its timeout of ${timeout}` : "failed";
  const findings = await explainTasks(run.session, run.aws, [task], container);
  return new OperationError(`${label} of ${run.subject} ${how}`, [
    `It ran in container ${quoted(container)} of task ${shortName(task.taskArn ?? "")}.`,
    ...findings,
    "Fix the cause and apply again, which runs it again.",
  ]);
}
