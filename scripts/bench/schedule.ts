import type { Options } from "./options.ts";
import type { Case } from "./results.ts";

/** The most services that ECS allows in a cluster. */
export const GROWTH_SIZE = 5000;

/** Every run, in order. */
export function schedule({ tasks, sizes, contestants, runs, growth }: Options): Case[] {
  const heats = tasks.flatMap((task) =>
    sizes.map((size) =>
      contestants
        .filter((contestant) => task === "plan" || contestant !== "mixed")
        .map((contestant): Case => ({ task, size, contestant })),
    ),
  );
  const growing = growth ? contestants.filter((name) => name === "ecsteady" || name === "floor") : [];
  return [
    ...heats.flatMap((heat) => inTurns(heat, (each) => runs ?? usualRuns(each))),
    ...growing.map((contestant): Case => ({ task: "plan", size: GROWTH_SIZE, contestant })),
  ];
}

/** The contestants take turns, so that a slow minute of the machine is shared among them. */
function inTurns(heat: readonly Case[], runsOf: (each: Case) => number): Case[] {
  const rounds = Math.max(0, ...heat.map(runsOf));
  return Array.from({ length: rounds }, (_, round) => heat.filter((each) => round < runsOf(each))).flat();
}

/** The slow applies run once. No target rests on them, and they are half of the benchmark's time as it is. */
function usualRuns({ task, size, contestant }: Case): number {
  if (task === "plan") return size === 1 ? 5 : 3;
  return size > 100 || contestant === "aws" ? 1 : 3;
}
