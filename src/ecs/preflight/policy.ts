// Which findings stop a release, by the provider's `preflight` setting.

import type { Session } from "../session.ts";
import type { Missing } from "./need.ts";

export type Stops = (finding: Missing) => boolean;

export const RELEASE_ANYWAY = 'set preflight = "warn" in the provider block to release it as it is';

/**
 * Under "auto" a release stops only for what cannot come right by itself. Teams push a service's first image after
 * they create it, and the same apply may be making a secret or a log group. What ECS refuses fails in any case.
 */
export function stopsRelease({ preflight }: Session, hasRunningTasks: boolean): Stops {
  return ({ kind }) =>
    preflight === "error" ||
    (preflight === "auto" && (kind === "refusal" || (kind === "image" && hasRunningTasks)));
}
