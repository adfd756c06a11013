import * as applications from "./applications.ts";
import * as deployments from "./deployments.ts";
import * as groups from "./groups.ts";
import { tagOperations } from "./tagging.ts";

export const codeDeployOperations = { ...applications, ...deployments, ...groups, ...tagOperations };
