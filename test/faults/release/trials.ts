// How a release is drawn: a task definition and a service that uses it, and what goes wrong.
import fc from "fast-check";
import type { Config } from "../../support/core.ts";
import { blueGreen, web } from "../../support/world.ts";
import {
  type Change,
  draw,
  interrupt,
  kill,
  lastingFault,
  later,
  lostReply,
  one,
  oneOrNone,
  passingFault,
  strike,
  TRIALS_PER_CHANGE,
  TROUBLES,
  type Trial,
  timeoutsOf,
  trouble,
} from "../trials.ts";
import { blockOf, COMMANDS, MOVES, type Move, PLACEHOLDERS, type Template } from "./shop.ts";

export interface Release extends Trial {
  /** Whether each step takes seconds, so that the next apply may find it running. */
  readonly hasSlowSteps: boolean;
  /** What the pipeline does between the faulty apply and the next. */
  readonly nextMove?: Move;
  /** Whether a destroy comes between the faulty apply and the next. */
  readonly isDestroyed?: boolean;
  /** What the next apply asks for, if someone edits the task definition once more. */
  readonly edited?: Config;
}

export const STEP_TIMEOUT_MS = 3000;

const anyMove = one("releases", "releases", "rolls back", ...MOVES);
export const firstMove = strike({ kind: one("pipeline"), move: anyMove });
const laterMove = strike({ kind: one("pipeline"), move: anyMove, gap: fc.oneof(fc.nat(3), fc.nat(20)) });
const overtaking = strike({ kind: one("pipeline"), move: one("releases", "releases a variable") });
/** It waits from the start for the one call that it can hit. */
const shortage = strike({ kind: one("collision", "no capacity"), times: one(1, 2, 4), gap: one(-Infinity) });
const staleRead = strike({ kind: one("stale"), times: one(1, 2) });
export const anyFault = fc.oneof(passingFault, lostReply, lastingFault, interrupt, kill);
export const failingStep = (...hows: string[]) => ({
  failingStep: fc.record({ command: one(...COMMANDS), how: one(...hows) }),
});

const RELEASE_TROUBLES = {
  ...TROUBLES,
  "someone else writes": trouble([
    strike({ kind: one("someone else"), writer: one("autoscaler", "console edit", "console tag") }),
    oneOrNone(later(fc.oneof(interrupt, lostReply))),
  ]),
  "tasks do not start": trouble([oneOrNone(later(anyFault))], { tasks: one("crash") }),
  "a pipeline takes turns": trouble([firstMove, fc.array(laterMove, { maxLength: 2 })]),
  "a pipeline and a fault": trouble([firstMove, oneOrNone(laterMove), later(fc.oneof(anyFault, staleRead))]),
  "a fault and a pipeline": trouble([fc.oneof(anyFault, staleRead), later(firstMove)]),
  "someone releases during a step": trouble([overtaking, oneOrNone(later(anyFault))], {
    target: one("a step"),
  }),
  "a replacement": trouble([oneOrNone(firstMove), oneOrNone(later(anyFault))]),
  "a step fails, and a destroy": trouble([oneOrNone(anyFault)], failingStep("exits with 1")),
  "the image is missing": trouble([oneOrNone(anyFault)], { isImageMissing: one(true) }),
  "a step fails": trouble([oneOrNone(anyFault)], failingStep("exits with 1", "exits with 1", "hangs")),
  "timeout, step running": trouble([oneOrNone(anyFault)], failingStep("hangs")),
  "a collision, or no capacity": trouble([shortage, oneOrNone(later(anyFault))], { target: one("write") }),
  "optional calls fail": trouble(
    [
      strike({
        kind: one("optional calls fail"),
        fault: one("deny", "throttle", "server-error", "garble", "hang"),
      }),
    ],
    { target: one("any call"), pick: one(0) },
  ),
};

type Theme = keyof typeof RELEASE_TROUBLES;
export const RELEASE_THEMES = Object.keys(RELEASE_TROUBLES) as Theme[];
const TURNS: Theme[] = [
  ...RELEASE_THEMES,
  "one fault",
  "two faults",
  "Ctrl-C twice",
  "a pipeline takes turns",
];

export const FIRST: Template = { image: PLACEHOLDERS[0], level: "info", memory: "512", hasProxy: false };
const EDITS: Partial<Template>[] = [
  { level: "debug" },
  { level: "debug", image: PLACEHOLDERS[1] },
  { memory: "1024" },
  { hasProxy: true },
  { image: PLACEHOLDERS[1] },
  {},
];

