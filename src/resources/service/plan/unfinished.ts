import { UNKNOWN } from "../../../terraform/value.ts";
import {
  deployingFields,
  FIELDS,
  fieldsWithEffect,
  REVISION_FIELDS,
  withAlternatives,
} from "../fields/index.ts";
import type { Lookups } from "../lookups.ts";
import { waitsByDefault } from "../options.ts";
import type { FieldName } from "../spec.ts";
import type { DesiredState, Diff } from "./stages.ts";

/** What this apply does about a rollout that no apply has seen succeed. It is certain to change the fields `changed`. */
export function unfinishedWork(
  desired: DesiredState,
  changed: readonly FieldName[],
  lookups: Lookups,
): Diff["unfinished"] {
  const { prior, config, managed, ignoreChanges } = desired;
  const { rollout, unrecorded, configured = [] } = desired.privateState;
  const mayBeOn = (name: string): boolean => config[name] === true || config[name] === UNKNOWN;
  const waits = mayBeOn("wait_for_steady_state") || waitsByDefault(config);
  const status = prior.deployment_status;
  const isUnfinished = status === "FAILED" || status === "IN_PROGRESS";
  const work = status === "FAILED" ? "retry" : "resume";
  if (rollout?.kind === "unstarted") return mayBeOn("force_new_deployment") ? "retry" : undefined;
  if (rollout) return isUnfinished && (waits || rollout.kind === "codedeploy") ? work : undefined;
  // A deployment that this apply starts takes the place of any other.
  if (!waits || fieldsWithEffect({ fields: changed }, "restart").length > 0) return undefined;

  // A hard stop saves nothing, and leaves a service that is not steady on the values that the configuration asks for.
  const external = withAlternatives([...managed, ...ignoreChanges]);
  const isOurs = (name: FieldName): boolean =>
    !external.includes(name) &&
    !FIELDS[name].plan?.isOthersDeployment?.(desired, lookups) &&
    (!desired.ignored.includes(name) || configured.includes(name));
  const fields = (unrecorded?.fields ?? []).filter((name) => isOurs(name) && !changed.includes(name));
  if (isUnfinished && deployingFields(fields, mayBeOn("force_new_deployment")).length > 0) return work;
  // Switching the wait on is no way to pass over a deployment that an earlier apply did not wait for.
  const startsWaiting =
    mayBeOn("wait_for_steady_state") && prior.wait_for_steady_state !== true && REVISION_FIELDS.every(isOurs);
  const scales = fieldsWithEffect({ fields }, "scale").length > 0;
  return scales || (isUnfinished && startsWaiting) ? "resume" : undefined;
}
