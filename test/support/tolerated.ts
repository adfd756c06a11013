import { SOURCE } from "../../src/install/identity.ts";

const TOLERATED = /Provider "(.*?)" produced .* we are tolerating it.*\n.*\n((?: +- .*\n?)+)/g;
// Terraform and OpenTofu word it differently.
const KEPT_BLOCK = /block count in plan \(\d+\) (doesn't match|disagrees with) count in config/;
// Whether a block is kept may depend on a value that is not known yet.
const UNDECIDED_BLOCK = /nested block must not be unknown itself/;
// A map or set is planned unknown as a whole if an unknown element of it may turn out null.
const UNDECIDED_ELEMENT =
  /planned value cty\.UnknownVal\(cty\.(Map|Set|List)\b.* config value cty\.(Map|Set|List)Val\(.*UnknownVal/;

/**
 * The problems that core's log says it let pass under the legacy type system, apart from those that we use
 * it for: a prior block, map or set that is or may be kept, containers in their stored form, and the attributes in `excused`.
 */
export function wronglyTolerated(coreLog: string, excused: ReadonlySet<string>): string[] {
  const problems = [...coreLog.matchAll(TOLERATED)]
    .filter(([, provider]) => provider?.includes(SOURCE))
    .flatMap(([, , list = ""]) => list.trim().split("\n"))
    .map((line) => line.replace(/^ *- /, ""));
  const attributeOf = (problem: string) => /^\.(\w+)/.exec(problem)?.[1] ?? "";
  const isExcused = (name: string) => name === "container_definitions" || excused.has(name);
  return [...new Set(problems)].filter(
    (problem) =>
      ![KEPT_BLOCK, UNDECIDED_BLOCK, UNDECIDED_ELEMENT].some((use) => use.test(problem)) &&
      !isExcused(attributeOf(problem)),
  );
}
