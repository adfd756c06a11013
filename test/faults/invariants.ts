// What must hold after every apply, however it went. Each check gives a sentence if it does not.
import { isDeepStrictEqual } from "node:util";
import type { ValueObject } from "../../src/terraform/value.ts";
import type { Config } from "../support/core.ts";
import type { Attempt } from "./attempt.ts";
import {
  isOptional,
  isRollback,
  isSpoiled,
  isTrueRead,
  possibleViews,
  sawOtherWrite,
  unknowableWrite,
  wasMisled,
} from "./knowledge.ts";
import { controllerOf, type Holds, OTHER_WRITERS } from "./others.ts";
import { differences, hasCompleted, isRolledOut, isSteady, primaryOf } from "./reading.ts";
import { hasShortTimeout, SHORT_TIMEOUT_MS, TRANSIENT, type Trial } from "./trials.ts";

export interface Evidence extends Attempt {
  /** With this attempt's configuration as `to`. */
  readonly trial: Trial;
  /** The trial's attempts so far, this one included. */
  readonly history: readonly Attempt[];
  readonly state: ValueObject | null;
  readonly isTainted: boolean;
  readonly activeServices: number;
  /** What a refresh finds that state lacks. Empty where the service has moved since the provider last knew it. */
  readonly drift: readonly string[];
  readonly handMade?: Holds;
  readonly cleanMs: number;
}

type Check = (evidence: Evidence) => string | false | undefined;

const MINUTE = 60_000;
const SAYS_NOTHING_CHANGED = /nothing (was|has been|has) (changed|sent)/i;
export const SAYS_TO_PLAN_AGAIN = /\bplan (and apply )?again/i;
const SAYS_IT_IS_UNKNOWN =
  /\bnot (certain|known)\b|\b(unknown|uncertain) whether|\bmay (still |or may not )?have\b/i;

export const messages = ({ outcome }: Attempt) => [...outcome.errors, ...outcome.warnings].join("\n");
export const hasFailed = ({ outcome }: Attempt) => outcome.errors.length > 0;
/** A service with `before_release` waits unless its configuration says otherwise. */
export const waits = (config: Config | null) =>
  Boolean(config?.wait_for_steady_state ?? config?.before_release);
const isWaited = ({ to }: Trial) => waits(to) || to?.name_prefix !== undefined;
const createOf = ({ calls }: Attempt) =>
  calls.find(({ request, changed }) => changed && request.operation === "CreateService");
const startedBy = (...attempts: Attempt[]) =>
  attempts.flatMap(({ calls }) => calls.flatMap((call) => (isRollback(call) ? [] : (call.started ?? []))));
const attributeOf = ({ otherWrite }: Attempt) => otherWrite && OTHER_WRITERS[otherWrite.writer].attribute;

/** Someone else's write to an argument that `managed_externally` gives to them. */
export const sharedWrite = ({ to }: Trial, attempt: Attempt) =>
  to?.managed_externally?.includes(attributeOf(attempt)) ? attempt.otherWrite : undefined;

/** Whether a call that the apply needs was refused, or failed for good. */
export const wasObstructed = (attempt: Attempt) =>
  attempt.calls.some(
    (call) =>
      isSpoiled(call) &&
      !isOptional(call, attempt) &&
      !call.struck.some((kind) => [...TRANSIENT, "collision"].includes(kind)),
  );

const noServiceIsLost: Check = (evidence) => {
  const { end, state, activeServices, history, isKilled } = evidence;
  if (activeServices > 1) return "The service was doubled.";
  if (!end.service || state) return;
  const create = createOf(evidence);
  // Core forces this exception: a hard stop during a create saves no state.
  if (create && isKilled) return;
  const namesIt = messages(evidence).includes(`main/${end.service.serviceName}`);
  const isExcused = create ? create === unknowableWrite(evidence) : history.slice(0, -1).some(createOf);
  if (!isExcused) return "A live service is missing from state.";
  return !namesIt && "A service may be missing from state, and no message gives its import id.";
};

