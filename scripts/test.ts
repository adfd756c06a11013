// `npm test [-- FILE_OR_FOLDER... --OPTION=VALUE...]`. Options go to node, as in --test-name-pattern=import.
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, statSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join, resolve, sep } from "node:path";
import { findCli } from "./lib/find-cli.ts";
import { ROOT } from "./lib/paths.ts";
import { SetupError } from "./lib/setup-error.ts";

/** Each has a command of its own, which CI runs too. */
const SLOW_TESTS = ["scenarios", "compat"].map((folder) => join(ROOT, "test", folder, sep));

function testsIn(path: string): string[] {
  if (!existsSync(path)) throw new SetupError(`There is no test file or folder ${path}.`);
  if (!statSync(path).isDirectory()) return [path];
  return readdirSync(path, { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(".test.ts"))
    .map((name) => join(path, name))
    .sort();
}

const args = process.argv.slice(2);
const options = args.filter((arg) => arg.startsWith("-"));
const paths = args.filter((arg) => !arg.startsWith("-"));
const files =
  paths.length > 0
    ? paths.flatMap((path) => testsIn(resolve(path)))
    : testsIn(join(ROOT, "test")).filter((file) => !SLOW_TESTS.some((folder) => file.startsWith(folder)));
if (files.length === 0) throw new SetupError(`There are no tests in ${paths.join(", ")}.`);

const cli = await findCli();
console.log(`Testing with ${cli}`);

const runner = [
  "--import",
  "tsx",
  "--test",
  "--test-reporter=spec",
  `--test-concurrency=${availableParallelism()}`,
];
const { status } = spawnSync(process.execPath, [...runner, ...options, ...files], {
  cwd: ROOT,
  env: { ...process.env, ECSTEADY_CLI: cli },
  stdio: "inherit",
});
process.exitCode = status ?? 1;
