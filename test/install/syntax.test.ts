// What `init` and `install` make of valid, broken and oddly saved configuration files.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { MAX_DEPTH } from "../../src/install/hcl/entry.ts";
import { parseCliConfig, parseHcl } from "../../src/install/hcl/native.ts";
import { ecsteady, filesIn, folderWith } from "../support/cli.ts";
import { planFor, switchFiles } from "./support.ts";

const SERVICE = 'resource "aws_ecs_service" "web" {\n  name = "web"\n}\n';
/** A file whose second line is the argument. */
const local = (expression: string) => `locals {\n  a = ${expression}\n}\n${SERVICE}`;
const nested = (open: string, close: string, depth: number) => `${open.repeat(depth)}1${close.repeat(depth)}`;

test("unusual but valid expressions are read as written", async () => {
  for (const expression of [
    "1e3 + 2E-3 + 1.5e3",
    "[{\n  a = b\n  (c) = d\n\t(e) : 1\n}]",
    "[{\na = b # why\n(c) = 1\n}]",
    "[{\n  0 = a\n  -1 = b\n}]",
    "[a /* A sentence. */, b]",
    `["$$\${"]`,
    "list[ * ].id",
    "list. *.id",
    "provider::aws::arn_parse(x)",
    "provider :: aws :: arn_parse(x)",
    '["a::b" == "c" ? x : y]',
    '<<É-1\n" # /* \\d É-1\nÉ-1',
    `<<-EOT\n  %{ for a in b ~}\n  \${a}EOT "\n  %{ endfor }\n  EOT`,
    `["\${\n  a\n} # $\${ %%{ \\" 100%"]`,
    `"\${a}" == "\${b}"`,
    "{ a = 1 }[b]",
    "(\n  a\n  ? b\n  : c\n)",
  ]) {
    const [locals, service] = await parseHcl(local(expression));
    assert.equal(locals?.body[0]?.text, expression);
    assert.deepEqual(service?.labels, ["aws_ecs_service", "web"], expression);
  }
});

const utf16 = (text: string) => Buffer.from(text, "utf16le");
const TOO_DEEP = /line 2: it is nested deeper than the limit of 100 levels/;

const BROKEN: Readonly<Record<string, readonly [content: string | Buffer, reason: RegExp, file?: string]>> = {
  "an unclosed string": [local('"hunter2'), /line 2: a string is not closed/],
  "an unclosed string, with CRLF": [local('"hunter2').replaceAll("\n", "\r\n"), /line 2: a string is not/],
  "an unclosed template": [local(`"\${a}-b`), /line 2: a string is not closed/],
  "a string that a later comment closes": [`a = "x\n# "\n${SERVICE}`, /line 1: a string is not closed/],
  "an unclosed heredoc": [local("<<EOT\nhunter2"), /line [12]: /],
  "an unclosed comment": [`a = 1\n/* note\n${SERVICE}`, /line [12]: /],
  "a missing opening brace": [`\noutput "a"\n  value = "b"\n}\n${SERVICE}`, /line [23]: /],
  "an unclosed block": [`\nlocals {\n  a = 1\n${SERVICE}`, /line 2: what starts here is not closed/],
  "a stray brace": [`${SERVICE}}\n`, /line 4: /],
  "a merge conflict": [`a = 1\n\n<<<<<<< HEAD\n${SERVICE}=======\n>>>>>>> main\n`, /line 3: /],
  "two arguments on a line": [local("1 b = 2"), /line 2: .* new line/],
  "JSON in a .tf file": ['{ "resource": {} }', /belongs in a \.tf\.json file/],
  "broken JSON": ['{\n"a": hunter2\n}', /line 2: the JSON is not valid/, "other.tf.json"],
  "UTF-16": [utf16(`\ufeff${SERVICE}`), /it is UTF-16.*Save it as UTF-8/],
  "big-endian UTF-16 without a mark": [utf16(SERVICE).swap16(), /it is UTF-16/],
  "JSON in UTF-16": [utf16("{}"), /it is UTF-16/, "other.tf.json"],
  "deep objects": [local(nested("{a=", "}", 5_000)), TOO_DEEP],
  "deep lists": [local(nested("[", "]", 5_000)), TOO_DEEP],
  "deep templates": [local(nested('"${', '}"', 5_000)), TOO_DEEP],
  "deep JSON": [`\n${nested('{"a":', "}", 5_000)}`, TOO_DEEP, "other.tf.json"],
};

for (const [what, [content, reason, file = "main.tf"]] of Object.entries(BROKEN)) {
  test(`${what} is an error that names the file, and changes nothing`, async () => {
    const folder = folderWith({ "main.tf": SERVICE });
    await switchFiles(folder);
    writeFileSync(join(folder, file), content);
    const before = filesIn(folder);
    for (const undo of [false, true]) {
      await assert.rejects(switchFiles(folder, { undo }), ({ message }: Error) => {
        assert.ok(message.startsWith(`${join(folder, file)} cannot be read`), message);
        assert.match(message, reason);
        assert.doesNotMatch(message, /hunter2/);
        return true;
      });
    }
    assert.deepEqual(filesIn(folder), before);
  });
}

test("nesting up to the limit is read, as are long chains of operators and calls", async () => {
  for (const expression of [
    nested("{a=", "}", MAX_DEPTH - 1),
    nested('"${', '}"', MAX_DEPTH / 2 - 1),
    nested("f(", ")", 5_000),
    nested("1 + ", "", 5_000),
  ]) {
    assert.equal((await parseHcl(local(expression))).length, 2);
  }
});

test("a comment in Latin-1 is read, as Terraform reads it", async () => {
  const folder = folderWith({});
  writeFileSync(join(folder, "main.tf"), Buffer.from(`# café\n${SERVICE}`, "latin1"));
  assert.deepEqual(
    (await planFor(folder)).files.flatMap(({ resources = [] }) => resources),
    ["aws_ecs_service.web"],
  );
});

test("CLI configuration may use the syntax of HCL 1", async () => {
  const [installation] = await parseCliConfig(`provider_installation {
    dev_overrides {
      "hashicorp/aws" = "/opt/aws"
    }
    filesystem_mirror { path = "/mirror", "include" = ["a/b/c"] }
    "direct" {}
  }`);
  assert.deepEqual(
    installation?.body.map(({ name, body }) => [name, ...body.map(({ name, text }) => `${name}=${text}`)]),
    [
      ["dev_overrides", "hashicorp/aws=/opt/aws"],
      ["filesystem_mirror", "path=/mirror", 'include=["a/b/c"]'],
      ["direct"],
    ],
  );
});

test("the built command exits with 1 for a syntax error, and starts no CLI", async () => {
  const cwd = folderWith({ "main.tf": local('"') });
  const { code, stdout, stderr } = await ecsteady(["init"], { cwd, env: { ECSTEADY_CLI: "/bin/echo" } });
  assert.deepEqual([code, stdout], [1, ""]);
  assert.match(stderr, /^ecsteady \w+: .*main\.tf cannot be read \(line 2: .*Nothing was changed.*\n$/);
});
