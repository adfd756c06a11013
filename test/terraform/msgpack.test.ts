import assert from "node:assert/strict";
import { test } from "node:test";
import { decode, ExtData, encode } from "@msgpack/msgpack";
import fc from "fast-check";
import { decodeObject, encodeObject } from "../../src/terraform/msgpack.ts";
import type { Block, NestedBlock, Type } from "../../src/terraform/schema.ts";
import { UNKNOWN, type Value, type ValueObject } from "../../src/terraform/value.ts";

const PLAIN = { noNullPrototype: true };
const names = fc.stringMatching(/^[a-z]{1,4}$/);
const primitives = fc.constantFrom("string", "number", "bool");
const types: fc.Arbitrary<Type> = fc.oneof(
  primitives,
  fc.tuple(fc.constantFrom("list", "set", "map"), primitives),
);

function blocks(depth: number): fc.Arbitrary<Block> {
  const nested = () =>
    fc.record({ nesting: fc.constantFrom("single", "list", "set"), block: blocks(depth - 1) });
  return fc.record({
    attributes: fc.dictionary(
      names.map((name) => `a_${name}`),
      fc.record({ type: types }),
      { maxKeys: 5 },
    ),
    blocks:
      depth === 0
        ? fc.constant({})
        : fc.dictionary(
            names.map((name) => `b_${name}`),
            nested(),
            { maxKeys: 3 },
          ),
  });
}

const orUnknown = (known: fc.Arbitrary<Value>) => fc.option<Value, Value>(known, { nil: UNKNOWN });

function valuesOf(type: Type): fc.Arbitrary<Value> {
  return orUnknown(fc.option(knownValuesOf(type)));
}

function knownValuesOf(type: Type): fc.Arbitrary<Value> {
  if (type === "string") return fc.string({ unit: "grapheme" });
  if (type === "bool") return fc.boolean();
  // Core has no negative zero.
  if (type === "number")
    return fc.oneof(
      fc.maxSafeInteger(),
      fc.double({ noNaN: true }).map((n) => n + 0),
    );
  const keys = fc.oneof(fc.string(), fc.constantFrom("__proto__", "_éééé"));
  return type[0] === "map" ? fc.dictionary(keys, valuesOf(type[1]), PLAIN) : fc.array(valuesOf(type[1]));
}

function nestedValuesOf({ nesting, block }: NestedBlock): fc.Arbitrary<Value> {
  return orUnknown(
    nesting === "single" ? fc.option(objectsOf(block)) : fc.array(objectsOf(block), { maxLength: 3 }),
  );
}

function objectsOf({ attributes, blocks }: Block): fc.Arbitrary<ValueObject> {
  const members: [string, fc.Arbitrary<Value>][] = [
    ...Object.entries(attributes).map(([name, { type }]): [string, fc.Arbitrary<Value>] => [
      name,
      valuesOf(type),
    ]),
    ...Object.entries(blocks).map(([name, nested]): [string, fc.Arbitrary<Value>] => [
      name,
      nestedValuesOf(nested),
    ]),
  ];
  return fc.record(Object.fromEntries(members), PLAIN);
}

test("any value of any schema survives msgpack", () => {
  const cases = blocks(2).chain((block) => fc.tuple(fc.constant(block), objectsOf(block)));
  fc.assert(
    fc.property(cases, ([block, object]) => {
      assert.deepEqual(decodeObject(block, encodeObject(block, object)), object);
    }),
    { seed: 6, numRuns: 500 },
  );
});

const INNER: Block = { attributes: { size: { type: "number" } }, blocks: {} };
const OUTER: Block = {
  attributes: { size: { type: "number" }, tags: { type: ["map", "string"] } },
  blocks: { many: { nesting: "set", block: INNER }, one: { nesting: "single", block: INNER } },
};

test("what an object leaves out is null, or no blocks, and what the schema lacks is dropped", () => {
  assert.deepEqual(decode(encodeObject(OUTER, { stray: 1 })), {
    size: null,
    tags: null,
    many: [],
    one: null,
  });
});

test("no object at all is nil", () => {
  assert.deepEqual([...encodeObject(OUTER, null)], [0xc0]);
  assert.equal(decodeObject(OUTER, Uint8Array.of(0xc0)), null);
  assert.equal(decodeObject(OUTER, new Uint8Array()), null);
});

test("a fraction travels as decimal text", () => {
  assert.deepEqual(decodeObject(INNER, encode({ size: "0.1" })), { size: 0.1 });
  assert.deepEqual(decode(encodeObject(INNER, { size: 0.1 })), { size: "0.1" });
});

test("any extension is an unknown, and an unknown is written as core writes it", () => {
  const refined = new ExtData(12, encode({ 1: false }));
  assert.deepEqual(
    decodeObject(OUTER, encode({ tags: { a: refined }, many: refined, one: { size: refined } })),
    {
      size: null,
      tags: { a: UNKNOWN },
      many: UNKNOWN,
      one: { size: UNKNOWN },
    },
  );
  assert.deepEqual([...encodeObject(INNER, { size: UNKNOWN }).subarray(-3)], [0xd4, 0, 0]);
});

test("a value of the wrong type is named by its path, and not quoted", () => {
  assert.throws(() => encodeObject(OUTER, { many: [{ size: "secret" }] }), {
    message: "many[0].size is not a number, as the schema says it is",
  });
  assert.throws(() => decodeObject(OUTER, encode({ tags: ["a"] })), /tags is not a map/);
});
