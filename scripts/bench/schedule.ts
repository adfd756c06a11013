import type { Options } from "./options.ts";
import type { Case, Task } from "./results.ts";

/** The most services that ECS allows in a cluster. */
export const GROWTH_SIZE = 5000;

/** Every run, in order. The contestants take turns, so that a slow minute of the machine is shared among them. */
export function schedule({ tasks, sizes, contestants, runs, growth }: Options): Case[] {
  const rounds = tasks.flatMap((task) =>
    sizes.flatMap((size) => Array.from({ length: runs ?? usualRuns(task, size) }, () => ({ task, size }))),
  );
  const cases = rounds
    .flatMap((round) => contestants.map((contestant) => ({ ...round, contestant })))
    .filter(({ task, contestant }) => task === "plan" || contestant !== "mixed");

  const growing = growth ? contestants.filter((name) => name === "ecsteady" || name === "floor") : [];
  return [...cases, ...growing.map((contestant): Case => ({ task: "plan", size: GROWTH_SIZE, contestant }))];
}

/** A large apply takes minutes, and the write throttle sets its time far more than chance does. */
function usualRuns(task: Task, size: number): number {
  if (task === "plan") return size === 1 ? 5 : 3;
  return size <= 100 ? 3 : 1;
}
