import type { Deployment, Service, TaskSet } from "@aws-sdk/client-ecs";
import type { Live } from "./fields/field.ts";

const NO_CAPACITY = { launchType: undefined, capacityProviderStrategy: undefined };
/** A service's first deployment is created together with it. */
const SAME_MOMENT_MS = 1000;

export function primaryDeployment(service: Service | undefined): Deployment | undefined {
  return service?.deployments?.find(({ status }) => status === "PRIMARY");
}

export function primaryTaskSet(service: Service): TaskSet | undefined {
  return service.taskSets?.find(({ status }) => status === "PRIMARY");
}

/** When the deployment that a service is on began, or 0 if that is still its first. */
export function releasedAt(service: Service): number {
  const at = Number((primaryTaskSet(service) ?? primaryDeployment(service))?.createdAt ?? 0);
  return at - Number(service.createdAt) > SAME_MOMENT_MS ? at : 0;
}

export function liveParts(service: Service): Live {
  const taskSet = service.deploymentController?.type === "CODE_DEPLOY" ? primaryTaskSet(service) : undefined;
  const hasCapacity = taskSet?.launchType ?? taskSet?.capacityProviderStrategy;
  return {
    service,
    deployment: primaryDeployment(service),
    running: { ...service, ...(hasCapacity && NO_CAPACITY), ...taskSet },
  };
}
