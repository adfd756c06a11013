import assert from "node:assert/strict";
import { test } from "node:test";
import { VERSION } from "../../src/install/identity.ts";
import { ecsteady } from "../support/cli.ts";

test("--version prints the version alone", async () => {
  const { code, output } = await ecsteady(["--version"]);
  assert.deepEqual([code, output], [0, `${VERSION}\n`]);
});

test("--help lists the commands, and each has help of its own", async () => {
  const { code, stdout } = await ecsteady(["--help"]);
  assert.equal(code, 0);
  for (const command of ["init", "install", "check", "sim"]) {
    assert.match(stdout, new RegExp(`^  ${command} `, "m"));
    const help = await ecsteady([command, "--help"]);
    assert.equal(help.code, 0);
    assert.match(help.stdout, new RegExp(`ecsteady ${command}`));
  }
});

test("started by hand with no command, it fails with a hint", async () => {
  const { code, stdout, stderr } = await ecsteady([], { env: { TF_PLUGIN_MAGIC_COOKIE: "wrong" } });
  assert.deepEqual([code, stdout], [1, ""]);
  assert.match(stderr, /Terraform and OpenTofu start the provider themselves/);
});

test("a wrong command or option is named, without a stack trace", async () => {
  const mistakes: [string[], RegExp][] = [
    [["instal"], /no command "instal"/],
    [["constructor"], /no command "constructor"/],
    [["install", "--plugins"], /Unknown option '--plugins'.*"ecsteady install --help"/s],
    [["install", "--plugin-dir"], /argument missing/],
    [["install", "--plugin-dir", ""], /--plugin-dir is empty/],
    [["init", "a", "b"], /It takes one folder/],
    [["init", "nowhere"], /nowhere is not a folder/],
    [["init", "-backend-config=key=secret"], /as in "ecsteady init -- -backend-config"\.\n$/],
    [["init", "--undo", "--read-only"], /Give one of them/],
    [["init", "--force"], /--force only goes with --undo/],
    [["adopt"], /no command "adopt"/],
  ];
  for (const [args, message] of mistakes) {
    const { code, stderr } = await ecsteady(args);
    assert.equal(code, 1);
    assert.match(stderr, message);
    assert.doesNotMatch(stderr, /^\s+at /m);
  }
});
