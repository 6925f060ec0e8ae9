import { UsageError } from "../model/errors.ts";
import { isLabelKey } from "../model/names.ts";
import { didYouMean } from "../model/nearest.ts";
import {
  compileExpression,
  shippedExpression,
  VARIABLES,
  type Expression,
  type Variable,
} from "./cel/expression.ts";
import type { ObjectType } from "./cel/traps.ts";
import type { Place } from "./config/place.ts";
import type { ValueSource } from "./config/schema.ts";
import { Shape } from "./shape.ts";
import { celValue, compileValue, type Value } from "./value.ts";

const RESOURCE_FIELDS = ["group", "kind", "plural"];
const METADATA_FIELDS = [
  ...["name", "generateName", "namespace", "uid", "resourceVersion", "generation", "selfLink"],
  ...["creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds"],
  ...["labels", "annotations", "ownerReferences", "finalizers", "managedFields"],
];

export function parseLabelKey(key: string): string {
  if (!isLabelKey(key)) throw new UsageError(`${JSON.stringify(key)} is not a label's or annotation's key.`);
  return key;
}

/** Compiles values and conditions that see the same variables, and gathers what they read. */
export class CompileScope {
  readonly reads = new Shape();
  readonly #variables: readonly Variable[];
  readonly #lookups: readonly string[];
  readonly #objectType: ObjectType | undefined;

  constructor(variables: readonly Variable[], lookups: readonly string[] = [], objectType?: ObjectType) {
    this.#variables = variables;
    this.#lookups = lookups;
    this.#objectType = objectType;
  }

  value(place: Place, source: ValueSource): Value {
    if (place.isShipped && typeof source !== "string" && source.cel !== undefined)
      return this.#admit(celValue(shippedExpression(source.cel, "value")));
    return place.check(() => {
      const value = compileValue(source, this.#objectType);
      if (value.entry !== undefined) parseLabelKey(value.entry.key);
      return this.#admit(value);
    });
  }

  optionalValue(place: Place, source: ValueSource | undefined): Value | undefined {
    return source === undefined ? undefined : this.value(place, source);
  }

  condition(place: Place, source: string | undefined): Expression | undefined {
    if (source === undefined) return undefined;
    if (place.isShipped) return this.#admit(shippedExpression(source, "bool"));
    return place.check(() => this.#admit(compileExpression(source, "bool", this.#objectType)));
  }

  /** A misspelt name under `has()` or `?.` would read as "unset" for every object, so those that can be known are checked. */
  #admit<T extends { readonly reads: Shape }>(compiled: T): T {
    const { fields } = compiled.reads;
    const stranger = VARIABLES.find(
      (variable) => fields.has(variable) && !this.#variables.includes(variable),
    );
    if (stranger !== undefined) {
      throw new UsageError(`CEL can't see \`${stranger}\` here, only ${this.#variables.join(", ")}.`);
    }
    requireKnown("lookups", fields.get("lookups"), this.#lookups);
    requireKnown("resource", fields.get("resource"), RESOURCE_FIELDS);
    for (const variable of ["object", "owner"]) {
      const metadata = fields.get(variable)?.fields.get("metadata");
      requireKnown("metadata", metadata, METADATA_FIELDS);
      for (const map of ["labels", "annotations"]) requireFlat(`metadata.${map}`, metadata?.fields.get(map));
    }
    if (this.#objectType === "external") requireFlat("labels", fields.get("object")?.fields.get("labels"));
    this.reads.include(compiled.reads);
    return compiled;
  }
}

function requireKnown(parent: string, shape: Shape | undefined, known: readonly string[]): void {
  const stranger = [...(shape?.fields.keys() ?? [])].find((name) => !known.includes(name));
  if (stranger !== undefined)
    throw new UsageError(`there is no ${parent}.${stranger}.${didYouMean(stranger, known)}`);
}

/** `labels.example.com` looks inside the label `example`, and finds nothing on any object. */
function requireFlat(map: string, shape: Shape | undefined): void {
  for (const [key, { fields }] of shape?.fields ?? []) {
    if (fields.size > 0) {
      throw new UsageError(
        `${map}.${key} is text, with no fields. Write a key with dots as ${map}["example.com/app"].`,
      );
    }
  }
}
