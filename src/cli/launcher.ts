// The npm package's executable. It loads the build's chunks in place of Node's own loader, which in Node 20
// cannot keep compiled code from one start to the next.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Script } from "node:vm";
import { startedByCore } from "../plugin/cookie.ts";
import { openCodeCache } from "./code-cache.ts";

/** The chunk that holds main.ts. The build fills it in. */
declare const MAIN_CHUNK: string;

const OLDEST_NODE = 20;

const modules = new Map<string, { exports: unknown }>();
const scripts = new Map<string, Script>();
const cache = startedByCore() ? openCodeCache() : undefined;
let hasMissedCache = false;

function load(specifier: string): unknown {
  if (!specifier.startsWith("./")) return require(specifier);
  const name = specifier.slice("./".length);
  const loaded = modules.get(name);
  if (loaded) return loaded.exports;

  const filename = join(__dirname, name);
  const cachedData = cache?.read(name);
  const source = `(function (module, require) {${readFileSync(filename, "utf8")}\n})`;
  const script = new Script(source, { filename, cachedData });
  scripts.set(name, script);
  hasMissedCache ||= !cachedData || script.cachedDataRejected === true;

  const chunk = { exports: {} };
  modules.set(name, chunk);
  script.runInThisContext()(chunk, load);
  return chunk.exports;
}

/**
 * Functions are compiled on their first call, and a start that needed a new chunk has also called more of the
 * old ones: core's very first start only asks for the schema. So such a start saves them all again.
 */
function saveCompiledCode(): void {
  if (!cache || !hasMissedCache) return;
  for (const [name, script] of scripts) cache.write(name, script.createCachedData());
}

if (Number.parseInt(process.versions.node, 10) < OLDEST_NODE) {
  // On stdout, because that is what core quotes when a provider does not start.
  console.log(`ecsteady needs Node.js ${OLDEST_NODE} or later, but "node" on PATH is ${process.version}.`);
  process.exit(1);
}
process.once("exit", saveCompiledCode);
load(`./${MAIN_CHUNK}`);
