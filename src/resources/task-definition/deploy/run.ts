import type { Aws } from "../../../aws/api.ts";
import { Deadline, Halt } from "../../../aws/deadline.ts";
import { AwsError } from "../../../aws/errors.ts";
import { explainAwsError } from "../../../aws/explain.ts";
import { OperationError } from "../../../aws/operation-error.ts";
import { describeUnknownWrite, EXTRA_TIME_MS, Writes } from "../../../aws/writes.ts";
import type { Session } from "../../../ecs/session.ts";
import { printable } from "../../../framework/text.ts";
import { DEFAULT_TIMEOUT_MS, type Operation } from "../../../framework/timeouts.ts";
import { type Diagnostic, error } from "../../../terraform/diagnostic.ts";
import { stringOf, type ValueObject } from "../../../terraform/value.ts";
import { describeTaskDefinition, regionOf } from "../address.ts";

/** One create, update or delete. */
export interface Run {
  readonly aws: Aws;
  readonly writes: Writes;
  readonly deadline: Deadline;
}

const IF_UNKNOWN: Readonly<Record<Operation, string>> = {
  create: "At worst the family has one spare revision, which nothing runs.",
  update:
    "State still names the revision that it had. At worst the family has one spare revision, which nothing runs.",
  delete: "The next plan shows what it did.",
};

/** Does `work`, and gives the error if it fails. By then every write whose effect shows has been recorded. */
export async function perform(
  session: Session,
  operation: Operation,
  values: ValueObject,
  work: (run: Run) => Promise<unknown>,
): Promise<Diagnostic[]> {
  const say = (text: string): void => session.showProgress(`${stringOf(values.family)}: ${printable(text)}`);
  let lastStatus = "";
  const status = (text: string): void => {
    if (text !== lastStatus) say(text);
    lastStatus = text;
  };
  const writes = new Writes(session.random, { say, status });
  const deadline = new Deadline(session.clock, DEFAULT_TIMEOUT_MS, session.stop);
  try {
    await work({ aws: await session.aws(regionOf(values)), writes, deadline });
    return [];
  } catch (thrown) {
    if (thrown instanceof OperationError) return [error(thrown.summary, thrown.detail)];
    if (!(thrown instanceof AwsError || thrown instanceof Halt)) throw thrown;
    const { halt } = deadline;
    await settle(session, writes);
    const { summary, detail } = explain(thrown, halt, operation, describeTaskDefinition(values), writes);
    return [error(summary, detail)];
  } finally {
    deadline.close();
  }
}

async function settle({ clock }: Session, writes: Writes): Promise<void> {
  if (!writes.unknown) return;
  const deadline = new Deadline(clock, EXTRA_TIME_MS);
  try {
    await writes.confirm(deadline);
  } catch (thrown) {
    if (!(thrown instanceof AwsError || thrown instanceof Halt)) throw thrown;
  } finally {
    deadline.close();
  }
}

function explain(
  thrown: AwsError | Halt,
  halt: Halt | undefined,
  operation: Operation,
  subject: string,
  writes: Writes,
): OperationError {
  // A create may be the second half of a replacement, whose first half did change something.
  let status = operation === "create" ? "No revision was registered." : "Nothing was changed.";
  if (writes.anyDone) status = "State holds the steps that were done.";
  if (writes.unknown) status = `${describeUnknownWrite(writes.unknown)} ${IF_UNKNOWN[operation]}`;
  if (thrown instanceof AwsError && !(halt && thrown.code === "Stopped"))
    return explainAwsError(thrown, `${operation} ${subject}`, status);
  const end =
    halt?.why === "interrupted" ? "was interrupted" : `timed out after ${DEFAULT_TIMEOUT_MS / 60_000}m`;
  return new OperationError(`The ${operation} of ${subject} ${end}`, [`${status} Apply again to finish.`]);
}
