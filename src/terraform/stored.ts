import type { RawState } from "./provider.ts";
import { type Block, membersOf, type NestedBlock, type Primitive, type Type } from "./schema.ts";
import type { Value, ValueObject } from "./value.ts";

/** Reads stored state by today's schema: attributes that it lacks are dropped, and new ones are null. */
export function readStoredState(schema: Block, raw: RawState): ValueObject {
  const stored: unknown = "json" in raw ? JSON.parse(raw.json) : unflatten(schema, raw.flatmap, "");
  return conform(schema, stored);
}

/** Fits JSON, such as the values in state or in `terraform show -json`, to a schema. */
export function conform(schema: Block, stored: unknown): ValueObject {
  const { attributes, blocks, blank } = membersOf(schema);
  const members = new Map(entriesOf(stored));
  const result = { ...blank };
  for (const { name, type } of attributes) result[name] = conformValue(type, members.get(name));
  for (const nested of blocks) result[nested.name] = conformBlocks(nested, members.get(nested.name));
  return result;
}

function entriesOf(stored: unknown): [string, unknown][] {
  return typeof stored === "object" && stored !== null ? Object.entries(stored) : [];
}

function conformBlocks({ nesting, block }: NestedBlock, stored: unknown): Value {
  if (nesting === "single") return stored === undefined || stored === null ? null : conform(block, stored);
  return Array.isArray(stored) ? stored.map((each) => conform(block, each)) : [];
}

function conformValue(type: Type, stored: unknown): Value {
  if (stored === undefined || stored === null) return null;
  if (typeof type === "string") return conformPrimitive(type, stored);
  const [collection, element] = type;
  const entries = entriesOf(stored).map(([key, item]): [string, Value] => [key, conformValue(element, item)]);
  return collection === "map" ? Object.fromEntries(entries) : entries.map(([, item]) => item);
}

/** A flat map holds only strings, and some attributes have changed type between releases. */
function conformPrimitive(type: Primitive, stored: unknown): Value {
  if (type === "string") return typeof stored === "object" ? null : String(stored);
  if (stored === "") return null;
  if (type === "bool") return stored === true || stored === "true" || stored === "1";
  return Number.isFinite(Number(stored)) ? Number(stored) : null;
}

type FlatMap = Readonly<Record<string, string>>;

/** `a.#` counts a list, `a.%` a map, and the elements of a set sit under hashes. */
function unflatten(schema: Block, flat: FlatMap, prefix: string): object {
  const attributes = Object.entries(schema.attributes).map(([name, { type }]) => {
    if (typeof type === "string") return [name, flat[prefix + name]];
    const keys = keysUnder(flat, `${prefix}${name}.`);
    const entries = keys.map((key) => [key, flat[`${prefix}${name}.${key}`]]);
    return [name, Object.fromEntries(entries)];
  });
  const blocks = Object.entries(schema.blocks).map(([name, { nesting, block }]) => {
    const start = `${prefix}${name}.`;
    const keys = keysUnder(flat, start);
    if (nesting === "single") return [name, keys.length > 0 ? unflatten(block, flat, start) : null];
    const elements = [...new Set(keys.map((key) => key.split(".")[0]))].sort((a, b) => Number(a) - Number(b));
    return [name, elements.map((element) => unflatten(block, flat, `${start}${element}.`))];
  });
  return Object.fromEntries([...attributes, ...blocks]);
}

function keysUnder(flat: FlatMap, prefix: string): string[] {
  const keys = Object.keys(flat).filter((key) => key.startsWith(prefix));
  return keys.map((key) => key.slice(prefix.length)).filter((key) => key !== "#" && key !== "%");
}
