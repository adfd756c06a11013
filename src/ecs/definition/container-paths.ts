// The entries of `managed_externally` that name a value inside a container, such as "containers.app.image".

import type { ContainerDefinition } from "@aws-sdk/client-ecs";
import type { Definition } from "./definition.ts";
import { isSameDefinition } from "./normalize.ts";

export interface ContainerPath {
  readonly text: string;
  /** A container's name, or `*` for all. */
  readonly container: string;
  readonly member: "image" | "environment" | "dockerLabels";
  /** The name of the variable or label. */
  readonly key: string;
}

export const CONTAINER_PATH_FORMS = [
  "containers.NAME.image",
  "containers.NAME.environment.KEY",
  "containers.NAME.dockerLabels.KEY",
];

const PATH = /^containers\.(\*|[\w-]{1,255})\.(?:image|(environment|dockerLabels)\.(.+))$/s;

export function parseContainerPath(text: string): ContainerPath | undefined {
  const [, container, member, key = ""] = PATH.exec(text) ?? [];
  if (!container) return undefined;
  return {
    text,
    container,
    member: member === "environment" || member === "dockerLabels" ? member : "image",
    key,
  };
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
    return paths
      .filter((path) => isInContainer(path, container))
      .reduce((merged, path) => withValueOf(source, merged, path), container);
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

/** A variable or label that its owner has removed stays removed. */
function withValueOf(
  source: ContainerDefinition,
  container: ContainerDefinition,
  { member, key }: ContainerPath,
): ContainerDefinition {
  if (member === "image") return { ...container, image: source.image };
  if (member === "environment") {
    // ECS refuses a variable that has the name of a secret.
    if (container.secrets?.some(({ name }) => name === key)) return container;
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