const stateIsTrue: Check = (evidence) => {
  const { trial, state, start, end, otherWrite, isKilled, stop, applyStart, drift } = evidence;
  if (!state || isKilled || !applyStart || wasMisled(evidence)) return;
  if (!end.service) {
    if (!otherWrite) return !hasFailed(evidence) && "State holds a service that is gone.";
    const knows = createOf(evidence) && isWaited(trial) && !stop && sawOtherWrite(evidence);
    return knows && "State holds a new service that was seen to be deleted.";
  }
  // Core takes only the planned values from an apply that succeeds, whatever others did meanwhile.
  const except = hasFailed(evidence) && sawOtherWrite(evidence) ? [] : [attributeOf(evidence)];
  // CodeDeploy resets what a pipeline's AppSpec leaves out, and a pipeline's release can outlast an apply.
  if (evidence.history.some((each) => each.otherWrite?.writer === "pipeline") && !hasFailed(evidence))
    except.push("task_definition");
  // A replacement keeps what is managed externally, though its plan has the configured values.
  const isSuccessor = createOf(evidence) && (trial.from || evidence.history.slice(0, -1).some(createOf));
  if (isSuccessor && !hasFailed(evidence)) except.push(...(trial.to?.managed_externally ?? []));
  const views = possibleViews(evidence).filter((view) => view !== undefined);
  // Likewise, ECS may roll an earlier deployment back while before_release runs.
  if (trial.tasks && trial.to?.before_release && !hasFailed(evidence) && start.service)
    views.unshift(start.service);
  const untrue = [...differences(state, views, except), ...drift];
  return untrue.length > 0 && `In state, ${untrue.join("; ")}.`;
};

const taintIsForced: Check = (evidence) => {
  const { isTainted, trial, otherWrite } = evidence;
  if (!isTainted || !createOf(evidence)) return;
  if (!/taint/.test(messages(evidence))) return "The service is tainted, and the error does not say so.";
  if (unknowableWrite(evidence)) return;
  // Core forces this exception: a waited create that ends in an error is tainted.
  if (!isWaited(trial)) return "A create that was not waited for left the service tainted.";
  const isError = trial.to?.name_prefix || trial.tasks === "crash" || wasObstructed(evidence);
  if (isError || otherWrite?.writer === "deletion") return;
  return "A first start that was only interrupted, superseded or slow left the service tainted.";
};

/** A first start ends in a warning only when it is interrupted, superseded, or slow with no failed task. */
function mayEndInWarning(evidence: Evidence): boolean {
  const { trial, calls, stop, otherWrite, start, end, outcome } = evidence;
  if (!createOf(evidence) || trial.to?.name_prefix || outcome.warnings.length === 0) return false;
  if (stop || otherWrite?.writer === "pipeline") return true;
  const lastRead = calls.findLast(({ request }) => request.operation === "DescribeServices");
  const seen = calls.findLast(isTrueRead)?.after;
  const isBlind = lastRead?.struck.some((kind) => !TRANSIENT.includes(kind) && !kind.startsWith("slow"));
  const hasFailedTask = seen?.deployments?.some(({ failedTasks }) => failedTasks);
  return end.at - start.at >= SHORT_TIMEOUT_MS && seen !== undefined && !isBlind && !hasFailedTask;
}

