import { AwsError } from "../aws/errors.ts";
import { Failure } from "../deploy/failure.ts";
import { explainAwsError } from "../deploy/refusal.ts";
import { RESOURCE_TYPE, SERVICE_SCHEMA } from "../resource/schema.ts";
import { NewerFormatError } from "../resource/state/memory.ts";
import { upgradeState } from "../resource/state/upgrade.ts";
import { validateConfig } from "../resource/validate/index.ts";
import { quoted } from "../service/words.ts";
import { type Diagnostic, error } from "../terraform/diagnostic.ts";
import type { Diagnosed, Instance, MoveRequest, Resource } from "../terraform/provider.ts";
import { textOf, type ValueObject } from "../terraform/value.ts";
import { apply } from "./apply.ts";
import { plan } from "./plan.ts";
import { importService, refresh } from "./read.ts";
import type { Session } from "./session.ts";

const NO_DATA = new Uint8Array();

export function serviceResource(session: () => Session): Resource {
  return {
    schema: SERVICE_SCHEMA,
    validate: (config) => ({ diagnostics: validateConfig(config) }),
    upgrade: upgradeState,
    move,
    import: (id) =>
      importService(session(), id).catch((thrown: unknown) => ({
        state: null,
        privateData: NO_DATA,
        diagnostics: diagnose(thrown, `import ${quoted(id)}`),
      })),
    read: (state, privateData) =>
      refresh(session(), state, privateData).catch((thrown: unknown) => ({
        state,
        privateData,
        diagnostics: diagnose(thrown, `read ${subject(state)}`),
      })),
    plan: (request) =>
      plan(session(), request).catch((thrown: unknown) => ({
        state: request.prior,
        privateData: request.privateData,
        requiresReplace: [],
        legacyTypeSystem: false,
        diagnostics: diagnose(thrown, `plan ${subject(request.prior ?? request.config)}`),
      })),
    apply: (request) =>
      apply(session(), request).catch((thrown: unknown) => ({
        state: request.prior,
        privateData: request.privateData,
        diagnostics: diagnose(thrown, `apply ${subject(request.prior ?? request.planned)}`),
      })),
  };
}

function move({
  sourceProvider,
  sourceType,
  version,
  rawState,
  privateData,
}: MoveRequest): Instance & Diagnosed {
  if (sourceType === RESOURCE_TYPE) return { ...upgradeState(version, rawState), privateData };
  const detail = `Only an ${RESOURCE_TYPE} can move here, not ${sourceType} from ${sourceProvider}. Correct the moved block.`;
  return { state: null, privateData, diagnostics: [error("This resource cannot be moved", detail)] };
}

function subject(values: ValueObject | null): string {
  const name = textOf(values?.name);
  return name ? `service ${quoted(name)}` : "the service";
}

/** For what goes wrong before anything is written. Anything else is a bug, which the plugin layer reports. */
function diagnose(thrown: unknown, doing: string): Diagnostic[] {
  if (thrown instanceof NewerFormatError) return [error("State from a newer provider", thrown.message)];
  const failure =
    thrown instanceof AwsError ? explainAwsError(thrown, doing, "Nothing was changed.") : thrown;
  if (failure instanceof Failure) return [error(failure.summary, failure.detail)];
  throw thrown;
}
