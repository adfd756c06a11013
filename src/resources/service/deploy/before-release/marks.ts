// What a one-off task says of itself, so that any later apply can tell what it was for. This is a released format.

import { createHash } from "node:crypto";
import type { Task } from "@aws-sdk/client-ecs";
import { stableJson } from "../../../../framework/json.ts";

export function digest(value: unknown, length: number): string {
  return createHash("sha256").update(stableJson(value)).digest("hex").slice(0, length);
}

/** The same for all of a service's tasks. ECS takes 128 characters, and a name may have 255. */
export function startedBy(nameOrPrefix: string): string {
  const name =
    nameOrPrefix.length > 100 ? `${nameOrPrefix.slice(0, 100)}/${digest(nameOrPrefix, 16)}` : nameOrPrefix;
  return `ecsteady/${name}`;
}

/** What a task's `group` holds. Tags would need more permissions, and StopTask deletes them. */
export interface Marks {
  readonly release: string;
  readonly step: string;
}

export const groupOf = ({ release, step }: Marks): string => `before-release:${release}:${step}`;

export function marksOf({ group = "" }: Task): Marks {
  const [, release = "", step = ""] = group.split(":");
  return { release, step };
}

export const keyOf = ({ release, step }: Marks): string => `${release}:${step}`;
