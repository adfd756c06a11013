import { existsSync, mkdirSync, renameSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { awsProvider } from "../../test/compat/tools.ts";
import type { OtherProvider } from "../lib/mirror.ts";
import { CACHE } from "../lib/paths.ts";
import { mustRun, which } from "../lib/process.ts";
import { SetupError } from "../lib/setup-error.ts";

/** conda-forge's build keeps its debug symbols. Core hashes the whole file for each command, so they cost time. */
export async function strippedAwsProvider(): Promise<OtherProvider> {
  const provider = await awsProvider();
  const executable = join(CACHE, "stripped", basename(provider.executable));
  if (!existsSync(executable)) {
    const strip = which("strip");
    if (!strip)
      throw new SetupError("The benchmark needs strip, from binutils, to be fair to hashicorp/aws.");
    console.error(`Stripping ${basename(executable)}`);
    mkdirSync(dirname(executable), { recursive: true });
    const draft = `${executable}.${process.pid}`;
    await mustRun(strip, ["-o", draft, provider.executable]);
    renameSync(draft, executable);
  }
  return { ...provider, executable };
}
