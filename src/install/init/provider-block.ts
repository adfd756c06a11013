// A `provider "ecs"` block with the expressions of a `provider "aws"` block.
import { providerSchema } from "../../provider/settings/schema.ts";
import type { Block as Schema } from "../../terraform/schema.ts";
import { type Entry, entriesNamed } from "../hcl/entry.ts";
import { type Argument, aligned, block, type Lines, quote, spaced } from "../hcl/write.ts";
import { type Block, mergedBody, settingOf } from "../stack/module.ts";
import type { Alias } from "../stack/providers.ts";

export interface Copy {
  readonly block: Lines;
  /** An override block with the settings that must stay out of Git; empty if there are none. */
  readonly secrets: Lines;
  /** The files in which the `aws` block spells out a secret. */
  readonly secretsFrom: readonly string[];
  /** The paths of what was left out, such as `endpoints.mediastore`. */
  readonly dropped: readonly string[];
}

export const READ_ONLY: Argument = ["read_only", "true"];

/** Arguments that hashicorp/aws had before 5.0, as it spells them now. */
const RENAMED = new Map<string, (expression: string) => Argument>([
  ["shared_credentials_file", (file) => ["shared_credentials_files", `compact([${file}])`]],
  ["assume_role.duration_seconds", (seconds) => ["duration", `try(format("%ds", ${seconds}), null)`]],
]);

/** Our block accepts it, but with a warning in every plan. */
const UNWANTED = "tag_policy_compliance";

interface CopyOptions {
  readonly localName: string;
  readonly alias: Alias;
  readonly readOnly: boolean;
  /** Whether Git ignores a file of the module. */
  isIgnored(file: string): boolean;
}

/** `block` is what a checkout without the ignored files would get, so it is the same for everyone. */
export function copyProviderBlock(
  awsBlock: Block | undefined,
  { localName, alias, readOnly, isIgnored }: CopyOptions,
): Copy {
  const { body = [], parts = [] } = awsBlock ?? {};
  const open = withoutSecrets(settingsIn(mergedBody(parts.filter(({ file }) => !isIgnored(file)))));
  const hidden = settingsIn(body).filter((entry) => !open.includes(entry));
  const dropped: string[] = [];
  const copy = (entries: readonly Entry[]) => copyBody(entries, providerSchema.block, "", dropped);

  const meta = [...entriesNamed(body, "for_each").map(argumentOf), ...(readOnly ? [READ_ONLY] : [])];
  const secrets = copy(hidden);
  return {
    block: providerBlock(localName, alias, meta, copy(open)),
    secrets: secrets.length > 0 ? providerBlock(localName, alias, [], secrets) : [],
    secretsFrom: parts.filter(({ body }) => body.some(spellsOutSecret)).map(({ file }) => file),
    dropped: [...new Set(dropped)],
  };
}

export function providerBlock(
  localName: string,
  alias: Alias,
  first: readonly Argument[],
  rest: Lines = [],
): Lines {
  const named: Argument[] = alias ? [["alias", quote(alias)]] : [];
  return block(`provider "${localName}"`, spaced([...argumentLines([...named, ...first]), rest]));
}

function copyBody(entries: readonly Entry[], schema: Schema, path: string, dropped: string[]): Lines {
  const settings: Argument[] = [];
  const blocks: Lines[] = [];
  for (const entry of entries) {
    const name = settingOf(entry);
    const nested = nestedSchema(schema, name);
    const renamed = RENAMED.get(path + name);
    if (nested) blocks.push(copyBlock(entry, (body) => copyBody(body, nested, `${path}${name}.`, dropped)));
    else if (renamed) settings.push(renamed(entry.expression()));
    else if (Object.hasOwn(schema.attributes, name) && name !== UNWANTED) settings.push(argumentOf(entry));
    else dropped.push(path + name);
  }
  return spaced([...argumentLines(settings), ...blocks]);
}

function copyBlock(entry: Entry, copy: (body: readonly Entry[]) => Lines): Lines {
  // In JSON syntax, null and [] stand for no block.
  if (entry.text) return [];
  if (entry.name !== "dynamic") return block(entry.name, copy(entry.body));
  const settings = [
    ...entriesNamed(entry.body, "for_each").map(argumentOf),
    ...entriesNamed(entry.body, "iterator").map(({ name, text }): Argument => [name, text]),
  ];
  const content = block("content", copy(contentOf(entry)));
  return block(`dynamic "${settingOf(entry)}"`, spaced([...argumentLines(settings), content]));
}

/** `fmt` aligns a run of arguments, and one that takes several lines ends the run. */
function argumentLines(settings: readonly Argument[]): Lines[] {
  const long = settings.filter(([, expression]) => expression.includes("\n"));
  return [
    aligned(settings.filter((setting) => !long.includes(setting))),
    ...long.map((setting) => aligned([setting])),
  ];
}

function settingsIn(body: readonly Entry[]): Entry[] {
  return body.filter(({ name }) => !["alias", "version", "for_each"].includes(name));
}

/** An override replaces every block of a type, so all of them go together. */
function withoutSecrets(settings: readonly Entry[]): Entry[] {
  const secret = settings.filter(spellsOutSecret).map(settingOf);
  return settings.filter((entry) => !secret.includes(settingOf(entry)));
}

function spellsOutSecret(entry: Entry): boolean {
  return holdsSecret(entry, providerSchema.block);
}

function holdsSecret(entry: Entry, schema: Schema): boolean {
  const nested = nestedSchema(schema, settingOf(entry));
  if (nested) return contentOf(entry).some((inner) => holdsSecret(inner, nested));
  // A key such as data["secret_key"], and the quotes around a lone interpolation, spell out no value.
  const expression = entry
    .expression()
    .replace(/\["[^"]*"\]/g, "")
    .replace(/^"\$\{([^{}]*)\}"$/, "$1");
  const hasPassword = /:\/\/[^/\s]*:[^/\s]*@/.test(expression);
  return hasPassword || (schema.attributes[entry.name]?.sensitive === true && /"[^"]+"|<</.test(expression));
}

function nestedSchema({ blocks }: Schema, name: string): Schema | undefined {
  return Object.hasOwn(blocks, name) ? blocks[name]?.block : undefined;
}

function contentOf({ name, body }: Entry): readonly Entry[] {
  return name === "dynamic" ? entriesNamed(body, "content").flatMap((content) => content.body) : body;
}

function argumentOf({ name, expression }: Entry): Argument {
  return [name, expression()];
}
