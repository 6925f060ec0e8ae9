import yaml from "js-yaml";
import { UsageError } from "../model/errors.ts";
import { counted } from "../model/text.ts";
import { JsonFault, parseJsonStream } from "./json.ts";
import { MAX_ALIASED_VALUES, MAX_DEPTH } from "./limits.ts";
import { lineAt } from "./lines.ts";

const TOO_DEEP = `it nests deeper than ${MAX_DEPTH} levels, which is the limit`;
const TOO_MANY_ALIASES = `its aliases stand for more than ${counted(MAX_ALIASED_VALUES, "value")}, which is the limit`;
const NEITHER = "it is neither YAML nor JSON, or was cut short";
const CUT_SHORT = "it ends in the middle of a value, so it was cut short. Make it again";
/** On any line, since a warning from kubectl may come first. */
const OPENS_JSON = /^(\[\s*)?\{\s*"/m;
const OPENS_YAML = /^(#|---|(- )?(apiVersion|kind|items):)/;
/** Where `kubectl get -o yaml >> FILE` began another List, with no `---` before it. */
const APPENDED_LIST = /^(?=apiVersion: v1\r?\nitems:)(?<=^ {2}(?:resourceVersion|selfLink): ""\r?\n)/gm;
/** `cat` takes each file's BOM along, and js-yaml would read it as a part of the next key. */
const JOINED_BOM = /(?<![^\r\n])\ufeff/g;

/** The parser's own messages quote the file, which may hold Secrets. */
const CAUSES: readonly (readonly [RegExp, string])[] = [
  [/^nesting exceeded/, TOO_DEEP],
  [/^merge keys exceeded|^abnormal merge/, TOO_MANY_ALIASES],
  [/^unexpected end of the stream/, CUT_SHORT],
  [
    /^duplicated mapping key/,
    'a key is repeated. Objects that follow one another need a line "---" between them',
  ],
  [/^unidentified alias/, "an alias has no anchor"],
  [/^tab characters/, "it is indented with tabs"],
  [/non-printable|^null byte/, "it holds characters that are not text"],
];

function scalarType(name: string, form: RegExp, construct: (text: string) => unknown): yaml.Type {
  const resolve = (text: string | null): boolean =>
    form.test(text ?? "") && Math.abs(Number(construct(text ?? ""))) !== Infinity;
  return new yaml.Type(`tag:yaml.org,2002:${name}`, { kind: "scalar", resolve, construct });
}

/** JSON's types alone. kubectl leaves a string such as the commit `123e4567` unquoted, since no float is that large. */
const PLAIN = yaml.FAILSAFE_SCHEMA.extend({
  implicit: [
    scalarType("null", /^(|~|null|Null|NULL)$/, () => null),
    scalarType("bool", /^(true|True|TRUE|false|False|FALSE)$/, (text) => /^t/i.test(text)),
    scalarType("int", /^-?(0|[1-9]\d*)$/, Number),
    scalarType("float", /^-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?$/, Number),
  ],
});
const MERGING = PLAIN.extend({ implicit: [scalarType("merge", /^<<$/, String)] });

/** Every YAML document or JSON value in a file, empty ones included. */
export function parseDocuments(text: string, file: string, what = "dump"): unknown[] {
  const refuse = (cause: string): never => {
    throw new UsageError(`cannot read the ${what} ${file}: ${cause}.`);
  };
  if (/^\s*```/.test(text)) refuse("it is inside a Markdown code fence. Remove the lines of backticks");
  const json = parseJsonStream(text);
  if (json instanceof JsonFault && json.kind !== "invalid")
    refuse(json.kind === "too deep" ? TOO_DEEP : CUT_SHORT);
  let budget = text.length + MAX_ALIASED_VALUES;
  const measure = (value: unknown, depth: number): void => {
    if (--budget < 0) refuse(TOO_MANY_ALIASES);
    if (typeof value !== "object" || value === null) return;
    if (depth > MAX_DEPTH) refuse(TOO_DEEP);
    for (const member of Object.values(value)) measure(member, depth + 1);
  };
  const parts = json instanceof JsonFault ? parseYamlParts(text.replace(JOINED_BOM, ""), refuse) : [json];
  return Array.from(parts, (documents) => {
    measure(documents, 0);
    return documents;
  }).flat();
}

/** One part at a time, so that many parts' aliases are refused before they fill the memory. */
function* parseYamlParts(text: string, refuse: (cause: string) => never): Generator<unknown[]> {
  const starts = [0, ...Array.from(text.matchAll(APPENDED_LIST), ({ index }) => index)];
  for (const [index, start] of starts.entries())
    yield parseYaml(text.slice(start, starts[index + 1]), (error) => {
      const mark = error.mark as yaml.Mark | undefined;
      const cause = CAUSES.find(([pattern]) => pattern.test(error.reason))?.[1] ?? NEITHER;
      if (mark === undefined) return refuse(cause);
      const fault = jsonFaultNear(text, start + mark.position);
      if (fault !== undefined) return refuse(`at line ${lineAt(text, fault)}, it is not valid JSON`);
      return refuse(`at line ${lineAt(text, start) + mark.line}, ${cause}`);
    });
}

function parseYaml(text: string, refuse: (error: yaml.YAMLException) => never, schema = MERGING): unknown[] {
  // The parser's depth also counts scalars and keys. The exact limit is checked on its result.
  const options = { schema, maxDepth: MAX_DEPTH + 10, maxTotalMergeKeys: MAX_ALIASED_VALUES };
  try {
    return yaml.loadAll(text, null, options);
  } catch (error) {
    if (!(error instanceof yaml.YAMLException)) throw error;
    // kubectl doesn't quote a key that happens to be `<<`.
    const mayBeKey = schema === MERGING && error.reason.startsWith("cannot merge");
    return mayBeKey ? parseYaml(text, refuse, PLAIN) : refuse(error);
  }
}

/**
 * The offset of the fault in the document at `offset`, if that is JSON.
 * YAML would blame the second of several JSON values, or the end of a string that lost its quote.
 */
function jsonFaultNear(text: string, offset: number): number | undefined {
  const separator = text.lastIndexOf("\n---", offset - 2);
  const start = separator < 0 ? 0 : separator + "\n---".length;
  const [document = ""] = text.slice(start).split("\n---", 1);
  const fault = OPENS_JSON.test(document) ? parseJsonStream(document) : undefined;
  if (!(fault instanceof JsonFault)) return undefined;
  return OPENS_YAML.test(document.slice(fault.offset).trimStart()) ? undefined : start + fault.offset;
}
