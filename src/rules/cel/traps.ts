import type { ASTNode } from "@marcbachmann/cel-js";
import { childrenOf, COMPREHENSIONS } from "./reads.ts";

/** What CEL sees as `object`: a Kubernetes object, or an adapter's item. */
export type ObjectType = "kubernetes" | "external";

/** What is known of a value before any object is read. To CEL's own checker every variable is `dyn`. */
interface Type {
  /** `other` is a value that no text equals, such as a number, a bool, a timestamp or a list. */
  readonly is?: "text" | "other";
  readonly fields?: Readonly<Record<string, Type>>;
  /** What an index, or a field that `fields` lacks, may give. */
  readonly values?: readonly Type[];
  /** What `in` and a comprehension see: a list's elements, or a map's keys. */
  readonly members?: readonly Type[];
}
type Scope = ReadonlyMap<string, Type>;

const UNKNOWN: Type = {};
const TEXT: Type = { is: "text" };
const OTHER: Type = { is: "other" };
const collectionOf = (type: Type): Type => ({ values: [type], members: [type] });
const texts = (...names: string[]): Record<string, Type> =>
  Object.fromEntries(names.map((name) => [name, TEXT]));

const TEXTS = collectionOf(TEXT);
/** Any field called `metadata`, such as a Pod template's. */
const NESTED_METADATA: Type = { fields: { labels: TEXTS, annotations: TEXTS } };
const METADATA: Type = {
  fields: {
    ...NESTED_METADATA.fields,
    ...texts("name", "generateName", "namespace", "uid", "resourceVersion", "selfLink"),
    ...texts("creationTimestamp", "deletionTimestamp"),
    finalizers: TEXTS,
    ownerReferences: collectionOf({ fields: texts("apiVersion", "kind", "name", "uid") }),
  },
};
const OBJECT: Type = { fields: { ...texts("apiVersion", "kind"), metadata: METADATA } };
const EXTERNAL_ITEM: Type = { fields: { ...OBJECT.fields, ...texts("id", "createdAt"), labels: TEXTS } };
const VARIABLE_TYPES: Readonly<Record<string, Type>> = {
  owner: OBJECT,
  resource: { fields: texts("group", "kind", "plural") },
  // A lookup gives an object or a list of them.
  lookups: { values: [{ ...OBJECT, members: [OBJECT] }] },
  item: { fields: { metadata: METADATA } },
};

const RESULT_TYPES: ReadonlyMap<string, Type> = new Map([
  ...["string", "lowerAscii", "upperAscii", "trim", "substring", "join"].map((name) => [name, TEXT] as const),
  ...["int", "uint", "double", "bool", "size", "timestamp", "duration"].map((name) => [name, OTHER] as const),
  ["split", TEXTS],
]);

/** The library drops these from a map literal without a word. */
const DROPPED_KEYS: readonly unknown[] = ["__proto__", "constructor", "prototype"];

/** Throws for what is legal CEL but quietly false, and so would make a `keepIf` protect nothing. */
export function refuseTraps(ast: ASTNode, objectType: ObjectType): void {
  const object = objectType === "external" ? EXTERNAL_ITEM : OBJECT;
  check(ast, new Map(Object.entries({ ...VARIABLE_TYPES, object })));
}

