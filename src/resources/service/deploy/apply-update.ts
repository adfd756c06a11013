import type { Session } from "../../../ecs/session.ts";
import { defaultTagKeys } from "../../../ecs/tags.ts";
import type { Snapshot } from "../../../framework/resource.ts";
import type { ValueObject } from "../../../terraform/value.ts";
import { beforeReleaseOf } from "../before-release.ts";
import { releaseOptionsOf } from "../code-deploy.ts";
import { fieldsWithEffect } from "../fields/index.ts";
import { normalizeSpec, specOf } from "../fields/specs.ts";
import { storedLookups } from "../lookups.ts";
import { containerPaths } from "../managed-externally.ts";
import { withFields } from "../spec.ts";
import { asPlanned, observeApply, withPendingWork } from "../state/outcome.ts";
import {
  type LastDeployment,
  NOTHING_TO_DO,
  type PrivateState,
  type Rollout,
} from "../state/private-state.ts";
import { type Applied, applied, asError, perform, waits } from "./perform.ts";
import type { Run } from "./run.ts";
import { updateService } from "./update.ts";

const STEADY: Rollout = { kind: "steady" };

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
