import { constants, openSync, writeSync } from "node:fs";
import { log } from "./log.ts";

const TERMINAL = process.platform === "win32" ? "\\\\.\\CONOUT$" : "/dev/tty";

/** The terminal's descriptor; null when there is none, undefined until first needed. */
let terminal: number | null | undefined;

/**
 * Tells the user something while a call is still running. The protocol has no message for that and core
 * keeps our stdout, so the line goes straight to the terminal, or to the log when there is none.
 */
export function showProgress(line: string): void {
  if (terminal === undefined) terminal = openTerminal();
  if (terminal !== null) {
    try {
      writeSync(terminal, `${line}\n`);
      return;
    } catch {
      terminal = null;
    }
  }
  log("info", line);
}

function openTerminal(): number | null {
  try {
    return openSync(TERMINAL, constants.O_WRONLY);
  } catch {
    return null;
  }
}
