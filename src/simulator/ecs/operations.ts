import * as capacityProviders from "./capacity-providers.ts";
import * as clusters from "./clusters.ts";
import { CreateService } from "./create-service.ts";
import * as serviceDeployments from "./service-deployments.ts";
import { DeleteService, DescribeServices, ListServices } from "./services.ts";
import * as tagging from "./tagging.ts";
import * as taskDefinitions from "./task-definitions.ts";
import * as taskSets from "./task-sets.ts";
import * as tasks from "./tasks.ts";
import { UpdateService } from "./update-service.ts";

export const ecsOperations = {
  CreateService,
  UpdateService,
  DeleteService,
  DescribeServices,
  ListServices,
  ...capacityProviders,
  ...clusters,
  ...serviceDeployments,
  ...tagging,
  ...taskDefinitions,
  ...taskSets,
  ...tasks,
};
