import { closeSync, constants, openSync, statSync, writeSync } from "node:fs";
import { log } from "./log.ts";

const { O_WRONLY, O_APPEND, O_CREAT, O_NONBLOCK, O_NOCTTY } = constants;
/** Without O_NONBLOCK, a pipe that has no reader would hold up the open, and a full one the write. */
const FLAGS = O_WRONLY | O_APPEND | O_CREAT | O_NONBLOCK | O_NOCTTY;
/** With `log_lines`, the file holds what containers have logged. */
const OWNER_ONLY = 0o600;

/** Appends lines, each with its time, to a file or a pipe. It never throws or waits: a line that cannot be written is dropped. */
export class ProgressFile {
  /** Kept open, since the reader of a pipe ends when its last writer has closed it. */
  #descriptor: number | undefined;
  #isMidLine = false;
  #hasWarned = false;

  constructor(private readonly path: string) {}

  append(text: string): void {
    const time = new Date().toISOString().replace(/\.\d+/, "");
    const lines = text.split("\n").map((line) => `${time} ${line}\n`);
    const bytes = Buffer.from((this.#isMidLine ? "\n" : "") + lines.join(""));
    try {
      this.#descriptor ??= open(this.path);
      // One write, so that the lines of several processes do not mix.
      this.#isMidLine = writeSync(this.#descriptor, bytes) < bytes.length;
    } catch (error) {
      if (!this.#hasWarned) log("warn", `ECSTEADY_PROGRESS cannot be written: ${error}`);
      this.#hasWarned = true;
      // A pipe that is only full still has its reader. Anything else is opened again for the next line.
      if ((error as NodeJS.ErrnoException).code !== "EAGAIN") this.#close();
    }
  }

  #close(): void {
    try {
      if (this.#descriptor !== undefined) closeSync(this.#descriptor);
    } catch {
      // A network file system reports a failed write once more here.
    }
    this.#descriptor = undefined;
  }
}

function open(path: string): number {
  const descriptor = /^\/(?:dev|proc\/self)\/fd\/(\d+)$/.exec(path)?.[1];
  // One that a wrapper did not pass on may by now be one of Node's own pipes.
  if (descriptor && !isSameFile(path, `/proc/${process.ppid}/fd/${descriptor}`))
    throw new Error(`${path} is not inherited from the CLI.`);
  return openSync(path, FLAGS, OWNER_ONLY);
}

function isSameFile(path: string, other: string): boolean {
  const [a, b] = [statSync(path), statSync(other)];
  return a.dev === b.dev && a.ino === b.ino;
}
