// The rules of the layout in docs/development.md, checked on the text of src/.
import assert from "node:assert/strict";
import { join, posix } from "node:path";
import { test } from "node:test";
import { ROOT } from "../scripts/lib/paths.ts";
import { namesOf } from "../src/framework/arguments.ts";
import { FIELDS } from "../src/resources/service/fields/index.ts";
import { filesIn } from "./support/cli.ts";

/** A folder imports from itself and from the rows below its own. Each folder in resources/ stands alone. */
const ROWS = [
  ["cli"],
  ["install", "check"],
  ["provider"],
  ["resources"],
  ["ecs"],
  ["framework"],
  ["aws"],
  ["plugin"],
  ["terraform"],
  ["simulator"],
];

/** The packages that a folder may load, apart from Node's own modules. */
const PACKAGES: Readonly<Record<string, RegExp>> = {
  install: /^(web-tree-sitter|jsonc-parser|valibot|which)$/,
  resources: /^(valibot|yaml)$/,
  framework: /^(valibot|fastest-levenshtein|jsonc-parser)$/,
  aws: /^(@aws-sdk\/|@smithy\/|https?-proxy-agent$)/,
  plugin: /^@bufbuild\/protobuf\/wire$/,
  terraform: /^@msgpack\/msgpack$/,
  simulator: /^(yaml|@aws-sdk\/client-[a-z0-9-]+|@smithy\/core\/schema)$/,
};
const MAY_USE_SDK_TYPES = ["provider", "resources", "ecs", "aws", "simulator"];

const TIES = "It ties a service to another resource of the plan, which no field's rule sees.";

/** The fields that a file of the planner, the state code or check/ may name, and why. */
const NAMED_FIELDS: Readonly<Record<string, { fields: string[]; because: string }>> = {
  "check/formats/sections.ts": { fields: ["task_definition"], because: "It is a member of the report too." },
  "check/releases/references.ts": { fields: ["task_definition"], because: TIES },
  "check/releases/release.ts": { fields: ["task_definition"], because: TIES },
  "check/releases/ties.ts": { fields: ["cluster", "task_definition"], because: TIES },
  "check/warnings/deregistered.ts": {
    fields: ["task_definition", "deployment_circuit_breaker", "alarms", "deployment_configuration"],
    because: TIES,
  },
  "check/warnings/traffic.ts": { fields: ["load_balancer", "deployment_controller"], because: TIES },
  "check/warnings/undone.ts": { fields: ["task_definition"], because: TIES },
  "check/warnings/services.ts": {
    fields: ["scheduling_strategy", "desired_count"],
    because: "A scale to zero is told from drift and from who serves the plan, which no field sees.",
  },
  "check/report.ts": { fields: ["name"], because: "A report says which service it is about." },
  "check/verdicts/names.ts": {
    fields: ["name", "name_prefix", "cluster"],
    because: "A clash of names is between resources, which no field's rule sees together.",
  },
  "resources/service/plan/notice.ts": {
    fields: ["name_prefix"],
    because: "A new service has no name yet, and its notice has to say which one it is about.",
  },
  "resources/service/plan/replacement.ts": {
    fields: ["name_prefix"],
    because: "The warning gives it as advice. No value is read.",
  },
};

interface Import {
  readonly file: string;
  /** A package, or a path from src/. */
  readonly target: string;
  readonly isPackage: boolean;
  readonly kind: "static" | "dynamic" | "type";
}

