// Hides the secrets that we can recognise in what a container wrote. Those from `secrets` are never known to us.

import { unescape as percentDecoded } from "node:querystring";
import type { ContainerDefinition, Task } from "@aws-sdk/client-ecs";

const HIDDEN = "***";
/** Hiding a shorter value, such as "1" or "on", would only garble the line. */
const SHORTEST_VALUE = 4;
/** A value that is shorter than this is hidden only as a whole word, so that "info" leaves "information" alone. */
const SHORTEST_PART = 8;
/** A password may hold `@` or `/` unescaped, so it runs to the last `@`. A port that a path follows is none. */
const URL_PASSWORD = /(:\/\/[^\s/:]{0,256}:)(?!\d{1,5}\/)(\S{1,2048})(?=@)/g;
const QUERY_PASSWORD = /([?&;](?:password|passwd|pwd)=)([^\s&;"']+)/gi;
const WORD = /[\p{L}\p{N}]/u;

type Span = [start: number, end: number];

export function maskPasswords(text: string): string {
  return hide(text, passwordsIn(text));
}

/** For the lines of a task's log: hides the values of its variables, overridden ones too, and the passwords of URLs. */
export function maskOf(task: Task, definitions: readonly ContainerDefinition[]): (line: string) => string {
  const containers = [...definitions, ...(task.overrides?.containerOverrides ?? [])];
  const values = containers.flatMap(({ environment = [] }) => environment.map(({ value = "" }) => value));
  const forms = new Set(values.flatMap(formsOf));
  return (line) => hide(line, [...passwordsIn(line), ...valuesIn(line, forms)]);
}

/** How a value may show in one line: each of its own lines, escaped for JSON or a URL, or only the password in it. */
function formsOf(value: string): string[] {
  const passwords = passwordsIn(value).map((span) => value.slice(...span));
  return [value, ...passwords, ...passwords.map((password) => percentDecoded(password))]
    .flatMap((text) => [...text.split(/\r?\n/), JSON.stringify(text).slice(1, -1), percentEncoded(text)])
    .map((form) => form.trim())
    .filter((form) => form.length >= SHORTEST_VALUE);
}

/** Through bytes, since encodeURIComponent throws on half a character. */
const percentEncoded = (text: string): string => encodeURIComponent(Buffer.from(text).toString());

function passwordsIn(text: string): Span[] {
  const matches = [...text.matchAll(URL_PASSWORD), ...text.matchAll(QUERY_PASSWORD)];
  return matches.map(({ index, 0: whole, 1: before = "" }) => [index + before.length, index + whole.length]);
}

function valuesIn(line: string, values: ReadonlySet<string>): Span[] {
  const spans: Span[] = [];
  for (const value of values) {
    for (let start = line.indexOf(value); start >= 0; start = line.indexOf(value, start + 1)) {
      const end = start + value.length;
      const isPart = WORD.test(line.charAt(start - 1)) || WORD.test(line.charAt(end));
      if (value.length >= SHORTEST_PART || !isPart) spans.push([start, end]);
    }
  }
  return spans;
}

/** Secrets may overlap, and hiding one must not keep another from being found. So all are hidden in one pass. */
function hide(line: string, spans: Span[]): string {
  let [shown, at] = ["", 0];
  for (const [start, end] of spans.sort(([a], [b]) => a - b)) {
    if (start >= at) shown += line.slice(at, start) + HIDDEN;
    at = Math.max(at, end);
  }
  return shown + line.slice(at);
}
