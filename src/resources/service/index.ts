import type { Session } from "../../ecs/session.ts";
import { isSet } from "../../framework/convert.ts";
import { defineResource } from "../../framework/resource.ts";
import { describeService } from "./address.ts";
import { applyCreate } from "./deploy/apply-create.ts";
import { applyDelete } from "./deploy/apply-delete.ts";
import { applyUpdate } from "./deploy/apply-update.ts";
import { hasNoName } from "./fields/identity.ts";
import type { PlanInput } from "./plan/stages.ts";
import { planExisting, planNew } from "./planning.ts";
import { importService, refresh } from "./read.ts";
import { RESOURCE_TYPE, SERVICE_SCHEMA } from "./schema.ts";
import { PRIVATE_FORMAT, type PrivateState } from "./state/private-state.ts";
import { completeState } from "./state/upgrade.ts";
import { validateConfig } from "./validate.ts";

export const serviceResource = defineResource<Session, PrivateState>({
  type: RESOURCE_TYPE,
  schema: SERVICE_SCHEMA,
  privateFormat: PRIVATE_FORMAT,
  describe: describeService,
  validate: validateConfig,
  upgrade: completeState,
  import: importService,
  read: refresh,
  async plan(session, config, prior, written, replaced) {
    const region = isSet(config.region) ? undefined : await session.defaultRegion();
    const input: PlanInput = {
      prior: prior?.state ?? {},
      privateState: prior?.privateState ?? replaced ?? {},
      config,
      written,
      region,
      tags: session.tags,
      inherited: session.managedExternally,
    };
    // For `ignore_changes = all`, some cores send the prior state with every computed attribute nulled.
    if (prior && hasNoName(config)) return { ...prior, replace: [], diagnostics: [] };

    return prior ? planExisting(session, input) : planNew(session, input);
  },
  create: applyCreate,
  update: applyUpdate,
  delete: applyDelete,
});
