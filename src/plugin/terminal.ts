import { constants, openSync, writeSync } from "node:fs";
import { log } from "./log.ts";
import { ProgressFile } from "./progress-file.ts";

const TERMINAL = process.platform === "win32" ? "\\\\.\\CONOUT$" : "/dev/tty";

/** The terminal's descriptor; null when there is none, undefined until first needed. */
let descriptor: number | null | undefined;
const file = process.env.ECSTEADY_PROGRESS ? new ProgressFile(process.env.ECSTEADY_PROGRESS) : undefined;

/**
 * Tells the user something while a call is still running. The protocol has no message for that and core
 * keeps our stdout, so the line goes straight to the terminal, or to the log when there is none.
 * ECSTEADY_PROGRESS gets it either way.
 */
export function showProgress(line: string): void {
  file?.append(line);
  if (!writeToTerminal(line)) log("info", line);
}

/** For what must reach neither the log nor ECSTEADY_PROGRESS. Undefined when there is no terminal. */
export function terminal(): ((line: string) => void) | undefined {
  return terminalDescriptor() === null ? undefined : writeToTerminal;
}

function writeToTerminal(line: string): boolean {
  const open = terminalDescriptor();
  try {
    if (open !== null) writeSync(open, `${line}\n`);
  } catch {
    descriptor = null;
  }
  return descriptor !== null;
}

function terminalDescriptor(): number | null {
  if (descriptor === undefined) descriptor = openTerminal();
  return descriptor;
}

function openTerminal(): number | null {
  try {
    return openSync(TERMINAL, constants.O_WRONLY);
  } catch {
    return null;
  }
}
