import { writeSync } from "node:fs";
import { createServer } from "node:http2";
import type { Provider } from "../terraform/provider.ts";
import { serveSession } from "./grpc.ts";
import { listen } from "./listen.ts";
import { describeError, log } from "./log.ts";
import { providerMethods } from "./methods.ts";
import { createServerFor } from "./mutual-tls.ts";
import { withShutdown } from "./shutdown.ts";

const HANDSHAKE_VERSION = 1;
const PROTOCOL_VERSION = 6;
const ORPHAN_CHECK_MS = 1000;

/** Serves the core that started this process, until core asks for a shutdown or exits. */
export async function serve(provider: Provider): Promise<void> {
  stayAlive();
  exitWhenOrphaned();

  const { server, certificate, isCore } = createServerFor(process.env.PLUGIN_CLIENT_CERT);
  const methods = withShutdown(providerMethods(provider));
  server.on("session", (session) => (isCore(session) ? serveSession(session, methods) : session.destroy()));

  const { network, address } = await listen(server);
  writeSync(1, `${[HANDSHAKE_VERSION, PROTOCOL_VERSION, network, address, "grpc", certificate].join("|")}\n`);
}

/** Serves run after run, for a debugger or a profiler. Returns the value for `TF_REATTACH_PROVIDERS`. */
export async function serveForDebugging(source: string, createProvider: () => Provider): Promise<string> {
  const server = createServer();
  server.on("session", (session) => serveSession(session, providerMethods(createProvider())));
  // Exiting, unlike being killed, removes the socket and writes a profile.
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(0));

  const { network, address } = await listen(server);
  return JSON.stringify({
    [source]: {
      Protocol: "grpc",
      ProtocolVersion: PROTOCOL_VERSION,
      Pid: process.pid,
      Test: true,
      Addr: { Network: network, String: address },
    },
  });
}

/** Exiting in the middle of an apply would lose the state of every service that is being changed. */
function stayAlive(): void {
  // Ctrl-C reaches the whole process group. Core answers it with StopProvider.
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => log("debug", `Ignoring ${signal}`));
  process.on("unhandledRejection", (error) => log("error", describeError(error)));
}

function exitWhenOrphaned(): void {
  const parent = process.ppid;
  // Unix gives an orphan a new parent; Windows keeps the dead one's id.
  const orphaned = process.platform === "win32" ? () => !isRunning(parent) : () => process.ppid !== parent;
  setInterval(() => orphaned() && process.exit(1), ORPHAN_CHECK_MS).unref();
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
