import { type Block, membersOf, type Type } from "./schema.ts";
import { blocksOf, isList, isObject, UNKNOWN, type Value, type ValueObject } from "./value.ts";

/** Whether core accepts a plan as it is. One that it would not needs the legacy type system's pardon. */
export function followsConfig(
  schema: Block,
  planned: ValueObject,
  config: ValueObject,
  prior?: ValueObject,
): boolean {
  const attributesFollow = membersOf(schema).attributes.every(({ name, type, computed }) => {
    const wanted = config[name] ?? null;
    const stored = prior?.[name] ?? null;
    if (wanted === null) return computed === true || planned[name] === null;
    return equal(type, planned[name], wanted) || (stored !== null && equal(type, planned[name], stored));
  });
  const blocksFollow = membersOf(schema).blocks.every(({ name, nesting, block }) => {
    // Blocks are unknown as a whole exactly when the `for_each` of a dynamic block is.
    if (planned[name] === UNKNOWN || config[name] === UNKNOWN) return planned[name] === config[name];
    const [blocks, wanted, stored] = [
      blocksOf(planned[name]),
      blocksOf(config[name]),
      blocksOf(prior?.[name]),
    ];
    if (blocks.length !== wanted.length) return false;
    if (nesting === "set") return true;
    return blocks.every((each, index) => followsConfig(block, each, wanted[index] ?? {}, stored[index]));
  });
  return attributesFollow && blocksFollow;
}

/** Whether two objects are one value to core, to which the order of a set means nothing. */
export function sameObject(schema: Block, a: ValueObject, b: ValueObject): boolean {
  const attributesMatch = membersOf(schema).attributes.every(({ name, type }) =>
    equal(type, a[name], b[name]),
  );
  const blocksMatch = membersOf(schema).blocks.every(({ name, nesting, block }) => {
    const [left, right] = [blocksOf(a[name]), blocksOf(b[name])];
    if (left.length !== right.length || typeof a[name] !== typeof b[name]) return false;
    return left.every((each, index) =>
      (nesting === "set" ? right : right.slice(index, index + 1)).some((other) =>
        sameObject(block, each, other),
      ),
    );
  });
  return attributesMatch && blocksMatch;
}

/** The object, with null in place of each computed attribute at any depth. */
export function withoutComputed(schema: Block, object: ValueObject): ValueObject {
  const members = Object.entries(object).map(([name, value]) => {
    const nested = schema.blocks[name]?.block;
    if (nested && isList(value)) return [name, blocksOf(value).map((each) => withoutComputed(nested, each))];
    return [name, schema.attributes[name]?.computed ? null : value];
  });
  return Object.fromEntries(members);
}

function equal(type: Type, a: Value = null, b: Value = null): boolean {
  if (isList(a) && isList(b)) {
    return (
      a.length === b.length &&
      a.every((item, index) => (type[0] === "set" ? b.includes(item) : b[index] === item))
    );
  }
  if (isObject(a) && isObject(b)) {
    return (
      Object.keys(a).length === Object.keys(b).length && Object.keys(a).every((key) => a[key] === b[key])
    );
  }
  return a === b;
}
