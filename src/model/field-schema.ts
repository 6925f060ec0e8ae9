import { isRecord } from "./object.ts";

type Schema = Readonly<Record<string, unknown>>;

/** A kind's OpenAPI v3 schema as the server sent it, so any part of it may be malformed. */
export interface FieldSchema {
  readonly root: Schema;
  /** The document's `components.schemas`, which `$ref` points into. */
  readonly components: Schema;
}

/** Undefined where none is published, or it is withheld. A string is the evidence of a read that failed. */
export type SchemaResult = FieldSchema | string | undefined;

export interface RuledOut {
  readonly field: string;
  /** The fields that the schema has at that level, sorted. None below a string, number or boolean. */
  readonly known: readonly string[];
}

const REF_PREFIX = "#/components/schemas/";
const STANDARD_FIELDS = ["apiVersion", "kind", "metadata"];
const SCALARS: readonly unknown[] = ["string", "integer", "number", "boolean"];
const INDEX = /^(\d+|\*)$/;
const PRESERVES = "x-kubernetes-preserve-unknown-fields";
const EMBEDS = "x-kubernetes-embedded-resource";
/** Ends the walk through a list whose items are that same list. */
const MAX_NESTED_LISTS = 32;

/**
 * The first segment of `path` that no object of the kind can have. Undefined wherever that is in doubt.
 * A list's index may be left out: `spec.ports.name`, `spec.ports.0.name` and `spec.ports.*.name` are alike.
 */
export function rulesOut(schema: FieldSchema, path: readonly string[]): RuledOut | undefined {
  let place: readonly unknown[] = [schema.root];
  for (let depth = 0, lists = 0; lists < MAX_NESTED_LISTS;) {
    const field = path[depth];
    const parts = resolve(place, schema.components);
    if (field === undefined || parts === undefined) return undefined;
    const has = (keyword: string): boolean => parts.some((part) => Boolean(part[keyword]));
    if (has("oneOf") || has("anyOf")) return undefined;

    if (parts.some(({ type }) => type === "array")) {
      // A list that preserves unknown fields preserves those of its items.
      if (has(PRESERVES)) return undefined;
      place = parts.flatMap(({ items }) => items ?? []);
      if (INDEX.test(field)) depth++;
      else lists++;
      continue;
    }

    const properties = parts.map((part) => part.properties).filter(isRecord);
    place = properties.flatMap((each) => (Object.hasOwn(each, field) ? [each[field]] : []));
    const isResource = depth === 0 || has(EMBEDS);
    // A CRD may omit these, or list only `metadata.name`. A reference to ObjectMeta is complete.
    if (isResource && STANDARD_FIELDS.includes(field) && !place.some(isReference)) return undefined;
    // The server prunes again inside a listed property, even where its parent preserves unknown fields.
    if (place.length === 0 && !has(PRESERVES) && !has(EMBEDS)) {
      place = parts.flatMap(({ additionalProperties }) => additionalProperties || []);
      if (place.length === 0) {
        if (parts.some(({ type }) => SCALARS.includes(type))) return { field, known: [] };
        const listed = properties.flatMap((each) => Object.keys(each));
        if (listed.length === 0 || field === "*") return undefined;
        return { field, known: [...new Set([...listed, ...(isResource ? STANDARD_FIELDS : [])])].sort() };
      }
    }
    depth++;
    lists = 0;
  }
  return undefined;
}

/** The schemas, and all that they name by `$ref` and `allOf`. Undefined if there is none, or one is missing. */
function resolve(schemas: readonly unknown[], components: Schema): Schema[] | undefined {
  const pending = new Set(schemas);
  const parts: Schema[] = [];
  for (const part of pending) {
    if (!isRecord(part)) return undefined;
    parts.push(part);
    if (part.$ref !== undefined) pending.add(referredTo(part.$ref, components));
    for (const member of [part.allOf ?? []].flat()) pending.add(member);
  }
  return parts.length === 0 ? undefined : parts;
}

function referredTo(ref: unknown, components: Schema): unknown {
  if (typeof ref !== "string" || !ref.startsWith(REF_PREFIX)) return undefined;
  const name = ref.slice(REF_PREFIX.length).replaceAll("~1", "/").replaceAll("~0", "~");
  return Object.hasOwn(components, name) ? components[name] : undefined;
}

/** The server wraps a `$ref` in `allOf` to give it a description. */
function isReference(schema: unknown): boolean {
  return isRecord(schema) && [schema, schema.allOf].flat().some((part) => isRecord(part) && "$ref" in part);
}