const anyOptions = fc.record({
  operation: one(...Array(9).fill("update"), "create", "create", "delete", "replace", "replace"),
  replacement: one("taint", "-replace", "deletion"),
  service: one(web, blueGreen),
  edit: one(...EDITS),
  retags: fc.boolean(),
  alsoChanges: fc.subarray(
    Object.entries({
      desired_count: 3,
      tags: { team: "shop" },
      network_configuration: [{ subnets: ["subnet-a"], security_groups: ["sg-1"] }],
    }),
    { maxLength: 2 },
  ),
  isForced: one(false, false, false, true),
  isShared: one(true, true, false),
  earlierMoves: one([], ["releases"], ["releases"], ["releases", "releases"], ["releases and deregisters"]),
  stepCount: one(0, 1, 1, 2),
  stepsTimeOut: fc.boolean(),
  waits: one(true, false, undefined),
  rollsBack: one(false, false, true),
  hasBreaker: fc.boolean(),
  preflight: one(undefined, undefined, "warn", "error", "off"),
});

/** What a theme needs to come to its case. */
const FIXED_OPTIONS: Partial<Record<Theme, object>> = {
  "someone releases during a step": { operation: "update", edit: EDITS[0] },
  "a replacement": { operation: "replace", isShared: true, earlierMoves: ["releases"] },
  "the image is missing": { isShared: false, edit: EDITS[1], preflight: undefined },
};

function changeOf(theme: Theme, stream: string): Change {
  const { operation, service, preflight, replacement, isShared, ...options } = {
    ...draw(anyOptions, stream),
    ...(theme.includes("pipeline") && { isShared: true }),
    ...FIXED_OPTIONS[theme],
  };
  const stepCount = theme.includes("step") ? COMMANDS.length : options.stepCount;
  // Only its own timeout ends a step that hangs, unless the apply's is short.
  const timesOut = options.stepsTimeOut ? theme !== "timeout, step running" : theme === "a step fails";
  const steps = COMMANDS.slice(0, stepCount).map((command) => ({
    container: "app",
    command: [command],
    timeout: timesOut ? `${STEP_TIMEOUT_MS}ms` : undefined,
  }));
  const hasBreaker = options.hasBreaker && service === web;
  const both = {
    ...service,
    ...timeoutsOf(theme),
    ...(isShared && { managed_externally: ["containers.app.image"] }),
    ...(hasBreaker && { deployment_circuit_breaker: [{ enable: true, rollback: true }] }),
  };
  const from = { ...both, task_definition: blockOf(FIRST, { stage: "old" }), wait_for_steady_state: false };
  const to = {
    ...both,
    ...Object.fromEntries(options.alsoChanges),
    ...(options.isForced && { force_new_deployment: true, triggers: { build: "2" } }),
    ...(steps.length > 0 && { before_release: steps }),
    task_definition: blockOf(
      { ...FIRST, ...options.edit },
      options.retags ? { team: "shop" } : { stage: "old" },
    ),
    wait_for_steady_state: options.waits,
    sigint_rollback: options.rollsBack,
  };
  return {
    from: operation === "create" ? null : from,
    to: operation === "delete" && !theme.includes("pipeline") ? null : to,
    shop: {
      preflight,
      earlierMoves: isShared ? options.earlierMoves : [],
      ...(operation === "replace" && { replacement }),
    },
  };
}

const anySequel = fc.record({
  hasSlowSteps: one(false, false, true),
  nextMove: fc.oneof(anyMove, one(undefined), one(undefined)),
  isEdited: one(false, false, false, false, true),
  isDestroyed: one(...Array(9).fill(false), true),
});

export function releaseOf(seed: number, number: number): Release {
  const index = Math.floor((number - 1) / TRIALS_PER_CHANGE);
  const theme = TURNS[index % TURNS.length];
  const change = changeOf(theme, `${seed}/release/${index}`);
  const [drawn, { hasSlowSteps, nextMove, isEdited, isDestroyed }] = draw(
    fc.tuple(RELEASE_TROUBLES[theme], anySequel),
    `${seed}/release trouble/${number}`,
  );
  const edited = { ...change.to, task_definition: blockOf({ ...FIRST, level: "trace" }, {}) };
  return {
    theme,
    ...change,
    ...drawn,
    ...(drawn.target === "any call" && drawn.pick % 3 > 0 && { target: "any operation" }),
    hasSlowSteps,
    nextMove: theme.includes("pipeline") ? nextMove : undefined,
    isDestroyed: isDestroyed || theme.includes("destroy"),
    edited: isEdited && change.to ? edited : undefined,
  };
}
