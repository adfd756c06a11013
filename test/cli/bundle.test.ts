import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { test } from "node:test";
import { DIST, PROGRAM } from "../../scripts/lib/paths.ts";
import { filesIn } from "../support/cli.ts";

/** What the build makes of `const { a, b: c } = await import("…")`. */
const LAZY_IMPORT =
  /\{([\w,:]+)\}=await Promise\.resolve\(\)\.then\(\(\)=>__toESM\d*\(require\("(\.\/[^"]+)"\)/g;

// Unit tests run the source, so they cannot see an export that bundling lost on a path that is seldom taken.
test("every chunk that is imported lazily has the exports that are taken from it", () => {
  const load = createRequire(PROGRAM);
  const taken = Object.values(filesIn(DIST))
    .flatMap((text) => [...text.replaceAll("\n", "").matchAll(LAZY_IMPORT)])
    .flatMap(([, names = "", chunk = ""]) =>
      names.split(",").map((name) => ({ name: name.replace(/:.*/, ""), chunk })),
    );

  assert.ok(
    taken.some(({ name }) => name === "HttpsProxyAgent"),
    "the pattern finds the imports",
  );
  assert.deepEqual(
    taken.filter(({ name, chunk }) => load(chunk)[name] === undefined),
    [],
  );
});
