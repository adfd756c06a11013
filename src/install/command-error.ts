/** Ends a command with exit code 1. The message says why and what to do, and is shown without a stack trace. */
export class CommandError extends Error {
  readonly code = "ERR_COMMAND";
}

export function listed(heading: string, items: readonly string[]): string {
  return [heading, ...items.map((item) => `  ${item}`)].join("\n");
}
