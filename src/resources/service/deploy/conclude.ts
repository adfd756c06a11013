import { Deadline, Halt } from "../../../aws/deadline.ts";
import { AwsError } from "../../../aws/errors.ts";
import { explainAwsError } from "../../../aws/explain.ts";
import { type ErrorKind, OperationError } from "../../../aws/operation-error.ts";
import { describeUnknownWrite, EXTRA_TIME_MS } from "../../../aws/writes.ts";
import { quoted } from "../../../framework/text.ts";
import type { Operation } from "../../../framework/timeouts.ts";
import { rolloutStatus } from "../rollout.ts";
import { commandsFor } from "./codedeploy/deployments.ts";
import { describeRunning, gatherEvidence } from "./evidence.ts";
import { explainDeploymentFailure } from "./follow.ts";
import { importId } from "./locate.ts";
import { rollBack } from "./roll-back.ts";
import type { Run } from "./run.ts";

export interface RunContext {
  readonly operation: Operation;
  readonly waits: boolean;
  readonly rollsBackOnInterrupt: boolean;
}

/** Whatever ended the run may spoil a read too, so one that fails is tried again for this long. */
const RETRY_READ_MS = 500;

/** Explains why a run failed, and brings `run.service` up to date so that state is true. */
export async function conclude(run: Run, thrown: unknown, context: RunContext): Promise<OperationError> {
  if (thrown instanceof AwsError || thrown instanceof Halt) return explain(run, thrown, context);
  if (thrown instanceof OperationError) return thrown.followedBy(unknownWrite(run, context));
  return new OperationError(
    `ecsteady failed on ${run.subject}`,
    [
      thrown instanceof Error ? (thrown.stack ?? thrown.message) : String(thrown),
      "This is a fault in the provider; please report it. State holds what was last read.",
    ],
    { cause: thrown },
  );
}

async function explain(run: Run, thrown: AwsError | Halt, context: RunContext): Promise<OperationError> {
  const { operation } = context;
  const halt = run.deadline.halt?.why;
  const lastRead = await readOnceMore(run, context);
  if (lastRead instanceof OperationError && operation !== "delete") return lastRead;

  const rollsBack = halt === "interrupted" && context.rollsBackOnInterrupt;
  const rollback = rollsBack ? await rollBack(withExtraTime(run)) : undefined;
  if (rollback?.isStarted) {
    await readOnceMore(run, context);
    return new OperationError(
      `The deployment of ${run.subject} was interrupted and is rolling back`,
      [
        "sigint_rollback is on, so the unfinished deployment was stopped.",
        describeRunning(run.current),
        "Apply again to deploy it once more.",
      ],
      { kind: "deployment failed", cause: thrown },
    );
  }
  const { rollout, service } = run;
  if (context.waits && rollout?.kind === "ecs" && service && rolloutStatus(rollout, service) === "FAILED")
    return (await explainDeploymentFailure(run, rollout)).followedBy(unknownWrite(run, context));

  const running = service && operation !== "delete" ? describeRunning(service) : "";
  const isCutShort = halt && (thrown instanceof Halt || ["unsent", "uncertain"].includes(thrown.failure));
  if (thrown instanceof AwsError && !isCutShort) {
    const status = [rollback?.whyNot, running, whatWasDone(run, context)].filter(Boolean).join(" ");
    const doing = operation === "create" && service ? "check on the new" : operation;
    return explainAwsError(thrown, `${doing} ${run.subject}`, status);
  }
  if (halt === "timeout") return explainTimeout(run, context, running, lastRead ?? thrown, !lastRead);
  return new OperationError(
    `The ${operation} of ${run.subject} was interrupted`,
    [rollback?.whyNot ?? "", running, whatNext(run, context)],
    { kind: "interrupted", cause: thrown },
  );
}

function withExtraTime(run: Run): Run {
  run.deadline.close();
  run.deadline = new Deadline(run.clock, EXTRA_TIME_MS);
  return run;
}

