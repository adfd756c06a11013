import { Decoder, Encoder, ExtData } from "@msgpack/msgpack";
import { formatPath, type Path } from "./diagnostic.ts";
import { type Block, membersOf, type NestedBlock, type Primitive, type Type } from "./schema.ts";
import { isList, isObject, UNKNOWN, type Value, type ValueObject } from "./value.ts";

// Every extension is an unknown. What it may carry are refinements, which are safe to drop.
const extensionCodec = {
  tryToEncode: (value: unknown) => (value === UNKNOWN ? new ExtData(0, Uint8Array.of(0)) : null),
  decode: () => UNKNOWN,
};

// The decoder refuses the key "__proto__", which to a map of tags is text like any other. So it is read under a name
// that no UTF-8 decodes to.
const PROTO = { key: "__proto__", standIn: "\ud800" };
const utf8 = new TextDecoder("utf-8", { ignoreBOM: true });
const keyDecoder = {
  canBeCached: (length: number) => length === PROTO.key.length,
  decode(bytes: Uint8Array, offset: number, length: number): string {
    const key = utf8.decode(bytes.subarray(offset, offset + length));
    return key === PROTO.key ? PROTO.standIn : key;
  },
};

const decoder = new Decoder({ extensionCodec, keyDecoder });
const encoder = new Encoder({ extensionCodec });

/** Reads an object of core's. Every attribute and block of the schema is present in the result. */
export function decodeObject(block: Block, bytes: Uint8Array): ValueObject | null {
  // Core sends no binary data or timestamps, and `conform` checks each value that it keeps.
  const raw = bytes.length === 0 ? null : (decoder.decode(bytes) as Value);
  return raw === null ? null : conform(block, raw, readNumber, undefined);
}

/** Writes an object for core. What it leaves out is null, or no blocks; what the schema lacks is dropped. */
export function encodeObject(block: Block, object: ValueObject | null): Uint8Array {
  return encoder.encode(object && conform(block, object, writeNumber, undefined));
}

/** Reading and writing differ only in how a number is spelled. Undefined means that it is no number. */
type Respell = (number: Value) => Value | undefined;

/** Core's numbers have any precision, so those that fit no float exactly, such as 0.1, come as text. */
function readNumber(value: Value): number | undefined {
  if (typeof value === "number") return value;
  return typeof value === "string" && value !== "" && !Number.isNaN(Number(value))
    ? Number(value)
    : undefined;
}

/** As text, 0.1 is the 0.1 of the configuration and not the float nearest to it. */
function writeNumber(value: Value): number | string | undefined {
  if (typeof value !== "number" || Number.isNaN(value)) return undefined;
  return Number.isSafeInteger(value) || !Number.isFinite(value) ? value : String(value);
}

/** Where a value is. Only an error reads it, so a step down costs one link and no copy. */
type Trail = { readonly step: Path[number]; readonly before: Trail } | undefined;

function conform(block: Block, object: Value, respell: Respell, before: Trail): ValueObject {
  if (!isObject(object)) throw mismatch("an object", before);
  const { attributes, blocks, blank } = membersOf(block);
  const result = { ...blank };
  for (const { name, type } of attributes) {
    const value = object[name] ?? null;
    if (value !== null) result[name] = conformAttribute(type, value, respell, { step: name, before });
  }
  for (const nested of blocks) {
    const { name } = nested;
    result[name] = conformBlocks(nested, object[name] ?? null, respell, { step: name, before });
  }
  return result;
}

function conformBlocks(
  { nesting, block }: NestedBlock,
  value: Value,
  respell: Respell,
  before: Trail,
): Value {
  if (value === UNKNOWN) return UNKNOWN;
  if (nesting === "single") return value === null ? null : conform(block, value, respell, before);
  if (value === null) return [];
  if (!isList(value)) throw mismatch(`a ${nesting} of blocks`, before);
  return value.map((item, step) =>
    item === UNKNOWN || item === null ? item : conform(block, item, respell, { step, before }),
  );
}

function conformAttribute(type: Type, value: Value, respell: Respell, before: Trail): Value {
  if (value === null || value === UNKNOWN) return value;
  if (typeof type === "string") return conformPrimitive(type, value, respell, before);

  const [collection, element] = type;
  if (collection !== "map" && isList(value)) {
    return value.map((item, step) => conformAttribute(element, item, respell, { step, before }));
  }
  if (collection === "map" && isObject(value)) {
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [
        key === PROTO.standIn ? PROTO.key : key,
        conformAttribute(element, item, respell, { step: { key }, before }),
      ]),
    );
  }
  throw mismatch(`a ${collection}`, before);
}

function conformPrimitive(type: Primitive, value: Value, respell: Respell, trail: Trail): Value {
  if (type === "string" && typeof value === "string") return value;
  if (type === "bool" && typeof value === "boolean") return value;
  const number = type === "number" ? respell(value) : undefined;
  if (number === undefined) throw mismatch(`a ${type}`, trail);
  return number;
}

/** Never quotes the value, which may be a secret. */
function mismatch(expected: string, trail: Trail): TypeError {
  const path: Path[number][] = [];
  for (let link = trail; link; link = link.before) path.unshift(link.step);
  return new TypeError(`${formatPath(path) || "The value"} is not ${expected}, as the schema says it is`);
}
