import type { Service } from "@aws-sdk/client-ecs";
import type { Aws, Limits } from "../aws/api.ts";
import type { Address } from "../service/names.ts";
import { type EcsRollout, isSteady, type Rollout, standingOf, wasRolledBack } from "../service/rollout.ts";
import { getDeployment, isPrimary, statusOfRelease } from "./codedeploy/deployments.ts";
import { findRecord, isUnfinished } from "./records.ts";
import { isDeclined } from "./settling.ts";

/** Undefined when nothing is owed: the rollout succeeded, or its failure shows as a difference in some field. */
export type Owed = "IN_PROGRESS" | "FAILED" | undefined;

/** What became of a rollout that an earlier apply did not see succeed. */
export async function whatIsOwed(
  aws: Aws,
  address: Address,
  service: Service,
  rollout: Rollout,
  limits: Limits,
): Promise<Owed> {
  if (rollout.kind === "unstarted") return "FAILED";
  if (rollout.kind === "steady") return isSteady(service) ? undefined : "IN_PROGRESS";
  if (rollout.kind === "ecs") return owedByEcs(aws, address, service, rollout, limits);
  try {
    const status = statusOfRelease(rollout, await getDeployment(aws, rollout.id, limits));
    const showsInNoField = rollout.forced || isPrimary(rollout.id, service);
    return status === "IN_PROGRESS" || (status === "FAILED" && showsInNoField) ? status : undefined;
  } catch (thrown) {
    if (!isDeclined(thrown)) throw thrown;
    return thrown.code === "DeploymentDoesNotExistException" ? undefined : "IN_PROGRESS";
  }
}

async function owedByEcs(
  aws: Aws,
  address: Address,
  service: Service,
  rollout: EcsRollout,
  limits: Limits,
): Promise<Owed> {
  const standing = standingOf(rollout, service);
  if (standing === "COMPLETED") return undefined;
  if (standing === "IN_PROGRESS" || standing === "FAILED") return standing;
  if (standing === "absent" && isUnfinished(await findRecord(aws, address, rollout.id, limits)))
    return "IN_PROGRESS";
  return rollout.forced && wasRolledBack(rollout, service) ? "FAILED" : undefined;
}
