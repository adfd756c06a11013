import type { Diagnostic } from "../terraform/diagnostic.ts";
import { memoize } from "../terraform/memoize.ts";
import type { Attribute, Block, NestedBlock, Type } from "../terraform/schema.ts";
import { isList, isObject, type Value, type ValueObject } from "../terraform/value.ts";
import { fromApi, isSet } from "./convert.ts";
import { limitErrors } from "./limits.ts";
import type { BlockShape, Leaf, Shape } from "./shape.ts";

/** One top-level argument or block. */
export interface Argument {
  readonly shape: Shape;
  readonly doc?: string;
  /** A deprecated name under which it may still be written. State holds it under the current one. */
  readonly oldName?: { readonly name: string; readonly doc: string };
  /** Other arguments that hold the same value, or a part of it. */
  readonly aliases?: readonly string[];
}

export type Arguments = Readonly<Record<string, Argument>>;

/** The schema of these arguments, under their old names too. */
export function schemaOf(args: Arguments): Block {
  const attributes: Record<string, Attribute> = {};
  const blocks: Record<string, NestedBlock> = {};
  for (const [name, { shape, doc, oldName }] of Object.entries(args)) {
    if (shape.kind !== "block") attributes[name] = attributeOf(shape, doc);
    else blocks[name] = nestedBlockOf(shape, { description: doc });
    if (oldName && shape.kind === "block")
      blocks[oldName.name] = nestedBlockOf(shape, { description: oldName.doc, deprecated: true });
  }
  return { attributes, blocks };
}

function typeOf(shape: Leaf): Type {
  switch (shape.kind) {
    case "string":
      return "string";
    case "number":
      return shape.asString ? "string" : "number";
    case "bool":
      return "bool";
    case "stringSet":
      return [shape.asList ? "list" : "set", "string"];
    case "map":
      return ["map", "string"];
  }
}

/** Whatever is optional is also computed: only then may a plan give it a default, or keep a stored "". */
function attributeOf(shape: Leaf, description: string | undefined): Attribute {
  const presence = shape.required ? { required: true } : { optional: true, computed: true };
  return { type: typeOf(shape), description, ...presence };
}

function nestedBlockOf(shape: BlockShape, about: Pick<Block, "description" | "deprecated">): NestedBlock {
  return {
    nesting: shape.nesting === "set" ? "set" : "list",
    minItems: shape.required ? 1 : undefined,
    maxItems: shape.max,
    block: {
      ...schemaOf(membersOf(shape)),
      ...about,
    },
  };
}

/** Every name under which an argument's value appears. */
export function namesOf(name: string, { oldName, aliases = [] }: Argument): string[] {
  return [name, ...(oldName ? [oldName.name] : []), ...aliases];
}

const renamedIn = memoize((args: Arguments) => Object.entries(args).filter(([, { oldName }]) => oldName));

export function withCurrentNames(args: Arguments, values: ValueObject): ValueObject {
  let renamed = values;
  for (const [name, { oldName }] of renamedIn(args)) {
    const old = oldName && values[oldName.name];
    if (old && isSet(old)) renamed = { ...renamed, [name]: old, [oldName.name]: [] };
  }
  return renamed;
}

/** Gives every argument a stored value, so that a configuration which writes out a default is no change. */
export function withDefaults(args: Arguments, state: ValueObject): ValueObject {
  const missing = Object.entries(args).filter(([name]) => state[name] === null);
  return {
    ...state,
    ...Object.fromEntries(missing.map(([name, { shape }]) => [name, fromApi(shape, undefined)])),
  };
}

/** Like `withDefaults`, at any depth. That is how Terraform's plugin SDK stores what is omitted. */
export function withZeroValues(args: Arguments, values: ValueObject): ValueObject {
  const filled = (shape: Shape, value: Value = null): Value => {
    if (value === null) return fromApi(shape, undefined);
    if (shape.kind !== "block" || !isList(value)) return value;
    return value.map((block) => (isObject(block) ? withZeroValues(membersOf(shape), block) : block));
  };
  return {
    ...values,
    ...Object.fromEntries(
      Object.entries(args).map(([name, { shape }]) => [name, filled(shape, values[name])]),
    ),
  };
}

function membersOf({ members }: BlockShape): Arguments {
  return Object.fromEntries(members.map((member) => [member.name, member]));
}

/** Every value that is outside the limits of its shape. */
export function validateShapes(args: Arguments, config: ValueObject): Diagnostic[] {
  return Object.entries(args).flatMap(([current, { shape, oldName }]) =>
    [current, ...(oldName ? [oldName.name] : [])].flatMap((name) => limitErrors(shape, config[name], [name])),
  );
}