/** Finds out about an unknown write, and reads the service. If that fails, it gives why, and the last good read stands. */
async function readOnceMore(run: Run, { operation }: RunContext): Promise<Error | undefined> {
  let error: Error | undefined;
  try {
    for await (const _ of withExtraTime(run).polls(RETRY_READ_MS)) {
      try {
        await run.writes.confirm(run.deadline);
        if (run.service && !run.isDeleted) await run.read();
        // Before a create, a service of this name is someone else's.
        else if (operation !== "create") run.service ??= await run.describeActive();
        return undefined;
      } catch (thrown) {
        if (!(thrown instanceof AwsError)) throw thrown;
        error = thrown;
      }
    }
  } catch (thrown) {
    if (!(thrown instanceof Halt || thrown instanceof OperationError)) throw thrown;
    return thrown instanceof Halt ? (error ?? thrown) : thrown;
  }
  return error;
}

async function explainTimeout(
  run: Run,
  context: RunContext,
  running: string,
  lastError: Error | undefined,
  wasRead: boolean,
): Promise<OperationError> {
  const { rollout, subject, progress, service } = run;
  const seconds = run.timeoutMs / 1000;
  const limit = seconds % 60 === 0 ? `${seconds / 60}m` : `${seconds}s`;
  const summary =
    rollout && context.operation === "create"
      ? `The ${subject} is not steady yet after ${limit}`
      : `The ${context.operation} of ${subject} timed out after ${limit}`;
  const isNews = lastError instanceof AwsError && lastError.code !== "Stopped";
  const evidence = rollout && (await gatherEvidence(run, "id" in rollout ? rollout.id : undefined));

  let kind: ErrorKind | undefined;
  if (wasRead && !evidence?.hasFailedTasks) kind = "slow";
  else if (wasRead && evidence?.hasStoppedTasks && !service?.runningCount) kind = "tasks failed";
  return new OperationError(
    summary,
    [
      progress.lastStatus && `Last seen: ${progress.lastStatus}`,
      isNews ? `${lastError.action} had not succeeded: ${lastError.message}` : "",
      ...(evidence?.findings ?? []),
      running,
      evidence && kind === "tasks failed" && context.operation === "create"
        ? evidence.whatToDo
        : `${whatNext(run, context)} To allow more time, raise timeouts { ${context.operation} }.`,
    ],
    { kind, cause: lastError },
  );
}

function whatNext(run: Run, context: RunContext): string {
  const { rollout, service } = run;
  if (context.operation === "delete" && run.isDeleted)
    return "ECS has accepted the deletion and goes on draining the service. The next refresh removes it from state.";
  const isOver = rollout?.kind === "ecs" && service && rolloutStatus(rollout, service) !== "IN_PROGRESS";
  if (!rollout || isOver || run.writes.unknown) return `${whatWasDone(run, context)} Apply again to finish.`;
  const resume = "The deployment goes on in AWS, and the next apply resumes the wait.";
  if (rollout.kind === "codedeploy")
    return `To give it up instead of waiting:\n  ${commandsFor(rollout.id, run.aws.region).rollBack}\n${resume}`;
  if (!context.waits) return `${whatWasDone(run, context)} Apply again to finish.`;
  return context.operation === "create" ? "The deployment goes on in AWS." : resume;
}

function whatWasDone(run: Run, context: RunContext): string {
  if (run.writes.unknown) return unknownWrite(run, context);
  if (run.writes.anyDone) return "State holds the steps that were done.";
  // A create may be the second half of a replacement, whose first half did change something.
  if (context.operation === "create") return "No service was created.";
  return run.preparations.length > 0 ? "The service was not changed." : "Nothing was changed.";
}

function unknownWrite(run: Run, { operation }: RunContext): string {
  const cause = run.writes.unknown;
  if (!cause) return "";
  const whatNow =
    operation === "create"
      ? `If the service exists and the next plan does not have it in state, import it with the id ${quoted(importId(run.address))}.`
      : "The next plan shows what it did.";
  return `${describeUnknownWrite(cause)} ${whatNow}`;
}
