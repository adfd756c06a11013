import { controllerOf } from "../../service/spec.ts";
import { type Diagnostic, error } from "../../terraform/diagnostic.ts";
import type { ValueObject } from "../../terraform/value.ts";
import { ARGUMENTS } from "../schema.ts";

import { CONFIG_RULES } from "./config-rules.ts";
import { SERVICE_RULES } from "./service-rules.ts";
import { shapeFaults } from "./shapes.ts";
import { applyRules, type Rule, View } from "./view.ts";

/** Everything that the configuration alone shows AWS would refuse. */
export function validateConfig(config: ValueObject): Diagnostic[] {
  return [
    ...Object.entries(ARGUMENTS).flatMap(([name, { shape }]) => shapeFaults(shape, config[name], [name])),
    ...applyRules([...CONFIG_RULES, ...SERVICE_RULES], new View(config)),
  ];
}

/** Only a plan knows the controller of a service whose configuration leaves it out. */
const taskDefinition: Rule = (view) => [
  view.lacks("task_definition") &&
    view.knows("deployment_controller") &&
    controllerOf(view.spec) !== "EXTERNAL" &&
    error(
      "The service has no task definition",
      "Set task_definition. Only the EXTERNAL controller goes without.",
      ["task_definition"],
    ),
];

/** What AWS would refuse in a planned service, once defaults and values that are left alone have joined in. */
export function validatePlanned(values: ValueObject): Diagnostic[] {
  return applyRules([...SERVICE_RULES, taskDefinition], new View(values));
}
