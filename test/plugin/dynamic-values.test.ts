import assert from "node:assert/strict";
import { test } from "node:test";
import { DynamicValues } from "../../src/plugin/dynamic-values.ts";
import { decodeObject, encodeObject } from "../../src/terraform/msgpack.ts";
import type { Block } from "../../src/terraform/schema.ts";

const BLOCK: Block = { attributes: { name: { type: "string", optional: true } }, blocks: {} };
const sent = (object) => ({ msgpack: encodeObject(BLOCK, object) });

test("values that differ in any byte stay apart, remembered or not", () => {
  const values = new DynamicValues(BLOCK);
  const names = ["é", "è", "\u0080", "\u0081", ...Array.from({ length: 200 }, (_, n) => `web${n}`)];
  for (const name of [...names, ...names.toReversed()]) {
    const object = values.decode(sent({ name }));
    assert.deepEqual(object, { name });
    assert.deepEqual(decodeObject(BLOCK, values.encode(object).msgpack), { name });
  }
});

test("a recent value is converted once, and an old one is let go", () => {
  const values = new DynamicValues(BLOCK);
  const first = values.decode(sent({ name: "web" }));
  assert.equal(values.decode(sent({ name: "web" })), first);
  for (let n = 0; n < 100; n++) values.decode(sent({ name: `web${n}` }));
  assert.notEqual(values.decode(sent({ name: "web" })), first);
});

test("null stays null, except as a configuration", () => {
  const values = new DynamicValues(BLOCK);
  assert.equal(values.decode(sent(null)), null);
  assert.equal(decodeObject(BLOCK, values.encode(null).msgpack), null);
  assert.deepEqual(values.decodeConfig(sent(null)), { name: null });
});
