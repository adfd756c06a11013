import type { Deployment, Service } from "@aws-sdk/client-ecs";
import { shortName } from "../../../ecs/names.ts";
import { primaryDeployment, releasedAt } from "../live.ts";
import { describeStage, findRecord, hasStages } from "./records.ts";
import type { Run } from "./run.ts";

/** How long reads must agree that the deployment has ended. A stale one may be from before it began. */
const ENDED_MS = 2000;

/**
 * Waits while someone else's deployment goes through its stages and hooks. Ours would supersede it, and so release an
 * image that has not been approved or has not finished baking.
 */
export async function awaitOthersDeployment(
  run: Run,
  ownIds: readonly (string | undefined)[],
): Promise<void> {
  let seenAt: number | undefined;
  for await (const elapsed of run.polls()) {
    const deployment = stagedDeployment(seenAt === undefined ? run.current : await run.read());
    if (!deployment || ownIds.includes(deployment.id)) {
      if (seenAt === undefined || elapsed - seenAt >= ENDED_MS) return;
      continue;
    }
    seenAt = elapsed;
    const { id = "", taskDefinition = "" } = deployment;
    const record = await run.optional((limits) => findRecord(run, id, limits));
    const { text, command } = await describeStage(run, record);
    run.progress.status(
      `waiting for someone else's deployment ${id} of ${shortName(taskDefinition)}${text}`,
      command,
    );
  }
}

/** The deployment that is going through stages or hooks, or baking under alarms. A first one or a rollback is not. */
export function stagedDeployment(service: Service): Deployment | undefined {
  const { deploymentController, deploymentConfiguration, deployments = [], desiredCount = 0 } = service;
  const primary = primaryDeployment(service);
  if ((deploymentController?.type ?? "ECS") !== "ECS" || primary?.rolloutState !== "IN_PROGRESS")
    return undefined;
  const isBaking = deploymentConfiguration?.alarms?.enable && (primary.runningCount ?? 0) >= desiredCount;
  const isNewest = deployments.every(({ createdAt }) => Number(createdAt) <= Number(primary.createdAt));
  const isLater = deployments.length > 1 || releasedAt(service) > 0;
  return (hasStages(service) || isBaking) && isNewest && isLater ? primary : undefined;
}
