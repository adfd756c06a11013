import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
/** Downloaded tools. Git ignores it. */
export const CACHE = join(ROOT, ".cache");
export const DIST = join(ROOT, "dist");
/** The built `ecsteady` command. */
export const PROGRAM = join(DIST, "ecsteady.cjs");

let scratch: string | undefined;

/** A new, empty folder that is removed when this process exits, unless `ECSTEADY_KEEP` is set. */
export function temporaryFolder(purpose: string): string {
  if (scratch === undefined) {
    const folder = realpathSync(mkdtempSync(join(tmpdir(), "ecsteady-")));
    process.once("exit", () => {
      if (process.env.ECSTEADY_KEEP) console.error(`Kept ${folder}`);
      else rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    });
    scratch = folder;
  }
  return mkdtempSync(join(scratch, `${purpose}-`));
}
