import { withoutOverriddenVariables } from "../../../ecs/definition/normalize.ts";
import { required, string } from "../../../framework/shape.ts";
import { parseContainers } from "../containers/parse.ts";
import { plannedContainers, storedForm } from "../containers/stored-form.ts";
import type { Field } from "./field.ts";

export const containerDefinitions: Field<"containerDefinitions", string> = {
  doc: "The containers, as a JSON list in the form that RegisterTaskDefinition takes.",
  shape: required(string()),
  member: "containerDefinitions",
  write: (text) => parseContainers(text).containers,
  read: storedForm,
  plan: (wanted, prior) =>
    storedForm(plannedContainers(withoutOverriddenVariables(wanted), prior?.containerDefinitions ?? [])),
};
