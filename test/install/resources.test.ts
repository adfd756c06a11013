// Which resources `init` finds in a folder, and what their overrides say.
import assert from "node:assert/strict";
import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { filesIn, folderWith } from "../support/cli.ts";
import { call, planFor, service, switchFiles } from "./support.ts";

const UNDO = { undo: true, force: true };
const OVERRIDE = "ecsteady_override.tf";

/** Switches a folder of files, and returns the services that each override switches, with their providers. */
async function switched(files: Record<string, string>): Promise<Record<string, string[]>> {
  const folder = folderWith(files);
  await switchFiles(folder);
  const written = Object.entries(filesIn(folder)).filter(([name]) => name.startsWith("ecsteady_override"));
  const services = (text: string) => [
    ...text.matchAll(/"aws_ecs_service" "(.*)" \{.*\n {2}provider = (.*)/g),
  ];
  return Object.fromEntries(
    written.map(([name, text]) => [name, services(text).map(([, a, b]) => `${a}: ${b}`)]),
  );
}

test("comments, strings and heredocs that look like services are not services", async () => {
  const main = [
    '# resource "aws_ecs_service" "hash" {}',
    '// resource "aws_ecs_service" "slashes" {',
    `/*\n${service("starred")}*/`,
    "locals {",
    '  text   = "} resource \\"aws_ecs_service\\" \\"quoted\\" { /* #"',
    `  nested = "\${lookup({ "}" = "\${"{"}" }, "}")} $\${ %{ if true }\\\\%{ endif }"`,
    `  doc    = <<-EOT\n  }\n EOTX "\n${service("heredoc")}  EOT`,
    "  empty  = <<EOT\nEOT",
    "}",
    'data "aws_ecs_service" "looked_up" {}',
    'resource "aws_ecs_service_other" "other" {}',
    service("real", "  tags = {\n provider = aws.not_this\n }\n  # provider = aws.nor_this"),
    "resource /* why not */ aws_ecs_service bare-label { name = 1 }",
  ].join("\n");
  assert.deepEqual(await switched({ "main.tf": main }), { [OVERRIDE]: ["real: ecs", "bare-label: ecs"] });
});

test("a byte order mark and CRLF change nothing", async () => {
  const windows = (text: string) => `\uFEFF${text.replaceAll("\n", "\r\n")}`;
  const main = service("web", `provider = aws.west\nnote = <<EOT\n}\nEOT`) + service("api");
  const json = '{\n"resource": {"aws_ecs_service": {"job": {}}}}';
  assert.deepEqual(await switched({ "a.tf": windows(main), "b.tf.json": windows(json) }), {
    [OVERRIDE]: ["web: ecs.west", "api: ecs", "job: ecs"],
  });
});

test("JSON syntax is read in its object and its array forms", async () => {
  const resource = [
    { aws_ecs_service: { "//": "a comment", a: { provider: "aws.west" } } },
    { aws_ecs_service: [{ b: [{}] }] },
  ];
  assert.deepEqual(await switched({ "main.tf.json": JSON.stringify({ resource }) }), {
    [OVERRIDE]: ["a: ecs.west", "b: ecs"],
  });
});

test("each form of a provider reference is mapped to ecs, and a service that has switched is skipped", async () => {
  const main = [
    'terraform {\n required_providers {\n amazon = { source = "hashicorp/aws" }\n }\n}\n',
    service("quoted", 'provider = "aws.old"'),
    service("renamed", "provider = amazon.west"),
    service("keyed", "provider = aws.by_region[each.key]"),
    service("done", "provider = ecs"),
    service("overridden"),
  ].join("");
  assert.deepEqual(
    await switched({ "main.tf": main, "a_override.tf": service("overridden", "provider = aws.east") }),
    {
      [OVERRIDE]: [
        "quoted: ecs.old",
        "renamed: ecs.west",
        "keyed: ecs.by_region[each.key]",
        "overridden: ecs.east",
      ],
    },
  );
});

test("a key that JSON syntax repeats counts each time", async () => {
  const resource = (name: string) => `"resource": {"aws_ecs_service": {"${name}": {}}}`;
  assert.deepEqual(await switched({ "main.tf.json": `{${resource("a")}, ${resource("b")}}` }), {
    [OVERRIDE]: ["a: ecs", "b: ecs"],
  });
});

test("OpenTofu gets an override of its own only where it sees other services", async () => {
  const TOFU = "ecsteady_override.tofu";
  for (const [files, expected] of [
    [
      { "main.tf": service("old"), "main.tofu": service("new") },
      { [OVERRIDE]: ["old: ecs"], [TOFU]: ["new: ecs"] },
    ],
    [
      { "main.tf": service("old"), "main.tofu": "" },
      { [OVERRIDE]: ["old: ecs"], [TOFU]: [] },
    ],
    [{ "main.tofu": service("web") }, { [OVERRIDE]: ["web: ecs"] }],
    [{ "main.tf": service("web"), "extra.tofu": "locals {}" }, { [OVERRIDE]: ["web: ecs"] }],
  ]) {
    assert.deepEqual(await switched(files), expected);
  }
});

test("editors' files are passed over", async () => {
  const files = Object.fromEntries(
    [".#main.tf", "main.tf~", "main.tf.bak"].map((name) => [name, service("web")]),
  );
  assert.deepEqual(await switched({ ...files, "main.tf": "" }), {});
});

test("switching twice changes nothing, and undoing leaves what there was", async () => {
  const files = {
    "root/main.tf": call("shared", "../shared") + call("loop", "./"),
    "shared/main.tf": service("web"),
  };
  const folder = folderWith(files);
  await switchFiles(join(folder, "root"));
  const once = filesIn(folder);
  assert.ok(`shared/${OVERRIDE}` in once && `root/${OVERRIDE}` in once);
  await switchFiles(join(folder, "root"));
  assert.deepEqual(filesIn(folder), once);
  await switchFiles(join(folder, "root"), UNDO);
  assert.deepEqual(filesIn(folder), files);
});

test("the override of a service that is gone goes too", async () => {
  const folder = folderWith({ "main.tf": call("app", "./app"), "app/main.tf": service("web") });
  await switchFiles(folder);
  writeFileSync(join(folder, "app/main.tf"), "");
  await switchFiles(folder);
  assert.deepEqual(filesIn(join(folder, "app")), { "main.tf": "" });
});

test("a module that is not downloaded is reported", async () => {
  const folder = folderWith({
    "main.tf": 'module "app" { source = "./app" }',
    "app/main.tf": 'module "service" { source = "example.com/acme/service/aws" }',
  });
  assert.deepEqual((await planFor(folder)).notDownloaded, ["app.service"]);
});

test("what cannot be switched is refused before anything is written", async () => {
  const obstacles: [Record<string, string>, RegExp][] = [
    [{ [`b/${OVERRIDE}`]: "# mine" }, /ecsteady_override\.tf exists, and is not ours/],
    [{ "b/bad.tf.json": "{" }, /bad\.tf\.json cannot be read/],
    [{ "b/override.tf": service("web", "provider = aws.west") }, /override\.tf sets the provider of "web"/],
  ];
  for (const [obstacle, message] of obstacles) {
    const files = { "main.tf": service("web") + call("b", "./b"), "b/main.tf": service("web"), ...obstacle };
    const folder = folderWith(files);
    await assert.rejects(switchFiles(folder), message);
    assert.deepEqual(filesIn(folder), files);
  }
});

test("a file or link with our name that we did not write is never removed or written through", async () => {
  const folder = folderWith({
    "main.tf": call("a", "./a") + call("b", "./b") + call("c", "./c"),
    "a/main.tf": service("web"),
    [`b/${OVERRIDE}`]: "# mine",
    "c/main.tf": service("api"),
  });
  await switchFiles(join(folder, "a"));
  symlinkSync(join(folder, "a", OVERRIDE), join(folder, "c", OVERRIDE));
  await assert.rejects(switchFiles(folder), /is not ours/);
  const { removed } = (await planFor(folder, UNDO)).changes;
  assert.deepEqual(
    removed.filter((file) => file.endsWith(OVERRIDE)),
    [join(folder, "a", OVERRIDE)],
  );
});
