import { randomBytes } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { conclude } from "../deploy/conclude.ts";
import { createService } from "../deploy/create.ts";
import { deleteService } from "../deploy/delete.ts";
import { type Failure, LaunchTypeFailure, RolloutFailure } from "../deploy/failure.ts";
import type { Lookups } from "../deploy/lookups.ts";
import { Run } from "../deploy/run.ts";
import { updateService } from "../deploy/update.ts";
import { releaseOptionsOf } from "../resource/code-deploy.ts";
import { NOTHING_TO_DO } from "../resource/plan/plan.ts";
import { addressOf } from "../resource/state/address.ts";
import { type Memory, readMemory, rememberedFacts, writeMemory } from "../resource/state/memory.ts";
import { learn } from "../resource/state/observe.ts";
import {
  missedFields,
  REDEPLOY_ARGUMENTS,
  stateAfterApply,
  stateAfterSuccess,
} from "../resource/state/outcome.ts";
import { defaultTagKeys } from "../resource/tags.ts";
import { type Operation, timeoutMs } from "../resource/timeouts.ts";
import { isSet, specOf } from "../resource/values.ts";
import { controllerOf, hasStrategy, isDaemon, settle } from "../service/spec.ts";
import { type Diagnostic, error, warning } from "../terraform/diagnostic.ts";
import type { ApplyRequest, Diagnosed, Instance } from "../terraform/provider.ts";
import { pick, textOf, type ValueObject } from "../terraform/value.ts";
import type { Session } from "./session.ts";

type Applied = Instance & Diagnosed;

export async function apply(
  session: Session,
  { prior, planned, privateData }: ApplyRequest,
): Promise<Applied> {
  const memory = readMemory(privateData);
  if (prior && planned) return update(session, prior, planned, memory);
  if (planned) return create(session, planned, memory);
  return prior ? destroy(session, prior, memory) : { state: null, privateData, diagnostics: [] };
}

/** Does `work` within the operation's limits. However it ends, the run holds what is true. */
async function perform(
  session: Session,
  operation: Operation,
  values: ValueObject,
  work: (run: Run, lookups: Lookups) => Promise<void>,
): Promise<{ run: Run; failure?: Failure }> {
  const address = addressOf(values);
  const { aws, lookups } = await session.regionOf(address);
  const { clock, showProgress: report } = session.host;
  const run = new Run({
    aws,
    clock,
    address,
    report,
    stop: session.stop,
    timeoutMs: timeoutMs(values, operation),
  });
  try {
    await work(run, lookups);
    return { run };
  } catch (thrown) {
    const rollsBackOnInterrupt = operation === "update" && values.sigint_rollback === true;
    return { run, failure: await conclude(run, thrown, { operation, rollsBackOnInterrupt }) };
  } finally {
    run.close();
  }
}

async function create(session: Session, plan: ValueObject, { intent }: Memory): Promise<Applied> {
  const isPrefixed = isSet(plan.name_prefix);
  const name = textOf(plan.name) ?? `${textOf(plan.name_prefix)}${randomBytes(6).toString("hex")}`;
  const planned = { ...plan, name };
  const spec = specOf(planned);
  // Under name_prefix core destroys the old service next, so this one has to work first.
  const wait = isPrefixed || plan.wait_for_steady_state === true;
  const { run, failure } = await perform(session, "create", planned, (run) => createService(run, spec, wait));

  const { service, rollout } = run;
  if (!service)
    return { state: null, privateData: writeMemory({}), diagnostics: failure ? [asError(failure)] : [] };
  const isOnStrategy = controllerOf(spec) !== "EXTERNAL" && (hasStrategy(spec) || !service.launchType);
  const known: Memory = {
    configured: intent?.configured ?? [],
    rollout,
    createdWith: isOnStrategy ? "STRATEGY" : undefined,
  };
  const memory = learn(known, service, spec, session.tags);
  const live = stateAfterApply(null, planned, {
    service,
    facts: rememberedFacts(memory),
    tags: session.tags,
  });
  const privateData = writeMemory(memory);
  if (failure && (isPrefixed || failure instanceof RolloutFailure)) {
    return {
      state: live,
      privateData,
      diagnostics: [asError(failure, "The new service is tainted, so the next apply replaces it.")],
    };
  }
  // An error would taint the service, and the next apply would destroy one that may only be slow.
  const diagnostics = failure
    ? [warning(failure.summary, `${failure.detail}\n\nThe service exists and is kept.`)]
    : [];
  const status = rollout && { deployment_status: "IN_PROGRESS" };
  return { state: stateAfterSuccess(planned, { ...live, ...status }), privateData, diagnostics };
}

