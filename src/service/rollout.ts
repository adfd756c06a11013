import type { Service } from "@aws-sdk/client-ecs";
import { primaryDeployment, primaryTaskSet } from "./live.ts";

export type DeploymentStatus = "IN_PROGRESS" | "COMPLETED" | "FAILED";

export interface EcsRollout {
  readonly kind: "ecs";
  readonly id: string;
  /** The deployment that was PRIMARY before, and is again after a rollback. */
  readonly previous?: string;
  /** No field shows that this rollout is owed, so its failure must be remembered. */
  readonly forced: boolean;
}

export interface CodeDeployRollout {
  readonly kind: "codedeploy";
  readonly id: string;
  /** Of what it releases, to tell whether a later apply still wants it. */
  readonly digest: string;
  readonly forced: boolean;
  /** The old tasks hold a subnet or security group that was removed, so they must end too. */
  readonly drains: boolean;
}

/** Work that an apply has not seen finish. */
export type Rollout =
  | EcsRollout
  | CodeDeployRollout
  /** A write that started no deployment. */
  | { readonly kind: "steady" }
  /** A forced deployment that could not be started, after the change that called for it was made. */
  | { readonly kind: "unstarted" };

/** Whether the service runs exactly what it should, whoever deployed it. */
export function isSteady(service: Service): boolean {
  if (service.deploymentController?.type === "EXTERNAL") return true;
  const taskSet = primaryTaskSet(service);
  if (taskSet)
    return taskSet.stabilityStatus === "STEADY_STATE" && taskSet.runningCount === service.desiredCount;
  const [only, ...others] = service.deployments ?? [];
  if (!only || others.length > 0) return false;
  return (only.rolloutState ?? "COMPLETED") === "COMPLETED" && service.runningCount === service.desiredCount;
}

/** The status of the service's latest deployment, whoever started it. */
export function statusOf(service: Service): DeploymentStatus {
  return primaryDeployment(service)?.rolloutState ?? (isSteady(service) ? "COMPLETED" : "IN_PROGRESS");
}

/** "displaced" is rolled back or superseded; "absent" may be either of those, or a stale read. */
export type Standing = DeploymentStatus | "displaced" | "absent";

export function standingOf(rollout: EcsRollout, service: Service): Standing {
  const ours = service.deployments?.find(({ id }) => id === rollout.id);
  if (!ours) return "absent";
  return ours.status === "PRIMARY" ? statusOf(service) : "displaced";
}

export function wasRolledBack(rollout: EcsRollout, service: Service): boolean {
  const primary = primaryDeployment(service);
  const ours = service.deployments?.find(({ id }) => id === rollout.id);
  return primary !== ours && (primary?.id === rollout.previous || ours?.rolloutState === "FAILED");
}
