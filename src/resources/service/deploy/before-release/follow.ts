import type { Task } from "@aws-sdk/client-ecs";
import { OperationError } from "../../../../aws/operation-error.ts";
import type { Write } from "../../../../aws/writes.ts";
import { LogFollower } from "../../../../ecs/evidence/log-follower.ts";
import { logOutput } from "../../../../ecs/evidence/log-stream.ts";
import { shortName } from "../../../../ecs/names.ts";
import { parseDuration } from "../../../../terraform/duration.ts";
import type { Run } from "../run.ts";
import { createdAt, describeTasks, hasStopped, hasSucceeded, lacksExitCode, MISSING_MS } from "./tasks.ts";

/** A step whose task is being followed. */
export interface Followed {
  /** As in "before_release 2 of 3". */
  readonly label: string;
  readonly container: string;
  readonly timeout: string | undefined;
}

/** How long a task that has stopped may take to show its exit code. */
const EXIT_CODE_MS = 10_000;
const LOG_INTERVAL_MS = 1000;

export const timedOut = (timeout: string): string =>
  `before_release took longer than its timeout of ${timeout}`;

/**
 * Waits for a task's end. `stepOf` gives the step that it runs, if any of this release. Ctrl-C and the operation's
 * timeout end the wait and leave the task running.
 */
export async function followTask(
  run: Run,
  first: Task,
  stepOf: (task: Task) => Followed | undefined,
  startedAt?: number,
): Promise<{ task: Task; wasRunning: boolean }> {
  const { clock, progress } = run;
  const show = (lines: readonly string[]): void => {
    for (const line of lines) logOutput(run.session)?.(`${run.address.name}: ${line}`);
  };
  const arn = first.taskArn ?? "";
  let [task, seenAt, loggedAt] = [first, clock.now(), -Infinity];
  let logs: LogFollower | undefined;
  let stoppedAt: number | undefined;
  let isStopping = false;
  let wasRunning = false;
  try {
    for await (const elapsed of run.polls()) {
      const [seen] = elapsed > 0 ? await describeTasks(run, [arn]) : [];
      if (seen) [task, seenAt] = [seen, clock.now()];
      else if (clock.now() - seenAt > MISSING_MS) break;

      wasRunning ||= task.desiredStatus === "RUNNING";
      const step = stepOf(task);
      const status = `task ${shortName(arn)} is ${task.lastStatus ?? "starting"}`;
      if (!hasStopped(task))
        progress.status(
          step ? `${step.label}: ${status}` : `waiting for an earlier before_release: ${status}`,
        );
      if (hasStopped(task)) stoppedAt ??= elapsed;
      const awaitsCode =
        step && lacksExitCode(task, step.container) && elapsed - (stoppedAt ?? elapsed) < EXIT_CODE_MS;
      const isOver = hasStopped(task) && !awaitsCode;
      if (step && (isOver || clock.now() - loggedAt >= LOG_INTERVAL_MS)) {
        logs ??= new LogFollower(run.session, run.aws, task, step.container);
        show(await logs.next(task));
        loggedAt = clock.now();
      }
      if (isOver) {
        // After a failure, its explanation reads the last lines.
        if (step && logs && hasSucceeded(task, step.container)) show(await logs.last(task));
        return { task, wasRunning };
      }
      // For a task of this apply our own clock counts, so that one which is wrong cannot cut it short.
      const reason = reasonToStop(task, step, clock.now() - (startedAt ?? createdAt(task)));
      isStopping ||= !!reason;
      if (reason) await stopTask(run, arn, reason);
    }
  } catch (thrown) {
    if (!hasStopped(task)) run.preparations.push(leftRunning(run, arn, isStopping));
    throw thrown;
  }
  throw new OperationError(`ECS does not show the before_release task of ${run.subject}`, [
    `No read has shown task ${shortName(arn)} for ${MISSING_MS / 1000} s, so its outcome is not known.`,
    "Look at its log before you apply again, which may run it again.",
  ]);
}

/** Why a task has to be stopped, if it has. */
function reasonToStop(task: Task, step: Followed | undefined, ageMs: number): string | false {
  if (hasStopped(task) || task.desiredStatus === "STOPPED") return false;
  const { timeout } = step ?? {};
  return timeout !== undefined && ageMs >= (parseDuration(timeout) ?? Infinity) && timedOut(timeout);
}

async function stopTask(run: Run, task: string, reason: string): Promise<void> {
  const write: Write<unknown> = {
    action: "ecs:StopTask",
    send: (limits) => run.aws.ecs.stopTask({ cluster: run.address.cluster, task, reason }, limits),
    find: async () => (await describeTasks(run, [task]))[0]?.desiredStatus === "STOPPED",
  };
  await run.prepare((writes) => writes.send(write, run.deadline));
}

function leftRunning({ aws, address }: Run, arn: string, isStopping: boolean): string {
  const fate = isStopping
    ? "was to be stopped, and was not seen to end. The next apply waits for its end. To stop it now:"
    : "had not ended, and was left to finish. The next apply waits for it if it is still running. To stop it instead:";
  return (
    `The before_release task ${shortName(arn)} ${fate}` +
    `\n  aws ecs stop-task --region ${aws.region} --cluster ${address.cluster} --task ${shortName(arn)}`
  );
}
