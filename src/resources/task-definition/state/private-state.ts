// The keys here are a released format. A new one is optional, and none is ever renamed.

import * as v from "valibot";
import { type PrivateFormat, recorded } from "../../../framework/private-state.ts";
import type { Snapshot } from "../../../framework/resource.ts";
import { stringOf } from "../../../terraform/value.ts";
import { withoutRevision } from "../address.ts";

const strings = v.pipe(v.array(v.string()), v.readonly());

const schema = v.object({
  /** The ARN that a destroy deregisters. Null where core has dropped the record, as it does for a tainted resource. */
  own: recorded(v.nullable(v.string())),
  /** What the last apply set, of the fields that are otherwise kept as they are. */
  configured: recorded(strings),
  /** The tag keys that came from our own `default_tags`. */
  defaultTags: recorded(strings),
  /** What the plan hands to the apply, to be recorded if that succeeds. */
  intent: recorded(v.object({ configured: strings })),
});

export type PrivateState = v.InferOutput<typeof schema>;

export const PRIVATE_FORMAT: PrivateFormat<PrivateState> = { format: 1, schema };

/** The revision that we last registered, or else the one that was imported or handed over. Null if nothing tells. */
export function ownRevision({ state, privateState: { own } }: Snapshot<PrivateState>): string | null {
  if (own && withoutRevision(own) === state.arn_without_revision) return own;
  return own === null && state.track_latest === true ? null : (stringOf(state.arn) ?? null);
}

/** Whether state holds a revision that `track_latest` found, in place of the resource's own. */
export function isFound(snapshot: Snapshot<PrivateState>): boolean {
  return snapshot.state.track_latest === true && ownRevision(snapshot) !== snapshot.state.arn;
}
