import { chmodSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { BUNDLE } from "../../scripts/build.ts";
import { temporaryFolder } from "../../scripts/lib/paths.ts";

/** Bundles the toy provider, and returns the path of its executable. */
export function buildToy(): string {
  const outfile = join(temporaryFolder("toy"), "toy.cjs");
  buildSync({
    ...BUNDLE,
    entryPoints: ["test/plugin/toy-provider.ts"],
    format: "cjs",
    banner: { js: "#!/usr/bin/env node" },
    outfile,
  });
  chmodSync(outfile, 0o755);
  return outfile;
}
