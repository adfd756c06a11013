// What the plan shows of one task definition.
import type { Definition } from "../../ecs/definition/definition.ts";
import { withoutOverriddenVariables } from "../../ecs/definition/normalize.ts";
import { shortName } from "../../ecs/names.ts";
import { parseContainers } from "../../resources/task-definition/containers/parse.ts";
import { FIELD_NAMES, FIELDS } from "../../resources/task-definition/fields/index.ts";
import { definitionIn } from "../../resources/task-definition/fields/values.ts";
import {
  isList,
  isObject,
  isWhollyKnown,
  stringOf,
  UNKNOWN,
  type Value,
  type ValueObject,
} from "../../terraform/value.ts";
import type { Configuration } from "../input/configuration.ts";
import type { ResourceChange } from "../input/resource-change.ts";

/** The members of a volume that hashicorp/aws plans as unknown when they are omitted. */
const COMPUTED_IN_VOLUME = ["configure_at_launch", "driver", "scope"];

export function registers({ action, after }: ResourceChange): boolean {
  return action === "create" || action === "replace" || (action === "update" && after.arn === UNKNOWN);
}

/** The ARN of the revision that the apply deregisters. A delete reads `skip_destroy` from the old state. */
export function deregistered({ action, before, isOnEcsteady }: ResourceChange): string | undefined {
  // ecsteady spares a revision that track_latest found, and the plan does not say whether this is one.
  const isSpared = before.skip_destroy === true || (isOnEcsteady && before.track_latest === true);
  return (action === "replace" || action === "delete") && !isSpared ? stringOf(before.arn) : undefined;
}

/** `family:revision`, unless it would give away what is sensitive. */
export function revisionName({ sensitive }: ResourceChange, arn: Value | undefined): string | null {
  const text = stringOf(arn);
  return text && !sensitive.includes("family") && !sensitive.includes("arn") ? shortName(text) : null;
}

/** The planned values, with null where they are unknown only because the configuration leaves them to AWS. */
export function plannedValues(change: ResourceChange, configuration: Configuration): ValueObject {
  const { address, action, after, forcedBy, isOnEcsteady } = change;
  if (isOnEcsteady) return after;
  const isOmitted = (name: string): boolean => {
    // A value that is really unknown forces a replacement.
    if (action === "replace") return !forcedBy.includes(name);
    const block = configuration.resource(address);
    return !!block && !(name in block.expressions);
  };
  const omitted = FIELD_NAMES.filter(
    (name) => FIELDS[name]?.isKeptWhenOmitted && after[name] === UNKNOWN && isOmitted(name),
  );
  return {
    ...after,
    ...Object.fromEntries(omitted.map((name) => [name, null])),
    volume: withoutComputed(after.volume ?? null),
  };
}

function withoutComputed(value: Value): Value {
  if (isList(value)) return value.map(withoutComputed);
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([name, inner]) => [
      name,
      inner === UNKNOWN && COMPUTED_IN_VOLUME.includes(name) ? null : withoutComputed(inner),
    ]),
  );
}

export interface Content {
  /** Containers that cannot be read count as unknown: a newer hashicorp/aws may take more than we do. */
  readonly values: ValueObject;
  readonly definition: Definition;
  readonly unknown: readonly string[];
  /** Whether `definition` holds all there is, with nothing unknown and no key that ECS may have added since. */
  readonly isComplete: boolean;
}

export function contentOf(all: ValueObject): Content {
  const { container_definitions: text, ...rest } = all;
  const { containers, errors, ignoredKeys } = parseContainers(stringOf(text) ?? "");
  const isRead = errors.length === 0;
  const values: ValueObject = isRead ? all : { ...all, container_definitions: UNKNOWN };
  const unknown = FIELD_NAMES.filter((name) => !isWhollyKnown(values[name]));
  return {
    values,
    definition: withoutOverriddenVariables(
      definitionIn(rest, { family: undefined, containerDefinitions: isRead ? containers : undefined }),
    ),
    unknown,
    isComplete: unknown.length === 0 && ignoredKeys.length === 0,
  };
}
