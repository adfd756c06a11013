// The provider's process as core meets it: handshake, TLS, gRPC and how it ends.
import assert from "node:assert/strict";
import { X509Certificate } from "node:crypto";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { type ClientHttp2Session, connect } from "node:http2";
import { connect as connectPlainly } from "node:net";
import { type TestContext, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { connect as connectSecurely } from "node:tls";
import { encode } from "@msgpack/msgpack";
import { temporaryFolder } from "../../scripts/lib/paths.ts";
import { start } from "../../scripts/lib/process.ts";
import { createIdentity, type Identity } from "../../src/plugin/certificate.ts";
import { MAGIC_COOKIE } from "../../src/plugin/cookie.ts";
import { frame, unframe } from "../../src/plugin/grpc.ts";
import { ApplyResourceChange, GetProviderSchema } from "../../src/plugin/messages.ts";
import { buildToy } from "./toy.ts";

const toy = buildToy();
const SCHEMA = "/tfplugin6.Provider/GetProviderSchema";
const SHUTDOWN = "/plugin.GRPCController/Shutdown";

async function startProvider(t: TestContext, core?: Identity, command = [toy]) {
  const provider = start(process.execPath, command, {
    env: {
      TF_PLUGIN_MAGIC_COOKIE: MAGIC_COOKIE,
      PLUGIN_CLIENT_CERT: core?.cert,
      TMPDIR: temporaryFolder("tmp"),
    },
  });
  t.after(() => provider.interrupt("SIGKILL"));
  const handshake = (await provider.waitFor(/\|grpc\|.*\n/)).trim();
  const [, , , path = "", , certificate = ""] = handshake.split("|");

  const open = (client?: Partial<Identity>) => {
    const ca = () => new X509Certificate(Buffer.from(certificate, "base64")).toString();
    const createConnection = () =>
      client
        ? connectSecurely({ path, servername: "localhost", ALPNProtocols: ["h2"], ca: ca(), ...client })
        : connectPlainly(path);
    const session = connect("http://localhost", { createConnection }).on("error", () => {});
    t.after(() => session.destroy());
    return session;
  };
  return { provider, handshake, path, open };
}

async function call(session: ClientHttp2Session, path: string, body: Buffer = frame(new Uint8Array())) {
  const stream = session.request({ ":method": "POST", ":path": path, "content-type": "application/grpc" });
  const chunks: Buffer[] = [];
  let status: unknown;
  for (const event of ["response", "trailers"]) {
    stream.on(event, (headers) => {
      status ??= headers["grpc-status"];
    });
  }
  stream.on("data", (chunk: Buffer) => chunks.push(chunk)).end(body);
  await once(stream, "close");
  if (status === undefined) throw new Error("The call got no answer");
  return { status, body: Buffer.concat(chunks) };
}

test("the certificate is self-signed, for localhost, and valid now and after 2049", () => {
  const certificate = new X509Certificate(createIdentity().cert);
  assert.ok(certificate.verify(certificate.publicKey));
  assert.equal(certificate.checkHost("localhost"), "localhost");
  assert.ok(Date.parse(certificate.validFrom) < Date.now() && Date.now() < Date.parse(certificate.validTo));
  assert.match(new X509Certificate(createIdentity(Date.UTC(2049, 5)).cert).validTo, / 2050 GMT$/);
});

test("under TLS, only core's certificate is served", async (t) => {
  const core = createIdentity();
  const { handshake, open } = await startProvider(t, core);
  assert.match(handshake, /^1\|6\|unix\|[^|]+\|grpc\|[A-Za-z0-9+/]+$/);

  await assert.rejects(call(open(createIdentity()), SCHEMA));
  await assert.rejects(call(open({}), SCHEMA));

  const { capabilities } = GetProviderSchema.response.decode(unframe((await call(open(core), SCHEMA)).body));
  assert.deepEqual(capabilities, {
    planDestroy: true,
    getProviderSchemaOptional: true,
    moveResourceState: true,
  });
});

test("an unknown or garbled call is refused, and the next is served", async (t) => {
  const { handshake, open } = await startProvider(t);
  assert.match(handshake, /\|grpc\|$/);
  const session = open();
  assert.equal((await call(session, "/tfplugin6.Provider/CallFunction")).status, "12");
  assert.equal((await call(session, SCHEMA, Buffer.of(0, 0, 0, 0, 9))).status, "13");
  assert.equal((await call(session, SCHEMA, frame(Buffer.of(0xff)))).status, "13");
  assert.equal((await call(session, SCHEMA)).status, "0");
});

test("signals are ignored; Shutdown ends the process and removes its socket", async (t) => {
  const { provider, path, open } = await startProvider(t);
  provider.interrupt("SIGINT");
  provider.interrupt("SIGTERM");
  const session = open();
  // A call that has been answered does not hold up the exit.
  await call(session, SCHEMA);
  await assert.rejects(call(session, SHUTDOWN));

  const { code, stderr } = await provider.done;
  assert.equal(code, 0);
  assert.equal(existsSync(path), false);
  const entry = JSON.parse(stderr.split("\n")[0] ?? "");
  assert.equal(entry["@level"], "debug");
  assert.match(entry["@timestamp"], /T\d\d:\d\d:\d\d\.\d{6}Z$/);
});

test("Shutdown during an apply leaves core time to save its state", async (t) => {
  const { provider, open } = await startProvider(t);
  const session = open();
  const dynamic = (value) => ({ msgpack: encode(value) });
  const planned = dynamic({ name: "a", behave: "wait" });
  const request = { type: "ecs_thing", prior: dynamic(null), planned, config: planned };
  const apply = call(
    session,
    "/tfplugin6.Provider/ApplyResourceChange",
    frame(ApplyResourceChange.request.encode(request)),
  );
  // Once a later call is answered, the apply is under way.
  await call(session, SCHEMA);

  const asked = performance.now();
  assert.equal((await call(session, SHUTDOWN)).status, "0");
  session.destroy();
  await assert.rejects(apply);
  assert.equal((await provider.done).code, 0);
  assert.ok(performance.now() - asked > 1000);
});

test("the provider ends when core dies", { timeout: 30_000 }, async (t) => {
  const core = `require("child_process").spawn(process.execPath, [${JSON.stringify(toy)}], { stdio: "inherit" })`;
  const { provider: parent, path } = await startProvider(t, undefined, ["-e", core]);
  assert.ok(parent.pid && existsSync(path));
  process.kill(parent.pid, "SIGKILL");
  while (existsSync(path)) await sleep(50);
  await parent.done;
});
