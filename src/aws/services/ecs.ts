import {
  CreateServiceCommand,
  DeleteServiceCommand,
  DeregisterTaskDefinitionCommand,
  DescribeClustersCommand,
  DescribeServiceDeploymentsCommand,
  DescribeServicesCommand,
  DescribeTaskDefinitionCommand,
  DescribeTasksCommand,
  ECSClient,
  ListServiceDeploymentsCommand,
  ListServicesCommand,
  ListTasksCommand,
  RegisterTaskDefinitionCommand,
  RunTaskCommand,
  StopServiceDeploymentCommand,
  StopTaskCommand,
  TagResourceCommand,
  UntagResourceCommand,
  UpdateServiceCommand,
} from "@aws-sdk/client-ecs";
import { idempotent, read, unrepeatable } from "../call.ts";

export const Client = ECSClient;
export const iamPrefix = "ecs";

// The token buckets that ECS documents for each account and region.
const SERVICE_WRITES = { burst: 50, perSecond: 5 };
const SERVICE_READS = { burst: 100, perSecond: 20 };
const TASKS = { burst: 100, perSecond: 20 };
const DEPLOYMENTS = { burst: 50, perSecond: 20 };
const CLUSTERS = { burst: 50, perSecond: 20 };
const TASK_DEFINITIONS = { burst: 50, perSecond: 20 };
const REGISTRATIONS = { burst: 20, perSecond: 1 };
/** The rate for Fargate, which is the lower one. */
const TASK_WRITES = { burst: 20, perSecond: 20 };
const TAGS = { burst: 20, perSecond: 10 };

const CREATE_OR_UPDATE = { replyHas: "service", alsoNeeds: ["iam:PassRole"] } as const;

export const calls = {
  // The caller's clientToken makes a second CreateService harmless. UpdateService takes none.
  createService: idempotent(CreateServiceCommand, SERVICE_WRITES, ["always"], CREATE_OR_UPDATE),
  updateService: unrepeatable(UpdateServiceCommand, SERVICE_WRITES, ["always"], CREATE_OR_UPDATE),
  deleteService: idempotent(DeleteServiceCommand, SERVICE_WRITES, ["always"]),
  describeServices: read(DescribeServicesCommand, SERVICE_READS, ["always"]),
  listServices: read(ListServicesCommand, SERVICE_READS, ["pipeline"]),
  tagResource: idempotent(TagResourceCommand, TAGS, ["always", "definitions"]),
  untagResource: idempotent(UntagResourceCommand, TAGS, ["always", "definitions"]),
  describeClusters: read(DescribeClustersCommand, CLUSTERS, ["capacity", "tasks"]),
  describeTaskDefinition: read(
    DescribeTaskDefinitionCommand,
    TASK_DEFINITIONS,
    ["definitions", "pipeline", "latest", "details", "tasks", "preflight"],
    { replyHas: "taskDefinition" },
  ),
  registerTaskDefinition: unrepeatable(
    RegisterTaskDefinitionCommand,
    REGISTRATIONS,
    ["definitions", "pipeline", "tasks"],
    {
      replyHas: "taskDefinition",
      alsoNeeds: ["ecs:TagResource", "iam:PassRole"],
    },
  ),
  deregisterTaskDefinition: idempotent(DeregisterTaskDefinitionCommand, REGISTRATIONS, ["definitions"]),
  listServiceDeployments: read(ListServiceDeploymentsCommand, DEPLOYMENTS, ["details", "rollback"]),
  describeServiceDeployments: read(DescribeServiceDeploymentsCommand, DEPLOYMENTS, ["details"]),
  stopServiceDeployment: idempotent(StopServiceDeploymentCommand, DEPLOYMENTS, ["rollback"]),
  listTasks: read(ListTasksCommand, TASKS, ["details", "tasks"]),
  describeTasks: read(DescribeTasksCommand, TASKS, ["details", "tasks"]),
  // The caller's clientToken makes a second RunTask harmless.
  runTask: idempotent(RunTaskCommand, TASK_WRITES, ["tasks"], {
    alsoNeeds: ["ecs:TagResource", "iam:PassRole"],
  }),
  stopTask: idempotent(StopTaskCommand, TASK_WRITES, ["tasks"]),
};
