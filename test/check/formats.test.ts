import assert from "node:assert/strict";
import { test } from "node:test";
import { asJson } from "../../src/check/formats/json.ts";
import { asMarkdown } from "../../src/check/formats/markdown.ts";
import { asText } from "../../src/check/formats/text.ts";
import { check, entry, fixture, planOf } from "./support.ts";

const FORMATS = [asText, asJson, asMarkdown];

const SAMPLE = check(
  planOf([
    { ...entry("update", {}, { desired_count: 3 }), address: "aws_ecs_service.scaled" },
    { ...entry("no-op", {}, {}), address: "aws_ecs_service.idle" },
    entry("update", {}, { task_definition: "web:2" }),
  ]),
);
const RESTART = "Changing task_definition starts a deployment that replaces every task.";

test("text puts the worst first, and only counts what does not change", () => {
  assert.equal(
    asText(SAMPLE),
    `aws_ecs_service.web (update)
  This restarts tasks. ${RESTART}

aws_ecs_service.scaled (update)
  The service changes in place, and its tasks keep running.

3 ECS services, 2 changing: 1 restart.`,
  );
});

test("Markdown is a list", () => {
  assert.equal(
    asMarkdown(SAMPLE),
    `### ecsteady check

3 ECS services, 2 changing: 1 restart.

- \`aws_ecs_service.web\` (update)
  - **This restarts tasks.** Changing \`task_definition\` starts a deployment that replaces every task.
- \`aws_ecs_service.scaled\` (update)
  - The service changes in place, and its tasks keep running.`,
  );
});

test("JSON has the documented shape", () => {
  const service = { deposed: null, name: "web", provider: "hashicorp/aws", action: "update", findings: [] };
  assert.deepEqual(JSON.parse(asJson(SAMPLE)), {
    format: 1,
    ok: true,
    summary: { refusal: 0, real_replacement: 0, avoidable_replacement: 0, restart: 1 },
    services: [
      { ...service, address: "aws_ecs_service.scaled" },
      { ...service, address: "aws_ecs_service.idle", action: "none" },
      {
        ...service,
        address: "aws_ecs_service.web",
        findings: [{ kind: "restart", certain: true, arguments: ["task_definition"], message: RESTART }],
      },
    ],
  });
});

test("no format shows a sensitive value", () => {
  assert.match(fixture("6.46.0"), /hunter2/);
  const secret = {
    name: "hunter2 ",
    tags: { "hunter2!": "" },
    tags_all: { "hunter2!": "" },
    cluster: "hunter2?",
  };
  const wholly = planOf([entry("create", {}, secret, { after_sensitive: true })]);
  for (const plan of [fixture("6.46.0"), wholly]) {
    assert.equal(check(plan).ok, false);
    for (const format of FORMATS) assert.doesNotMatch(format(check(plan)), /hunter2/);
  }
});

const HOSTILE = '`` <img src=x> [a](b) @team | *x* "\n# heading \x1b[2J \x9b \u202e \u2028 \u{e0041} `';
const hostile = check(
  planOf([
    { ...entry("no-op", {}, {}), address: `holder${HOSTILE}` },
    { ...entry("create", {}, { tags: { [HOSTILE]: "" } }), address: HOSTILE },
  ]),
);

test("a name cannot drive a terminal or add a line", () => {
  for (const format of FORMATS) {
    assert.doesNotMatch(format(hostile).replaceAll("\n", ""), /[\p{Cc}\p{Cf}\p{Zl}]/u);
    assert.doesNotMatch(format(hostile), /^# heading/m);
  }
  assert.equal(JSON.parse(asJson(hostile)).services[1].address, HOSTILE);
});

test("in Markdown, a name stays inside a code span", () => {
  const markdown = asMarkdown(hostile);
  assert.equal(markdown.match(/<img/g)?.length, 3);
  const outsideCode = markdown.replace(/(?<!`)(`+)(?!`).+?(?<!`)\1(?!`)/g, "");
  assert.doesNotMatch(outsideCode, /img|@team|\]\(|`|heading/);
});
