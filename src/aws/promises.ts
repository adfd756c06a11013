import { setMaxListeners } from "node:events";

/** Shares one run of `load` among all callers. A run that fails is forgotten, so the next caller tries again. */
export function once<T>(load: () => Promise<T>): () => Promise<T> {
  let result: Promise<T> | undefined;
  return () => {
    result ??= load().catch((error: unknown) => {
      result = undefined;
      throw error;
    });
    return result;
  };
}

/** Stops waiting when `signal` aborts. The work itself goes on, since others may be waiting for it too. */
export function unlessAborted<T>(work: Promise<T>, signal: AbortSignal, reason: () => Error): Promise<T> {
  // Every call in progress listens to the provider's one signal, and Node would warn of a leak at eleven.
  setMaxListeners(0, signal);
  return new Promise((resolve, reject) => {
    const abandon = () => reject(reason());
    if (signal.aborted) abandon();
    else signal.addEventListener("abort", abandon, { once: true });
    work.then(resolve, reject).finally(() => signal.removeEventListener("abort", abandon));
  });
}
