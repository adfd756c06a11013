import { routeOf } from "../../service/change.ts";
import { hasShortArn, parseArn } from "../../service/names.ts";
import { quoted } from "../../service/words.ts";
import { type Diagnostic, error } from "../../terraform/diagnostic.ts";
import { isWhollyKnown, textOf, type ValueObject } from "../../terraform/value.ts";
import { validatePlanned } from "../validate/index.ts";
import { isSet } from "../values.ts";
import type { Decision } from "./decide.ts";
import type { PlanContext } from "./plan.ts";

export function unknownManagedRefusal(config: ValueObject): Diagnostic[] {
  if (isWhollyKnown(config.managed_externally)) return [];
  const detail =
    "It decides what the plan may change, so it cannot wait for the apply. " +
    "Build it from variables and locals, not from attributes of resources that do not exist yet.";
  return [error("managed_externally is not known yet", detail, ["managed_externally"])];
}

export function regionRefusals(config: ValueObject, region: string | undefined): Diagnostic[] {
  const clusterRegion = parseArn(textOf(config.cluster))?.region;
  if (!region || !clusterRegion || clusterRegion === region) return [];
  const detail =
    `The cluster is in ${clusterRegion}, but the service would be in ${region}. ` +
    `Set region = ${quoted(clusterRegion)} in provider "ecs" or on the service.`;
  return [error("The cluster is in another region", detail, ["cluster"])];
}

/** Why an update cannot go ahead. The plan of a replacement's new service is judged on its own. */
export function updateRefusals(
  decision: Decision,
  planned: ValueObject,
  context: PlanContext,
  isReplaced: boolean,
): Diagnostic[] {
  const always = [...unknownManagedRefusal(decision.config), ...strayRegion(decision, context)];
  if (isReplaced || decision.change.fields.length === 0) return always;
  return [...always, ...newFaults(decision, planned), ...taskSetFaults(decision), ...untaggable(decision)];
}

/** A provider block that lacks the old one's region must not read as a wish to move the service. */
function strayRegion({ prior, config }: Decision, { region }: PlanContext): Diagnostic[] {
  const stored = textOf(prior.region);
  if (isSet(config.region) || !stored || !region || stored === region) return [];
  const detail =
    `${textOf(prior.id)} is in ${stored}, but provider "ecs" is set up for ${region}. Nothing was changed.\n\n` +
    `Set region = "${stored}" in the provider block. To replace the service with one in ${region}, set region on the service itself.`;
  return [error("The provider is set up for another region", detail)];
}

/** A fault that the live service already has is evidently one that AWS allows. */
function newFaults({ prior }: Decision, planned: ValueObject): Diagnostic[] {
  const tolerated = validatePlanned(prior).map(({ detail }) => detail);
  return validatePlanned(planned).filter(({ detail }) => !tolerated.includes(detail));
}

function taskSetFaults({ change, unknown }: Decision): Diagnostic[] {
  const names = change.fields.filter(
    (name) => routeOf(name, change) === "task-set" && !unknown.includes(name),
  );
  return names.map((name) =>
    error(
      `${name} belongs to the task set`,
      `Under the EXTERNAL controller, ECS does not change ${name} on the service. ` +
        "Change it on aws_ecs_task_set and remove it here, which leaves the service as it is.",
      [name],
    ),
  );
}

function untaggable({ prior, change, unknown }: Decision): Diagnostic[] {
  const arn = textOf(prior.id) ?? "";
  if (!change.fields.includes("tags") || unknown.includes("tags") || !hasShortArn(arn)) return [];
  const detail =
    `${arn} is in the old ARN format, which ECS cannot tag. Move the service to the long format ` +
    '(see "Migrate an Amazon ECS short service ARN" in the developer guide), or add "tags" to managed_externally.';
  return [error("This service cannot be tagged", detail, ["tags"])];
}
