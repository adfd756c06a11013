import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import {
  closeSync,
  constants,
  mkdirSync,
  openSync,
  readFileSync,
  readSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ROOT, temporaryFolder } from "../../scripts/lib/paths.ts";
import { mustRun } from "../../scripts/lib/process.ts";
import { ProgressFile } from "../../src/plugin/progress-file.ts";

const TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ /gm;

const newPath = (name = "progress") => join(temporaryFolder("progress"), name);
const untimed = (text: string) => text.replace(TIME, "T ");

function newPipe() {
  const path = newPath();
  execFileSync("mkfifo", [path]);
  return path;
}

const openReader = (path: string) => openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);

function drain(reader: number): string {
  const buffer = Buffer.alloc(2 ** 21);
  return buffer.toString("utf8", 0, readSync(reader, buffer));
}

/** Shell for a process that shows `count` lines, as the provider does. */
const showing = (name: string, count: number) =>
  `"${process.execPath}" --import tsx -e 'import("./src/plugin/terminal.ts").then(({ showProgress }) => {
    for (let i = 0; i < ${count}; i++) showProgress("${name} " + i);
  })'`;

test("lines are appended to what is there, each with its time", () => {
  const path = newPath();
  writeFileSync(path, "earlier\n");
  const file = new ProgressFile(path);
  file.append("web: one");
  file.append("web: approve it:\n  aws deploy");
  assert.equal(
    untimed(readFileSync(path, "utf8")),
    "earlier\nT web: one\nT web: approve it:\nT   aws deploy\n",
  );
});

test("a new file is for its owner alone", () => {
  const path = newPath();
  new ProgressFile(path).append("web: one");
  assert.equal(statSync(path).mode & 0o777, 0o600);
});

test("a path that cannot be written loses its lines, until it can", () => {
  const path = newPath("later/progress");
  const file = new ProgressFile(path);
  file.append("lost");
  mkdirSync(join(path, ".."));
  file.append("kept");
  assert.equal(untimed(readFileSync(path, "utf8")), "T kept\n");
  for (const unusable of [temporaryFolder("progress"), join(path, "below-a-file"), "nul\0"])
    assert.doesNotThrow(() => new ProgressFile(unusable).append("lost"));
});

test("a pipe serves each reader that comes, and waits for none", () => {
  const path = newPipe();
  const file = new ProgressFile(path);
  for (const name of ["first", "second"]) {
    file.append("nobody reads this");
    const reader = openReader(path);
    file.append(name);
    assert.equal(untimed(drain(reader)), `T ${name}\n`);
    closeSync(reader);
  }
});

test("a full pipe loses lines, and the next one starts on a line of its own", () => {
  const path = newPipe();
  const reader = openReader(path);
  const file = new ProgressFile(path);
  file.append("x".repeat(2 ** 21));
  file.append("lost");
  assert.match(untimed(drain(reader)), /^T x+$/);
  file.append("kept");
  assert.equal(untimed(drain(reader)), "\nT kept\n");
  closeSync(reader);
});

test("the lines of several processes do not mix", async () => {
  const env = { ECSTEADY_PROGRESS: newPath() };
  const script = `${showing("a", 500)} & ${showing("b", 500)}; wait`;
  await mustRun("/bin/sh", ["-c", script], { cwd: ROOT, env });
  const lines = untimed(readFileSync(env.ECSTEADY_PROGRESS, "utf8")).trimEnd().split("\n");
  assert.equal(new Set(lines.filter((line) => /^T [ab] \d+$/.test(line))).size, 1000);
});

test("a descriptor is written only if it came from the parent", async () => {
  const [inherited, own] = [newPath(), newPath()];
  const script = `exec 7>"${inherited}"; ${showing("a", 1)}; exec 7>&-; (exec ${showing("b", 1)} 7>"${own}"); true`;
  await mustRun("/bin/sh", ["-c", script], {
    cwd: ROOT,
    env: { ECSTEADY_PROGRESS: "/dev/fd/7" },
  });
  assert.equal(untimed(readFileSync(inherited, "utf8")), process.platform === "linux" ? "T a 0\n" : "");
  assert.equal(readFileSync(own, "utf8"), "");
});
