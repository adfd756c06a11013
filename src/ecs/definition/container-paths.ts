// The entries of `managed_externally` that name a value inside a container, such as "containers.app.image".

import type { ContainerDefinition } from "@aws-sdk/client-ecs";
import { stringsOf, type Value } from "../../terraform/value.ts";
import type { Definition } from "./definition.ts";
import { CONTAINER } from "./members.ts";
import { isSameDefinition } from "./normalize.ts";

type Member = Exclude<keyof typeof CONTAINER, "name">;

export interface ContainerPath {
  readonly text: string;
  /** A container's name, or `*` for all. */
  readonly container: string;
  readonly member: Member;
  /** The name of one variable or label, or "" for the whole member. */
  readonly key: string;
}

export const CONTAINER_PATH_FORMS = [
  "containers.NAME.MEMBER",
  "containers.NAME.environment.KEY",
  "containers.NAME.dockerLabels.KEY",
];

/** The name is what matches a container of the template with one that runs. */
const isMember = (name: string): name is Member => name !== "name" && Object.hasOwn(CONTAINER, name);

export const CONTAINER_MEMBERS = Object.keys(CONTAINER).filter(isMember);

const PATH = /^containers\.(\*|[\w-]{1,255})\.(\w+)(?:\.(.+))?$/s;

export function parseContainerPath(text: string): ContainerPath | undefined {
  const [, container, member = "", key = ""] = PATH.exec(text) ?? [];
  const takesKey = member === "environment" || member === "dockerLabels";
  return container && isMember(member) && (takesKey || !key) ? { text, container, member, key } : undefined;
}

/** The container paths among the entries of a `managed_externally`. */
export function containerPathsIn(list: Value | undefined): ContainerPath[] {
  return stringsOf(list).flatMap((text) => parseContainerPath(text) ?? []);
}

export function isInContainer({ container }: ContainerPath, { name }: ContainerDefinition): boolean {
  return container === "*" || container === name;
}

/** The template, with the value at each path as the running revision has it. A new container keeps the template's. */
export function withRunningValues(
  template: Definition,
  running: Definition,
  paths: readonly ContainerPath[],
): Definition {
  const containerDefinitions = template.containerDefinitions?.map((container) => {
    const source = running.containerDefinitions?.find(({ name }) => name === container.name);
    if (!source) return container;
    const merged = paths
      .filter((path) => isInContainer(path, container))
      .reduce((sum, path) => withValueOf(source, sum, path), container);
    return withoutClashes(merged, container);
  });
  return { ...template, containerDefinitions };
}

/** Whether a revision differs from the template at these paths alone. */
export function followsTemplate(
  template: Definition,
  revision: Definition,
  paths: readonly ContainerPath[],
): boolean {
  return isSameDefinition(withRunningValues(template, revision, paths), revision);
}

/** A member, variable or label that its owner has removed stays removed. */
function withValueOf(
  source: ContainerDefinition,
  container: ContainerDefinition,
  { member, key }: ContainerPath,
): ContainerDefinition {
  if (!key) return { ...container, [member]: source[member] };
  if (member === "environment") {
    const environment = [
      ...(container.environment ?? []).filter(({ name }) => name !== key),
      ...(source.environment ?? []).filter(({ name }) => name === key),
    ];
    return { ...container, environment };
  }
  const labels = [
    ...Object.entries(container.dockerLabels ?? {}).filter(([name]) => name !== key),
    ...Object.entries(source.dockerLabels ?? {}).filter(([name]) => name === key),
  ];
  return { ...container, dockerLabels: labels.length > 0 ? Object.fromEntries(labels) : undefined };
}

/** ECS refuses a name that is both a variable and a secret. It stays the one that the template makes it. */
function withoutClashes(merged: ContainerDefinition, template: ContainerDefinition): ContainerDefinition {
  const has = (list: readonly { name?: string }[] | undefined, wanted: string | undefined): boolean =>
    !!list?.some(({ name }) => name === wanted);
  const secrets = merged.secrets?.filter(
    ({ name }) => has(template.secrets, name) || !has(merged.environment, name),
  );
  return { ...merged, secrets, environment: merged.environment?.filter(({ name }) => !has(secrets, name)) };
}
