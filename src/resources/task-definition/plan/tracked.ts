// With `track_latest`, state holds a pipeline's latest release. That is no diff where the pipeline owns what differs.
import { followsTemplate } from "../../../ecs/definition/container-paths.ts";
import { isWhollyKnown, pick, UNKNOWN, type ValueObject } from "../../../terraform/value.ts";
import { FIELD_NAMES } from "../fields/index.ts";
import { definitionIn, holds } from "../fields/values.ts";
import type { PlanInput } from "./input.ts";

/**
 * The stored containers, if the configuration is still the template that they follow. Any edit, even of the image, is
 * registered as it is written: the provider block's paths are for services, and this definition may have none.
 */
export function trackedContainers(desired: ValueObject, { prior, template, paths }: PlanInput): ValueObject {
  if (!prior || !template || !followsTemplate(template, definitionIn(prior, template), paths)) return {};
  if (!FIELD_NAMES.every((name) => isWhollyKnown(desired[name]))) return { container_definitions: UNKNOWN };
  return holds(template, definitionIn(desired, template)) ? pick(prior, ["container_definitions"]) : {};
}
