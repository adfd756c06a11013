import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { PROGRAM, temporaryFolder } from "../../scripts/lib/paths.ts";
import { type Options, type Result, run } from "../../scripts/lib/process.ts";

/** Runs the built command: by default in an empty folder, and with a home of its own. */
export function ecsteady(args: readonly string[], options: Options = {}): Promise<Result> {
  return run(process.execPath, [PROGRAM, ...args], {
    ...options,
    cwd: options.cwd ?? temporaryFolder("cwd"),
    env: { HOME: temporaryFolder("home"), ...options.env },
  });
}

/** A temporary folder that holds these files. */
export function folderWith(files: Readonly<Record<string, string>>): string {
  const folder = temporaryFolder("files");
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

/** Every file under a folder, by its relative path. */
export function filesIn(folder: string): Record<string, string> {
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" }).sort();
  const files = names.filter((name) => statSync(join(folder, name)).isFile());
  return Object.fromEntries(files.map((name) => [name, readFileSync(join(folder, name), "utf8")]));
}
