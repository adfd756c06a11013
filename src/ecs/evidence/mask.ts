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

export function maskPasswords(text: string): string {
  return text.replace(URL_PASSWORD, `$1${HIDDEN}`).replace(QUERY_PASSWORD, `$1${HIDDEN}`);
}

/** For the lines of a task's log: hides the values of its variables, overridden ones too, and the passwords of URLs. */
export function maskOf(task: Task, definitions: readonly ContainerDefinition[]): (line: string) => string {
  const containers = [...definitions, ...(task.overrides?.containerOverrides ?? [])];
  const values = containers.flatMap(({ environment = [] }) => environment.map(({ value = "" }) => value));
  const forms = new Set(values.flatMap(formsOf));
  return (line) => maskPasswords(hide(line, forms));
}

/** ECS takes a `valueFrom` that is no ARN for a parameter's name, and quotes it. It may be a pasted password. */
export function maskReason(reason: string, definitions: readonly ContainerDefinition[]): string {
  const secrets = definitions.flatMap(({ secrets = [], logConfiguration }) => [
    ...secrets,
    ...(logConfiguration?.secretOptions ?? []),
  ]);
  const doubtful = secrets.filter(({ valueFrom = "" }) => /^(?!arn:|\/)./.test(valueFrom));
  return reason.replace(/(?<=invalid (ssm )?parameters: ).*/is, (names) =>
    doubtful
      .toSorted((a, b) => (b.valueFrom?.length ?? 0) - (a.valueFrom?.length ?? 0))
      .reduce(
        (rest, { name, valueFrom = "" }) => rest.replace(valueFrom, () => `the valueFrom of ${name}`),
        names,
      ),
  );
}

/** How a value may show in one line: each of its own lines, escaped for JSON or a URL, or only the password in it. */
function formsOf(value: string): string[] {
  const passwords = [URL_PASSWORD, QUERY_PASSWORD].flatMap((pattern) =>
    [...value.matchAll(pattern)].map(([, , password = ""]) => password),
  );
  return [value, ...passwords, ...passwords.map((password) => percentDecoded(password))]
    .flatMap((text) => [...text.split(/\r?\n/), JSON.stringify(text).slice(1, -1), percentEncoded(text)])
    .map((form) => form.trim())
    .filter((form) => form.length >= SHORTEST_VALUE);
}

/** Through bytes, since encodeURIComponent throws on half a character. */
const percentEncoded = (text: string): string => encodeURIComponent(Buffer.from(text).toString());

/** Values may overlap, so all are found in the line as it was written. */
function hide(line: string, values: ReadonlySet<string>): string {
  const spans: [start: number, end: number][] = [];
  for (const value of values) {
    for (let start = line.indexOf(value); start >= 0; start = line.indexOf(value, start + 1)) {
      const end = start + value.length;
      const isPart = WORD.test(line.charAt(start - 1)) || WORD.test(line.charAt(end));
      if (value.length >= SHORTEST_PART || !isPart) spans.push([start, end]);
    }
  }
  let [shown, at] = ["", 0];
  for (const [start, end] of spans.sort(([a], [b]) => a - b)) {
    if (start >= at) shown += line.slice(at, start) + HIDDEN;
    at = Math.max(at, end);
  }
  return shown + line.slice(at);
}