const greenMeansSteady: Check = (evidence) => {
  const { trial, history, calls, end } = evidence;
  if (hasFailed(evidence) || !isWaited(trial) || wasMisled(evidence) || mayEndInWarning(evidence)) return;
  // name_prefix waits only for a create.
  if (evidence.outcome.action === "update" && !waits(trial.to)) return;
  if (history.some(({ otherWrite }) => otherWrite)) {
    // What others set going is not ours to wait for. Our own deployment still is.
    const ours = startedBy(evidence).at(-1);
    // Theirs may follow ours so closely that no read shows ours both completed and primary.
    const isCompleted = ({ id, rolloutState }) => id === ours && rolloutState === "COMPLETED";
    const isDone = ({ after }) =>
      hasCompleted(after, ours) ||
      after?.deployments?.some(isCompleted) ||
      (after && controllerOf(after) === "EXTERNAL");
    const views = [...calls, { after: end.service }];
    return ours !== undefined && !views.some(isDone) && "It succeeded, though our deployment never did.";
  }
  if (!end.service) return "It succeeded without a service.";
  // After a hard stop the live service shows an unfinished rollout, but not whose count it is still reaching.
  const isDone = history.some(({ isKilled }) => isKilled) ? isRolledOut : isSteady;
  const { rolloutState = "", runningCount } = primaryOf(end.service) ?? {};
  const tasks = `${runningCount} of ${end.service.desiredCount} tasks`;
  return !isDone(end.service) && `It succeeded over a deployment ${rolloutState} with ${tasks}.`;
};

const messagesAreTrue: Check = (evidence) => {
  const { outcome, state, isKilled, start, end, lastResource } = evidence;
  if (isKilled) return;
  const calls = evidence.calls.slice(lastResource?.calls);
  // The create of a replacement speaks for itself alone.
  const isPastDelete = outcome.action === "replace" && (!state || createOf(evidence));
  const own = isPastDelete ? calls.filter(({ request }) => request.operation === "CreateService") : calls;
  const changed = own.find((call) => call.changed || call.made);
  const unknowable = unknowableWrite(evidence);
  const said = messages(evidence);
  if (changed && SAYS_NOTHING_CHANGED.test(said))
    return `It says that nothing changed, but ${changed.request.operation} took effect.`;
  const isInDoubt = unknowable && own.includes(unknowable) && !isRollback(unknowable) && hasFailed(evidence);
  if (isInDoubt && !SAYS_IT_IS_UNKNOWN.test(said))
    return `It does not say that the outcome of ${unknowable.request.operation} is unknown.`;
  if (/fault in the provider|\n\s+at .*:\d+/.test(said)) return "It reports a crash.";
  const isGone = start.service === undefined && !end.service && sawOtherWrite(evidence) && !evidence.stop;
  return isGone && /exists and is kept/.test(said) && "It says that a deleted service exists.";
};

const nothingFollowsTheStop: Check = ({ calls, stop, trial }) => {
  const mayFollow = (call) => trial.to?.sigint_rollback && isRollback(call);
  const late = stop && calls.slice(stop.calls).find((call) => call.isWrite && !mayFollow(call));
  return late && `${late.request.operation} was sent after the stop.`;
};

const interruptRollsBack: Check = (evidence) => {
  const { trial, calls, stop, isKilled, outcome, end, otherWrite } = evidence;
  const isAsked = trial.to?.sigint_rollback && isWaited(trial) && outcome.action === "update";
  if (!isAsked || !stop || isKilled || otherWrite || !end.service) return;
  const write = calls.findLast(({ started }) => started);
  if (!write?.before || calls.some(isRollback) || calls.slice(calls.indexOf(write) + 1).some(isSpoiled))
    return;
  // A change of controller has no deployment to return to.
  if (controllerOf(write.before) !== controllerOf(end.service)) return;
  const { id, rolloutState } = primaryOf(end.service) ?? {};
  const goesOn =
    write.request.service === "codedeploy"
      ? !trial.tasks && !hasCompleted(end.service, write.started)
      : id === write.started && rolloutState === "IN_PROGRESS" && (write.before.deployments?.length ?? 0) > 0;
  return goesOn && "Our deployment goes on, and no rollback was sent.";
};

