import type { Service } from "@aws-sdk/client-ecs";
import { OperationError } from "../../aws/operation-error.ts";
import type { Session } from "../../ecs/session.ts";
import type { Result, Snapshot } from "../../framework/resource.ts";
import { listed, quoted } from "../../framework/text.ts";
import { warning } from "../../terraform/diagnostic.ts";
import type { Diagnosed } from "../../terraform/provider.ts";
import type { ValueObject } from "../../terraform/value.ts";
import { addressOf, parseImportId } from "./address.ts";
import { checkLastDeployment } from "./deploy/last-deployment.ts";
import { findActive } from "./deploy/locate.ts";
import { lookUp } from "./deploy/lookup-cache.ts";
import { rememberRefreshed } from "./deploy/predecessor.ts";
import { findUnfinished } from "./deploy/unfinished.ts";
import { FIELD_NAMES, FIELDS } from "./fields/index.ts";
import { liveSpec, lookupsToAlign, specOf } from "./fields/specs.ts";
import { type Lookups, UNAVAILABLE } from "./lookups.ts";
import { remember, stateOf } from "./state/observe.ts";
import type { PrivateState } from "./state/private-state.ts";

/** One for the read that completes the import, one for the refresh of the first apply, one to outlast it. */
const REFRESHES_AFTER_IMPORT = 3;

export async function importService(session: Session, id: string): Promise<Snapshot<PrivateState>> {
  const address = parseImportId(id);
  if (!address) {
    throw new OperationError("Invalid import id", [
      `${quoted(id)} is neither "cluster/name" nor a service ARN that names its cluster. Nothing was imported.`,
      'Use an id such as "shop/cart", with "@eu-west-1" at the end for another region than the provider\'s.',
    ]);
  }
  const aws = await session.aws(address.region);
  const service = await findActive(aws, session.clock, address, { signal: session.stop });
  if (!service) {
    throw new OperationError("There is no such service to import", [
      `Cluster ${quoted(address.cluster)} in ${aws.region} has no active service ${quoted(address.name)}. Nothing was imported.`,
      `List its services with: aws ecs list-services --region ${aws.region} --cluster ${address.cluster}`,
    ]);
  }
  // hashicorp/aws compares the cluster as text, so the way back needs the user's likeliest form.
  const configured: ValueObject = address.account ? {} : { cluster: address.cluster };
  const state = stateOf(service, configured, {}, session.tags);
  return { state, privateState: { imported: REFRESHES_AFTER_IMPORT } };
}

export async function refresh(
  session: Session,
  prior: Snapshot<PrivateState>,
): Promise<Result<PrivateState>> {
  const { state, privateState: stored } = prior;
  if (session.unknownSettings.length > 0) {
    const detail = `${listed(session.unknownSettings)} in provider "ecs" will not be known until apply, so the plan cannot show drift.`;
    return { ...prior, diagnostics: [warning("ECS services were not refreshed", detail)] };
  }
  const address = addressOf(state);
  const aws = await session.aws(address.region);
  const limits = { signal: session.stop };
  const service = await findActive(aws, session.clock, address, limits);
  if (!service) return { ...prior, state: null, diagnostics: [] };

  rememberRefreshed(aws, address);
  const remembered: PrivateState = {
    ...remember(stored, service, state, session.tags),
    imported: (stored.imported ?? 1) - 1 || undefined,
    intent: undefined,
  };
  const observed = await observe(session, service, state, remembered);
  const refreshed = { aws, clock: session.clock, limits, address, service };
  const { pending, unrecorded } = await findUnfinished(
    refreshed,
    state,
    observed.state,
    stored,
    session.managedExternally,
  );
  const lastDeployment = await checkLastDeployment(session, refreshed, stored.lastDeployment);
  return {
    state: { ...observed.state, ...(pending && { deployment_status: pending.status }) },
    privateState: { ...remembered, rollout: pending?.rollout, unrecorded, lastDeployment },
    diagnostics: observed.diagnostics,
  };
}

async function observe(
  session: Session,
  service: Service,
  values: ValueObject,
  privateState: PrivateState,
): Promise<{ state: ValueObject } & Diagnosed> {
  const configured = specOf(values);
  const found = await lookUp(session, values, privateState, lookupsToAlign(liveSpec(service), configured));
  // Only CodeDeploy can have moved the service, even if its group has since been deleted.
  const lookups: Lookups = found.targetGroups?.length === 0 ? { ...found, targetGroups: UNAVAILABLE } : found;
  return {
    state: stateOf(service, values, lookups, session.tags),
    diagnostics: FIELD_NAMES.flatMap((name) => FIELDS[name].state?.warning?.(configured, lookups) || []),
  };
}
