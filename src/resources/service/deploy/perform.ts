import { OperationError } from "../../../aws/operation-error.ts";
import type { Session } from "../../../ecs/session.ts";
import type { Result } from "../../../framework/resource.ts";
import { type Operation, timeoutMs } from "../../../framework/timeouts.ts";
import { type Diagnostic, error } from "../../../terraform/diagnostic.ts";
import type { ValueObject } from "../../../terraform/value.ts";
import { addressOf } from "../address.ts";
import { waitsByDefault } from "../options.ts";
import type { PrivateState } from "../state/private-state.ts";
import { conclude } from "./conclude.ts";
import { type LookupCache, lookupCacheOf } from "./lookup-cache.ts";
import { Run } from "./run.ts";

export type Applied = Result<PrivateState>;

/** Does `work` within the operation's limits. However it ends, the run holds what is true. */
export async function perform(
  session: Session,
  operation: Operation,
  values: ValueObject,
  waits: boolean,
  work: (run: Run, lookupCache: LookupCache) => Promise<void>,
): Promise<{ run: Run; failure?: OperationError }> {
  const address = addressOf(values);
  const aws = await session.aws(address.region);
  const run = new Run(session, aws, address, timeoutMs(values, operation));
  try {
    await work(run, lookupCacheOf(aws, session.stop));
    return { run };
  } catch (thrown) {
    const rollsBackOnInterrupt = operation === "update" && values.sigint_rollback === true;
    const context = { operation, waits, rollsBackOnInterrupt };
    const failure = await conclude(run, thrown, context);
    return { run, failure: withNotes(failure, run) };
  } finally {
    run.deadline.close();
  }
}

/** Adds what was done and found on the way, before the last paragraph, which says what to do. */
function withNotes(failure: OperationError, { preparations, warnings }: Run): OperationError {
  const found = warnings.map((warning) => `\n- ${warning}`).join("");
  const notes = [preparations.join("\n"), found && `Preflight had found:${found}`];
  const paragraphs = failure.paragraphs.filter(Boolean).toSpliced(-1, 0, ...notes);
  return new OperationError(failure.summary, paragraphs, failure);
}

export function waits(planned: ValueObject, config: ValueObject): boolean {
  return planned.wait_for_steady_state === true || waitsByDefault(config);
}

export function applied(
  state: ValueObject | null,
  privateState: PrivateState,
  diagnostic?: Diagnostic,
): Applied {
  return { state, privateState, diagnostics: diagnostic ? [diagnostic] : [] };
}

export function asError({ summary, detail }: OperationError): Diagnostic {
  return error(summary, detail);
}
