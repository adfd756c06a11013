// What a trial is, and how one is drawn from a seed and its number.
import { createHash } from "node:crypto";
import fc from "fast-check";
import type { FaultKind } from "../../src/simulator/http/log.ts";
import { anyChange } from "../support/configs.ts";
import type { Config } from "../support/core.ts";
import { HAND_MADE, type HandMade, OTHER_WRITERS, type Writer } from "./others.ts";
import type { FailingStep, Move, Shop } from "./release/shop.ts";

/** The simulator's faults that a retry or a read gets past. */
export const TRANSIENT = [
  "throttle",
  "server-error",
  "server-error-after",
  "lost-reply",
  "garble",
  "stale",
  "hang",
  "hang-after",
] as const;

/** One thing that goes wrong. It begins `gap` calls after the trial's target call. */
export type Strike = { readonly gap: number } & (
  | { readonly kind: (typeof TRANSIENT)[number] | "refuse" | "deny" | "collision"; readonly times: number }
  | { readonly kind: "reads denied" | "credentials expire" | "outage" }
  | { readonly kind: "slow request" | "slow reply"; readonly ms: number }
  | { readonly kind: "interrupt" | "kill"; readonly afterMs: number }
  | { readonly kind: "someone else"; readonly writer: Writer }
  | { readonly kind: "pipeline"; readonly move: Move }
  | { readonly kind: "no capacity"; readonly times: number }
  | { readonly kind: "optional calls fail"; readonly fault: FaultKind }
);

export interface Trouble {
  readonly strikes: readonly Strike[];
  /** Which calls of the clean run can be the target, and what picks it among them. */
  readonly target: "write" | "before a write" | "after a write" | "any call" | "any operation" | "a step";
  readonly pick: number;
  /** What becomes of new tasks, until the last apply. */
  readonly tasks?: "crash" | "stuck";
  /** What becomes of one `before_release` step, likewise. */
  readonly failingStep?: FailingStep;
  /** Whether ECR lacks the edited template's image, likewise. */
  readonly isImageMissing?: boolean;
  /** Whether time passes before the next apply, or that one follows at once. */
  readonly settles: boolean;
}

export interface Change {
  readonly from: Config | null;
  readonly to: Config | null;
  readonly handMade?: HandMade;
  /** Makes it a release: `task_definition` then holds the block of a task definition. */
  readonly shop?: Shop;
  /** Makes it a crowd: the family of each service, by its name. */
  readonly families?: Record<string, string>;
}

export interface Trial extends Change, Trouble {
  readonly theme: string;
}

/** Whether the trouble lasts through the first retry. */
export const isLasting = ({ tasks, failingStep, isImageMissing }: Trouble) =>
  Boolean(tasks || failingStep || isImageMissing);

export const SHORT_TIMEOUT_MS = 30_000;

export const one = fc.constantFrom;
export const strike = (members: Record<string, fc.Arbitrary<unknown>>) =>
  fc.record({ gap: one(0), ...members }) as fc.Arbitrary<Strike>;
export const later = (any: fc.Arbitrary<Strike>) =>
  fc.tuple(any, one(0, 1, 1, 2, 3)).map(([each, gap]) => ({ ...each, gap }));
export const oneOrNone = (any: fc.Arbitrary<Strike>) => fc.array(any, { maxLength: 1 });

const anyTarget = one("write", "write", "before a write", "after a write", "any call", "any call");
export const passingFault = strike({ kind: one("refuse", "deny", ...TRANSIENT), times: one(1, 1, 2) });
export const lastingFault = strike({ kind: one("reads denied", "credentials expire", "outage") });
export const lostReply = strike({ kind: one("lost-reply", "server-error-after", "garble"), times: one(1) });
const hang = strike({ kind: one("hang", "hang-after"), times: one(1) });
export const slow = (ms: number) => strike({ kind: one("slow request", "slow reply"), ms: one(ms) });
export const interrupt = strike({ kind: one("interrupt"), afterMs: one(0, 0, 10, 300) });
export const kill = strike({ kind: one("kill"), afterMs: one(0, 10, 300) });
const someoneElse = strike({ kind: one("someone else"), writer: one(...Object.keys(OTHER_WRITERS)) });

export const trouble = (strikes: fc.Arbitrary<Strike | Strike[]>[], more: object = {}) =>
  fc.record({
    strikes: fc.tuple(...strikes).map((all) => all.flat()),
    target: anyTarget,
    pick: fc.nat(),
    settles: fc.boolean(),
    ...more,
  }) as fc.Arbitrary<Trouble>;
const atWrite = { target: one("write") };

