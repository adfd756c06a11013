// Reads the outline of a configuration file: its blocks and arguments, with expressions left as text.
// It does not judge the syntax, which is core's job, and makes the most of whatever it is given.

/** An argument, a block, or an element of an object. Bodies and objects alike are lists of entries. */
export interface Entry {
  readonly name: string;
  readonly labels: readonly string[];
  /** The expression as written, or the content of a lone string; empty for a body. */
  readonly text: string;
  readonly body: readonly Entry[];
}

interface Token {
  readonly text: string;
  readonly start: number;
  readonly end: number;
}

const OPENERS = new Set(["{", "[", "("]);
const CLOSERS = new Set(["}", "]", ")"]);

export function parseHcl(source: string): Entry[] {
  const tokens: Token[] = [];
  for (let token = tokenAt(source, 0); token; token = tokenAt(source, token.end)) tokens.push(token);
  return entriesOf(source, tokens);
}

/** JSON syntax spells labels as nested keys, so it takes the number of labels of each type of block. */
export function parseJson(source: string, labelCounts: Readonly<Record<string, number>> = {}): Entry[] {
  return Object.entries(JSON.parse(source.replace(/^\uFEFF/, "")) ?? {}).flatMap(([name, value]) =>
    jsonEntries(name, [], value, labelCounts[name] ?? 0),
  );
}

export function entriesNamed(entries: readonly Entry[], name: string): Entry[] {
  return entries.filter((entry) => entry.name === name);
}

export function textNamed(entries: readonly Entry[], name: string): string | undefined {
  return entries.findLast((entry) => entry.name === name)?.text;
}

function jsonEntries(name: string, labels: string[], value: unknown, labelCount: number): Entry[] {
  if (Array.isArray(value) && value.some((item) => typeof item === "object")) {
    return value.flatMap((item) => jsonEntries(name, labels, item, labelCount));
  }
  if (typeof value !== "object" || value === null || Array.isArray(value)) {
    return [{ name, labels, text: typeof value === "string" ? value : JSON.stringify(value), body: [] }];
  }
  const members = Object.entries(value).filter(([key]) => key !== "//");
  if (labels.length < labelCount) {
    return members.flatMap(([label, inner]) => jsonEntries(name, [...labels, label], inner, labelCount));
  }
  return [
    { name, labels, text: "", body: members.flatMap(([key, inner]) => jsonEntries(key, [], inner, 0)) },
  ];
}

function entriesOf(source: string, tokens: readonly Token[]): Entry[] {
  return splitAtTopLevel(tokens).flatMap((line) => {
    const headLength = line.findIndex(({ text }) => text === "=" || text === ":" || text === "{");
    if (headLength < 1) return [];
    const [name = "", ...labels] = line.slice(0, headLength).map(({ text }) => unquote(text));
    const value = line.slice(line[headLength]?.text === "{" ? headLength : headLength + 1);

    const [first, last] = [value[0], value.at(-1)];
    if (!first || !last) return [];
    if (first.text === "{") return [{ name, labels, text: "", body: entriesOf(source, value.slice(1, -1)) }];
    const text = first === last ? unquote(first.text) : source.slice(first.start, last.end);
    return [{ name, labels, text, body: [] }];
  });
}

/** Splits at the newlines and commas that no bracket encloses. */
function splitAtTopLevel(tokens: readonly Token[]): Token[][] {
  const lines: Token[][] = [[]];
  let depth = 0;
  for (const token of tokens) {
    if (OPENERS.has(token.text)) depth++;
    if (CLOSERS.has(token.text)) depth--;
    if (depth === 0 && (token.text === "\n" || token.text === ",")) lines.push([]);
    else lines.at(-1)?.push(token);
  }
  return lines;
}

// \s takes in a byte order mark and the carriage return of CRLF.
const BLANK = /(?:[^\S\n]+|(?:#|\/\/)[^\n]*|\/\*[\s\S]*?\*\/)*/y;
const HEREDOC = /<<-?([\p{ID_Continue}-]+)\r?\n(?:[^\n]*\n)*?[ \t]*\1[ \t]*(?=\r?\n|$)/uy;
const WORD = /[\p{ID_Continue}.-]+/uy;

function tokenAt(source: string, from: number): Token | undefined {
  const start = endOf(BLANK, source, from) ?? from;
  if (start >= source.length) return undefined;
  const end =
    source[start] === '"'
      ? endOfString(source, start)
      : (endOf(HEREDOC, source, start) ?? endOf(WORD, source, start) ?? start + 1);
  return { text: source.slice(start, end), start, end };
}

function endOfString(source: string, start: number): number {
  let at = start + 1;
  while (at < source.length && source[at] !== '"') {
    const ahead = source.slice(at, at + 3);
    if (ahead.startsWith("\\")) at += 2;
    else if (/^([$%])\1\{/.test(ahead)) at += 3;
    else if (/^[$%]\{/.test(ahead)) at = endOfInterpolation(source, at + 2);
    else at++;
  }
  return at + 1;
}

/** An interpolation is code again, and may hold braces and strings of its own. */
function endOfInterpolation(source: string, from: number): number {
  let depth = 1;
  for (let token = tokenAt(source, from); token; token = tokenAt(source, token.end)) {
    if (token.text === "{") depth++;
    if (token.text === "}" && --depth === 0) return token.end;
  }
  return source.length;
}

function endOf(pattern: RegExp, source: string, start: number): number | undefined {
  pattern.lastIndex = start;
  return pattern.test(source) ? pattern.lastIndex : undefined;
}

function unquote(text: string): string {
  return text.startsWith('"') ? text.slice(1, -1).replace(/\\(["\\])/g, "$1") : text;
}
