import { existsSync, realpathSync } from "node:fs";
import { isAbsolute, relative, sep } from "node:path";
import { downloadFolderOf } from "./downloads.ts";

/** Where a real path lies: among the root's downloads, elsewhere in its folder, or outside it. */
export function placeOf(root: string, path: string): "download" | "inside" | "outside" {
  const downloads = downloadFolderOf(root);
  if (existsSync(downloads) && contains(realpathSync(downloads), path)) return "download";
  return contains(root, path) ? "inside" : "outside";
}

function contains(folder: string, path: string): boolean {
  const rest = relative(folder, path);
  return rest.split(sep)[0] !== ".." && !isAbsolute(rest);
}
