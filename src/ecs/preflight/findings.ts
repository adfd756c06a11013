import { listed, quoted } from "../../framework/text.ts";
import { type Diagnostic, type Path, warning } from "../../terraform/diagnostic.ts";
import type { Missing } from "./need.ts";
import type { Use } from "./uses.ts";

export type MissingUse = Use & Missing;

/** One finding for each problem, whose advice begins with the containers that it concerns. */
export function findingsOf(uses: readonly MissingUse[]): Missing[] {
  const problems = new Map(uses.map(({ problem, advice }) => [problem, advice]));
  return [...problems].map(([problem, advice]) => {
    const alike = uses.filter((use) => use.problem === problem);
    const containers = [...new Set(alike.map(({ container }) => quoted(container)))];
    const purposes = [...new Set(alike.flatMap(({ purpose }) => purpose ?? []))];
    const who =
      containers.length > 1 ? `Containers ${listed(containers)} need` : `Container ${containers[0]} needs`;
    return {
      kind: alike[0]?.kind,
      problem,
      advice: `${who} it${purposes.length > 0 ? ` for ${listed(purposes)}` : ""}. ${advice}`,
    };
  });
}

/** The problem is the summary, since core folds warnings with the same summary into one. */
export function planWarning({ problem, advice }: Missing, path?: Path): Diagnostic {
  return warning(problem, `${advice} Ignore this if the same apply provides it.`, path);
}
