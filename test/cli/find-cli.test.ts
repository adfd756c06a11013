import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { chmodSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { type TestContext, test } from "node:test";
import { zipSync } from "fflate";
import { findCli } from "../../scripts/lib/find-cli.ts";
import { temporaryFolder } from "../../scripts/lib/paths.ts";
import { mustRun } from "../../scripts/lib/process.ts";
import { currentPlatform } from "../../src/install/packages.ts";
import { filesIn, folderWith } from "../support/cli.ts";

const ZIP = zipSync({ tofu: Buffer.from("#!/bin/sh\necho downloaded\n"), LICENSE: Buffer.from("") });
const CHECKSUM = createHash("sha256").update(ZIP).digest("hex");

/** A machine with only these programs, whose downloads come from a server on loopback. */
async function machineWith(
  t: TestContext,
  programs: Record<string, string>,
  served: Uint8Array | null = ZIP,
) {
  const path = folderWith(
    Object.fromEntries(Object.entries(programs).map(([name, body]) => [name, `#!/bin/sh\n${body}`])),
  );
  for (const name of Object.keys(programs)) chmodSync(join(path, name), 0o755);

  const requests: string[] = [];
  const server = createServer(({ url = "" }, response) => {
    requests.push(url);
    response.writeHead(served ? 200 : 404, { connection: "close" }).end(served);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());
  t.mock.method(console, "error", () => {});

  const address = server.address();
  assert.ok(address && typeof address === "object");
  const release = { url: `http://127.0.0.1:${address.port}`, checksums: { [currentPlatform()]: CHECKSUM } };
  return { path, cache: temporaryFolder("cache"), release, requests };
}

test("the CLI that is named comes first, then tofu, then terraform", async (t) => {
  const both = await machineWith(t, { tofu: "", terraform: "" });
  assert.equal(await findCli({ ...both, named: "terraform" }), join(both.path, "terraform"));
  assert.equal(await findCli(both), join(both.path, "tofu"));
  await assert.rejects(
    findCli({ ...both, named: "./typo" }),
    /ECSTEADY_CLI is "\.\/typo", which is no program/,
  );

  const one = await machineWith(t, { terraform: "" });
  assert.equal(await findCli(one), join(one.path, "terraform"));
});

test("with no CLI, conda installs OpenTofu from conda-forge, once", async (t) => {
  const machine = await machineWith(t, { mamba: 'mkdir -p "$5/bin" && echo "$@" >> "$0.calls"' });
  const [first, second] = await Promise.all([findCli(machine), findCli(machine)]);
  assert.equal(first, join(machine.cache, "conda", "opentofu-1.11.5", "bin", "tofu"));
  assert.equal(second, first);
  const calls = readFileSync(join(machine.path, "mamba.calls"), "utf8");
  assert.match(calls, /^create .* --override-channels -c conda-forge opentofu=1\.11\.5\n$/);
  assert.deepEqual(machine.requests, []);
});

test("when conda fails, the release is downloaded, once", async (t) => {
  const machine = await machineWith(t, { conda: "exit 1" });
  assert.equal((await mustRun(await findCli(machine), [])).stdout, "downloaded\n");
  await findCli(machine);
  assert.deepEqual(machine.requests, [`/tofu_1.11.5_${currentPlatform()}.zip`]);
});

test("a download with another checksum is not kept", async (t) => {
  const machine = await machineWith(t, {}, zipSync({ tofu: Buffer.from("something else") }));
  await assert.rejects(findCli(machine), /does not have the pinned checksum/);
  assert.deepEqual(filesIn(machine.cache), {});
});

test("when nothing works, the error says what was tried and what to install", async (t) => {
  await assert.rejects(
    findCli(await machineWith(t, {}, null)),
    /needs micromamba.*HTTP 404.*Install OpenTofu/s,
  );
});
