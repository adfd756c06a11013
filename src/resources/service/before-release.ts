// The `before_release` blocks: what they ask for, and what a plan says of them.

import { isDeepStrictEqual } from "node:util";
import type { ContainerOverride } from "@aws-sdk/client-ecs";
import type { Definition } from "../../ecs/definition/definition.ts";
import { isBareFamily } from "../../ecs/names.ts";
import { isSet } from "../../framework/convert.ts";
import type { Findings } from "../../framework/rules.ts";
import { counted, listed, quoted, suggestion } from "../../framework/text.ts";
import { error, warning } from "../../terraform/diagnostic.ts";
import { parseDuration } from "../../terraform/duration.ts";
import {
  blocksOf,
  isList,
  isWhollyKnown,
  stringMapOf,
  stringOf,
  type ValueObject,
} from "../../terraform/value.ts";
import type { Rule } from "./fields/field.ts";
import { specOf } from "./fields/specs.ts";
import type { LookupRequest } from "./lookups.ts";
import type { DesiredState } from "./plan/stages.ts";
import { controllerOf, type Spec } from "./spec.ts";

/** One block. */
export interface Step {
  readonly command: readonly string[];
  readonly container: string | undefined;
  readonly environment: Readonly<Record<string, string>>;
  readonly timeout: string | undefined;
}

export interface BeforeRelease {
  readonly steps: readonly Step[];
  readonly namePrefix: string | undefined;
}

/** RunTask's limit on the JSON of its overrides. */
const LONGEST_OVERRIDES = 8192;

export function beforeReleaseOf(values: ValueObject): BeforeRelease {
  return {
    steps: blocksOf(values.before_release).map(stepOf),
    namePrefix: stringOf(values.name_prefix),
  };
}

function stepOf({ command, container, environment, timeout }: ValueObject): Step {
  return {
    command: isList(command) ? command.filter((word) => typeof word === "string") : [],
    container: stringOf(container),
    environment: stringMapOf(environment),
    timeout: stringOf(timeout),
  };
}

export function overrideOf({ command, environment }: Step, container: string): ContainerOverride {
  const variables = Object.entries(environment).map(([name, value]) => ({ name, value }));
  return { name: container, command: [...command], ...(variables.length > 0 && { environment: variables }) };
}

/** The container that a step runs in, or why this revision has none. */
export function containerOf({ container }: Step, { containerDefinitions = [] }: Definition) {
  const names = containerDefinitions.map(({ name = "" }) => name);
  const essential = containerDefinitions
    .filter((each) => each.essential !== false)
    .map(({ name = "" }) => name);
  if (container && !names.includes(container)) {
    const problem = `The task definition has no container ${quoted(container)}, only ${listed(names.map(quoted))}.`;
    return { problem: problem + suggestion(container, names) };
  }
  if (container || essential.length === 1) return { name: container ?? essential[0] };
  return {
    problem: `${listed(essential.map(quoted))} are all essential. Set container to the one that runs the command.`,
  };
}

export const validateBeforeRelease: Rule = ({ values, spec }) =>
  blocksOf(values.before_release).flatMap((block, index) => {
    const step = stepOf(block);
    const invalid = (argument: string, detail: string) =>
      error("Invalid before_release", detail, ["before_release", index, argument]);
    const size = JSON.stringify({ containerOverrides: [overrideOf(step, step.container ?? "")] }).length;
    return [
      controllerOf(spec) === "EXTERNAL" &&
        error(
          "before_release needs the ECS or CODE_DEPLOY controller",
          "Under EXTERNAL, releases are made with task sets, so it would never run. Remove the block.",
          ["before_release", index],
        ),
      isList(block.command) &&
        (block.command.length === 0 || block.command.includes(null)) &&
        invalid(
          "command",
          'command must be a list of at least one string, such as ["bin/rails", "db:migrate"].',
        ),
      Object.hasOwn(step.environment, "") && invalid("environment", "A variable's name cannot be empty."),
      step.timeout !== undefined &&
        !((parseDuration(step.timeout) ?? 0) > 0) &&
        invalid("timeout", `${quoted(step.timeout)} is not a duration above zero, such as "90s" or "10m".`),
      size > LONGEST_OVERRIDES &&
        invalid(
          "command",
          `With environment, it is ${size} characters of JSON, and ECS takes ${LONGEST_OVERRIDES}. Put a script in the image.`,
        ),
    ];
  });

/** The revision whose containers the blocks have to name, if the plan changes either. */
export function revisionToCheck(
  { config, prior }: Pick<DesiredState, "config" | "prior">,
  spec: Spec,
): LookupRequest {
  const isNew =
    spec.task_definition !== specOf(prior).task_definition ||
    !isDeepStrictEqual(config.before_release, prior.before_release);
  return isSet(config.before_release) && spec.task_definition && isNew
    ? { revisions: { template: spec.task_definition } }
    : {};
}

/** For a plan's notice. A provider cannot see what is sensitive, so this never quotes a command. */
export function describeSteps({ before_release: blocks }: ValueObject): string {
  if (!isSet(blocks)) return "";
  const tasks = isList(blocks) ? counted(blocks.length, "one-off task") : "its one-off tasks";
  return `The apply will run before_release first: ${tasks} on the revision that it releases. It releases only after exit code 0.`;
}

/** Such a block fails the next release, so it is an error if this plan is certain to run it on `revision`. */
export function wrongContainers(
  config: ValueObject,
  revision: Definition | undefined,
  releases: boolean,
): Findings {
  // The same apply may give a bare family a revision that has the container.
  const report = releases && !isBareFamily(stringOf(config.task_definition)) ? error : warning;
  return blocksOf(config.before_release).map((block, index) => {
    const problem =
      revision && isWhollyKnown(block.container) && containerOf(stepOf(block), revision).problem;
    return (
      !!problem && report("before_release has no container to run in", problem, ["before_release", index])
    );
  });
}
