// Builds dist/: the launcher, and the program in chunks that are read only when they are imported.
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { basename, join } from "node:path";
import * as esbuild from "esbuild";
import { LICENCES_FILE } from "../src/install/packages.ts";
import { EMBEDDED_FILES, EMBEDDED_WASM } from "./lib/embedded.ts";
import { licencesOf } from "./lib/licences.ts";
import { withLock } from "./lib/lock.ts";
import { CACHE, DIST, PROGRAM, ROOT } from "./lib/paths.ts";

type Files = Map<string, string>;

const MAIN = "src/cli/main.ts";

const OUTPUT = {
  platform: "node",
  target: "node20",
  // Names stay, so that a stack trace in a bug report can be read.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  legalComments: "none",
} satisfies esbuild.CommonOptions;

export const BUNDLE = {
  ...OUTPUT,
  absWorkingDir: ROOT,
  bundle: true,
  // The AWS SDK's ES modules can be shaken down to the commands in use; its CommonJS cannot.
  mainFields: ["module", "main"],
  conditions: ["module"],
  logLevel: "warning",
} satisfies esbuild.BuildOptions;

/** jsonc-parser's formatter, which nothing here calls, builds 1,200 strings as it loads. This lets esbuild drop it. */
const PURE_FORMATTER: esbuild.Plugin = {
  name: "pure-formatter",
  setup: (build) =>
    build.onResolve({ filter: /^\.\/string-intern$/ }, ({ path, resolveDir }) => ({
      path: join(resolveDir, `${path}.js`),
      sideEffects: false,
    })),
};

export async function build(): Promise<void> {
  const { outputFiles, metafile } = await esbuild.build({
    ...BUNDLE,
    entryPoints: [MAIN],
    format: "esm",
    splitting: true,
    define: EMBEDDED_WASM,
    plugins: [PURE_FORMATTER],
    // Its ES module declares a `require` of its own, which would hide that of a CommonJS chunk.
    alias: { "web-tree-sitter": "./node_modules/web-tree-sitter/web-tree-sitter.cjs" },
    outdir: DIST,
    entryNames: "[name]-[hash]",
    outExtension: { ".js": ".cjs" },
    metafile: true,
    write: false,
  });

  const files: Files = new Map(await Promise.all(outputFiles.map((chunk) => toCommonJs(chunk, metafile))));
  const [mainChunk = ""] =
    Object.entries(metafile.outputs).find(([, { entryPoint }]) => entryPoint === MAIN) ?? [];
  files.set(basename(PROGRAM), await buildLauncher(basename(mainChunk)));
  files.set(LICENCES_FILE, licencesOf(metafile, EMBEDDED_FILES));
  await publish(files);
}

/** esbuild hands out a copy of a chunk's exports, which costs a second getter for each at every start and use. */
const COPIED_EXPORTS = /(?<=module\.exports=\s*)__toCommonJS\d*\(\s*(stdin_exports)\)/;

/** esbuild splits only ES modules, and Node 20 caches the compiled code only of scripts. */
async function toCommonJs(
  { path, text }: esbuild.OutputFile,
  { inputs, outputs }: esbuild.Metafile,
): Promise<[string, string]> {
  // A CommonJS package that is imported lazily gets only a default export, where Node gives it named ones.
  const entryPoint = outputs[`${basename(DIST)}/${basename(path)}`]?.entryPoint ?? "";
  const footer = inputs[entryPoint]?.format === "cjs" ? "module.exports = module.exports.default;" : "";

  const { code } = await esbuild.transform(text, {
    ...OUTPUT,
    format: "cjs",
    banner: '"use strict";',
    footer,
    supported: { "dynamic-import": false },
  });
  return [basename(path), code.replace(COPIED_EXPORTS, 'Object.defineProperty($1,"__esModule",{value:!0})')];
}

async function buildLauncher(mainChunk: string): Promise<string> {
  const { outputFiles } = await esbuild.build({
    ...BUNDLE,
    entryPoints: ["src/cli/launcher.ts"],
    format: "cjs",
    banner: { js: "#!/usr/bin/env node" },
    define: { MAIN_CHUNK: JSON.stringify(mainChunk) },
    write: false,
  });
  return outputFiles.map(({ text }) => text).join("");
}

/** Swaps the whole folder, and only if it differs, since tests may be running from it. */
async function publish(files: Files): Promise<void> {
  mkdirSync(CACHE, { recursive: true });
  await withLock(join(CACHE, "build.lock"), async () => {
    if (isPublished(files)) return;
    const stage = mkdtempSync(join(CACHE, "build-"));
    mkdirSync(join(stage, "new"));
    for (const [name, text] of files) {
      writeFileSync(join(stage, "new", name), text, { mode: text.startsWith("#!") ? 0o755 : 0o644 });
    }
    if (existsSync(DIST)) renameSync(DIST, join(stage, "old"));
    renameSync(join(stage, "new"), DIST);
    rmSync(stage, { recursive: true });
  });
}

function isPublished(files: Files): boolean {
  const names = existsSync(DIST) ? readdirSync(DIST) : [];
  return (
    names.length === files.size &&
    names.every((name) => readFileSync(join(DIST, name), "utf8") === files.get(name))
  );
}
