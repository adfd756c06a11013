import { readdirSync, statSync } from "node:fs";
import { join, resolve } from "node:path";

/** The files that `terraform test` or `tofu test` runs for a module. */
export function testFilesIn(dir: string, testDirectory = "tests"): string[] {
  const statOf = (path: string) => statSync(path, { throwIfNoEntry: false });
  return [...new Set([dir, resolve(dir, testDirectory)])]
    .filter((folder) => statOf(folder)?.isDirectory())
    .flatMap((folder) =>
      readdirSync(folder)
        .filter((name) => /^[^.].*\.(tf|tofu)test\.(hcl|json)$/.test(name))
        .map((name) => join(folder, name)),
    )
    .filter((file) => statOf(file)?.isFile())
    .sort();
}
