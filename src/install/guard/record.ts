// What `ecsteady init` saw in a stack, for the guard to compare with.
import { basename, dirname, relative, sep } from "node:path";
import type { ModuleNode } from "../stack/discover.ts";
import { isFile } from "../stack/generated.ts";
import { filesForBoth, isAws } from "../stack/module.ts";
import { placeOf } from "../stack/place.ts";
import { localNameIn } from "../stack/providers.ts";
import { testFilesIn } from "../stack/test-files.ts";
import { modulesOf, type Views } from "../stack/views.ts";
import { factsIn, mocksAwsAlone, type ProviderNames, seemsToDeclare } from "./facts.ts";

export interface Expectation {
  /** Generated files that must exist. */
  readonly files: readonly string[];
  readonly facts: readonly string[];
}

/** Paths start from the root module, as Terraform's working folder does, and do not follow links. */
export interface StackRecord {
  /** What holds for everyone who has this commit. */
  readonly shared: Expectation;
  /** What holds for this checkout, since it concerns files that Git ignores. */
  readonly local: Expectation;
  /** The user's folders that the guard reads. */
  readonly folders: readonly string[];
  /** For each module call that seems to lead to a resource of ours, by its key: whether it has an override. */
  readonly modules: ReadonlyMap<string, boolean>;
  readonly names: ProviderNames;
  /** Test files that seem to mock hashicorp/aws alone, and that `ecsteady init` has let pass. */
  readonly tests: readonly string[];
}

/** `privateFiles` are the user's files from which something goes, or may go, to a file of secrets. */
export function recordOf(
  root: string,
  views: Views,
  generated: readonly string[],
  privateFiles: readonly string[],
): StackRecord {
  const modules = modulesOf(views);
  const pathOf = (dir: string) =>
    portable(relative(root, modules.find((module) => module.dir === dir)?.path ?? dir)) || ".";
  const pathTo = (file: string) => `${pathOf(dirname(file))}/${basename(file)}`;
  const hasOverride = (dir: string) =>
    generated.some((file) => dirname(file) === dir && isFile("override", file));

  const declaring = unique(modules.map(({ dir }) => dir)).filter(seemsToDeclareResources);
  const folders = unique([root, ...declaring, ...generated.map(dirname)]).filter(
    (dir) => placeOf(root, dir) !== "download",
  );
  const own = modules.filter(({ dir }) => folders.includes(dir));
  const names = { aws: unique(own.flatMap(awsNamesIn)), ecs: unique(own.map(localNameIn)) };

  const expectation = (isLocal: boolean): Expectation => ({
    files: generated
      .filter((file) => !isFile("guard", file))
      .filter((file) => isLocal === (isFile("secrets", file) && placeOf(root, file) !== "download"))
      .map((file) => pathTo(file).replace(/^\.\//, ""))
      .sort(),
    facts: unique(
      folders
        .flatMap(filesForBoth)
        .filter((file) => isLocal === privateFiles.includes(file))
        .flatMap((file) => factsIn(file, pathTo(file), names)),
    ),
  });
  return {
    shared: expectation(false),
    local: expectation(true),
    folders: unique(folders.map(pathOf)),
    modules: new Map(
      modules
        .filter(({ dir }) => declaring.includes(dir))
        .flatMap(({ dir, keys }) => keys.map((key): [string, boolean] => [key, hasOverride(dir)])),
    ),
    names,
    tests: testFilesIn(root)
      .filter(mocksAwsAlone)
      .map((file) => portable(relative(root, file))),
  };
}

/** By the guard's test, which a comment may pass too. */
export function seemsToDeclareResources(dir: string): boolean {
  return filesForBoth(dir).some(seemsToDeclare);
}

export function portable(path: string): string {
  return path.replaceAll(sep, "/");
}

function awsNamesIn(module: ModuleNode): string[] {
  return ["aws", ...module.requirements.keys()].filter((name) => isAws(module, name));
}

function unique(items: readonly string[]): string[] {
  return [...new Set(items)].sort();
}
