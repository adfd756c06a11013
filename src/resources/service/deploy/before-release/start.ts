// One call of RunTask, and what came of it.

import type { Failure, RunTaskRequest, Task } from "@aws-sdk/client-ecs";
import { OperationError } from "../../../../aws/operation-error.ts";
import { isRefusal, type Write } from "../../../../aws/writes.ts";
import { adviceFor } from "../../../../ecs/evidence/causes.ts";
import { quoteReason } from "../../../../ecs/evidence/quote.ts";
import { TASK_DELAYS } from "../delays.ts";
import type { Run } from "../run.ts";

export type Start =
  | { readonly kind: "started"; readonly task: Task }
  /** Another request has used the token. `holder` is the task that it started, if it started any. */
  | { readonly kind: "token used"; readonly holder: string | undefined }
  | { readonly kind: "not placed"; readonly reason: string };

/** A cluster, or a capacity provider, whose instances have not joined yet. ECS answers that with an error. */
const NO_INSTANCES = /No Container Instances were found/i;
/** The failures that capacity coming free or an agent reconnecting ends. */
const PASSING = /^RESOURCE:|^AGENT|capacity is unavailable/i;
const FIRST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 15_000;
const FIND_MS = 10_000;

/** `findTask` looks for the task of this very request, in case the reply is lost. */
export function startTask(
  run: Run,
  request: RunTaskRequest,
  findTask: () => Promise<Task | undefined>,
): Promise<Start> {
  const write: Write<Start> = {
    action: "ecs:RunTask",
    async send(limits) {
      const { tasks: [task] = [], failures = [] } = await run.aws.ecs.runTask(request, limits);
      return task ? { kind: "started", task } : { kind: "not placed", reason: reasonOf(failures) };
    },
    async find() {
      const task = await findTask();
      return task && { kind: "started", task };
    },
    findMs: FIND_MS,
    resend: true,
  };
  return run.prepare(async (writes) => {
    try {
      return await writes.retryDuring(TASK_DELAYS, run.deadline, () => writes.send(write, run.deadline));
    } catch (thrown) {
      if (isRefusal(thrown, /^ConflictException/))
        return { kind: "token used", holder: thrown.resourceIds[0] };
      if (isRefusal(thrown, NO_INSTANCES)) return { kind: "not placed", reason: thrown.message };
      throw thrown;
    }
  });
}

function reasonOf(failures: readonly Failure[]): string {
  return failures.map(({ reason, detail }) => [reason, detail].filter(Boolean).join(": ")).join("; ");
}

/** Pauses before the next try, or throws if waiting will not help. `tries` have failed before this one. */
export async function awaitCapacity(run: Run, reason: string, tries: number): Promise<void> {
  const pause = Math.min(FIRST_PAUSE_MS * 2 ** tries, LONGEST_PAUSE_MS);
  if (!(PASSING.test(reason) || NO_INSTANCES.test(reason)) || pause >= run.deadline.remainingMs) {
    throw new OperationError(`ECS could not start before_release of ${run.subject}`, [
      `It placed no task: ${quoteReason(reason || "it gave no reason")}`,
      adviceFor(reason) ?? "",
      "Fix the cause and apply again.",
    ]);
  }
  run.progress.status(`waiting for capacity to run before_release: ${reason}`);
  await run.deadline.pause(pause);
}