async function update(
  session: Session,
  prior: ValueObject,
  planned: ValueObject,
  stored: Memory,
): Promise<Applied> {
  const { intent = NOTHING_TO_DO, ...memory } = stored;
  const applied: Memory = {
    ...memory,
    configured: intent.configured,
    defaultTags: defaultTagKeys(session.tags),
    imported: undefined,
    rollout: undefined,
  };
  if (intent.fields.length === 0 && !intent.redeploy && !intent.resume) {
    return { state: stateAfterSuccess(planned, prior), privateData: writeMemory(applied), diagnostics: [] };
  }

  const after = settle({ ...specOf(planned), ...intent.capacity });
  const change = { before: specOf(prior), after, fields: intent.fields, redeploy: intent.redeploy };
  const facts = rememberedFacts(memory);
  const wait = planned.wait_for_steady_state === true;
  const { run, failure } = await perform(session, "update", planned, (run, lookups) => {
    run.rollout = intent.resume ? memory.rollout : undefined;
    return updateService(run, { change, facts, wait, lookups, codeDeploy: releaseOptionsOf(planned) });
  });

  const { service } = run;
  if (!service)
    return { state: prior, privateData: writeMemory(memory), diagnostics: failure ? [asError(failure)] : [] };
  const live = stateAfterApply(prior, planned, { service, facts, tags: session.tags });
  if (!failure) {
    const privateData = writeMemory(learn(applied, service, after, session.tags));
    return { state: stateAfterSuccess(planned, live), privateData, diagnostics: [] };
  }

  // A redeployment that did not happen stays owed: by its arguments if they changed, or else by the rollout.
  const hasFailed = failure instanceof RolloutFailure;
  const undone = intent.redeploy && (!run.redeployed || hasFailed) ? pick(prior, REDEPLOY_ARGUMENTS) : {};
  const isOwedByArguments = Object.keys(undone).some(
    (name) => !isDeepStrictEqual(prior[name], planned[name]),
  );
  const started = run.rollout ?? (run.redeployed ? undefined : memory.rollout);
  const rollout =
    started && started.kind !== "steady" && isOwedByArguments ? { ...started, forced: false } : started;
  const missed = missedFields(service, planned, facts);
  const remembered: Memory = {
    ...memory,
    rollout,
    configured: [
      ...new Set([
        ...(memory.configured ?? []),
        ...intent.configured.filter((name) => !missed.includes(name)),
      ]),
    ],
    ...(failure instanceof LaunchTypeFailure && { createdWith: service.launchType ?? "STRATEGY" }),
  };
  const status = run.rollout && { deployment_status: hasFailed ? "FAILED" : "IN_PROGRESS" };
  return {
    state: { ...live, ...undone, ...status },
    privateData: writeMemory(remembered),
    diagnostics: [asError(failure)],
  };
}

async function destroy(session: Session, prior: ValueObject, memory: Memory): Promise<Applied> {
  const job = { force: prior.force_delete === true, isDaemon: isDaemon(specOf(prior)) };
  const { run, failure } = await perform(session, "delete", prior, (run) => deleteService(run, job));
  const privateData = writeMemory(memory);
  if (!failure) return { state: null, privateData, diagnostics: [] };
  const desiredCount = job.isDaemon ? undefined : run.service?.desiredCount;
  const state = { ...prior, ...(desiredCount !== undefined && { desired_count: desiredCount }) };
  return { state, privateData, diagnostics: [asError(failure)] };
}

function asError(failure: Failure, afterword?: string): Diagnostic {
  return error(failure.summary, afterword ? `${failure.detail}\n\n${afterword}` : failure.detail);
}
