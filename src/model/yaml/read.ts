import {
  Composer,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  Parser,
  type Document,
  type DocumentOptions,
  type ParseOptions,
  type SchemaOptions,
} from "yaml";
import { boundedTokens, MAX_ALIASES, refuseTraps, type Refuse } from "./strict.ts";

const DIALECTS = {
  // The library's own search for a repeated key takes quadratic time.
  config: { merge: true, uniqueKeys: false },
  backup: { merge: true },
  // kubectl reads YAML 1.1, in which `yes` is true, but leaves dates as text.
  kubeconfig: {
    version: "1.1",
    customTags: (tags) => tags.filter((tag) => typeof tag === "string" || !tag.tag.endsWith(":timestamp")),
  },
} satisfies Record<string, ParseOptions & DocumentOptions & SchemaOptions>;

/** Both count from 1. */
export interface Position {
  readonly line: number;
  readonly col: number;
}

export interface YamlFault extends Position {
  /** In a few words that quote nothing, for a file that may hold secrets. */
  readonly kind: string;
  /** A sentence that may quote the file. */
  readonly message: string;
}

export interface YamlDocument {
  readonly start: Position;
  /** Throws if its aliases can't be expanded. */
  readonly value: () => unknown;
  /** Where the last key of the path is, or else the nearest thing around it. */
  readonly locate: (path: readonly PropertyKey[]) => Position;
}

/** The documents that are not empty. Each is parsed when it is asked for. */
export function* readYaml(
  text: string,
  dialect: keyof typeof DIALECTS,
  onFault: (fault: YamlFault) => never,
): Generator<YamlDocument> {
  const isStrict = dialect === "config";
  // A lone CR ends a line in YAML and for kubectl, but not for the library.
  const source = text.replace(/\r\n?/g, "\n");
  const lines = new LineCounter();
  const refuse: Refuse = (offset, message) => onFault({ ...lines.linePos(offset), kind: "refused", message });
  const tokens = isStrict ? boundedTokens(source, lines, refuse) : new Parser(lines.addNewLine).parse(source);
  for (const document of new Composer({ ...DIALECTS[dialect], logLevel: "error" }).compose(tokens)) {
    // An unknown tag is only a warning to the parser, which would read `!legacy, app=web` without its first term.
    const error = document.errors[0] ?? (isStrict ? document.warnings[0] : undefined);
    if (error !== undefined) {
      const position = lines.linePos(error.pos[0]);
      const line = source.slice(error.pos[0] - position.col + 1).split("\n", 1)[0] ?? "";
      const kind = error.code.toLowerCase().replaceAll("_", " ");
      onFault({ ...position, kind, message: `${error.message}.${hintFor(error.message, line)}` });
    }
    if (isStrict) refuseTraps(document, refuse);
    const { contents } = document;
    if (contents === null || (isScalar(contents) && contents.value === null)) continue;
    yield {
      start: lines.linePos(document.range[0]),
      value: () => document.toJS(isStrict ? { maxAliasCount: MAX_ALIASES } : {}) as unknown,
      locate: (path) => lines.linePos(offsetOf(document, path)),
    };
  }
}

function hintFor(message: string, line: string): string {
  if (line.includes("\u00a0"))
    return " The line has a no-break space, as text from a web page may. Retype it.";
  if (line.startsWith("```")) return " Remove the Markdown fence.";
  if (/^\s*\/[/*]/.test(line)) return " Start a comment with #, also in JSON.";
  if (/tag|alias/i.test(message)) return " Quote a value that starts with ! or *.";
  return message.startsWith("Nested mappings")
    ? ' Quote a value that holds ": ", or check the indentation.'
    : "";
}

function offsetOf(document: Document, path: readonly PropertyKey[]): number {
  let node: unknown = document.contents;
  let offset = document.contents?.range?.[0] ?? 0;
  for (const step of path) {
    const pair = isMap(node)
      ? node.items.find(({ key }) => isScalar(key) && String(key.value) === step)
      : undefined;
    node = isSeq(node) && typeof step === "number" ? node.items[step] : pair?.value;
    const marker = pair?.key ?? node;
    if (!isNode(marker)) break;
    offset = marker.range?.[0] ?? offset;
  }
  return offset;
}