const onlyOursChanges: Check = (evidence) => {
  const { trial, history, calls, outcome, otherWrite, applyStart, handMade } = evidence;
  const ours = startedBy(...history);
  for (const { request, before } of calls.filter((call) => call.changed && isRollback(call))) {
    const stopped = request.input.deploymentId ?? (before && primaryOf(before)?.id);
    if (!ours.includes(stopped)) return `${request.operation} stopped someone else's deployment.`;
  }
  if (outcome.action !== "update") return;

  const undoes = (holds?: Holds) =>
    holds &&
    calls.find(
      (call) => call.before && call.after && !isRollback(call) && holds(call.before) && !holds(call.after),
    )?.request.operation;
  if (undoes(handMade)) return `${undoes(handMade)} wiped the ${trial.handMade}.`;
  // A write that the refresh saw is drift, and one to an argument that this change sets is overruled.
  const isUnplanned =
    otherWrite &&
    applyStart &&
    otherWrite.calls > applyStart.calls &&
    ["deployment_controller", attributeOf(evidence) ?? ""].every((name) =>
      isDeepStrictEqual(trial.from?.[name], trial.to?.[name]),
    );
  const theirs = isUnplanned ? otherWrite : sharedWrite(trial, history[0]);
  return undoes(theirs?.holds) && `${undoes(theirs?.holds)} undid the ${theirs?.writer}'s write.`;
};

const passingTroubleIsRiddenOut: Check = (evidence) => {
  const { trial, stop, otherWrite, history, calls } = evidence;
  const isHarmless = !otherWrite || otherWrite.writer === "console tag";
  if (history.length > 1 || stop || hasShortTimeout(trial.theme) || !isHarmless || wasObstructed(evidence))
    return;
  const struck = [...new Set(calls.flatMap((call) => call.struck))];
  if (trial.failingStep || trial.isImageMissing) return;
  // A plan has someone watching it, and gives up sooner than two unanswered reads take.
  if (!evidence.applyStart && struck.some((kind) => kind.startsWith("hang"))) return;
  return hasFailed(evidence) && !wasMisled(evidence) && `It failed on no more than: ${struck.join(", ")}.`;
};

const endsInTime: Check = ({
  trial,
  start,
  stop,
  end,
  outcome,
  otherWrite,
  calls,
  cleanMs,
  lastResource,
}) => {
  const seconds = (ms: number) => `${Math.round(ms / 1000)} s`;
  // Enough for a write in flight to get its reply or give up, and for a last read.
  const windDown = 1.5 * MINUTE;
  if (stop && end.at - stop.at > windDown) return `It went on for ${seconds(end.at - stop.at)} after Ctrl-C.`;
  const took = end.at - (lastResource ?? start).at;
  const isShort = hasShortTimeout(trial.theme) && lastResource?.isService !== false;
  const timeout = (isShort ? SHORT_TIMEOUT_MS : 20 * MINUTE) * (outcome.action === "replace" ? 2 : 1);
  if (took > timeout + windDown) return `It took ${seconds(took)}, well past its timeout.`;
  // A deletion before the first read looks like a read that lags a create, which is waited out.
  const stalls =
    otherWrite && otherWrite.writer !== "deletion" && !calls.some(isSpoiled) && took > cleanMs + MINUTE;
  return stalls && `It stalled for ${seconds(took)} over the ${otherWrite.writer}'s write.`;
};

const successIsFinal: Check = ({ trial, history, outcome, config }) => {
  const [previous] = history.slice(-2, -1);
  if (!previous || previous.config !== config) return;
  if (trial.tasks || history.some((each) => each.otherWrite || each.stop || wasMisled(each))) return;
  // A first start that was slow ends in a warning, and leaves its wait to resume.
  const wasDone = !hasFailed(previous) && !(createOf(previous) && hasShortTimeout(trial.theme));
  return (
    wasDone && outcome.action !== "none" && `The apply before succeeded, and yet this is: ${outcome.action}.`
  );
};

export const AFTER_EVERY_APPLY = {
  "no service is lost": noServiceIsLost,
  "state is true": stateIsTrue,
  "only a failed wait taints": taintIsForced,
  "success leaves nothing to do": successIsFinal,
  "green means steady": greenMeansSteady,
  "messages are true": messagesAreTrue,
  "nothing is sent after the stop": nothingFollowsTheStop,
  "sigint_rollback rolls back": interruptRollsBack,
  "only what is ours changes": onlyOursChanges,
  "passing faults are ridden out": passingTroubleIsRiddenOut,
  "it ends in time": endsInTime,
};
