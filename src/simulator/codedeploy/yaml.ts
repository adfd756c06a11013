interface Line {
  indent: number;
  text: string;
}

const mappingEntry = /^("[^"]*"|'[^']*'|[^\s"'[{][^:]*?)\s*:(?:\s+(.*))?$/;
const isItem = (text: string) => text === "-" || text.startsWith("- ");

/** The YAML that AppSpecs are written in: block mappings and sequences, scalars, and lists of scalars in brackets. */
export function parseYaml(source: string): unknown {
  const lines = source.split(/\r?\n/).flatMap((raw): Line[] => {
    const text = raw.replace(/(^|\s)#.*/, "").trim();
    return text && text !== "---" ? [{ indent: raw.search(/\S/), text }] : [];
  });
  const value = block(lines);
  if (lines[0]) throw new SyntaxError(`unexpected line "${lines[0].text}"`);
  return value;
}

/** Takes one value off the front of `lines`. */
function block(lines: Line[]): unknown {
  const [first] = lines;
  if (!first) return null;
  if (isItem(first.text)) return sequence(lines, first.indent);
  if (mappingEntry.test(first.text)) return mapping(lines, first.indent);
  lines.shift();
  return scalar(first.text);
}

function sequence(lines: Line[], indent: number): unknown[] {
  const items: unknown[] = [];
  for (let [line] = lines; line?.indent === indent && isItem(line.text); [line] = lines) {
    const text = line.text.slice(1).trimStart();
    if (text) lines[0] = { indent: indent + line.text.length - text.length, text };
    else lines.shift();
    items.push(block(lines));
  }
  return items;
}

function mapping(lines: Line[], indent: number): Record<string, unknown> {
  const entries: [string, unknown][] = [];
  for (let [line] = lines; line?.indent === indent; [line] = lines) {
    const [, key, inline] = mappingEntry.exec(line.text) ?? [];
    if (key === undefined) break;
    lines.shift();
    const [next] = lines;
    const hasBlock = next && (next.indent > indent || (next.indent === indent && isItem(next.text)));
    const value = inline ? scalar(inline) : hasBlock ? block(lines) : null;
    entries.push([String(scalar(key)), value]);
  }
  return Object.fromEntries(entries);
}

function scalar(text: string): unknown {
  if (/^\[.*\]$/.test(text)) {
    const items = text.slice(1, -1).split(",");
    return items.flatMap((item) => (item.trim() ? [scalar(item.trim())] : []));
  }
  if (/^(".*"|'.*')$/.test(text)) return text.slice(1, -1);
  return /^\d+(\.\d+)?$/.test(text) ? Number(text) : text;
}