/** Checks an expression and all of its parts, and returns its type. */
function check(node: ASTNode, scope: Scope): Type {
  if (node.op === "rcall") return checkMethod(node.args, scope);
  const operands = childrenOf(node).map((child) => check(child, scope));
  const [first = UNKNOWN, second = UNKNOWN] = operands;
  switch (node.op) {
    case "value":
      return node.args === null || typeof node.args === "string" ? UNKNOWN : OTHER;
    case "-_":
      return first;
    case "+":
      if (operands.includes(TEXT)) return TEXT;
      return first.members && second.members
        ? { ...OTHER, members: [...first.members, ...second.members] }
        : UNKNOWN;
    case "call":
      return node.args[0] === "dyn" ? first : (RESULT_TYPES.get(node.args[0]) ?? UNKNOWN);
    case "id":
      return scope.get(node.args) ?? UNKNOWN;
    case ".":
    case ".?":
      return fieldOf(first, node.args[1]);
    case "[]":
    case "[?]": {
      const key = literalOf(node.args[1]);
      return typeof key === "string" ? fieldOf(first, key) : oneOf(first.values ?? first.members);
    }
    case "?:":
      return oneOf(operands.slice(1));
    case "list":
      return { ...OTHER, values: operands, members: operands };
    case "map": {
      const keys = node.args.map(([key]) => literalOf(key));
      const dropped = keys.find((key) => DROPPED_KEYS.includes(key));
      if (typeof dropped === "string")
        throw new Error(`a map literal can't have the key '${dropped}'. Use a list`);
      const everyOther = (start: number): Type[] => operands.filter((_, index) => index % 2 === start);
      const values = everyOther(1);
      const named = keys.flatMap((key, index) =>
        typeof key === "string" ? [[key, values[index] ?? UNKNOWN] as const] : [],
      );
      return { ...OTHER, fields: Object.fromEntries(named), members: everyOther(0), values };
    }
    case "==":
    case "!=":
      refuseMismatch(first, second);
      return UNKNOWN;
    case "in":
      for (const member of second.members ?? []) refuseMismatch(first, member);
      return UNKNOWN;
    default:
      return UNKNOWN;
  }
}

function checkMethod([name, receiver, args]: readonly [string, ASTNode, ASTNode[]], scope: Scope): Type {
  const target = check(receiver, scope);
  const [variable, ...rest] = args;
  const [value, body] = rest;
  if (variable?.op === "id" && value !== undefined) {
    const withVariable = (type: Type): Scope => new Map(scope).set(variable.args, type);
    if (name === "bind" && body !== undefined) return check(body, withVariable(check(value, scope)));
    if (COMPREHENSIONS.has(name)) {
      const inner = withVariable(oneOf(target.members));
      const result = rest.map((each) => check(each, inner)).at(-1) ?? UNKNOWN;
      if (name === "map") return collectionOf(result);
      return name === "filter" ? collectionOf(oneOf(target.members)) : UNKNOWN;
    }
  }
  const [argument = UNKNOWN] = args.map((each) => check(each, scope));
  if (name === "of" && receiver.op === "id" && receiver.args === "optional") return argument;
  if (name === "or" || name === "orValue") return oneOf([target, argument]);
  return name === "value" ? target : (RESULT_TYPES.get(name) ?? UNKNOWN);
}

function fieldOf({ fields = {}, values }: Type, name: string): Type {
  const type = (Object.hasOwn(fields, name) ? fields[name] : undefined) ?? oneOf(values);
  return type === UNKNOWN && name === "metadata" ? NESTED_METADATA : type;
}

/** A place in an object wins over the default beside it. A literal counts only if all are literals. */
function oneOf(types: readonly Type[] = []): Type {
  const place = types.find((type) => type !== UNKNOWN && type.is !== "other");
  if (place !== undefined || types.includes(UNKNOWN)) return place ?? UNKNOWN;
  return types.length > 1 ? OTHER : (types[0] ?? UNKNOWN);
}

function refuseMismatch(a: Type, b: Type): void {
  const isMismatch = (place: Type, literal: Type): boolean =>
    literal.is === "other" &&
    (place.is === "text" ||
      (place === TEXTS &&
        [literal.members ?? [], literal.values ?? []].flat().some(({ is }) => is === "other")));
  if (isMismatch(a, b) || isMismatch(b, a))
    throw new Error("labels, annotations, names and ids are text, so put the value in quotes");
}

function literalOf(node: ASTNode): unknown {
  return node.op === "value" ? node.args : undefined;
}
