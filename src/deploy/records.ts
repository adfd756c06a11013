import type { ServiceDeployment, ServiceDeploymentBrief } from "@aws-sdk/client-ecs";
import type { Aws, Limits } from "../aws/api.ts";
import { type Address, shortName } from "../service/names.ts";
import { optional } from "./settling.ts";

/** ECS's record of deployment `ecs-svc/N`, which outlives the deployment but can appear late. */
export async function findRecord(
  aws: Aws,
  { cluster, name }: Address,
  deploymentId: string,
  limits: Limits,
): Promise<ServiceDeploymentBrief | undefined> {
  const listed = await optional(aws.ecs.listServiceDeployments({ cluster, service: name }, limits));
  return listed?.serviceDeployments?.find(
    ({ targetServiceRevisionArn = "" }) => shortName(targetServiceRevisionArn) === shortName(deploymentId),
  );
}

export async function describeRecord(
  aws: Aws,
  { serviceDeploymentArn = "" }: ServiceDeploymentBrief,
  limits: Limits,
): Promise<ServiceDeployment | undefined> {
  const input = { serviceDeploymentArns: [serviceDeploymentArn] };
  return (await optional(aws.ecs.describeServiceDeployments(input, limits)))?.serviceDeployments?.[0];
}

export function isUnfinished(record: ServiceDeploymentBrief | undefined): boolean {
  return record?.status === "PENDING" || record?.status === "IN_PROGRESS";
}

export function hasFailed(record: ServiceDeploymentBrief | undefined): boolean {
  return record?.status !== undefined && record.status !== "SUCCESSFUL" && !isUnfinished(record);
}
