// The release for this machine, from the script to a service, with no Node on PATH.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { delimiter, dirname, join } from "node:path";
import { pipeline } from "node:stream";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { createServer } from "node:tls";
import { unzipSync } from "fflate";
import { condaPackage } from "../../scripts/lib/conda.ts";
import { ROOT, temporaryFolder } from "../../scripts/lib/paths.ts";
import { mustRun, which } from "../../scripts/lib/process.ts";
import { providerBlocks } from "../../scripts/lib/workspace.ts";
import { EXECUTABLE, SOURCE, VERSION } from "../../src/install/identity.ts";
import { currentPlatform } from "../../src/install/packages.ts";
import { createIdentity } from "../../src/plugin/certificate.ts";
import { folderWith } from "../support/cli.ts";
import { scenario } from "../support/scenario.ts";
import { plainService } from "../support/service.ts";

const PREFIX = `terraform-provider-ecs_${VERSION}`;
const ZIP = `${PREFIX}_${currentPlatform()}.zip`;
const KEY = "release@example.com";

const gpg = which("gpg") ?? join(await condaPackage("gnupg"), "bin", "gpg");
const env = {
  ...process.env,
  GNUPGHOME: temporaryFolder("gpg"),
  PATH: `${process.env.PATH}${delimiter}${dirname(gpg)}`,
};
after(() => mustRun("gpgconf", ["--kill", "gpg-agent"], { env }));
await mustRun(gpg, ["--batch", "--passphrase", "", "--quick-generate-key", KEY, "rsa2048", "sign"], { env });

const release = temporaryFolder("release");
const options = ["--only", currentPlatform(), "--out", release, "--sign", KEY];
await mustRun(process.execPath, ["scripts/run.mjs", "release", ...options], { cwd: ROOT, env });

const mirror = temporaryFolder("mirror");
mkdirSync(join(mirror, SOURCE), { recursive: true });
copyFileSync(join(release, ZIP), join(mirror, SOURCE, ZIP));
const WITHOUT_NODE = { mirror, env: { PATH: temporaryFolder("empty") } };

test("the release holds what a registry asks for", async () => {
  const [sums, manifest] = [`${PREFIX}_SHA256SUMS`, `${PREFIX}_manifest.json`];
  const read = (name: string) => readFileSync(join(release, name));
  assert.deepEqual(readdirSync(release).sort(), [sums, `${sums}.sig`, ZIP, manifest].sort());

  const lines = [ZIP, manifest].map(
    (name) => `${createHash("sha256").update(read(name)).digest("hex")}  ${name}\n`,
  );
  assert.equal(String(read(sums)), lines.join(""));
  assert.deepEqual(JSON.parse(String(read(manifest))), {
    version: 1,
    metadata: { protocol_versions: ["6.0"] },
  });
  await mustRun(gpg, ["--verify", `${sums}.sig`, sums], { cwd: release, env });
});

scenario(
  "the zip creates, changes and destroys a service, and pays no heed to a .env",
  async ({ tf, sim }) => {
    tf.write(".env", "AWS_PROFILE=no-such-profile\nAWS_CA_BUNDLE=/no/such/file\n");
    tf.write("bunfig.toml", 'preload = ["./no-such-file.ts"]\n');
    const live = () => sim.call("DescribeServices", { cluster: "main", services: ["web"] }).services?.[0];
    await tf.apply(plainService("web", "provider = ecs\n desired_count = 1"));
    await tf.apply(plainService("web", "provider = ecs\n desired_count = 3\n wait_for_steady_state = true"));
    assert.equal(live()?.runningCount, 3);
    await tf.destroy();
    assert.notEqual(live()?.status, "ACTIVE");
  },
  WITHOUT_NODE,
);

scenario(
  "the executable speaks HTTPS, and trusts a private authority only when told to",
  async ({ tf, sim }) => {
    const { key, cert } = createIdentity();
    const front = createServer({ key, cert }, (socket) => {
      pipeline(socket, connect(Number(new URL(sim.url).port), "127.0.0.1"), socket, () => {});
    });
    await once(front.listen(0, "127.0.0.1").unref(), "listening");
    const address = front.address();
    assert.ok(address && typeof address === "object");
    const endpoint = `https://localhost:${address.port}`;

    tf.write("authority.pem", cert);
    tf.write("providers.tf", providerBlocks(endpoint, "max_retries = 0"));
    assert.match(await tf.applyFails(plainService("web", "provider = ecs")), /certificate/);
    tf.write("providers.tf", providerBlocks(endpoint, 'custom_ca_bundle = "authority.pem"'));
    assert.deepEqual((await tf.apply()).actions, { "aws_ecs_service.web": "create" });
  },
  WITHOUT_NODE,
);

scenario(
  "the executable serves a fleet at once",
  async ({ tf }) => {
    const names = Array.from({ length: 40 }, (_, index) => `web${index}`);
    await tf.apply(names.map((name) => plainService(name, "provider = ecs")).join(""));
    assert.equal(tf.instances().length, names.length);
  },
  WITHOUT_NODE,
);

scenario(
  "Ctrl-C ends the executable's wait, and the service is kept in state",
  async ({ tf, sim }) => {
    tf.write(
      "main.tf",
      plainService("web", "provider = ecs\n desired_count = 1\n wait_for_steady_state = true"),
    );
    const apply = await tf.start("apply", "-auto-approve");
    const calls = () => sim.log.map(({ operation }) => operation).join();
    while (!/CreateService.*DescribeServices/.test(calls())) await sleep(20);
    apply.interrupt();
    await apply.done;
    assert.equal((await tf.state()).name, "web");
  },
  { ...WITHOUT_NODE, simulator: { stepMs: 600_000 } },
);

scenario(
  "the executable is also the command, and installs what hashes as its zip does",
  async ({ tf }) => {
    tf.write("main.tf", plainService("web", "provider = ecs"));
    assert.equal((await tf.run("init")).code, 0);

    const command = join(temporaryFolder("bin"), "ecsteady");
    writeFileSync(command, unzipSync(readFileSync(join(release, ZIP)))[EXECUTABLE] ?? "", { mode: 0o755 });
    assert.equal((await mustRun(command, ["--version"], { env: tf.env })).stdout, `${VERSION}\n`);
    const stack = folderWith({ "main.tf": plainService("web") });
    const dryRun = await mustRun(command, ["init", "--dry-run", stack], {
      env: { ...tf.env, ECSTEADY_CLI: tf.workspace.cli },
    });
    assert.match(dryRun.stdout, /aws_ecs_service\.web/);
    tf.env.TF_CLI_CONFIG_FILE = undefined;
    await mustRun(command, ["install"], { env: tf.env });

    rmSync(join(tf.dir, ".terraform"), { recursive: true });
    assert.equal((await tf.run("init", "-lockfile=readonly")).code, 0);
    assert.deepEqual((await tf.plan()).actions, { "aws_ecs_service.web": "create" });
  },
  WITHOUT_NODE,
);
