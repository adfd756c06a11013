import { type JSONVisitor, printParseErrorCode, visit } from "jsonc-parser";

export interface JsonLimits {
  readonly characters: number;
  readonly depth: number;
}

const CAUSES: Readonly<Record<ReturnType<typeof printParseErrorCode>, string>> = {
  InvalidSymbol: "there is a word or a sign that JSON does not have; text needs double quotes",
  InvalidNumberFormat: "a number is malformed",
  UnexpectedEndOfNumber: "a number is cut short",
  PropertyNameExpected: "a key in double quotes is expected; no comma may follow the last member",
  ValueExpected: "a value is expected; no comma may follow the last element",
  ColonExpected: "a colon is expected",
  CommaExpected: "a comma is expected",
  CloseBraceExpected: "a closing } is expected",
  CloseBracketExpected: "a closing ] is expected",
  EndOfFileExpected: "text follows the end of the document",
  InvalidCommentToken: "there is a comment, which JSON does not allow",
  UnexpectedEndOfComment: "there is a comment, which JSON does not allow",
  UnexpectedEndOfString: "a string is not closed on its line",
  InvalidUnicode: "\\u is not followed by four hexadecimal digits",
  InvalidEscapeCharacter: "a string has a backslash that must be doubled",
  InvalidCharacter: "a string has a tab or another control character that must be escaped",
  "<unknown ParseErrorCode>": "it cannot be read",
};

class Problem extends Error {}

/** An object with its members in the written order, repeated keys included. */
export class WrittenObject {
  readonly entries: [key: string, value: Written][] = [];
}

export type Written = null | string | number | boolean | Written[] | WrittenObject;

/** Reads JSON that a user wrote. A problem completes "It …" and quotes none of the text, which may be secret. */
export function readJsonDocument(
  written: string,
  limits: JsonLimits,
): { value: Written } | { problem: string } {
  if (written.length > limits.characters)
    return { problem: `has ${written.length} characters, and the limit is ${limits.characters}.` };
  const text = written.replace(/^\uFEFF/, "");
  if (text.trim() === "") return { problem: "is empty." };
  try {
    return { value: parse(text, limits.depth) };
  } catch (thrown) {
    if (thrown instanceof Problem) return { problem: thrown.message };
    throw thrown;
  }
}

/** JSON.parse keeps only the last of repeated keys. Its errors quote the text, and on Node 20 give no line. */
function parse(text: string, maxDepth: number): Written {
  const document: Written[] = [];
  const parents: (Written[] | WrittenObject)[] = [];
  let key = "";
  const add = (value: Written): void => {
    const parent = parents.at(-1) ?? document;
    if (Array.isArray(parent)) parent.push(value);
    else parent.entries.push([key, value]);
  };
  const place = (line: number, column: number): string => `at line ${line + 1}, column ${column + 1}`;
  const open = (value: Written[] | WrittenObject, line: number, column: number): void => {
    add(value);
    if (parents.push(value) > maxDepth)
      throw new Problem(`nests deeper than the limit of ${maxDepth} levels ${place(line, column)}.`);
  };
  const visitor: JSONVisitor = {
    onObjectBegin: (_offset, _length, line, column) => open(new WrittenObject(), line, column),
    onArrayBegin: (_offset, _length, line, column) => open([], line, column),
    onObjectEnd: () => parents.pop(),
    onArrayEnd: () => parents.pop(),
    onObjectProperty(name) {
      key = name;
    },
    onLiteralValue: add,
    onError(code, _offset, _length, line, column) {
      throw new Problem(`is not JSON: ${place(line, column)}, ${CAUSES[printParseErrorCode(code)]}.`);
    },
  };
  visit(text, visitor, { disallowComments: true });
  return document[0] ?? null;
}
