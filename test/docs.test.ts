import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { IAM_PAGE, iamActions, iamPage } from "../scripts/docs-iam.ts";
import {
  RESOURCE_PAGE,
  resourcePage,
  TASK_DEFINITION_PAGE,
  taskDefinitionPage,
} from "../scripts/docs-resource.ts";
import { ROOT } from "../scripts/lib/paths.ts";
import { PRIVATE_FORMAT } from "../src/resources/service/state/private-state.ts";
import { PRIVATE_FORMAT as OF_TASK_DEFINITION } from "../src/resources/task-definition/state/private-state.ts";
import { filesIn } from "./support/cli.ts";

const read = (file: string) => readFileSync(file, "utf8");
const anchorOf = (heading: string) =>
  heading
    .toLowerCase()
    .replace(/[^\w\- ]/g, "")
    .replaceAll(" ", "-");

test("each resource's reference is what `npm run docs` writes", () => {
  assert.equal(read(RESOURCE_PAGE), resourcePage());
  assert.equal(read(TASK_DEFINITION_PAGE), taskDefinitionPage());
});

test("the IAM policy is what `npm run docs` writes", async () => {
  assert.equal(read(IAM_PAGE), await iamPage());
});

test("the table of IAM actions explains every action that a call needs", async () => {
  const table = read(IAM_PAGE).match(/^\|.*/gm).join("\n");
  const isExplained = (action: string) => new RegExp(`[:\`]${action.split(":")[1]}\``).test(table);
  assert.deepEqual(
    (await iamActions()).filter(({ action }) => !isExplained(action)),
    [],
  );
});

test("each table of private data lists every key, and no other", () => {
  const formats = { "failures.md": PRIVATE_FORMAT, "task-definition.md": OF_TASK_DEFINITION };
  for (const [page, { schema }] of Object.entries(formats)) {
    const [, section] = read(join(ROOT, "docs", page)).match(/^## Private data$(.*?)^## /ms);
    const listed = section.match(/^\| `.*?\|/gm).flatMap((cell) => cell.match(/\w+/g));
    assert.deepEqual(listed.sort(), Object.keys(schema.entries).sort());
  }
});

test("every file of the project that the development page names exists", () => {
  const files = ["src", "test"].flatMap((folder) =>
    Object.keys(filesIn(join(ROOT, folder))).map((file) => `/${folder}/${file}`),
  );
  const named = read(join(ROOT, "docs/development.md")).match(/(?<=`)[\w./-]+(\.ts|\/)(?=`)/g);
  const written = ["node_modules/", "dist/", ".cache/", "release/"];
  assert.deepEqual(
    named.filter((name) => !written.includes(name) && !files.some((file) => file.includes(`/${name}`))),
    [],
  );
});

test("every link between pages leads somewhere", () => {
  const docs = readdirSync(join(ROOT, "docs"), { recursive: true }).filter((name) => name.endsWith(".md"));
  const pages = [
    "README.md",
    "CHANGELOG.md",
    "examples/README.md",
    "modules/service/README.md",
    ...docs.map((name) => `docs/${name}`),
  ];
  const broken = pages.flatMap((page) =>
    [...read(join(ROOT, page)).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)].flatMap(
      ([link, path, anchor]) => {
        const target = join(ROOT, path ? join(dirname(page), path) : page);
        const anchors = () =>
          [...read(target).matchAll(/^#+ (.*)/gm)].map(([, heading]) => anchorOf(heading));
        return existsSync(target) && (!anchor || anchors().includes(anchor)) ? [] : [`${page}: ${link}`];
      },
    ),
  );
  assert.deepEqual(broken, []);
});
