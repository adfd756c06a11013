// What Git would commit. Without Git, or outside a repository, it ignores nothing and there is nothing to protect.
import { spawnSync } from "node:child_process";
import { appendFileSync, mkdirSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { CommandError } from "../command-error.ts";
import { draftOf } from "../stack/changes.ts";
import type { GeneratedFile } from "../stack/generated.ts";

/** A file that Git tracks is not ignored, whatever the patterns say. */
export function ignoredByGit(files: readonly string[]): string[] {
  // One folder at a time, since each may belong to another repository.
  return [...new Set(files.map(dirname))].flatMap((dir) => {
    const here = files.filter((file) => dirname(file) === dir);
    const names = here.map((file) => `./${basename(file)}`);
    const ignored = git(dir, ["check-ignore", "-z", "--stdin"], names.join("\0")).split("\0");
    return here.filter((file) => ignored.includes(`./${basename(file)}`));
  });
}

/** Lists a file of secrets in .git/info/exclude, which holds for this clone alone, unless Git ignores it already. */
export function keepOutOfGit({ file, copiesIgnored }: GeneratedFile): void {
  const dir = dirname(file);
  const isIgnored = () => ignoredByGit([file, draftOf(file)]).length === 2;
  const exclude = git(dir, ["rev-parse", "--git-path", "info/exclude"]).trim();
  if (!exclude || isIgnored()) return;
  mkdirSync(dirname(resolve(dir, exclude)), { recursive: true });
  appendFileSync(resolve(dir, exclude), `\n*${basename(file)}\n`);
  // Otherwise its secrets come from files that Git has too.
  if (!copiesIgnored || isIgnored()) return;
  throw new CommandError(
    `${file} would hold settings from a file that Git ignores, but Git would commit it. Nothing was switched. ` +
      'Take it out of Git with "git rm --cached", or remove the "!" pattern in .gitignore that lets it in, and try again.',
  );
}

function git(cwd: string, args: readonly string[], input = ""): string {
  return spawnSync("git", args, { cwd, input, encoding: "utf8" }).stdout ?? "";
}
