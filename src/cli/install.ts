import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { writeMirror } from "../install/mirror.ts";
import { packagesOfThisProgram } from "../install/packages.ts";

export async function runInstall(args: string[]): Promise<number> {
  const { values } = parseArgs({ args, options: { "plugin-dir": { type: "string" } } });
  const mirror = resolve(values["plugin-dir"] ?? join(homedir(), ".terraform.d", "plugins"));
  console.log(`Installed in ${writeMirror(mirror, packagesOfThisProgram())}`);
  return 0;
}
