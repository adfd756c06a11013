import { isJsonObject, type JsonObject, mapIn, objectsIn, stableJson, textsIn } from "./json.ts";
import type { BlockShape, Shape } from "./shape.ts";

/** Whether two values, in the API's words, ask ECS for the same thing. */
export function sameMeaning(shape: Shape, a: unknown, b: unknown): boolean {
  return a === b || stableJson(meaningOf(shape, a)) === stableJson(meaningOf(shape, b));
}

/** Whether a value says no more than leaving it out would. */
export function isDefault(shape: Shape, value: unknown): boolean {
  return meaningOf(shape, value) === undefined;
}

/** One form for all spellings: sets sorted, unknown members dropped, and undefined for null, empty or default. */
function meaningOf(shape: Shape, value: unknown): unknown {
  if (value === undefined || value === null) return undefined;
  switch (shape.kind) {
    case "text": {
      if (shape.json) return isJsonObject(value) ? unlessEmpty(value) : value;
      const meant = shape.meaning?.(String(value)) ?? value;
      return meant === "" || meant === shape.default ? undefined : meant;
    }
    case "number":
      return value === (shape.default ?? 0) ? undefined : value;
    case "flag": {
      const on = value === true || value === "ENABLED";
      return on === shape.default ? undefined : on;
    }
    case "texts":
      return unlessEmpty([...new Set(textsIn(value))].sort());
    case "map":
      return unlessEmpty(mapIn(value));
    case "block": {
      const blocks = objectsIn(value).map((block) => blockMeaning(shape, block));
      const meant = blocks.filter((block) => block !== undefined);
      return unlessEmpty(shape.nesting === "set" ? meant.map(stableJson).sort() : meant);
    }
  }
}

function blockMeaning(shape: BlockShape, block: JsonObject): object | undefined {
  const normal: JsonObject = { ...(shape.normalize?.(block) ?? block) };
  const members = shape.members.map(({ api, shape }) => [api, meaningOf(shape, normal[api])]);
  const meant = Object.fromEntries(members.filter(([, each]) => each !== undefined));
  return shape.speaksWhenEmpty && unlessEmpty(block) ? meant : unlessEmpty(meant);
}

function unlessEmpty<T extends object>(collection: T): T | undefined {
  return Object.keys(collection).length > 0 ? collection : undefined;
}
