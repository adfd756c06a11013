import { randomBytes } from "node:crypto";
import { type ErrorKind, OperationError } from "../../../aws/operation-error.ts";
import type { Session } from "../../../ecs/session.ts";
import { defaultTagKeys } from "../../../ecs/tags.ts";
import { isSet } from "../../../framework/convert.ts";
import type { Result, Snapshot } from "../../../framework/resource.ts";
import { quoted } from "../../../framework/text.ts";
import { type Operation, timeoutMs } from "../../../framework/timeouts.ts";
import { type Diagnostic, error, warning } from "../../../terraform/diagnostic.ts";
import { stringOf, type ValueObject, withoutUnknowns } from "../../../terraform/value.ts";
import { addressOf } from "../address.ts";
import { beforeReleaseOf } from "../before-release.ts";
import { releaseOptionsOf } from "../code-deploy.ts";
import { fieldsWithEffect } from "../fields/index.ts";
import { liveSpec, normalizeSpec, specOf } from "../fields/specs.ts";
import { storedLookups } from "../lookups.ts";
import { containerPaths, managedFields } from "../managed-externally.ts";
import { waitsByDefault } from "../options.ts";
import { hasStrategy, isDaemon, withFields } from "../spec.ts";
import { asPlanned, observeApply, withPendingWork } from "../state/outcome.ts";
import {
  type Intent,
  type LastDeployment,
  NOTHING_TO_DO,
  type PrivateState,
  type Rollout,
} from "../state/private-state.ts";
import { conclude } from "./conclude.ts";
import { type CreateJob, createService } from "./create.ts";
import { deleteService } from "./delete.ts";
import { type LookupCache, lookupCacheOf } from "./lookup-cache.ts";
import { describeDeleted, successorOf } from "./predecessor.ts";
import { Run } from "./run.ts";
import { updateService } from "./update.ts";

type Applied = Result<PrivateState>;

const STEADY: Rollout = { kind: "steady" };
/** The ends of a waited first start that say nothing against the service. An error would taint it. */
const HARMLESS: readonly (ErrorKind | undefined)[] = ["interrupted", "superseded", "slow"];
const TAINTED =
  "Terraform marks the new service as tainted, so the next apply destroys it and creates another.";
const UNTAINT =
  "It may be sound, though. To keep it, run this with the resource's address, and the next apply resumes the wait:" +
  "\n  terraform untaint ADDRESS";

/** Does `work` within the operation's limits. However it ends, the run holds what is true. */
async function perform(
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

function waits(planned: ValueObject, config: ValueObject): boolean {
  return planned.wait_for_steady_state === true || waitsByDefault(config);
}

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

export async function applyUpdate(
  session: Session,
  { state: planned, privateState: stored }: Snapshot<PrivateState>,
  prior: ValueObject,
  config: ValueObject,
): Promise<Applied> {
  const { intent = NOTHING_TO_DO, ...privateState } = stored;
  const { fields, redeploy, resume, configured } = intent;
  const done: PrivateState = {
    configured,
    configuredMembers: intent.configuredMembers,
    template: intent.template,
    defaultTags: defaultTagKeys(session.tags),
    imported: undefined,
    rollout: undefined,
    unrecorded: undefined,
  };
  if (fields.length === 0 && !redeploy && !resume)
    return applied(asPlanned(planned, prior), { ...privateState, ...done });

  const after = normalizeSpec({ ...specOf(planned), ...intent.implied });
  const job = {
    change: { before: specOf(prior), after, fields, redeploy },
    lookups: storedLookups(privateState),
    wait: waits(planned, config),
    template: intent.template,
    fallback: privateState.rollout && privateState.template,
    lastDeploymentId: privateState.lastDeployment?.rollout.id,
    resumes: resume ? (privateState.rollout ?? privateState.unrecorded?.deployment ?? STEADY) : undefined,
    codeDeploy: releaseOptionsOf(planned),
    containerPaths: containerPaths(planned, session.managedExternally),
    beforeRelease: beforeReleaseOf(planned),
  };
  const { run, failure } = await perform(session, "update", planned, job.wait, (run, lookupCache) =>
    updateService(run, { ...job, lookupCache }),
  );
  const { service, rollout, redeployed } = run;
  if (!service) return applied(prior, privateState, failure && asError(failure));

  const deployed = fieldsWithEffect(intent, "restart");
  const last = !failure && deployed.length > 0 ? undefined : privateState.lastDeployment;
  const lastDeployment = lastDeploymentAfter(run, last, {
    fields: deployed,
    values: withFields({}, after, deployed),
  });
  const before = { state: prior, privateState: { ...privateState, lastDeployment } };
  const observed = observeApply(before, planned, service, session.tags);
  if (!failure) return applied(asPlanned(planned, observed.state), { ...observed.privateState, ...done });

  const hasFailed = failure.kind === "deployment failed" || failure.kind === "superseded";
  const partial = { intent, missed: observed.missed, rollout, hasFailed, redeployed };
  const pending = withPendingWork(observed, prior, partial);
  return applied(pending.state, { ...pending.privateState, ...run.learned }, asError(failure));
}

/** A new deployment takes the place of the last one, and is remembered until it is seen to succeed. */
function lastDeploymentAfter(
  run: Run,
  last: LastDeployment | undefined,
  change: Pick<LastDeployment, "fields" | "values">,
): LastDeployment | undefined {
  const rollout = run.rollout ?? run.unwaited;
  const isOpen = rollout?.kind === "codedeploy" || (rollout?.kind === "ecs" && !rollout.unrecorded);
  return isOpen && rollout.id !== last?.rollout.id ? { rollout, ...change } : last;
}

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

function applied(state: ValueObject | null, privateState: PrivateState, diagnostic?: Diagnostic): Applied {
  return { state, privateState, diagnostics: diagnostic ? [diagnostic] : [] };
}

function asError({ summary, detail }: OperationError): Diagnostic {
  return error(summary, detail);
}
