import { rulesOut, type FieldSchema } from "../model/field-schema.ts";
import { kindKey, type Kind } from "../model/kind.ts";
import { isDnsLabel, isDnsSubdomain } from "../model/names.ts";
import { didYouMean } from "../model/nearest.ts";
import type { KubeObject } from "../model/object.ts";
import { ENDPOINTS, isKind, NAMESPACE, SERVICE } from "../model/well-known.ts";
import type { Expression, Variables } from "../rules/cel/expression.ts";
import { readField } from "../rules/field-path.ts";
import { attempt, RuleError } from "../rules/rule-error.ts";
import type { Shape } from "../rules/shape.ts";
import type { Value } from "../rules/value.ts";
import type { BoundUse } from "./uses.ts";

/** What a user says that it uses. */
export interface UsedName {
  /** Undefined where it may be any name, and `doubt` says why. */
  readonly name: string | undefined;
  /** Undefined for any namespace. */
  readonly namespace: string | undefined;
  readonly field: string;
  readonly doubt?: string | undefined;
}

/** A use that can't be worked out may mean any object in its reach. `slip` says that it never can be. */
export function usedNames(bound: BoundUse, user: KubeObject, slip: string | undefined): UsedName[] {
  const names = slip === undefined ? attempt(() => readNames(bound, user)) : new RuleError(slip);
  if (!(names instanceof RuleError)) return names;
  const namespace = bound.isAcross || bound.hasFreeText ? undefined : user.metadata.namespace;
  return [{ name: undefined, namespace, field: fieldOf(bound, bound.use.names[0]), doubt: names.message }];
}

/** A path of the config's that no object of the kind can have would keep nothing. */
export function slipIn({ use, template, user }: BoundUse, schema: FieldSchema): string | undefined {
  const paths = [use.each, use.namespace, ...use.names].flatMap((value) => value?.path ?? []);
  for (const { steps } of [{ steps: [] }, ...paths]) {
    const path = [...(template?.podSpec.steps ?? []), ...steps].filter((step) => typeof step === "string");
    const ruledOut = rulesOut(schema, path);
    if (ruledOut === undefined) continue;
    const hint = didYouMean(ruledOut.field, ruledOut.known);
    return `the config's use reads ${path.join(".")}, and no ${kindKey(user)} has "${ruledOut.field}".${hint}`;
  }
  return undefined;
}

/** Whether the users' metadata is not enough. */
export function readsWholeUser({ use, template }: BoundUse): boolean {
  const values = [use.where, use.each, use.namespace, ...use.names];
  return template !== undefined || values.some((value) => value?.reads.fields.get("object")?.needsFullObject);
}

function readNames(bound: BoundUse, object: KubeObject): UsedName[] {
  const { use, template } = bound;
  const read = (value: Value, item: unknown): unknown =>
    value.path === undefined
      ? evaluate(value, { object, item })
      : readField(value.path, template === undefined ? object : item);
  const elements = template ? readField(template.podSpec, object) : use.each ? read(use.each, null) : object;
  return listOfSet(elements).flatMap((item) => {
    const named = use.names.flatMap((value) =>
      listOfSet(attempt(() => read(value, item))).map((name) => ({ name, value })),
    );
    // Most users name nothing through most fields, so the slower conditions come second.
    const applies = (where: Expression | undefined): boolean =>
      where === undefined || evaluate(where, { object, item }) === true;
    if (named.length === 0 || !applies(template?.where) || !applies(use.where)) return [];
    const namespace = namespaceOf(bound, object, use.namespace && read(use.namespace, item));
    return named.map(({ name, value }): UsedName => {
      if (name instanceof RuleError) throw name;
      if (typeof name !== "string" || !(bound.isBuiltIn || canName(bound.used, name)))
        throw new RuleError(`${value.origin} is no name`);
      return { name, namespace, field: fieldOf(bound, value) };
    });
  });
}

function canName(kind: Kind, text: string): boolean {
  if (kind.group === "rbac.authorization.k8s.io") return !/[\s,/%]/.test(text);
  return [SERVICE, ENDPOINTS, NAMESPACE].some((each) => isKind(kind, each))
    ? isDnsLabel(text)
    : isDnsSubdomain(text);
}

function evaluate(value: Pick<Value, "reads" | "evaluate">, variables: Variables): unknown {
  return value.evaluate(value.reads.project(variables) as Variables);
}

function listOfSet(value: unknown): unknown[] {
  return [value].flat().filter((each) => each != null && each !== "");
}

/** A StorageClass may give a template, such as `${pvc.namespace}`, which stands for any. */
function namespaceOf({ used }: BoundUse, { metadata }: KubeObject, given: unknown): string | undefined {
  if (!used.namespaced) return undefined;
  if (given == null || given === "") return metadata.namespace || undefined;
  return typeof given === "string" && isDnsLabel(given) ? given : undefined;
}

/** For CEL, the first field that it reads. */
function fieldOf({ use, template }: BoundUse, value: Value | undefined): string {
  const element = template?.podSpec.text ?? use.each?.path?.text;
  const ofItem = value?.reads.fields.get("item");
  const path =
    value?.path !== undefined
      ? [template?.podSpec.text, value.path.text]
      : element !== undefined && ofItem !== undefined
        ? [element, ...firstPath(ofItem)]
        : firstPath(value?.reads.fields.get("object"));
  const text = path.flatMap((step) => step?.replace(/^\./, "") ?? []).join(".");
  return text === "" ? "the config's uses" : text;
}

function firstPath(shape: Shape | undefined): string[] {
  const [first] = shape?.fields ?? [];
  return first === undefined ? [] : [first[0], ...firstPath(first[1])];
}
