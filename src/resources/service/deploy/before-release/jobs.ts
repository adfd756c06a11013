// From the blocks of a service to the requests for their tasks.

import type { ContainerDefinition } from "@aws-sdk/client-ecs";
import { OperationError } from "../../../../aws/operation-error.ts";
import { type Definition, definitionOf } from "../../../../ecs/definition/definition.ts";
import { byName, normalDefinition } from "../../../../ecs/definition/normalize.ts";
import type { Revision } from "../../../../ecs/revisions.ts";
import { quoted } from "../../../../framework/text.ts";
import { containerOf, overrideOf, type Step } from "../../before-release.ts";
import type { Spec } from "../../spec.ts";
import type { Run } from "../run.ts";
import { explainDenial, revisionToRun } from "./copy.ts";
import { jobFamily } from "./job-definition.ts";
import { digest } from "./marks.ts";
import type { Job } from "./queue.ts";
import { baseRequest, placeOf } from "./request.ts";

/** A job, and how it compares with those of the other services in this apply. */
export interface ComparedJob extends Job {
  /** Equal if one task can stand for both: the same steps so far, on an equal revision, in the same place. */
  readonly sameTask: string;
  /** Equal if both seem to do the same to the same database, so that they must not overlap. */
  readonly sameWork: string;
}

const SHELL = /(^|\/)(a|ba|da|z)?sh$/;

/** Whatever can refuse a step does so here, before the first one runs. */
export async function jobsOf(
  run: Run,
  steps: readonly Step[],
  revision: Revision,
  spec: Spec,
): Promise<ComparedJob[]> {
  const definition = definitionOf(revision.description);
  const checked = steps.map((step) => {
    const {
      name = "",
      image,
      environment,
      environmentFiles,
      secrets,
    } = requireContainer(run, step, definition);
    // Another tag of the same repository most likely migrates the same database.
    const settings = [
      image?.replace(/[:@][^/]*$/, ""),
      byName(environment),
      environmentFiles,
      byName(secrets),
    ];
    return { name, settings, timeout: step.timeout, override: overrideOf(step, name) };
  });
  const base = await baseRequest(run, revision, spec);
  const place = placeOf(base);
  const containers = new Set(checked.map(({ name }) => name)).size;

  const jobs: ComparedJob[] = [];
  for (const [index, { name, settings, timeout, override }] of checked.entries()) {
    const taskDefinition = await revisionToRun(run, revision, name, containers).catch((thrown: unknown) => {
      throw explainDenial(thrown, run, jobFamily(definition.family ?? ""));
    });
    const earlier = checked.slice(0, index).map((step) => step.override);
    jobs.push({
      label: steps.length > 1 ? `before_release ${index + 1} of ${steps.length}` : "before_release",
      container: name,
      timeout,
      mark: digest([revision.arn, place, earlier, override]),
      request: { ...base, taskDefinition, overrides: { containerOverrides: [override] } },
      sameTask: digest([normalDefinition(definition), place, earlier, override, timeout]),
      sameWork: digest([settings, override.command, override.environment]),
    });
  }
  return jobs;
}

function requireContainer(run: Run, step: Step, definition: Definition): ContainerDefinition {
  const { name, problem = "" } = containerOf(step, definition);
  const container = definition.containerDefinitions?.find((each) => each.name === name);
  if (!container) {
    throw new OperationError(`before_release of ${run.subject} has no container to run in`, [
      problem,
      "Correct that and apply again.",
    ]);
  }
  if (dropsArguments(container, step)) {
    throw new OperationError(
      `before_release of ${run.subject} would run only the first word of its command`,
      [
        `The entryPoint of container ${quoted(name ?? "")} is a shell with -c, which takes one string and ignores the rest.`,
        'Write the command as one string, such as ["bin/rails db:migrate"], and apply again.',
      ],
    );
  }
  return container;
}

/** `sh -c bin/rails db:migrate` prints the usage of bin/rails, and exits with 0. */
function dropsArguments({ entryPoint = [] }: ContainerDefinition, { command }: Step): boolean {
  const [script = "", ...rest] = command;
  const [shell = "", ...flags] = entryPoint.slice(entryPoint.findIndex((word) => SHELL.test(word)));
  const takesScript = SHELL.test(shell) && /^-[a-z]*c[a-z]*$/.test(flags.at(-1) ?? "");
  return takesScript && rest.length > 0 && !script.includes("$");
}
