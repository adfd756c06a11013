import type { Method, Methods } from "./grpc.ts";
import { Empty } from "./messages.ts";

/** Core kills a provider 2 s after Shutdown. */
const SAVE_STATE_MS = 1500;

/** Adds the call that ends the process. Core waits for the exit, and needs no answer. */
export function withShutdown(methods: Methods): Methods {
  let openCalls = 0;

  const counted =
    (method: Method): Method =>
    (request) => {
      openCalls++;
      return method(request).finally(() => openCalls--);
    };

  const shutdown: Method = async () => {
    if (openCalls === 0) process.exit(0);
    // A second Ctrl-C. Core hangs up, the open calls fail, and it empties and rewrites a local state file.
    // It exits as soon as we do, written or not.
    setTimeout(() => process.exit(0), SAVE_STATE_MS);
    return Empty.encode({});
  };

  const served = new Map([...methods].map(([path, method]) => [path, counted(method)]));
  return served.set("/plugin.GRPCController/Shutdown", shutdown);
}
