import type { Aws, CodeDeployCalls, EcsCalls } from "./api.ts";
import type { Clock } from "./clock.ts";
import { type Api, callOf, Operation } from "./operation.ts";
import type { CodeDeploySenders } from "./sdk/codedeploy.ts";
import type { EcsSenders } from "./sdk/ecs.ts";
import { ServiceReader } from "./service-reader.ts";
import { TokenBucket } from "./token-bucket.ts";

/** The buckets that ECS documents for each account and region. */
function ecsBuckets(clock: Clock) {
  const bucket = (burst: number, perSecond: number) => new TokenBucket({ burst, perSecond }, clock);
  return {
    serviceWrites: bucket(50, 5),
    serviceReads: bucket(100, 20),
    tasks: bucket(100, 20),
    deployments: bucket(50, 20),
    clusters: bucket(50, 20),
    taskDefinitions: bucket(50, 20),
    tags: bucket(20, 10),
  };
}

export function ecsIn(api: Api<EcsSenders>): Pick<Aws, "ecs" | "describeService"> {
  const { serviceWrites, serviceReads, tasks, deployments, clusters, taskDefinitions, tags } = ecsBuckets(
    api.context.clock,
  );
  const ecs: EcsCalls = {
    // The caller's clientToken makes a second CreateService harmless. UpdateService takes none.
    createService: callOf(api, "CreateService", {
      effect: "idempotent",
      bucket: serviceWrites,
      replyHas: "service",
    }),
    updateService: callOf(api, "UpdateService", {
      effect: "unrepeatable",
      bucket: serviceWrites,
      replyHas: "service",
    }),
    deleteService: callOf(api, "DeleteService", { effect: "idempotent", bucket: serviceWrites }),
    tagResource: callOf(api, "TagResource", { effect: "idempotent", bucket: tags }),
    untagResource: callOf(api, "UntagResource", { effect: "idempotent", bucket: tags }),
    stopServiceDeployment: callOf(api, "StopServiceDeployment", {
      effect: "idempotent",
      bucket: deployments,
    }),
    describeClusters: callOf(api, "DescribeClusters", { effect: "read", bucket: clusters }),
    describeTaskDefinition: callOf(api, "DescribeTaskDefinition", {
      effect: "read",
      bucket: taskDefinitions,
      replyHas: "taskDefinition",
    }),
    listServiceDeployments: callOf(api, "ListServiceDeployments", { effect: "read", bucket: deployments }),
    describeServiceDeployments: callOf(api, "DescribeServiceDeployments", {
      effect: "read",
      bucket: deployments,
    }),
    listTasks: callOf(api, "ListTasks", { effect: "read", bucket: tasks }),
    describeTasks: callOf(api, "DescribeTasks", { effect: "read", bucket: tasks }),
  };
  const reader = new ServiceReader(
    new Operation(api, "DescribeServices", { effect: "read", bucket: serviceReads }),
    api.context,
  );
  return { ecs, describeService: (cluster, name, limits) => reader.read(cluster, name, limits) };
}

export function codeDeployIn(api: Api<CodeDeploySenders>): CodeDeployCalls {
  // CodeDeploy documents no rates: start from ECS's usual ones, and let throttles correct them.
  const bucket = new TokenBucket({ burst: 50, perSecond: 20 }, api.context.clock);
  const read = { effect: "read", bucket } as const;
  return {
    createDeployment: callOf(api, "CreateDeployment", {
      effect: "unrepeatable",
      bucket,
      replyHas: "deploymentId",
    }),
    stopDeployment: callOf(api, "StopDeployment", { effect: "idempotent", bucket }),
    getDeployment: callOf(api, "GetDeployment", { ...read, replyHas: "deploymentInfo" }),
    listDeployments: callOf(api, "ListDeployments", read),
    getApplicationRevision: callOf(api, "GetApplicationRevision", { ...read, replyHas: "revision" }),
    listApplications: callOf(api, "ListApplications", read),
    batchGetApplications: callOf(api, "BatchGetApplications", read),
    listDeploymentGroups: callOf(api, "ListDeploymentGroups", read),
    batchGetDeploymentGroups: callOf(api, "BatchGetDeploymentGroups", read),
  };
}
