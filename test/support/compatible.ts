import assert from "node:assert/strict";
import { inspect } from "node:util";
import type { Block, Type } from "../../src/terraform/schema.ts";
import { blocksOf, isList, isObject, isWhollyKnown, UNKNOWN, type Value } from "../../src/terraform/value.ts";

/** Core's rule: whatever a plan knew comes back exactly. */
export function assertCompatible(schema: Block, planned: Value, actual: Value, what: string): void {
  const name = firstMismatch(schema, planned, actual);
  if (name === undefined) return;
  const [was, now] = [planned, actual].map((each) => inspect(each?.[name], { depth: null }));
  assert.fail(`The ${what} changed ${name} from ${was} to ${now}`);
}

function firstMismatch(schema: Block, planned: Value, actual: Value): string | undefined {
  const attribute = Object.entries(schema.attributes).find(
    ([name, { type }]) => !fits(type, planned[name], actual[name]),
  );
  const nested = Object.entries(schema.blocks).find(([name, { nesting, block }]) => {
    if (planned[name] === UNKNOWN) return false;
    const [was, now] = [blocksOf(planned[name]), blocksOf(actual[name])];
    const match = (a: Value, b: Value) => firstMismatch(block, a, b) === undefined;
    if (nesting === "set") return !setsFit(was, now, match);
    return was.length !== now.length || was.some((each, index) => !match(each, now[index]));
  });
  return (attribute ?? nested)?.[0];
}

function fits(type: Type, planned: Value, actual: Value): boolean {
  const same = (a: Value, b: Value) => a === UNKNOWN || a === b;
  if (isList(planned) && isList(actual)) {
    if (type[0] === "set") return setsFit(planned, actual, same);
    return planned.length === actual.length && planned.every((each, index) => same(each, actual[index]));
  }
  if (isObject(planned) && isObject(actual)) {
    return Object.keys({ ...planned, ...actual }).every((key) => same(planned[key], actual[key]));
  }
  return same(planned, actual);
}

function setsFit(
  planned: readonly Value[],
  actual: readonly Value[],
  match: (a: Value, b: Value) => boolean,
): boolean {
  return (
    (isWhollyKnown(planned) ? actual.length === planned.length : actual.length <= planned.length) &&
    planned.every((a) => actual.some((b) => match(a, b))) &&
    actual.every((b) => planned.some((a) => match(a, b)))
  );
}
