import { containerPathsIn } from "../../ecs/definition/container-paths.ts";
import type { Session } from "../../ecs/session.ts";
import { isSet } from "../../framework/convert.ts";
import { defineResource } from "../../framework/resource.ts";
import { describeTaskDefinition } from "./address.ts";
import { applyCreate, applyDelete, applyUpdate } from "./deploy/apply.ts";
import { preflight } from "./deploy/preflight.ts";
import { announce } from "./plan/announce.ts";
import { planTaskDefinition } from "./plan/plan.ts";
import { importTaskDefinition, readTemplate, refresh } from "./read.ts";
import { RESOURCE_TYPE, TASK_DEFINITION_SCHEMA } from "./schema.ts";
import { PRIVATE_FORMAT, type PrivateState } from "./state/private-state.ts";
import { completeState } from "./state/upgrade.ts";
import { validateConfig } from "./validate.ts";

export const taskDefinitionResource = defineResource<Session, PrivateState>({
  type: RESOURCE_TYPE,
  schema: TASK_DEFINITION_SCHEMA,
  privateFormat: PRIVATE_FORMAT,
  describe: describeTaskDefinition,
  validate: validateConfig,
  upgrade: completeState,
  import: importTaskDefinition,
  read: refresh,
  async plan(session, config, prior, written) {
    const paths = containerPathsIn(session.managedExternally);
    const plan = planTaskDefinition({
      config,
      written,
      prior: prior?.state,
      privateState: prior?.privateState ?? {},
      region: isSet(config.region) ? undefined : await session.defaultRegion(),
      tags: session.tags,
      paths,
      template: prior && paths.length > 0 ? await readTemplate(session, prior) : undefined,
    });
    announce(session, plan, prior?.state);
    return {
      ...plan,
      diagnostics: [...plan.diagnostics, ...(await preflight(session, plan, config, prior?.state))],
    };
  },
  create: applyCreate,
  update: applyUpdate,
  delete: applyDelete,
});
