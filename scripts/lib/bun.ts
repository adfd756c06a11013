// Bun compiles the release's executables. Its makers publish it on npm, one package for each platform.
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { CACHE } from "./paths.ts";
import { mustRun } from "./process.ts";

/** Core hashes a provider before every command, so size is time, and 1.5.0 is half as large again. */
export const BUN_VERSION = "1.4.5";

/** The path of Bun's executable for a target such as `linux-x64-musl`, fetched once. */
export async function bunFor(target: string): Promise<string> {
  const folder = join(CACHE, "bun", `${target}-${BUN_VERSION}`);
  if (!existsSync(folder)) {
    const spec = `@oven/bun-${target}@${BUN_VERSION}`;
    console.error(`Fetching ${spec}`);
    mkdirSync(join(CACHE, "bun"), { recursive: true });
    const draft = mkdtempSync(`${folder}-`);
    // `npm install` would refuse a package that is meant for another platform.
    const { stdout } = await mustRun("npm", ["pack", "--silent", spec], { cwd: draft });
    await mustRun("tar", ["-xzf", stdout.trim()], { cwd: draft });
    renameSync(join(draft, "package"), folder);
    rmSync(draft, { recursive: true });
  }
  return join(folder, "bin", target.startsWith("windows") ? "bun.exe" : "bun");
}
