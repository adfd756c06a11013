import { randomBytes } from "node:crypto";
import type { ErrorKind, OperationError } from "../../../aws/operation-error.ts";
import type { Session } from "../../../ecs/session.ts";
import { isSet } from "../../../framework/convert.ts";
import type { Snapshot } from "../../../framework/resource.ts";
import { quoted } from "../../../framework/text.ts";
import { warning } from "../../../terraform/diagnostic.ts";
import { stringOf, type ValueObject, withoutUnknowns } from "../../../terraform/value.ts";
import { beforeReleaseOf } from "../before-release.ts";
import { liveSpec, specOf } from "../fields/specs.ts";
import { managedFields } from "../managed-externally.ts";
import { hasStrategy } from "../spec.ts";
import { asPlanned, observeApply } from "../state/outcome.ts";
import { type Intent, NOTHING_TO_DO, type PrivateState } from "../state/private-state.ts";
import { type CreateJob, createService } from "./create.ts";
import { type Applied, applied, asError, perform, waits } from "./perform.ts";
import { describeDeleted, successorOf } from "./predecessor.ts";
import type { Run } from "./run.ts";

/** The ends of a waited first start that say nothing against the service. An error would taint it. */
const HARMLESS: readonly (ErrorKind | undefined)[] = ["interrupted", "superseded", "slow"];
const TAINTED =
  "Terraform marks the new service as tainted, so the next apply destroys it and creates another.";
const UNTAINT =
  "It may be sound, though. To keep it, run this with the resource's address, and the next apply resumes the wait:" +
  "\n  terraform untaint ADDRESS";

export async function applyCreate(
  session: Session,
  { state: plan, privateState: { intent = NOTHING_TO_DO } }: Snapshot<PrivateState>,
  config: ValueObject,
): Promise<Applied> {
  const name = stringOf(plan.name) ?? `${stringOf(plan.name_prefix)}${randomBytes(6).toString("hex")}`;
  const planned = { ...plan, name };
  const isPrefixed = isSet(plan.name_prefix);
  // Under name_prefix core destroys the old service after the create, so the new one has to work first.
  const wait = waits(plan, config) || isPrefixed;
  const job: CreateJob = {
    spec: specOf(planned),
    wait,
    beforeRelease: beforeReleaseOf(planned),
    successor: successorOf(session, planned),
    keepsCount:
      config.desired_count === null ||
      managedFields(plan, session.managedExternally).includes("desired_count"),
  };
  const { run, failure } = await perform(session, "create", planned, wait, (run) => createService(run, job));
  const result = createdState(
    session,
    run,
    planned,
    intent,
    wait,
    failure?.followedBy(describeDeleted(run.aws, job.successor)),
  );
  const notes = run.notes.map((note) =>
    warning(`Service ${quoted(name)} does not have what its pipeline had released`, note),
  );
  return { ...result, diagnostics: [...result.diagnostics, ...notes] };
}

function createdState(
  session: Session,
  run: Run,
  planned: ValueObject,
  intent: Intent,
  wait: boolean,
  failure: OperationError | undefined,
): Applied {
  const { service, rollout } = run;
  const isPrefixed = isSet(planned.name_prefix);
  if (failure && !service && run.writes.unknown && isPrefixed) {
    // No later apply could guess this name, and a service that has it is ours. If there is none, a refresh drops it.
    const note = "State holds that name as tainted, so the next apply replaces the service if it exists.";
    return applied(withoutUnknowns(planned), {}, asError(failure.followedBy(note)));
  }
  if (!service || run.isDeleted) return applied(null, {}, failure && asError(failure));

  const createdWith = hasStrategy(liveSpec(service)) ? "STRATEGY" : undefined;
  const { configured, configuredMembers, template } = intent;
  const fresh: Snapshot<PrivateState> = {
    state: {},
    privateState: { configured, configuredMembers, template, rollout, createdWith },
  };
  const { state, privateState } = observeApply(fresh, planned, service, session.tags);
  if (!failure) return applied(asPlanned(planned, state), privateState);
  if (isPrefixed || (wait && !HARMLESS.includes(failure.kind))) {
    const isBroken = failure.kind === "deployment failed" || failure.kind === "tasks failed";
    const note = isBroken ? TAINTED : `${TAINTED} ${UNTAINT}`;
    return applied(state, privateState, asError(failure.followedBy(note)));
  }
  const resumes = wait && failure.kind !== "superseded" ? ", and the next apply resumes the wait" : "";
  const { summary, detail } = failure.followedBy(`The service exists and is kept${resumes}.`);
  return applied(asPlanned(planned, state), privateState, warning(summary, detail));
}
