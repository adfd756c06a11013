// What ecsteady aims for. A target whose cases were not run is left out.
import type { Contestant } from "./contestants.ts";
import { count, services } from "./format.ts";
import type { Cost, Results, Task } from "./results.ts";
import { GROWTH_SIZE } from "./schedule.ts";

export interface Verdict {
  readonly subject: string;
  readonly target: string;
  readonly measured: string;
  readonly isMet: boolean;
}

/** ECS takes 50 writes at once and then 5 a second. */
const THROTTLE_SECONDS_FOR_100 = 10;

export function verdicts(results: Results): Verdict[] {
  const cost = (name: keyof Cost, task: Task, size: number, contestant: Contestant): number =>
    results.of(task, size, contestant)?.[name] ?? Number.NaN;
  const advantage = (name: keyof Cost, size: number, contestant: Contestant = "ecsteady"): number =>
    cost(name, "plan", size, "aws") / cost(name, "plan", size, contestant);
  const growth = (name: keyof Cost): number =>
    cost(name, "plan", GROWTH_SIZE, "ecsteady") / cost(name, "plan", 500, "ecsteady");
  const overThrottle = (task: Task): number =>
    cost("seconds", task, 100, "ecsteady") / THROTTLE_SECONDS_FOR_100;
  const percentOfAws = (size: number): number => 100 / advantage("seconds", size, "mixed");
  const tenfold = `${count(GROWTH_SIZE)} services against 500`;

  return [
    ...atLeast(`Plan, ${services(1)}`, 12, advantage("seconds", 1), " times faster"),
    ...[100, 500].flatMap((size) =>
      atLeast(`Plan, ${services(size)}`, 6, advantage("seconds", size), " times faster"),
    ),
    ...[100, 500].flatMap((size) =>
      atLeast(`API calls of a plan, ${services(size)}`, 7, advantage("calls", size), " times fewer"),
    ),
    ...[1, 100, 500].flatMap((size) =>
      atLeast(`Memory of a plan, ${services(size)}`, 5, advantage("megabytes", size), " times less"),
    ),
    ...atMost(`Create, ${services(100)}`, 1.3, overThrottle("create"), " times the throttle's 10 s", 2),
    ...atMost(`Scale, ${services(100)}`, 1.3, overThrottle("scale"), " times the throttle's 10 s", 2),
    ...atMost(`Plan with both providers, ${services(1)}`, 10, percentOfAws(1) - 100, "% added"),
    ...[100, 500].flatMap((size) =>
      atMost(
        `Plan with both providers, ${services(size)}`,
        100,
        percentOfAws(size),
        "% of hashicorp/aws's time",
      ),
    ),
    ...atMost(`Time of a plan, ${tenfold}`, 10, growth("seconds"), " times"),
    ...atMost(`Memory of a plan, ${tenfold}`, 10, growth("megabytes"), " times"),
  ];
}

const atLeast = judgeBy("at least", (measured, bound) => measured >= bound);
const atMost = judgeBy("at most", (measured, bound) => measured <= bound);

function judgeBy(words: string, holds: (measured: number, bound: number) => boolean) {
  return (subject: string, bound: number, measured: number, unit: string, decimals = 1): Verdict[] => {
    if (Number.isNaN(measured)) return [];
    const target = `${words} ${bound}${unit}`;
    return [{ subject, target, measured: measured.toFixed(decimals), isMet: holds(measured, bound) }];
  };
}
