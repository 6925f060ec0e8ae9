import type { Kind } from "../../model/kind.ts";
import type { KubeObject } from "../../model/object.ts";
import type { ScannedObject } from "../../model/scanned.ts";
import { append } from "../../proof/name-index.ts";
import type { BoundRule } from "../../rules/bind.ts";
import { mayDepend } from "../../rules/input.ts";
import type { Rule } from "../../rules/rule.ts";
import { requiredLabelOf, RuleSieve } from "../../rules/sieve.ts";

/** Finds the objects that carry the marks of a preset whose system's kinds are not served. It reads metadata alone. */
export class DormantPresets {
  readonly #byKind = new Map<Kind, RuleSieve>();
  readonly #marked = new Map<string, ScannedObject[]>();

  constructor(rules: Iterable<BoundRule>) {
    const dormant = new Map<Kind, Rule[]>();
    for (const { rule, status, active, kinds } of rules) {
      const isDormant = rule.origin === "preset" && status.state === "on" && status.selected && !active;
      if (isDormant && hasMarks(rule)) for (const kind of kinds) append(dormant, kind, rule);
    }
    for (const [kind, ofKind] of dormant) this.#byKind.set(kind, new RuleSieve(ofKind));
  }

  /** This runs for every object scanned. */
  note(object: ScannedObject, manifest: KubeObject): void {
    const rules = this.#byKind.get(object.kind)?.rulesFor(manifest.metadata) ?? [];
    for (const rule of rules) if (mayDepend(rule, manifest)) append(this.#marked, rule.id, object);
  }

  markedFor(ruleId: string): readonly ScannedObject[] {
    return this.#marked.get(ruleId) ?? [];
  }
}

function hasMarks(rule: Rule): boolean {
  return (rule.hasAnnotation ?? requiredLabelOf(rule)) !== undefined;
}
