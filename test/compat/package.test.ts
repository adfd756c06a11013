// The npm package as people get it, each time from a copy of the checkout that has never been built.
import assert from "node:assert/strict";
import { cpSync, existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { DIST, ROOT, temporaryFolder } from "../../scripts/lib/paths.ts";
import { mustRun, which } from "../../scripts/lib/process.ts";
import { VERSION } from "../../src/install/identity.ts";
import { filesIn } from "../support/cli.ts";
import { type Stage, scenario } from "../support/scenario.ts";
import { plainService } from "../support/service.ts";

/** A user with no CLI configuration, who gets the provider only from their own `install`. */
const NEW_USER = { mirror: "unused", env: { TF_CLI_CONFIG_FILE: undefined }, timeout: 600_000 };

/** Without what `npm run` hands down about the checkout, but with the user's registry and cache. */
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(package|lifecycle|config_local_prefix)/.test(name)),
);
const npm = (cwd: string, ...args: string[]) => mustRun("npm", args, { cwd, env });

async function freshClone(): Promise<string> {
  const clone = temporaryFolder("clone");
  const { stdout } = await mustRun("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"], {
    cwd: ROOT,
  });
  for (const name of stdout.split("\0").filter((name) => name && existsSync(join(ROOT, name)))) {
    cpSync(join(ROOT, name), join(clone, name));
  }
  return clone;
}

async function pack(): Promise<string> {
  const [clone, destination] = [await freshClone(), temporaryFolder("tarball")];
  await npm(clone, "pack", "--pack-destination", destination);
  assert.ok(
    JSON.stringify(filesIn(join(clone, "dist"))) === JSON.stringify(filesIn(DIST)),
    "A build in another folder gives other bytes, and so another hash in the lock file",
  );
  rmSync(clone, { recursive: true });
  return join(destination, `ecsteady-${VERSION}.tgz`);
}

const tarball = await pack();

async function assertApplies({ tf, sim }: Stage): Promise<void> {
  await tf.apply(plainService("web", "provider = ecs\n desired_count = 2"));
  assert.equal(
    sim.call("DescribeServices", { cluster: "main", services: ["web"] }).services?.[0]?.desiredCount,
    2,
  );
}

async function installGlobally(spec: string, { tf }: Stage): Promise<void> {
  const prefix = temporaryFolder("global");
  await npm(prefix, "install", "--global", "--prefix", prefix, spec);
  const command = join(prefix, "bin", "ecsteady");
  assert.equal((await mustRun(command, ["--version"], { env: tf.env })).stdout, `${VERSION}\n`);
  await mustRun(command, ["install"], { env: tf.env });
  await npm(prefix, "uninstall", "--global", "--prefix", prefix, "ecsteady");
  assert.equal(existsSync(command), false);
}

scenario(
  "the tarball, installed globally, installs a provider that outlives it",
  async (stage) => {
    await installGlobally(tarball, stage);
    await assertApplies(stage);
  },
  NEW_USER,
);

scenario(
  "a git URL, installed globally, builds itself",
  async (stage) => {
    const cwd = await freshClone();
    const author = [
      "-c",
      "user.name=Test",
      "-c",
      "user.email=test@example.com",
      "-c",
      "commit.gpgsign=false",
    ];
    for (const args of [["init"], ["add", "."], [...author, "commit", "-m", "Test"]])
      await mustRun("git", args, { cwd });
    await installGlobally(`git+${pathToFileURL(cwd)}`, stage);
    await assertApplies(stage);
  },
  NEW_USER,
);

scenario(
  "npx installs the provider from the tarball alone",
  async (stage) => {
    const { dir, env } = stage.tf;
    const npx = which("npx") ?? "npx";
    await mustRun(npx, ["--yes", "--offline", "--package", tarball, "ecsteady", "install"], {
      cwd: dir,
      env,
    });
    await assertApplies(stage);
  },
  NEW_USER,
);
