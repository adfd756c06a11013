import { createHash } from "node:crypto";

/** A seeded stream. Each service has its own, so that ids do not depend on which service is read first. */
export class Random {
  #state: number;
  #increment: number;

  constructor(...seed: (string | number)[]) {
    const digest = createHash("sha256").update(seed.join("\n")).digest();
    this.#state = digest.readInt32LE(0);
    this.#increment = digest.readInt32LE(4) | 1;
  }

  below(bound: number): number {
    this.#state = (this.#state + this.#increment) | 0;
    let mixed = Math.imul(this.#state ^ (this.#state >>> 16), 0x85ebca6b);
    mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
    return ((mixed ^ (mixed >>> 16)) >>> 0) % bound;
  }

  text(alphabet: string, length: number): string {
    return Array.from({ length }, () => alphabet[this.below(alphabet.length)]).join("");
  }

  hex(length: number): string {
    return this.text("0123456789abcdef", length);
  }

  uuid(): string {
    return [8, 4, 4, 4, 12].map((length) => this.hex(length)).join("-");
  }

  /** Never the given order, so a client that relies on order fails at once instead of now and then. */
  reorder<T>(items: readonly T[]): T[] {
    const shuffled: T[] = [];
    for (const item of items) shuffled.splice(this.below(shuffled.length + 1), 0, item);
    return shuffled.every((item, index) => item === items[index]) ? shuffled.reverse() : shuffled;
  }
}
