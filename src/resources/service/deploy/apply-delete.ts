import type { Session } from "../../../ecs/session.ts";
import type { Snapshot } from "../../../framework/resource.ts";
import { specOf } from "../fields/specs.ts";
import { isDaemon } from "../spec.ts";
import { observeApply } from "../state/outcome.ts";
import type { PrivateState } from "../state/private-state.ts";
import { deleteService } from "./delete.ts";
import { type Applied, applied, asError, perform } from "./perform.ts";

export async function applyDelete(
  session: Session,
  { state: prior, privateState }: Snapshot<PrivateState>,
): Promise<Applied> {
  const job = { force: prior.force_delete === true, isDaemon: isDaemon(specOf(prior)) };
  const { run, failure } = await perform(session, "delete", prior, false, (run) => deleteService(run, job));
  if (!failure) return applied(null, {});
  const before: Snapshot<PrivateState> = { state: prior, privateState };
  const left = run.service ? observeApply(before, prior, run.service, session.tags) : before;
  return applied(left.state, left.privateState, asError(failure));
}
