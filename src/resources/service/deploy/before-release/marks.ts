// What a one-off task says of itself, so that any other apply can tell what it is for. This is a released format.

import { createHash, randomBytes } from "node:crypto";
import type { Task } from "@aws-sdk/client-ecs";
import { stableJson } from "../../../../framework/json.ts";

export function digest(value: unknown, length = 16): string {
  return createHash("sha256").update(stableJson(value)).digest("hex").slice(0, length);
}

/** The same for all of a service's tasks. ECS takes 128 characters, and a name may have 255. */
export function startedBy(nameOrPrefix: string): string {
  const name =
    nameOrPrefix.length > 100 ? `${nameOrPrefix.slice(0, 100)}/${digest(nameOrPrefix)}` : nameOrPrefix;
  return `ecsteady/${name}`;
}

/** What a task's `group` holds. Tags would need more permissions. */
export interface Marks {
  /** The revision that is being released, where it runs, and the steps that come before this one. */
  readonly release: string;
  /** The container, the command and its variables. */
  readonly command: string;
}

/** The random end makes each request unlike any other, so ECS never answers it with another attempt's task. */
export function newGroup({ release, command }: Marks): string {
  return `before-release:${release}:${command}:${randomBytes(8).toString("hex")}`;
}

export function marksOf({ group = "" }: Task): Partial<Marks> {
  const [kind, release, command] = group.split(":");
  return kind === "before-release" ? { release, command } : {};
}
