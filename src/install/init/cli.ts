// Finds Terraform or OpenTofu, and runs it as if the user had.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, realpathSync } from "node:fs";
import { constants as os } from "node:os";
import { basename, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import which from "which";
import { CommandError } from "../command-error.ts";
import type { Cli } from "../locations.ts";

export const LOCK_FILE = ".terraform.lock.hcl";

export interface Program {
  readonly path: string;
  readonly cli: Cli;
}

interface RunOptions {
  readonly env?: NodeJS.ProcessEnv;
  /** Takes each line of output, which is then not shown. */
  readonly onLine?: (line: string, stream: "stdout" | "stderr") => void;
}

/** Ctrl-C, a request to end, and a terminal that closes. */
const SIGNALS: readonly NodeJS.Signals[] = ["SIGINT", "SIGTERM", "SIGHUP"];

/** The one that ECSTEADY_CLI names; else the one that last ran in a root module; else Terraform; else OpenTofu. */
export function findProgram(root: string): Program {
  const named = process.env.ECSTEADY_CLI;
  const names = named ? [named] : usesOpenTofu(root) ? ["tofu", "terraform"] : ["terraform", "tofu"];
  const path = names.map((name) => which.sync(name, { nothrow: true })).find(Boolean);
  if (path) {
    const isOpenTofu = [path, realpathSync(path)].some((file) => /tofu/i.test(basename(file)));
    return { path: resolve(path), cli: isOpenTofu ? "opentofu" : "terraform" };
  }
  throw new CommandError(
    named
      ? `ECSTEADY_CLI is "${named}", which is no program. Nothing was changed. Point it at terraform or tofu, or unset it.`
      : "There is no terraform or tofu on PATH. Nothing was changed. Install one, or set ECSTEADY_CLI to its path.",
  );
}

/** Gives its exit code, as a shell would. It waits even after a signal, since the CLI may hold a lock on the state. */
export async function run(
  { path }: Program,
  args: readonly string[],
  { env, onLine }: RunOptions = {},
): Promise<number> {
  let received: NodeJS.Signals | undefined;
  const passOn = (signal: NodeJS.Signals) => {
    received = signal;
    // A terminal's Ctrl-C has reached it already, and a second one would end it at once.
    if (signal !== "SIGINT" || !process.stdin.isTTY) child.kill(signal);
  };
  // Before the start, so that no signal can end us and leave the CLI running.
  for (const signal of SIGNALS) process.on(signal, passOn);
  const output = onLine ? "pipe" : "inherit";
  const child = spawn(path, args, { env: { ...process.env, ...env }, stdio: ["inherit", output, output] });
  for (const stream of ["stdout", "stderr"] as const) {
    const input = child[stream];
    if (input) createInterface({ input }).on("line", (line) => onLine?.(line, stream));
  }
  try {
    await once(child, "close");
  } finally {
    for (const signal of SIGNALS) process.off(signal, passOn);
  }
  const signal = child.signalCode ?? received;
  return child.exitCode || (signal ? 128 + os.signals[signal] : 0);
}

/** From Terraform 1.15 and OpenTofu 1.8 on, where a module's source may use variables. */
export function getTakesVariables({ path }: Program): boolean {
  const env = { ...process.env, TF_CLI_ARGS: undefined };
  return spawnSync(path, ["get", "-help"], { env, encoding: "utf8" }).output.join().includes("-var-file");
}

/** Each CLI locks providers under its own registry's name, so the other would rewrite the lock file. */
function usesOpenTofu(root: string): boolean {
  const lock = existsSync(join(root, LOCK_FILE)) ? readFileSync(join(root, LOCK_FILE), "utf8") : "";
  if (lock) return lock.includes('"tofu init"') || lock.includes("registry.opentofu.org/");
  return readdirSync(root).some((name) => /\.tofu(\.json)?$/.test(name));
}
