import { mkdirSync, symlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { currentPlatform } from "../../src/install/packages.ts";
import { PROGRAM, temporaryFolder } from "./paths.ts";
import { mustRun } from "./process.ts";

export interface OtherProvider {
  /** Such as `hashicorp/aws`. */
  readonly source: string;
  readonly version: string;
  readonly executable: string;
}

/** A temporary filesystem mirror with the built provider, put there by its own `install`, and any others. */
export async function createMirror(others: readonly OtherProvider[] = []): Promise<string> {
  const mirror = temporaryFolder("mirror");
  await mustRun(process.execPath, [PROGRAM, "install", "--plugin-dir", mirror]);
  for (const other of others) addToMirror(mirror, other);
  return mirror;
}

export function addToMirror(mirror: string, { source, version, executable }: OtherProvider): void {
  // A source without a host means a different registry to each CLI.
  const hosts = source.split("/").length === 3 ? [""] : ["registry.terraform.io", "registry.opentofu.org"];
  for (const host of hosts) {
    const folder = join(mirror, host, source, version, currentPlatform());
    mkdirSync(folder, { recursive: true });
    symlinkSync(executable, join(folder, `terraform-provider-${basename(source)}_v${version}`));
  }
}
