import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

/** Runs an action while no other process holds the lock file. Test files run side by side and share tools. */
export async function withLock<T>(file: string, action: () => Promise<T>): Promise<T> {
  while (!tryLock(file)) await sleep(200);
  try {
    return await action();
  } finally {
    rmSync(file, { force: true });
  }
}

function tryLock(file: string): boolean {
  try {
    writeFileSync(file, String(process.pid), { flag: "wx" });
    return true;
  } catch (fault) {
    if (codeOf(fault) !== "EEXIST") throw fault;
    if (isAbandoned(file)) rmSync(file, { force: true });
    return false;
  }
}

function isAbandoned(file: string): boolean {
  try {
    return !process.kill(Number(readFileSync(file, "utf8")), 0);
  } catch (fault) {
    return codeOf(fault) === "ESRCH";
  }
}

function codeOf(fault: unknown): unknown {
  return fault instanceof Error && "code" in fault ? fault.code : undefined;
}
