// How `ecsteady init` finds and runs a CLI. A script stands in for it, and prints its name and arguments.
import assert from "node:assert/strict";
import { chmodSync, existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { PROGRAM, ROOT, temporaryFolder } from "../../scripts/lib/paths.ts";
import { mustRun, run, start, which } from "../../scripts/lib/process.ts";
import { SOURCE, VERSION } from "../../src/install/identity.ts";
import { applyChanges } from "../../src/install/stack/changes.ts";
import { GENERATED } from "../../src/install/stack/generated.ts";
import { ecsteady, filesIn, folderWith } from "../support/cli.ts";
import { call, provider, service } from "./support.ts";

const STACK = { "main.tf": 'resource "aws_ecs_service" "web" {}' };

/** The environment of a user who has these programs. */
function userWith(names: readonly string[], then = "") {
  const script = `#!/bin/sh\necho "ran \${0##*/} $*"\n${then}\n`;
  const PATH = folderWith(Object.fromEntries(names.map((name) => [name, script])));
  for (const name of names) chmodSync(join(PATH, name), 0o755);
  return { PATH, HOME: temporaryFolder("home") };
}

const runsIn = (output: string) => output.match(/(?<=^ran ).*/gm) ?? [];

test("it installs once, runs get and init with the user's flags, and ends with init's exit code", async () => {
  const env = userWith(["tofu"], '[ "$1" = get ] || exit 3');
  const cwd = folderWith({ "stack/main.tf": STACK["main.tf"] });
  const first = await ecsteady(["init", "stack", "--", "-upgrade", "-backend=false"], { cwd, env });
  assert.equal(first.code, 3);
  assert.deepEqual(runsIn(first.stdout), [
    "tofu get -update",
    "tofu init -upgrade -backend=false -get=false",
  ]);
  assert.match(first.stdout, /^Wrote stack\/ecsteady_override\.tf\n {2}aws_ecs_service\.web$/m);
  assert.ok(existsSync(join(env.HOME, ".terraform.d/plugins", SOURCE, VERSION)));

  const second = await ecsteady(["init", "stack", "--", "-json"], { cwd, env });
  assert.equal(second.stdout, "ran tofu init -json -get=false\n");
  assert.equal(second.stderr, "ran tofu get\nThe switch to ecsteady is up to date.\n\n");
});

test("it takes the CLI that is named, else the one that wrote the lock file, else Terraform", async () => {
  const chosen = async (files: Record<string, string>, more = {}) => {
    const env = { ...userWith(["terraform", "tofu", "wrapper"]), ...more };
    const { output } = await ecsteady(["init"], { cwd: folderWith({ "main.tf": "", ...files }), env });
    return runsIn(output)[0] ?? output;
  };
  assert.equal(await chosen({}), "terraform get");
  assert.equal(
    await chosen({ ".terraform.lock.hcl": 'provider "registry.opentofu.org/a/b" {}' }),
    "tofu get",
  );
  assert.equal(await chosen({}, { ECSTEADY_CLI: "wrapper" }), "wrapper get");
  assert.match(await chosen({}, { ECSTEADY_CLI: "absent" }), /ECSTEADY_CLI is "absent", which is no program/);
  assert.match(await chosen({}, { PATH: "" }), /There is no terraform or tofu on PATH/);
});

test("a dry run tells, and neither writes nor runs anything", async () => {
  const files = { ...STACK, "far.tf": 'module "far" { source = "acme/far/aws" }' };
  const [cwd, env] = [folderWith(files), userWith(["terraform"])];
  const { code, output } = await ecsteady(["init", "--dry-run"], { cwd, env });
  assert.equal(code, 0);
  assert.match(output, /^Would install .*^Would write ecsteady_override\.tf.*"far" is not downloaded/ms);
  assert.deepEqual([runsIn(output), filesIn(cwd), filesIn(env.HOME)], [[], files, {}]);
});

test("it warns of what was left out, and of files that Git would miss", async () => {
  const cwd = folderWith({
    ...STACK,
    "aws.tf": 'provider "aws" { s3_force_path_style = true }',
    ".gitignore": "*_override.tf",
  });
  await mustRun("git", ["init"], { cwd });
  const env = { PATH: process.env.PATH, ECSTEADY_CLI: "true" };
  const { code, stderr } = await ecsteady(["init"], { cwd, env });
  assert.equal(code, 0);
  assert.match(stderr, /provider aws in aws\.tf were not carried over: s3_force_path_style\./);
  assert.match(stderr, /Git ignores these files.*:\n {2}ecsteady_override\.tf\n\n/);
});

test("--undo --force warns of a service that is left with ecsteady and without its provider block", async () => {
  const cwd = folderWith({ "main.tf": provider("aws", 'region = "a"') + service("web", "provider = ecs") });
  const env = userWith(["terraform"]);
  await ecsteady(["init"], { cwd, env });
  const { stdout, stderr } = await ecsteady(["init", "--undo", "--force", "--", "-reconfigure"], {
    cwd,
    env,
  });
  assert.deepEqual(runsIn(stdout), ["terraform init -reconfigure"]);
  assert.match(stderr, /aws_ecs_service\.web: it names ecsteady itself/);
});

test("a user's block that leads elsewhere than the aws block is refused, and one that may is warned of", async () => {
  const role = (account: string) => `assume_role { role_arn = "arn:aws:iam::${account.repeat(12)}:role/a" }`;
  const aws = provider("aws", 'region = "eu-west-1"', role("1"));
  const env = userWith(["terraform"]);
  const outcomeOf = async (name: string, settings: string[], ...args: string[]) => {
    const cwd = folderWith({ ...STACK, "aws.tf": aws, [name]: provider("ecs", ...settings) });
    const { code, stderr } = await ecsteady(["init", ...args], { cwd, env });
    return `${code} ${stderr}`;
  };
  assert.match(await outcomeOf("ecs.tf", ["log_lines = 5"]), /^1 .*ecs\.tf .*: region, assume_role\./);
  assert.match(await outcomeOf("ecs_override.tf", ['region = "eu-west-1"']), /^1 .*: assume_role\./);
  assert.match(await outcomeOf("ecs.tf", ['region = "eu-west-1"', role("2")]), /^1 .*account 2{12} .* 1{12}/);
  assert.match(await outcomeOf("ecs.tf", ['region = "us-west-2"', role("1")]), /^1 .*region us-west-2/);
  assert.match(await outcomeOf("ecs.tf", ["region = var.region", role("1")]), /^0 Warning.*: region\./);
  assert.equal(await outcomeOf("ecs.tf", ['region = "eu-west-1"', role("1")]), "0 ");
  assert.equal(await outcomeOf("ecs_override.tf", ["log_lines = 5"]), "0 ");
  assert.match(
    await outcomeOf("ecs_override.tf", ["log_lines = 5"], "--undo"),
    /hashicorp\/ecs.*\n {2}ecs_override\.tf$/m,
  );
});

test("get is given variables only if it takes them", async () => {
  for (const [help, get] of [
    ["-update", "get"],
    ["-var-file=filename", "get -var-file=/a"],
  ]) {
    const env = userWith(["terraform"], `[ "$2" != -help ] || echo ${help}`);
    const { stdout } = await ecsteady(["init", "--", "-var-file=/a"], { cwd: folderWith(STACK), env });
    assert.deepEqual(runsIn(stdout), [`terraform ${get}`, "terraform init -var-file=/a -get=false"]);
  }
});

test("the provider goes where the CLI is set to look, and a CLI that would look nowhere is refused", async () => {
  const withSettings = async (methods: string, ...flags: string[]) => {
    const [cwd, env] = [folderWith(STACK), userWith(["terraform"])];
    writeFileSync(join(env.HOME, ".terraformrc"), `provider_installation {\n${methods}\n}`);
    writeFileSync(join(env.HOME, ".tofurc"), "provider_installation {\ndirect {}\n}");
    return { ...(await ecsteady(["init", "--", ...flags], { cwd, env })), cwd };
  };
  const mirror = temporaryFolder("mirror");
  const listed = await withSettings(`filesystem_mirror { path = "${mirror}" }`);
  assert.deepEqual([listed.stderr, existsSync(join(mirror, SOURCE))], ["", true]);

  const named = await withSettings("direct {}", "-plugin-dir=vendor");
  assert.match(named.stdout, /init -plugin-dir=vendor -plugin-dir=\S+\/\.terraform\.d\/plugins /);

  const hidden = await withSettings("direct {}");
  assert.match(hidden.stderr, /would not find the provider.*\.terraformrc hides this mirror/s);
  assert.deepEqual([hidden.code, hidden.stdout, filesIn(hidden.cwd)], [1, "", STACK]);
});

test("a failed download leaves a stack as it was, and shows the CLI's error", async () => {
  const [cwd, failing] = [folderWith(STACK), userWith(["terraform"], "echo no route >&2; exit 1")];
  const { code, stderr } = await ecsteady(["init"], { cwd, env: failing });
  assert.deepEqual([code, stderr, filesIn(cwd)], [1, "no route\n", STACK]);

  await ecsteady(["init"], { cwd, env: userWith(["terraform"]) });
  writeFileSync(join(cwd, "main.tf"), service("renamed"));
  const before = filesIn(cwd);
  assert.equal((await ecsteady(["init"], { cwd, env: failing })).code, 1);
  assert.deepEqual(filesIn(cwd), before);
});

test("no signal during a download leaves a file behind, or takes one away", async () => {
  const cwd = folderWith({ ...STACK, "aws.tf": provider("aws", 'secret_key = "hunter2"') });
  const quick = userWith(["terraform"]);
  await ecsteady(["init"], { cwd, env: quick });
  const stopWith = async (signal: NodeJS.Signals) => {
    const env = { ...quick, PATH: userWith(["terraform"], "exec /bin/sleep 60").PATH };
    const running = start(process.execPath, [PROGRAM, "init"], { cwd, env });
    await running.waitFor(/ran terraform get/);
    running.interrupt(signal);
    return (await running.done).code;
  };

  const switched = filesIn(cwd);
  for (const [signal, code] of Object.entries({ SIGHUP: 129, SIGINT: 130, SIGTERM: 143, SIGKILL: null })) {
    assert.deepEqual([await stopWith(signal), filesIn(cwd)], [code, switched]);
  }
});

test("a stack with no guard gets one if a failed download takes an override away", async () => {
  const sample = filesIn(join(ROOT, "test/fixtures/generated/0.2.1-adopt"));
  const filesAfter = async (script: string) => {
    const cwd = folderWith(sample);
    assert.equal((await ecsteady(["init", "root"], { cwd, env: userWith(["terraform"], script) })).code, 7);
    return filesIn(cwd);
  };
  assert.deepEqual(await filesAfter("exit 7"), sample);
  const files = await filesAfter(`/bin/rm modules/app/${GENERATED.override}; exit 7`);
  assert.match(files[`root/${GENERATED.guard}`], /did not finish/);
});

test("a module folder that cannot be written to stops the run, with the stack as it was", async (t) => {
  const files = { "main.tf": call("app", "./app"), "app/main.tf": service("web") };
  const [cwd, env] = [folderWith(files), userWith(["terraform"])];
  chmodSync(join(cwd, "app"), 0o555);
  t.after(() => chmodSync(join(cwd, "app"), 0o755));
  // Permissions bind root only once it gives up its right to override them.
  const asUser = process.getuid() === 0 ? [which("setpriv"), "--bounding-set=-dac_override"] : [];
  const [program, ...args] = [...asUser, process.execPath, PROGRAM, "init"];
  const { code, stdout, stderr } = await run(program, args, { cwd, env });
  assert.deepEqual([code, stdout, filesIn(cwd)], [1, "", files]);
  assert.match(stderr, /app, but that folder cannot be written to \(EACCES\)\. Nothing was changed\./);
});

test("a write that fails takes back those before it", () => {
  const dir = folderWith({ "a.tf": "old" });
  const written = ["a.tf", "b.tf", "gone/c.tf"].map((name) => ({ file: join(dir, name), text: "new" }));
  assert.throws(() => applyChanges({ written, removed: [] }), /c\.tf has to change in .*Nothing was changed/);
  assert.deepEqual(filesIn(dir), { "a.tf": "old" });
});
