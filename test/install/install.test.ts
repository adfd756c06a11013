import assert from "node:assert/strict";
import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { DIST, ROOT, temporaryFolder } from "../../scripts/lib/paths.ts";
import { mustRun } from "../../scripts/lib/process.ts";
import { SOURCE, VERSION } from "../../src/install/identity.ts";
import { ecsteady, filesIn, folderWith } from "../support/cli.ts";
import { Terraform } from "../support/terraform.ts";

/** A CLI with no settings at all. These tests only validate, so nothing reaches the endpoint. */
const newUser = () =>
  Terraform.create({
    endpoint: "http://127.0.0.1:1",
    mirror: "unused",
    provider: false,
    env: { TF_CLI_CONFIG_FILE: undefined },
  });

const blockIn = (text: string, type: string) => new RegExp(`^${type} [^]*?^}`, "m").exec(text)?.[0] ?? "";

async function assertProviderStarts(tf: Terraform, installOutput: string): Promise<void> {
  tf.write("main.tf", `${blockIn(installOutput, "terraform")}\n${blockIn(installOutput, "provider")}\n`);
  const { code, output } = await tf.run("providers", "schema", "-json");
  assert.equal(code, 0, output);
  assert.match(output, /"aws_ecs_service"/);
}

test("the printed blocks work with no set-up, under any package.json, once the package is gone", async () => {
  const tf = await newUser();
  writeFileSync(join(tf.workspace.home, "package.json"), '{ "type": "module" }');
  const copy = temporaryFolder("package with spaces");
  cpSync(DIST, copy, { recursive: true });
  const { stdout, stderr } = await mustRun(process.execPath, [join(copy, "ecsteady.cjs"), "install"], {
    env: tf.env,
  });
  rmSync(copy, { recursive: true });

  assert.equal(stderr, "");
  await assertProviderStarts(tf, stdout);

  tf.env.PATH = temporaryFolder("empty");
  assert.match(await tf.planFails(), /ecsteady needs Node\.js 20 or later, and there is no node on PATH/);
});

test("every install writes the same bytes, with no path of the machine, so one lock file serves all", async () => {
  const tf = await newUser();
  const [mirror, other] = [join(tf.dir, "terraform.d", "plugins"), temporaryFolder("other")];
  const { stdout, stderr } = await ecsteady(["install", "--plugin-dir", "terraform.d/plugins"], {
    cwd: tf.dir,
  });
  assert.equal(stderr, "");
  await ecsteady(["install", "--plugin-dir", other]);
  writeFileSync(join(other, SOURCE, VERSION, "linux_amd64", "left-over"), "");
  await ecsteady(["install", "--plugin-dir", other]);

  const files = filesIn(mirror);
  assert.deepEqual(filesIn(other), files);
  for (const [name, text] of Object.entries(files))
    assert.ok(!text.includes(ROOT) && !text.includes(tf.dir), name);
  assert.match(
    files[`${SOURCE}/${VERSION}/linux_amd64/lib/LICENSES.txt`] ?? "",
    /^@aws-sdk\/client-ecs .*Apache-2\.0$/m,
  );

  await assertProviderStarts(tf, stdout);
  const lockFile = () => readFileSync(join(tf.dir, ".terraform.lock.hcl"), "utf8");
  const afterInit = lockFile();
  const platforms = ["linux_amd64", "linux_arm64", "darwin_amd64", "darwin_arm64"].map(
    (name) => `-platform=${name}`,
  );
  assert.equal((await tf.run("providers", "lock", `-fs-mirror=${mirror}`, ...platforms)).code, 0);
  assert.equal(lockFile(), afterInit);
});

test("a mirror that is not searched comes with the settings that make it so", async () => {
  const tf = await newUser();
  const args = ["install", "--plugin-dir", temporaryFolder("elsewhere")];
  const { stdout, stderr } = await ecsteady(args, { env: tf.env });
  assert.match(stderr, /do not search .* by themselves/);

  writeFileSync(join(tf.workspace.home, ".terraformrc"), blockIn(stderr, "provider_installation"));
  assert.equal((await ecsteady(args, { env: tf.env })).stderr, "");
  await assertProviderStarts(tf, stdout);
});

test("a CLI configuration that hides the mirror is named, with what to add", async () => {
  const warningsFor = async (name: string, text: (mirror: string) => string, env = {}) => {
    const HOME = temporaryFolder("home");
    mkdirSync(join(HOME, ".terraform.d"));
    writeFileSync(join(HOME, name), text(join(HOME, ".terraform.d", "plugins")));
    return (await ecsteady(["install"], { cwd: HOME, env: { HOME, ...env } })).stderr;
  };
  const installation = (methods: string) => `provider_installation {\n${methods}\n}\n`;
  const listed = (mirror: string, rule = "") => `filesystem_mirror {\n path = "${mirror}"\n ${rule}\n}`;
  const direct = () => installation("direct {}");

  assert.match(
    await warningsFor(".terraformrc", direct),
    /\.terraformrc hides this mirror.*filesystem_mirror.*exclude/s,
  );
  assert.match(await warningsFor(".tofurc", direct), /\.tofurc hides/);
  assert.match(
    await warningsFor(".terraform.d/a.tfrc.json", () => '{"provider_installation": {"direct": {}}}'),
    /hides/,
  );
  assert.match(await warningsFor("ci.rc", direct, { TF_CLI_CONFIG_FILE: "ci.rc" }), /ci\.rc hides/);
  assert.match(
    await warningsFor(".tofurc", (mirror) => installation(listed(mirror, 'include = ["*/*"]'))),
    /hides/,
  );
  assert.match(
    await warningsFor(".tofurc", (mirror) => installation(`${listed(mirror)}\ndirect {}`)),
    /^\s*Warning: The direct block/,
  );

  const excluded = 'direct { exclude = ["terraform.local/*/*"] }';
  assert.equal(await warningsFor(".tofurc", (mirror) => installation(`${listed(mirror)}\n${excluded}`)), "");
  assert.equal(await warningsFor(".tofurc", () => '# provider_installation {}\nplugin_cache_dir = "x"'), "");
});

test("no ~/.terraform.d is made where that would hide OpenTofu's own settings", async () => {
  const tf = await newUser();
  tf.env.XDG_CONFIG_HOME = folderWith({ "opentofu/tofurc": "" });
  const { stdout } = await ecsteady(["install"], { env: tf.env });
  assert.equal(existsSync(join(tf.workspace.home, ".terraform.d")), false);
  await assertProviderStarts(tf, stdout);
});

test("a mirror that cannot be written is one line of error", async () => {
  const { code, stderr } = await ecsteady([
    "install",
    "--plugin-dir",
    join(folderWith({ file: "" }), "file"),
  ]);
  assert.equal(code, 1);
  assert.match(stderr, /^ecsteady install: ENOTDIR: .*\n$/);
});
