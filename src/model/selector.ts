import { UsageError } from "./errors.ts";
import { isLabelKey, isLabelValue } from "./names.ts";
import { isRecord, valueAt, type Labels } from "./object.ts";

interface Requirement {
  readonly key: string;
  readonly operator: "exists" | "absent" | "in" | "notin" | ">" | "<";
  readonly values: readonly string[];
}

/** A Kubernetes label selector. */
export interface Selector {
  readonly text: string;
  readonly requirements: readonly Requirement[];
}

const MAX_LENGTH = 16_384;

export function parseSelector(text: string): Selector {
  const refuse = (why: string): never => {
    throw new UsageError(`${JSON.stringify(text.slice(0, 200))} is not a label selector: ${why}.`);
  };
  if (text.length > MAX_LENGTH) refuse(`it is longer than ${MAX_LENGTH} characters`);
  // To Kubernetes an empty selector means everything, which an unset shell variable must never come to mean.
  if (text.trim() === "") refuse("it is empty");
  if (/[^ -~\t\r\n]/.test(text)) refuse("it holds a character that is not printable ASCII");
  const requirements = termsOf(text).map((term) => {
    const requirement = parseRequirement(term) ?? refuse(`cannot read ${JSON.stringify(term)}`);
    if (!isLabelKey(requirement.key)) refuse(`${JSON.stringify(requirement.key)} is not a label key`);
    const illegal = requirement.values.find((value) => !isLabelValue(value));
    if (illegal !== undefined) refuse(`${JSON.stringify(illegal)} is not a label value`);
    return requirement;
  });
  return { text, requirements };
}

/** From a Service's map of labels, or from a LabelSelector. Undefined for anything else, and for an empty one. */
export function selectorOf(value: unknown): Selector | undefined {
  if (!isRecord(value)) return undefined;
  const isMap = Object.values(value).every((each) => typeof each === "string");
  const { matchLabels, matchExpressions, ...others } = isMap ? { matchLabels: value } : value;
  const [labels, expressions] = [matchLabels ?? {}, matchExpressions ?? []];
  if (!isRecord(labels) || !Array.isArray(expressions) || Object.keys(others).length > 0) return undefined;
  const isValue = (each: unknown): each is string => typeof each === "string" && isLabelValue(each);
  const terms = [
    ...Object.entries(labels).map(([key, each]) =>
      isLabelKey(key) && isValue(each) ? `${key}=${each}` : undefined,
    ),
    ...expressions.map((expression: unknown) => {
      const { key, operator, values } = isRecord(expression) ? expression : {};
      const members: unknown = values ?? [];
      if (typeof key !== "string" || !isLabelKey(key) || typeof operator !== "string") return undefined;
      // The text of a selector has no sure way to put the empty value in a set.
      if (!Array.isArray(members) || !members.every(isValue) || members.includes("")) return undefined;
      if (members.length === 0)
        return operator === "Exists" ? key : operator === "DoesNotExist" ? `!${key}` : undefined;
      return ["In", "NotIn"].includes(operator)
        ? `${key} ${operator.toLowerCase()} (${members.join(",")})`
        : undefined;
    }),
  ];
  const text = terms.join(",");
  return text === "" || text.length > MAX_LENGTH || terms.includes(undefined)
    ? undefined
    : parseSelector(text);
}

/** `selector`, and what `other` excludes (`!=`, `notin`, `!KEY`) by keys that `selector` doesn't name. */
export function withExclusionsOf(other: Selector, selector: Selector): Selector {
  const isKept = other.requirements.map(
    ({ key, operator }) =>
      (operator === "notin" || operator === "absent") &&
      !selector.requirements.some((own) => own.key === key),
  );
  return {
    text: [selector.text, ...termsOf(other.text).filter((_, index) => isKept[index])].join(","),
    requirements: [...selector.requirements, ...other.requirements.filter((_, index) => isKept[index])],
  };
}

function termsOf(text: string): string[] {
  return text.split(/,(?![^()]*\))/).map((term) => term.trim());
}

function parseRequirement(term: string): Requirement | undefined {
  const [, not, key, rest] = /^(!?)\s*([^\s!=<>(),]+)\s*(.*)$/s.exec(term) ?? [];
  if (key === undefined || rest === undefined) return undefined;
  if (rest === "") return { key, operator: not === "!" ? "absent" : "exists", values: [] };
  if (not === "!") return undefined;
  const [, equality, value] = /^(==|=|!=)\s*(\S*)$/.exec(rest) ?? [];
  if (value !== undefined) return { key, operator: equality === "!=" ? "notin" : "in", values: [value] };
  const [, order, bound] = /^([<>])\s*(\d+)$/.exec(rest) ?? [];
  if (isInt64(bound)) return { key, operator: order === "<" ? "<" : ">", values: [bound] };
  const [, set, members] = /^(in|notin)\s*\(([^()]*)\)$/.exec(rest) ?? [];
  if (members === undefined || /,\s*,/.test(members)) return undefined;
  return { key, operator: set === "in" ? "in" : "notin", values: members.split(",").map((v) => v.trim()) };
}

export function selects({ requirements }: Selector, labels: Labels | undefined): boolean {
  for (const requirement of requirements) {
    if (!holds(requirement, valueAt(labels, requirement.key))) return false;
  }
  return true;
}

function holds({ operator, values }: Requirement, value: string | undefined): boolean {
  switch (operator) {
    case "exists":
      return value !== undefined;
    case "absent":
      return value === undefined;
    case "in":
      return value !== undefined && values.includes(value);
    case "notin":
      return value === undefined || !values.includes(value);
    case ">":
    case "<": {
      if (!isInt64(value)) return false;
      const bound = BigInt(values[0] ?? 0);
      return operator === ">" ? BigInt(value) > bound : BigInt(value) < bound;
    }
  }
}

function isInt64(text: string | undefined): text is string {
  return text !== undefined && /^\d+$/.test(text) && BigInt(text) < 2n ** 63n;
}
