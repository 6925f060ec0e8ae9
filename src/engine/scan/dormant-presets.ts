import type { Kind } from "../../model/kind.ts";
import type { KubeObject } from "../../model/object.ts";
import type { ScannedObject } from "../../model/scanned.ts";
import { append } from "../../proof/name-index.ts";
import type { BoundRule } from "../../rules/bind.ts";
import { mayDepend } from "../../rules/input.ts";
import type { Rule } from "../../rules/rule.ts";

/** Finds the objects that carry the marks of a preset whose system's kinds are not served. It reads metadata alone. */
export class DormantPresets {
  readonly #byKind = new Map<Kind, Rule[]>();
  readonly #marked = new Map<string, ScannedObject[]>();

  constructor(rules: Iterable<BoundRule>) {
    for (const { rule, status, active, kinds } of rules) {
      const isDormant = rule.origin === "preset" && status.state === "on" && status.selected && !active;
      if (isDormant && hasMarks(rule)) for (const kind of kinds) append(this.#byKind, kind, rule);
    }
  }

  /** This runs for every object scanned. */
  note(object: ScannedObject, manifest: KubeObject): void {
    const rules = this.#byKind.get(object.kind);
    if (rules === undefined || (manifest.metadata.labels ?? manifest.metadata.annotations) == null) return;
    for (const rule of rules) if (mayDepend(rule, manifest)) append(this.#marked, rule.id, object);
  }

  markedFor(ruleId: string): readonly ScannedObject[] {
    return this.#marked.get(ruleId) ?? [];
  }
}

/** A selector that only excludes matches nearly every object. */
function hasMarks({ hasAnnotation, selector }: Rule): boolean {
  const requirements = selector?.requirements ?? [];
  return (
    hasAnnotation !== undefined || requirements.some(({ operator }) => ["exists", "in"].includes(operator))
  );
}
