// Where the CLI keeps a root module's downloads, and its list of them, modules.json.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve, sep } from "node:path";
import { isDeepStrictEqual } from "node:util";
import * as v from "valibot";
import { CommandError } from "../command-error.ts";

const Manifest = v.looseObject({ Modules: v.array(v.looseObject({ Key: v.string(), Dir: v.string() })) });
type Entries = v.InferOutput<typeof Manifest>["Modules"];

/** As modules.json names that folder. */
export function downloadFolder(): string {
  return join(process.env.TF_DATA_DIR || ".terraform", "modules");
}

export function downloadFolderOf(root: string): string {
  return resolve(root, downloadFolder());
}

/** The folder of each installed module, by its key, such as `app.service`. */
export function downloadsOf(root: string): Map<string, string> {
  return new Map(manifestOf(root).Modules.map(({ Key, Dir }) => [Key, resolve(root, Dir)]));
}

/**
 * The CLI goes on listing a module after its call is removed. The guard sees which calls the root module still has,
 * but would take a stale entry below one of those for a module that has yet to be switched.
 */
export function forgetRemovedCalls(root: string, keys: readonly string[]): void {
  const isStale = (key: string) => !keys.includes(key) && keys.some((caller) => key.startsWith(`${caller}.`));
  editManifest(root, (entries) => entries.filter(({ Key }) => !isStale(Key)));
}

/** Changes the folder that is recorded for each module. */
export function moveDownloads(root: string, moved: (dir: string) => string): void {
  editManifest(root, (entries) =>
    entries.map((entry) => ({ ...entry, Dir: moved(entry.Dir).replaceAll(sep, "/") })),
  );
}

function editManifest(root: string, edit: (entries: Entries) => Entries): void {
  const manifest = manifestOf(root);
  const Modules = edit(manifest.Modules);
  if (isDeepStrictEqual(Modules, manifest.Modules)) return;
  writeFileSync(manifestFileOf(root), JSON.stringify({ ...manifest, Modules }));
}

function manifestFileOf(root: string): string {
  return join(downloadFolderOf(root), "modules.json");
}

function manifestOf(root: string): v.InferOutput<typeof Manifest> {
  const file = manifestFileOf(root);
  if (!existsSync(file)) return { Modules: [] };
  try {
    return v.parse(Manifest, JSON.parse(readFileSync(file, "utf8")));
  } catch (error) {
    throw new CommandError(
      `${file} cannot be read (${error}). Nothing was changed. Delete it and run "init" again.`,
    );
  }
}
