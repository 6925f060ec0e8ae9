import { isRecord, valueAt, type Labels } from "../model/object.ts";
import { compileExpression, type Expression, type Variables } from "./cel/expression.ts";
import type { ObjectType } from "./cel/traps.ts";
import type { Words } from "./cel/words.ts";
import type { ValueSource } from "./config/schema.ts";
import { markRead, parseFieldPath, readField, type FieldPath } from "./field-path.ts";
import { Shape } from "./shape.ts";

/** A literal, or something read from an object. */
export interface Value {
  /** For messages: `the label app`. */
  readonly origin: string;
  readonly literal?: string;
  /** The text of a CEL expression. */
  readonly source?: string;
  readonly words?: Words;
  readonly path?: FieldPath;
  /** Set when the value is exactly one label or annotation, which is cheap to test for. */
  readonly entry?: { readonly map: "labels" | "annotations"; readonly key: string };
  /** Its fields are the variables that it uses. */
  readonly reads: Shape;
  /** Throws a RuleError. */
  evaluate(variables: Variables): unknown;
}

/** A copy would work out the expression's words, which few runs need. */
export function celValue(expression: Expression): Value {
  return Object.assign(expression, { origin: "the CEL result" });
}

export function compileValue(source: ValueSource, objectType?: ObjectType): Value {
  const reads = new Shape();
  if (typeof source === "string") {
    return { origin: JSON.stringify(source), literal: source, reads, evaluate: () => source };
  }
  if (source.cel !== undefined) return celValue(compileExpression(source.cel, "value", objectType));
  if (source.field !== undefined) {
    const path = parseFieldPath(source.field);
    markRead(path, reads.field("object"));
    return {
      origin: `the field ${path.text}`,
      path,
      reads,
      evaluate: ({ object }) => readField(path, object),
    };
  }
  const map = source.label === undefined ? "annotations" : "labels";
  const key = source.label ?? source.annotation ?? "";
  reads.field("object").field("metadata").field(map).field(key).whole = true;
  return {
    origin: `the ${map.slice(0, -1)} ${key}`,
    entry: { map, key },
    reads,
    evaluate: ({ object }) =>
      isRecord(object) && isRecord(object.metadata)
        ? valueAt(object.metadata[map] as Labels, key)
        : undefined,
  };
}
