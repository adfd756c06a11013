// A temporary copy of a stack's own folders without the generated files, made of links. It shares the real downloads.
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  realpathSync,
  rmSync,
  statSync,
  symlinkSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, isAbsolute, join, parse, relative } from "node:path";
import { applyChanges } from "../stack/changes.ts";
import type { ModuleNode } from "../stack/discover.ts";
import { downloadFolder, downloadFolderOf, moveDownloads } from "../stack/downloads.ts";
import { generatedFilesIn, isFile, isGenerated } from "../stack/generated.ts";
import { placeOf } from "../stack/place.ts";
import { modulesOf, type Views } from "../stack/views.ts";

/** `use` is given the copy of the root module. */
export async function withShadow<T>(
  root: string,
  views: Views,
  use: (dir: string) => Promise<T>,
): Promise<T> {
  const top = realpathSync(mkdtempSync(join(tmpdir(), "ecsteady-")));
  const shadowOf = (path: string) => join(top, relative(parse(path).root, path));
  // The CLI "downloads" a folder that is named by its absolute path by linking to it.
  const isDownload = ({ dir, path }: ModuleNode) =>
    placeOf(root, dir) === "download" || path.startsWith(downloadFolderOf(root));
  const own = modulesOf(views).filter((module) => !isDownload(module));
  const downloads = views.dirs.filter((dir) => !own.some((module) => module.dir === dir));
  const dataFolder = dirname(downloadFolderOf(root));
  try {
    for (const dir of [dataFolder, ...own.map(({ dir }) => shadowOf(dir))])
      mkdirSync(dir, { recursive: true });
    link(dataFolder, shadowOf(dataFolder));
    // Where a module is called through a link.
    for (const { dir, path } of own) link(shadowOf(dir), shadowOf(path));
    for (const file of own.flatMap(({ dir }) => readdirSync(dir).map((name) => join(dir, name)))) {
      if (!isGenerated(file)) link(file, shadowOf(file));
    }
    // These would ask for providers that the copy does not pass. Until they are written again, the guard fails a plan.
    const overrides = generatedFilesIn(downloads).filter((file) => isFile("override", file));
    applyChanges({ written: [], removed: overrides });
    return await use(shadowOf(root));
  } finally {
    // The CLI records where a link leads, as an absolute path.
    moveDownloads(root, (dir) => {
      const real = dir.startsWith(top) ? join(parse(root).root, relative(top, dir)) : dir;
      return isAbsolute(real) && !isAbsolute(downloadFolder()) ? relative(root, real) : real;
    });
    rmSync(top, { recursive: true });
  }
}

/** Leaves what is there already. Windows lets every user link a folder, but not a file. */
function link(target: string, path: string): void {
  if (existsSync(path) || !existsSync(target)) return;
  mkdirSync(dirname(path), { recursive: true });
  if (process.platform === "win32" && statSync(target).isFile()) copyFileSync(target, path);
  else symlinkSync(target, path, "junction");
}
