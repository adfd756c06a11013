// How a crowd is drawn: several services in one apply, or two applies that race, and what goes wrong.
import fc from "fast-check";
import type { Config } from "../../support/core.ts";
import { blueGreen, web } from "../../support/world.ts";
import { blockOf, COMMANDS, type Template } from "../release/shop.ts";
import { anyFault, FIRST, failingStep, firstMove, type Release } from "../release/trials.ts";
import {
  type Change,
  draw,
  interrupt,
  kill,
  later,
  lostReply,
  one,
  oneOrNone,
  passingFault,
  slow,
  TRIALS_PER_CHANGE,
  trouble,
} from "../trials.ts";
import type { Applies } from "./crowd.ts";

/** A kill would cut the connections of both applies. */
const inRace = fc.oneof(passingFault, lostReply, slow(100), slow(3000), interrupt);

const CROWD_TROUBLES = {
  "several services": trouble([anyFault]),
  "two applies start together": trouble([oneOrNone(inRace)]),
  "several services, Ctrl-C": trouble([fc.oneof(interrupt, kill)], { target: one("a step") }),
  "two applies overlap": trouble([oneOrNone(inRace)]),
  "several services, a step fails": trouble([oneOrNone(anyFault)], failingStep("exits with 1")),
  "two applies and a pipeline": trouble([firstMove, oneOrNone(later(inRace))]),
  "several services and a pipeline": trouble([firstMove, oneOrNone(later(anyFault))]),
};

type Theme = keyof typeof CROWD_TROUBLES;
export const CROWD_THEMES = Object.keys(CROWD_TROUBLES) as Theme[];

/** The family of each service. */
const ALONE = { web: "shop" };
const ON_ONE_REVISION = { web: "shop", worker: "shop", cron: "shop" };
const ON_TWO_REVISIONS = { web: "shop", worker: "shop", jobs: "jobs" };

const anyOptions = fc.record({
  isCreate: one(false, false, false, true),
  inOneApply: one(ON_ONE_REVISION, ON_TWO_REVISIONS),
  inRace: one(ALONE, ALONE, ALONE, { web: "shop", worker: "shop" }),
  isBlueGreen: one(false, false, true),
  isShared: fc.boolean(),
  /** Otherwise the pipeline has released "web" alone, which then runs another image than the rest of its family. */
  isReleasedTogether: fc.boolean(),
  hasProxy: one(false, false, true),
  stepCount: one(1, 1, 2),
  waits: one(undefined, undefined, false),
  secondLevel: one("debug", "trace"),
  afterMs: fc.integer({ min: 1, max: 1200 }),
});

function changeOf(theme: Theme, stream: string): Change {
  const options = draw(anyOptions, stream);
  const isRace = theme.startsWith("two applies");
  const isShared = options.isShared || theme.includes("pipeline");
  const families = isRace ? options.inRace : options.inOneApply;
  const commands = theme.includes("step") ? COMMANDS : COMMANDS.slice(0, options.stepCount);

  const servicesOn = (template: Template, more: Config) =>
    Object.entries(families).map(([name, family]) => ({
      ...(name === "web" && options.isBlueGreen ? blueGreen : web),
      name,
      // The test tells revisions apart by their content.
      task_definition: blockOf({ ...template, level: `${family} ${template.level}` }, {}, family),
      ...(isShared && { managed_externally: ["containers.app.image"] }),
      ...more,
    }));
  const releasing = (level: string) =>
    servicesOn(
      { ...FIRST, level, hasProxy: options.hasProxy },
      {
        before_release: commands.map((command) => ({ container: "app", command: [command] })),
        wait_for_steady_state: options.waits,
      },
    );
  const afterMs = theme.includes("together") ? 0 : options.afterMs;
  const from: Applies = { first: { services: servicesOn(FIRST, { wait_for_steady_state: false }) } };
  const to: Applies = {
    first: { services: releasing("debug") },
    ...(isRace && { second: { services: releasing(options.secondLevel), afterMs } }),
  };
  const alsoReleased = options.isReleasedTogether ? Object.keys(families).slice(1) : [];
  return {
    from: options.isCreate && !theme.includes("pipeline") ? null : from,
    to,
    families,
    shop: { earlierMoves: isShared ? ["releases"] : [], alsoReleased },
  };
}

export function crowdOf(seed: number, number: number): Release {
  const index = Math.floor((number - 1) / TRIALS_PER_CHANGE);
  const theme = CROWD_THEMES[index % CROWD_THEMES.length];
  const [drawn, hasSlowSteps] = draw(
    fc.tuple(CROWD_TROUBLES[theme], fc.boolean()),
    `${seed}/crowd trouble/${number}`,
  );
  return { theme, ...changeOf(theme, `${seed}/crowd/${index}`), ...drawn, hasSlowSteps };
}