export const TROUBLES = {
  "one fault": trouble([passingFault]),
  "two faults": trouble([
    fc.oneof(passingFault, lostReply),
    later(fc.oneof(passingFault, lastingFault, interrupt)),
  ]),
  "a lasting fault": trouble([lastingFault]),
  "Ctrl-C": trouble([interrupt]),
  // Strikes on one call act in their order, so this Ctrl-C comes before a slow request has its effect.
  "Ctrl-C, write in flight": trouble([interrupt, fc.oneof(slow(3000), hang)], atWrite),
  // A throttled write waits for its back-off and then for a token, as one in a long queue does.
  "Ctrl-C, write queued": trouble([strike({ kind: one("throttle"), times: one(1, 4) }), interrupt], atWrite),
  "Ctrl-C twice": trouble([oneOrNone(fc.oneof(hang, interrupt)), later(kill)]),
  "timeout, write in flight": trouble([fc.oneof(slow(SHORT_TIMEOUT_MS + 2000), hang)], atWrite),
  "someone else writes": trouble([someoneElse, oneOrNone(later(fc.oneof(interrupt, lostReply)))]),
  "tasks do not start": trouble([oneOrNone(later(fc.oneof(passingFault, lastingFault, interrupt, kill)))], {
    tasks: one("crash", "stuck"),
  }),
};

type Theme = keyof typeof TROUBLES;
export const THEMES = Object.keys(TROUBLES) as Theme[];

/** Themes take turns, the widest more often. */
const TURNS: Theme[] = [...THEMES, "one fault", "two faults", "someone else writes", "someone else writes"];

export const hasShortTimeout = (theme: string) =>
  theme.startsWith("timeout") || theme === "tasks do not start";

export function timeoutsOf(theme: string): Config {
  const timeout = `${SHORT_TIMEOUT_MS}ms`;
  return hasShortTimeout(theme) ? { timeouts: { create: timeout, update: timeout, delete: timeout } } : {};
}

const SHAREABLE = Object.values(OTHER_WRITERS).flatMap(({ attribute }) => attribute ?? []);

const anyOptions = fc.record({
  operation: one("update", "update", "update", "update", "create", "create", "delete"),
  handMade: fc.option(one(...(Object.keys(HAND_MADE) as HandMade[])), { nil: undefined, freq: 2 }),
  hasPrefix: one(false, false, true),
  waits: fc.boolean(),
  rollsBack: fc.boolean(),
  shared: fc.oneof(one([]), one(SHAREABLE), fc.subarray(SHAREABLE)),
});

function changeOf(theme: Theme, stream: string): Change {
  const [drawn, { operation, ...options }] = draw(fc.tuple(anyChange, anyOptions), stream);
  const fits = operation === "update" && options.handMade && HAND_MADE[options.handMade].fits(...drawn);
  const handMade = fits ? options.handMade : undefined;
  const [from, to] = handMade ? HAND_MADE[handMade].configure(...drawn) : drawn;

  const isShared = theme === "someone else writes" && options.shared.length > 0 && isOfOneKind(from, to);
  const both = {
    ...timeoutsOf(theme),
    ...(isShared && { managed_externally: options.shared }),
  };
  const last = {
    sigint_rollback: options.rollsBack,
    ...(options.waits && { wait_for_steady_state: true }),
    ...(operation === "create" && options.hasPrefix && { name: undefined, name_prefix: "web-" }),
  };
  return {
    from: operation === "create" ? null : { ...from, ...both, wait_for_steady_state: false },
    to: operation === "delete" ? null : { ...to, ...both, ...last },
    handMade,
  };
}

/** A value that is kept across a change of controller or network mode may not suit the new one. */
function isOfOneKind(from: Config, to: Config): boolean {
  const kindOf = (config: Config) => [
    config.deployment_controller?.[0]?.type ?? "ECS",
    config.scheduling_strategy === "DAEMON",
    config.task_definition === "bridge:1",
  ];
  return kindOf(from).join() === kindOf(to).join();
}

/** Each draw has a stream of its own, so that a trial can be drawn without those before it. */
export function draw<T>(arbitrary: fc.Arbitrary<T>, stream: string): T {
  const seed = createHash("sha256").update(stream).digest().readInt32LE();
  return fc.sample(arbitrary, { numRuns: 1, seed, unbiased: true })[0];
}

/** A clean run costs as much as a faulty one, so this many trials in a row share a change and its clean run. */
export const TRIALS_PER_CHANGE = 4;

export function trialOf(seed: number, number: number): Trial {
  const change = Math.floor((number - 1) / TRIALS_PER_CHANGE);
  const theme = TURNS[change % TURNS.length];
  const trouble = draw(TROUBLES[theme], `${seed}/trouble/${number}`);
  return { theme, ...changeOf(theme, `${seed}/change/${change}`), ...trouble };
}