const IMPORT = /^(?:import|export)( type)?\b[^;"]*?from "(.+?)"|^import "(.+?)"|\bimport\("(.+?)"\)/gm;

const sources = filesIn(join(ROOT, "src"));
const imports = Object.entries(sources).flatMap(([file, text]) =>
  [...text.matchAll(IMPORT)].map(([, type, from, bare, dynamic]): Import => {
    const specifier = from ?? bare ?? dynamic ?? "";
    const isPackage = !specifier.startsWith(".");
    const target = isPackage ? specifier : posix.join(posix.dirname(file), specifier);
    return { file, target, isPackage, kind: type ? "type" : dynamic ? "dynamic" : "static" };
  }),
);
const ownImports = imports.filter(({ target }) => target in sources);

const folderOf = (path: string) => path.split("/")[0] ?? "";
const rowOf = (path: string) => ROWS.findIndex((row) => row.includes(folderOf(path)));
const resourceOf = (path: string) => path.match(/^resources\/([^/]+)/)?.[1];
const filesLike = (pattern: RegExp) => Object.keys(sources).filter((file) => pattern.test(file));
const codeOf = (file: string) => sources[file].replace(/\/\*.*?\*\/|(?<=^|\s)\/\/[^\n]*/gs, "");

function assertNone(found: readonly Import[]) {
  assert.deepEqual(
    found.map(({ file, target }) => `${file} imports ${target}`),
    [],
  );
}

/** These files, and all that they reach through imports of the given kinds. */
function reachedFrom(files: readonly string[], ...kinds: Import["kind"][]): string[] {
  const reached = new Set(files);
  for (const next of reached) {
    for (const { file, target, kind } of imports)
      if (file === next && kinds.includes(kind)) reached.add(target);
  }
  return [...reached];
}

test("every folder under src/ is in the table", () => {
  assert.deepEqual(new Set(Object.keys(sources).map(folderOf)), new Set(ROWS.flat()));
});

test("imports point down the table", () => {
  assert.ok(ownImports.length > 100, "the pattern finds the imports");
  assertNone(
    ownImports.filter(
      ({ file, target }) => folderOf(file) !== folderOf(target) && rowOf(target) <= rowOf(file),
    ),
  );
  assertNone(
    imports.filter(
      ({ target, isPackage }) => !isPackage && !(target in sources) && target !== "../package.json",
    ),
  );
});

test("a folder loads only its own packages", () => {
  const isAllowed = ({ file, target, kind }: Import) =>
    target.startsWith("node:") ||
    PACKAGES[folderOf(file)]?.test(target) ||
    (kind === "type" && target.startsWith("@aws-sdk/") && MAY_USE_SDK_TYPES.includes(folderOf(file)));
  assertNone(imports.filter((found) => found.isPackage && !isAllowed(found)));
});

test("no resource imports another", () => {
  assertNone(
    ownImports.filter(
      ({ file, target }) => resourceOf(file) && resourceOf(target) && resourceOf(file) !== resourceOf(target),
    ),
  );
});

test("the framework and the wire know nothing of AWS, not even its types", () => {
  const reached = reachedFrom(filesLike(/^(framework|plugin|terraform)\//), "static", "dynamic", "type");
  assert.deepEqual(
    reached.filter((name) => /^(aws|@aws-sdk|@smithy)\//.test(name)),
    [],
  );
});

test("aws/ knows nothing of the wire", () => {
  assertNone(
    ownImports.filter(({ file, target }) => folderOf(file) === "aws" && folderOf(target) === "plugin"),
  );
});

test("the simulator shares no code with the rest, and only a command starts it", () => {
  const isInside = (path: string) => folderOf(path) === "simulator";
  assertNone(
    ownImports.filter(({ file, target }) => isInside(file) !== isInside(target) && folderOf(file) !== "cli"),
  );
});

test("fields/ and plan/ do no I/O, and neither does anything that they load", () => {
  const pure = filesLike(/^resources\/[^/]+\/(fields|plan)\//);
  assert.ok(pure.length > 20, "the pattern finds the files");
  const isImpure = (name: string) =>
    name in sources
      ? /^(aws|plugin)\/|\/deploy\//.test(name) ||
        /\b(async |await |Promise\b|fetch\(|process\.|console\.|Date\.now|new Date\(\)|Math\.random)/.test(
          codeOf(name),
        )
      : !["node:util", "fastest-levenshtein", "jsonc-parser", "valibot", "yaml"].includes(name);
  assert.deepEqual(reachedFrom(pure, "static", "dynamic").filter(isImpure), []);
});

test("there is no import cycle, even of types", () => {
  const cycles: string[] = [];
  const done = new Set<string>();
  function visit(file: string, path: readonly string[]) {
    if (path.includes(file)) cycles.push([...path.slice(path.indexOf(file)), file].join(" -> "));
    if (path.includes(file) || done.has(file)) return;
    const targets = ownImports.filter((found) => found.file === file).map(({ target }) => target);
    for (const target of new Set(targets)) visit(target, [...path, file]);
    done.add(file);
  }
  for (const file of Object.keys(sources)) visit(file, []);
  assert.deepEqual(cycles, []);
});

test("the planner, the state code and check/ name no single field", () => {
  // `name` and `tags` are everyday words too, so they count only as a quoted name or a member of a service's values.
  const patternOf = (name: string) =>
    name.includes("_")
      ? new RegExp(`\\b${name}\\b`)
      : new RegExp(
          `"${name}"|\\b(before|after|spec|prior|planned|config|values|state|live|configured)\\??\\.${name}\\b`,
        );
  const names = Object.entries(FIELDS).flatMap(([name, field]) => namesOf(name, field));
  const withoutRoutes = (file: string) => codeOf(file).replace(/\broute\.\w+ [!=]== "\w+"/g, "");
  const found = filesLike(/^(check|resources\/service\/(plan|state))\//)
    .map((file) => [file, names.filter((name) => patternOf(name).test(withoutRoutes(file)))])
    .filter(([, named]) => named.length > 0);
  assert.deepEqual(
    Object.fromEntries(found),
    Object.fromEntries(Object.entries(NAMED_FIELDS).map(([file, { fields }]) => [file, fields])),
  );
});

test("the entry point loads nothing until it knows what it is asked", () => {
  assert.deepEqual(reachedFrom(["cli/main.ts"], "static"), ["cli/main.ts", "plugin/cookie.ts"]);
});

test("the provider starts without the AWS SDK, the simulator or the commands", () => {
  const loaded = reachedFrom(["cli/provider.ts"], "static");
  assert.ok(loaded.includes("provider/provider.ts"));
  assert.deepEqual(
    loaded.filter((name) => /^(@aws-sdk|@smithy|simulator|check|install\/init)\//.test(name)),
    [],
  );
});
