import { decodeObject, encodeObject } from "../terraform/msgpack.ts";
import type { Block } from "../terraform/schema.ts";
import type { ValueObject } from "../terraform/value.ts";

export interface DynamicValue {
  readonly msgpack: Uint8Array;
}

/** A state and a configuration for each of core's workers, at three times its default parallelism. */
const REMEMBERED = 60;

/**
 * Reads and writes the values of one schema. Core sends a configuration to validate and again to plan, and a state to
 * read and again to plan, and most plans send that state back. So recent values are converted only once.
 */
export class DynamicValues {
  readonly #recent = new Map<string, ValueObject | null>();

  constructor(private readonly block: Block) {}

  decode({ msgpack }: DynamicValue): ValueObject | null {
    const bytes = Buffer.from(msgpack).toString("latin1");
    const object = this.#recent.get(bytes) ?? decodeObject(this.block, msgpack);
    this.#recent.set(bytes, object);
    const [oldest = ""] = this.#recent.keys();
    if (this.#recent.size > REMEMBERED) this.#recent.delete(oldest);
    return object;
  }

  /** A provider with no block has a null configuration, which is read as one with nothing set. */
  decodeConfig(value: DynamicValue): ValueObject {
    return this.decode(value) ?? this.decodeConfig(this.encode({}));
  }

  encode(object: ValueObject | null): DynamicValue {
    const [bytes] = [...this.#recent].find(([, recent]) => recent === object) ?? [];
    return { msgpack: bytes ? Buffer.from(bytes, "latin1") : encodeObject(this.block, object) };
  }
}
