// Where and how a one-off task runs. RunTask takes nothing from a service, so all of it is restated.

import type {
  RunTaskRequest,
  ServiceVolumeConfiguration,
  TaskVolumeConfiguration,
} from "@aws-sdk/client-ecs";
import { shortName } from "../../../../ecs/names.ts";
import type { Revision } from "../../../../ecs/revisions.ts";
import type { Session } from "../../../../ecs/session.ts";
import { allTags, type Tags, withoutReservedTags } from "../../../../ecs/tags.ts";
import { pairsOf } from "../../../../framework/json.ts";
import { hasStrategy, runsOnFargate, type Spec } from "../../spec.ts";
import { TASK_DELAYS } from "../delays.ts";
import type { Run } from "../run.ts";

export async function baseRequest(run: Run, revision: Revision, spec: Spec): Promise<RunTaskRequest> {
  const {
    network_configuration: network,
    placement_constraints: constraints = [],
    volume_configuration: volumes = [],
  } = spec;
  const tags = pairsOf(tagsOf(run.session, revision, spec));
  return {
    cluster: run.address.cluster,
    taskDefinition: revision.arn,
    ...capacityOf(await withClusterDefault(run, spec)),
    ...(network && { networkConfiguration: { awsvpcConfiguration: network } }),
    ...(constraints.length > 0 && { placementConstraints: constraints }),
    ...(volumes.length > 0 && { volumeConfigurations: volumes.map(volumeOf) }),
    ...(spec.enable_ecs_managed_tags && { enableECSManagedTags: true }),
    ...(spec.propagate_tags === "TASK_DEFINITION" && { propagateTags: "TASK_DEFINITION" }),
    ...(tags.length > 0 && { tags }),
  };
}

/** What decides which hosts a task can reach, and so which database it migrates. */
export function placeOf(request: RunTaskRequest): unknown[] {
  const { subnets, securityGroups = [] } = request.networkConfiguration?.awsvpcConfiguration ?? {};
  const providers = request.capacityProviderStrategy?.map(({ capacityProvider }) => capacityProvider).sort();
  const network = subnets
    ? [subnets.toSorted(), securityGroups.toSorted()]
    : [request.launchType, providers, request.placementConstraints];
  return [shortName(request.cluster ?? ""), network, request.volumeConfigurations];
}

export function defaultTags({ tags }: Session): Tags {
  return allTags({}, tags) ?? {};
}

/** A policy may demand the default tags on all that an apply makes. A more specific value wins, as on the service. */
function tagsOf(session: Session, revision: Revision, spec: Spec): Tags {
  const ofService = withoutReservedTags(spec.tags ?? {});
  const defaults = defaultTags(session);
  if (spec.propagate_tags === "SERVICE") return { ...defaults, ...ofService };
  const all = { ...defaults, ...ofService, ...(spec.propagate_tags === "TASK_DEFINITION" && revision.tags) };
  return Object.fromEntries(Object.entries(all).filter(([key]) => Object.hasOwn(defaults, key)));
}

/** Left to ECS, the cluster's default could be Spot. */
async function withClusterDefault(run: Run, spec: Spec): Promise<Spec> {
  if (spec.launch_type || hasStrategy(spec)) return spec;
  const request = { clusters: [run.address.cluster] };
  const { clusters } = await run.retryDuring(TASK_DELAYS, () =>
    run.aws.ecs.describeClusters(request, run.limits),
  );
  return { ...spec, capacity_provider_strategy: clusters?.[0]?.defaultCapacityProviderStrategy };
}

/** Spot could stop a migration halfway. The launch type needs no FARGATE provider on the cluster. */
function capacityOf(spec: Spec): Partial<RunTaskRequest> {
  if (runsOnFargate(spec)) return { launchType: "FARGATE", platformVersion: spec.platform_version };
  if (hasStrategy(spec)) return { capacityProviderStrategy: spec.capacity_provider_strategy };
  return { launchType: spec.launch_type };
}

function volumeOf({ name, managedEBSVolume: volume }: ServiceVolumeConfiguration): TaskVolumeConfiguration {
  const tagSpecifications = volume?.tagSpecifications?.map(({ propagateTags, ...rest }) =>
    propagateTags === "SERVICE" ? rest : { ...rest, propagateTags },
  );
  return { name, managedEBSVolume: volume && { ...volume, tagSpecifications } };
}
