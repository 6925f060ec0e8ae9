import { apiVersionOf, type Kind } from "../model/kind.ts";
import type { RuleInput } from "../model/scanned.ts";
import { valueAt, type KubeObject } from "../model/object.ts";
import { selects } from "../model/selector.ts";
import type { Rule } from "./rule.ts";
import type { Shape } from "./shape.ts";

/** Undefined for an object that is plainly no dependent of the rule. This runs for every object scanned. */
export function ruleInputOf(rule: Rule, kind: Kind, object: KubeObject): RuleInput | undefined {
  const { metadata } = object;
  if (rule.selector !== undefined && !selects(rule.selector, metadata.labels)) return undefined;
  if (rule.hasAnnotation !== undefined && valueAt(metadata.annotations, rule.hasAnnotation) === undefined) {
    return undefined;
  }
  const mayHaveOwner =
    rule.claim !== undefined ||
    rule.owners.some(
      ({ name }) => name?.entry === undefined || valueAt(metadata[name.entry.map], name.entry.key) != null,
    );
  return mayHaveOwner ? { ruleId: rule.id, kind, body: bodyOf(rule.reads, kind, object) } : undefined;
}

/** The parts of an object that a rule reads. A listing leaves out, or misstates, its type. */
export function bodyOf(reads: Pick<Shape, "reads" | "project">, kind: Kind, object: KubeObject): unknown {
  const readsType = reads.reads("kind") || reads.reads("apiVersion");
  return reads.project(readsType ? { ...object, apiVersion: apiVersionOf(kind), kind: kind.kind } : object);
}

/** What CEL sees as `resource`. */
export function resourceOf({ group, kind, plural }: Kind): unknown {
  return { group, kind, plural };
}
