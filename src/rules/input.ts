import { apiVersionOf, type Kind } from "../model/kind.ts";
import type { RuleInput } from "../model/scanned.ts";
import { valueAt, type KubeObject } from "../model/object.ts";
import { selects } from "../model/selector.ts";
import { stemOf } from "./generations.ts";
import type { Rule } from "./rule.ts";
import type { Shape } from "./shape.ts";

/** False for an object that is plainly no dependent of the rule. This runs for every object scanned. */
export function mayDepend(rule: Rule, { metadata }: KubeObject): boolean {
  if (rule.hasOwnerReferences === !metadata.ownerReferences?.length) return false;
  if (rule.generations !== undefined && stemOf(metadata.name, rule.generations) === undefined) return false;
  if (rule.hasAnnotation !== undefined && valueAt(metadata.annotations, rule.hasAnnotation) === undefined)
    return false;
  if (rule.selector !== undefined && !selects(rule.selector, metadata.labels)) return false;
  return (
    rule.claims.length > 0 ||
    rule.owners.some(
      ({ name }) => name?.entry === undefined || valueAt(metadata[name.entry.map], name.entry.key) != null,
    )
  );
}

export function ruleInputOf(rule: Rule, kind: Kind, object: KubeObject): RuleInput {
  return { ruleId: rule.id, kind, body: bodyOf(rule.reads, kind, object) };
}

/** Whether all dependents of one kind in one namespace have the same links. */
export function readsOnlyNamespace({ reads, claims, adapter, generations }: Rule): boolean {
  const isOnly = (shape: Shape | undefined, field: string): boolean =>
    shape?.whole === false && !shape.elements && shape.fields.size === 1 && shape.fields.has(field);
  const isPlain = claims.length === 0 && (adapter ?? generations) === undefined;
  return isPlain && isOnly(reads, "metadata") && isOnly(reads.fields.get("metadata"), "namespace");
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
