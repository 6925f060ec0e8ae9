import { printParseErrorCode, visit, type JSONVisitor } from "jsonc-parser";
import { MAX_DEPTH } from "./limits.ts";

/** Where a text stops being JSON. It quotes nothing, unlike the error of JSON.parse. */
export class JsonFault extends Error {
  readonly kind: "invalid" | "cut short" | "too deep";
  readonly offset: number;

  constructor(kind: JsonFault["kind"], offset: number) {
    super(kind);
    this.kind = kind;
    this.offset = offset;
  }
}

/** The JSON objects and arrays that follow one another in the text, as several runs of kubectl append them. */
export function parseJsonStream(text: string): unknown[] | JsonFault {
  if (!/^\s*[{[/]/.test(text)) return new JsonFault("invalid", 0);
  try {
    // kubectl and jq begin each value on a new line, and JSON.parse is seven times as fast as jsonc-parser.
    return text.split(/\n(?=[{[])/).map((value) => JSON.parse(value) as unknown);
  } catch {
    return parseEdited(text);
  }
}

/** Takes comments, trailing commas and any layout. */
function parseEdited(text: string): unknown[] | JsonFault {
  const values: unknown[] = [];
  for (let rest = text; ;) {
    const count = values.length;
    const fault = readValue(rest, values);
    if (fault === undefined) return values;
    // The library reads one value, so to it the next is a fault.
    if (fault.kind !== "invalid" || values.length === count)
      return new JsonFault(fault.kind, text.length - rest.length + fault.offset);
    rest = rest.slice(fault.offset);
  }
}

/**
 * Adds the first value to `values`, if it is whole.
 * The library's `parse` drops a key named `__proto__`, and its `parseTree` takes many times a dump's memory.
 */
function readValue(text: string, values: unknown[]): JsonFault | undefined {
  const open: { key: string; members: [string, unknown][] }[] = [];
  const add = (value: unknown): void => {
    const parent = open.at(-1);
    if (parent === undefined) values.push(value);
    else parent.members.push([parent.key, value]);
  };
  const begin = (offset: number): void => {
    if (open.push({ key: "", members: [] }) > MAX_DEPTH) throw new JsonFault("too deep", offset);
  };
  const end = (offset: number): [string, unknown][] => {
    // The library also closes what is open at the end of the text.
    if (offset >= text.length) throw new JsonFault("cut short", offset);
    return open.pop()?.members ?? [];
  };
  const visitor: JSONVisitor = {
    onObjectBegin: begin,
    onArrayBegin: begin,
    onObjectProperty: (key) => void Object.assign(open.at(-1) ?? {}, { key }),
    onLiteralValue: (value, offset) => {
      if (open.length === 0) throw new JsonFault("invalid", offset);
      add(value);
    },
    onObjectEnd: (offset) => add(Object.fromEntries(end(offset))),
    onArrayEnd: (offset) => add(end(offset).map(([, member]) => member)),
    onError: (code, offset, length) => {
      // Version 0.1 let a comment run to the end of the file.
      if (printParseErrorCode(code) === "UnexpectedEndOfComment") return;
      // Such as a BOM after a comment.
      if (open.length === 0 && /^\s+$/.test(text.slice(offset, offset + length))) return;
      if (open.length === 0) throw new JsonFault("invalid", offset);
      const isLast = offset + length >= text.trimEnd().length && !/^[}\]]/.test(text.charAt(offset));
      throw new JsonFault(isLast ? "cut short" : "invalid", offset);
    },
  };
  try {
    visit(text, visitor, { allowTrailingComma: true, allowEmptyContent: true });
    return undefined;
  } catch (error) {
    if (error instanceof JsonFault) return error;
    throw error;
  }
}
