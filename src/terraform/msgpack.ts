import { Decoder, Encoder, ExtData } from "@msgpack/msgpack";
import { formatPath, type Path } from "./diagnostic.ts";
import type { Block, NestedBlock, Primitive, Type } from "./schema.ts";
import { isList, isObject, UNKNOWN, type Value, type ValueObject } from "./value.ts";

// Every extension is an unknown. What it may carry are refinements, which are safe to drop.
const extensionCodec = {
  tryToEncode: (value: unknown) => (value === UNKNOWN ? new ExtData(0, Uint8Array.of(0)) : null),
  decode: () => UNKNOWN,
};
const decoder = new Decoder({ extensionCodec });
const encoder = new Encoder({ extensionCodec });

/** Reads an object of core's. Every attribute and block of the schema is present in the result. */
export function decodeObject(block: Block, bytes: Uint8Array): ValueObject | null {
  // Core sends no binary data or timestamps, and `conform` checks each value that it keeps.
  const raw = bytes.length === 0 ? null : (decoder.decode(bytes) as Value);
  return raw === null ? null : conform(block, raw, readNumber, []);
}

/** Writes an object for core. What it leaves out is null, or no blocks; what the schema lacks is dropped. */
export function encodeObject(block: Block, object: ValueObject | null): Uint8Array {
  return encoder.encode(object && conform(block, object, writeNumber, []));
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

function conform(block: Block, object: Value, respell: Respell, path: Path): ValueObject {
  if (!isObject(object)) throw mismatch("an object", path);
  const result: Record<string, Value> = {};
  for (const [name, { type }] of Object.entries(block.attributes)) {
    const value = object[name] ?? null;
    result[name] = value === null ? null : conformAttribute(type, value, respell, [...path, name]);
  }
  for (const [name, nested] of Object.entries(block.blocks)) {
    result[name] = conformBlocks(nested, object[name] ?? null, respell, [...path, name]);
  }
  return result;
}

function conformBlocks({ nesting, block }: NestedBlock, value: Value, respell: Respell, path: Path): Value {
  if (value === UNKNOWN) return UNKNOWN;
  if (nesting === "single") return value === null ? null : conform(block, value, respell, path);
  if (value === null) return [];
  if (!isList(value)) throw mismatch(`a ${nesting} of blocks`, path);
  return value.map((item, index) =>
    item === UNKNOWN || item === null ? item : conform(block, item, respell, [...path, index]),
  );
}

function conformAttribute(type: Type, value: Value, respell: Respell, path: Path): Value {
  if (value === null || value === UNKNOWN) return value;
  if (typeof type === "string") return conformPrimitive(type, value, respell, path);

  const [collection, element] = type;
  if (collection !== "map" && isList(value)) {
    return value.map((item, index) => conformAttribute(element, item, respell, [...path, index]));
  }
  if (collection === "map" && isObject(value)) {
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [
        key,
        conformAttribute(element, item, respell, [...path, { key }]),
      ]),
    );
  }
  throw mismatch(`a ${collection}`, path);
}

function conformPrimitive(type: Primitive, value: Value, respell: Respell, path: Path): Value {
  if (type === "string" && typeof value === "string") return value;
  if (type === "bool" && typeof value === "boolean") return value;
  const number = type === "number" ? respell(value) : undefined;
  if (number === undefined) throw mismatch(`a ${type}`, path);
  return number;
}

/** Never quotes the value, which may be a secret. */
function mismatch(expected: string, path: Path): TypeError {
  return new TypeError(`${formatPath(path) || "The value"} is not ${expected}, as the schema says it is`);
}
