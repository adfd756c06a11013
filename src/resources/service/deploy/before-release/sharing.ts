// Terraform applies several services side by side in one process. These keep them from doing one thing twice.

import { type Deadline, Halt } from "../../../../aws/deadline.ts";
import { unlessAborted } from "../../../../aws/promises.ts";

/** The first to ask does the work, and whoever asks for the same key gets its result or its error. */
export class SharedWork<Result> {
  /** Undefined when the one that did the work ran out of its own time, which is no reason for the others to fail. */
  readonly #results = new Map<string, Promise<Result | undefined>>();

  has(key: string): boolean {
    return this.#results.has(key);
  }

  async once(key: string, deadline: Deadline, work: () => Promise<Result>): Promise<Result> {
    const earlier = this.#results.get(key);
    if (earlier) return (await within(deadline, earlier)) ?? this.once(key, deadline, work);

    const result = work();
    const forOthers = result.catch((thrown: unknown) => {
      if (!deadline.halt) throw thrown;
      this.#results.delete(key);
      return undefined;
    });
    this.#results.set(key, forOthers);
    await forOthers;
    return result;
  }
}

/** Work that has the same key is done one at a time. */
export class Turns {
  readonly #last = new Map<string, Promise<unknown>>();

  isTaken(key: string): boolean {
    return this.#last.has(key);
  }

  take<Result>(key: string, deadline: Deadline, work: () => Promise<Result>): Promise<Result> {
    const before = this.#last.get(key) ?? Promise.resolve();
    const result = within(deadline, before).then(work);
    const last = Promise.allSettled([before, result]).then(() => {
      if (this.#last.get(key) === last) this.#last.delete(key);
    });
    this.#last.set(key, last);
    return result;
  }
}

function within<T>(deadline: Deadline, work: Promise<T>): Promise<T> {
  return unlessAborted(work, deadline.limits.signal, () => deadline.halt ?? new Halt("timeout"));
}
