import {
  isMap,
  isNode,
  isScalar,
  Lexer,
  Parser,
  visit,
  type CST,
  type Document,
  type LineCounter,
  type YAMLMap,
} from "yaml";
import { counted } from "../text.ts";

export const MAX_ALIASES = 1000;
const MAX_DOCUMENTS = 100;
const MAX_NESTING = 100;
const MAX_TOKENS = 200_000;

export type Refuse = (offset: number, cause: string) => never;

/** Refuses a config that would take the parser long or overflow its stack. */
export function* boundedTokens(text: string, lines: LineCounter, refuse: Refuse): Generator<CST.Token> {
  const parser = new Parser(lines.addNewLine);
  lines.addNewLine(0);
  let count = 0;
  let documents = 0;
  for (const lexeme of new Lexer().lex(text)) {
    for (const token of parser.next(lexeme)) {
      if (token.type === "document" && ++documents > MAX_DOCUMENTS)
        refuse(token.offset, "a config is one YAML document.");
      yield token;
    }
    if (parser.stack.length > MAX_NESTING)
      refuse(parser.offset, `it nests deeper than ${MAX_NESTING} levels.`);
    if (++count > MAX_TOKENS)
      refuse(parser.offset, `a config has at most ${counted(MAX_TOKENS, "YAML token")}.`);
  }
  yield* parser.end();
}

/** Refuses what YAML reads otherwise than a config's author meant it. */
export function refuseTraps(document: Document.Parsed, refuse: Refuse): void {
  const anchors = new Set<string | undefined>();
  let aliases = 0;
  visit(document, {
    Alias(_, { source, range }) {
      const offset = range?.[0] ?? 0;
      if (!anchors.has(source))
        refuse(offset, `no anchor &${source} comes before. Quote a value that starts with *.`);
      if (++aliases > MAX_ALIASES)
        refuse(offset, `a config has at most ${counted(MAX_ALIASES, "alias", "aliases")}.`);
    },
    Value(_, node) {
      anchors.add(node.anchor);
      // YAML reads `keepIf: ! has(x)` as `has(x)`, the very opposite.
      if (node.tag === "!") refuse(node.range?.[0] ?? 0, "quote a value that starts with !.");
      if (isMap(node)) refuseBadKeys(node, refuse);
    },
  });
}

function refuseBadKeys({ items, range }: YAMLMap, refuse: Refuse): void {
  const seen = new Set<string>();
  for (const { key } of items) {
    const offset = (isNode(key) ? key.range : range)?.[0] ?? 0;
    if (!isScalar(key))
      refuse(offset, "a key must be plain text. Is this a template that was not filled in?");
    const name = String(key.source ?? key.value);
    if (seen.has(name)) refuse(offset, `the key ${JSON.stringify(name)} is given twice.`);
    seen.add(name);
  }
}
