// Reads what the CLI prints with -no-color. Asking for JSON as well would cost a second command each step.

export type Action = "create" | "update" | "replace" | "delete";

const ACTIONS: readonly (readonly [RegExp, Action])[] = [
  [/^ {2}# (.+) will be created$/gm, "create"],
  [/^ {2}# (.+) will be updated in-place$/gm, "update"],
  [/^ {2}# (.+?)(?: is tainted, so(?: it)?)? (?:must|will) be replaced\b/gm, "replace"],
  [/^ {2}# (.+) will be destroyed$/gm, "delete"],
];

/** What a plan does to each address that it changes. */
export function actionsIn(plan: string): Record<string, Action> {
  return Object.fromEntries(
    ACTIONS.flatMap(([heading, action]) =>
      [...plan.matchAll(heading)].map(([, address]) => [address, action]),
    ),
  );
}

const AFTER_A_DIAGNOSTIC =
  /^(?=Warning: |Error: |─{5}|(?:Apply|Destroy) complete!|Success!|\S+: \w+ing\.\.\.)/m;
const SOURCE_EXCERPT = /^ {2}(?:with|on) .*\n(?: .*\n)*/m;

/** Each warning as one line, its summary and then its detail, without the excerpt of the configuration. */
export function warningsIn(output: string): string[] {
  return output
    .split(AFTER_A_DIAGNOSTIC)
    .filter((section) => section.startsWith("Warning: "))
    .map((section) => unwrap(section.slice("Warning: ".length).replace(SOURCE_EXCERPT, "")));
}

/** Undoes the CLI's line wrapping, so that a pattern can match a whole sentence. */
export function unwrap(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}
