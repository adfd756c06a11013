// What must hold for each service of each apply in a crowd, beside what holds for every release.
import type { Service } from "@aws-sdk/client-ecs";
import type { ValueObject } from "../../../src/terraform/value.ts";
import type { Attempt } from "../attempt.ts";
import { hasFailed, messages, waits, wasObstructed } from "../invariants.ts";
import { isSpoiled, isUnanswered, wasMisled } from "../knowledge.ts";
import { hasCompleted, isSteady } from "../reading.ts";
import type { OthersRelease } from "../release/shop.ts";
import { isLasting, type Trial } from "../trials.ts";

/** An attempt as one apply saw it, for one of its services. */
interface Part extends Attempt {
  readonly trial: Trial;
  readonly state: ValueObject | null;
  readonly service: Service | undefined;
  readonly theirs: readonly OthersRelease[];
  /** The same service's part in the apply that races this one. */
  readonly rival?: Attempt;
}

type Check = (part: Part) => string | false | undefined;

const noServiceIsLost: Check = ({ calls, state, isKilled, service }) => {
  const create = calls.find(({ request, changed }) => changed && request.operation === "CreateService");
  const isExcused = isKilled || (create && isUnanswered(create) && calls.at(-1) && isSpoiled(calls.at(-1)));
  return create && service && !state && !isExcused && "A live service is missing from state.";
};

const greenMeansSteady: Check = (part) => {
  const { config, calls, service, theirs, stop, start } = part;
  const ours = calls.findLast(({ started }) => started)?.started;
  // What others have set going since is not ours to wait for, and a first start that is interrupted only warns.
  if (hasFailed(part) || !waits(config) || !ours || stop || theirs.some(({ order }) => order > start.order))
    return;
  return (
    !(isSteady(service) || hasCompleted(service, ours)) && "It succeeded, though our deployment had not."
  );
};

const nothingFollowsTheStop: Check = ({ calls, stop }) => {
  // What another service had just sent arrives in the same millisecond.
  const late = stop && calls.find(({ isWrite, request }) => isWrite && request.at > stop.at);
  return late && `${late.request.operation} was sent after the stop.`;
};

const someoneSucceeds: Check = (part) => {
  const { trial, otherWrite, rival, applyStart } = part;
  const isHindered = (each: Attempt) => each.stop || wasObstructed(each) || wasMisled(each);
  const both = rival ? [part, rival] : [part];
  if (isLasting(trial) || otherWrite || both.some(isHindered) || !both.every(hasFailed)) return;
  // A plan has someone watching it, and gives up sooner than two unanswered reads take.
  if (!applyStart && part.calls.some(({ struck }) => struck.some((kind) => kind.startsWith("hang")))) return;
  return `${rival ? "Both applies" : "It"} failed, though nothing stood in the way: ${messages(part)}`;
};

const nothingCrashes: Check = (part) =>
  /fault in the provider|\n\s+at .*:\d+/.test(messages(part)) && "It reports a crash.";

export const IN_A_CROWD = {
  "no service is lost": noServiceIsLost,
  "green means steady": greenMeansSteady,
  "messages are true": nothingCrashes,
  "nothing is sent after the stop": nothingFollowsTheStop,
  "passing faults are ridden out": someoneSucceeds,
};
