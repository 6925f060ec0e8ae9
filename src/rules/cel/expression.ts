import { RE2JS } from "@bufbuild/re2";
import { Environment, EvaluationError, Optional, type ASTNode, type ParseResult } from "@marcbachmann/cel-js";
import { messageOf, UsageError } from "../../model/errors.ts";
import { isRecord } from "../../model/object.ts";
import { RuleError } from "../rule-error.ts";
import type { Shape } from "../shape.ts";
import { childrenOf, readsOf } from "./reads.ts";
import { refuseTraps, type ObjectType } from "./traps.ts";
import { wordsOf, type Words } from "./words.ts";

export const VARIABLES = ["object", "resource", "lookups", "owner", "item", "now"] as const;
export type Variable = (typeof VARIABLES)[number];
export type Variables = Readonly<Partial<Record<Variable, unknown>>>;

type Expected = "bool" | "value";

export interface Expression {
  readonly source: string;
  /** Its fields are the variables that the expression uses. */
  readonly reads: Shape;
  readonly words: Words;
  /** Throws a RuleError. */
  evaluate(variables: Variables): unknown;
}

const MAX_LENGTH = 16_384;
/** As many as the longest name has. */
const MAX_PARTS = 253;
const LINEAR_MATCHES = "matchesRE2";
let environment: Environment | undefined;

function createEnvironment(): Environment {
  const created = new Environment({ enableOptionalTypes: true, homogeneousAggregateLiterals: false });
  for (const variable of VARIABLES) created.registerVariable(variable, "dyn");
  let last: { pattern: string; compiled: RE2JS } | undefined;
  const matches = (text: string, pattern: string): boolean => {
    if (last?.pattern !== pattern) last = { pattern, compiled: new RE2JS(pattern) };
    return last.compiled.test(text);
  };
  const suffixes = (text: string, separator: string): string[] => {
    const parts = text.split(separator);
    if (parts.length > MAX_PARTS) throw new EvaluationError("too many parts");
    return parts.slice(1).map((_, index) => parts.slice(index + 1).join(separator));
  };
  return created
    .registerFunction("string.suffixes(string): list<string>", suffixes)
    .registerFunction(`string.${LINEAR_MATCHES}(string): bool`, matches)
    .registerFunction(`${LINEAR_MATCHES}(string, string): bool`, matches);
}

/** Throws a UsageError for anything that can be known to be wrong without an object. */
export function compileExpression(
  source: string,
  expected: Expected,
  objectType: ObjectType = "kubernetes",
): Expression {
  try {
    if (source.length > MAX_LENGTH) throw new Error(`it is longer than ${MAX_LENGTH} characters`);
    const program = parse(source);
    useLinearMatching(program.ast);
    refuseTraps(program.ast, objectType);
    checkTypes(program, expected);
    return expressionOf(source, expected, program);
  } catch (error) {
    const [cause = ""] = messageOf(error).replaceAll(LINEAR_MATCHES, "matches").split("\n");
    const hint = cause.includes("optional<")
      ? ". End a chain of .? with .orValue(DEFAULT) or .hasValue()"
      : "";
    throw new UsageError(`bad CEL \`${excerpt(source)}\`: ${cause}${hint}`);
  }
}

/** For CEL that comes with kgc. A run evaluates little of it, so all but the parsing waits until then. */
export function shippedExpression(source: string, expected: Expected): Expression {
  const program = parse(source);
  return expressionOf(source, expected, program, () => {
    useLinearMatching(program.ast);
    checkTypes(program, expected);
  });
}

function expressionOf(
  source: string,
  expected: Expected,
  program: ParseResult,
  beforeFirstUse?: () => void,
): Expression {
  const reads = readsOf(program.ast);
  const used = VARIABLES.filter((variable) => reads.fields.has(variable));
  let prepare = beforeFirstUse;
  let words: Words | undefined;
  // A claimant comes with each of its items, and converting all of them each time would take quadratic time.
  let owner: { readonly given: unknown; readonly converted: unknown } | undefined;
  const ownerOf = (given: unknown): unknown =>
    (owner !== undefined && owner.given === given ? owner : (owner = { given, converted: toCel(given) }))
      .converted;
  return {
    source,
    reads,
    get words(): Words {
      return (words ??= wordsOf(program.ast));
    },
    evaluate(variables) {
      const context: Record<string, unknown> = {};
      for (const variable of used)
        context[variable] = (variable === "owner" ? ownerOf : toCel)(variables[variable] ?? null);
      let result: unknown;
      try {
        prepare?.();
        prepare = undefined;
        result = program(context);
      } catch (error) {
        throw new RuleError(describeFailure(error, source));
      }
      if (expected === "bool" && typeof result !== "boolean") {
        throw new RuleError(`CEL \`${excerpt(source)}\` gave neither true nor false`);
      }
      return fromCel(result);
    },
  };
}

function parse(source: string): ParseResult {
  return (environment ??= createEnvironment()).parse(source);
}

function checkTypes(program: ParseResult, expected: Expected): void {
  const { error, type = "dyn" } = program.check();
  if (error !== undefined) throw error;
  if (expected === "bool" && type !== "bool" && type !== "dyn") throw new Error(`it gives ${type}, not bool`);
}

/** The library's `matches` backtracks, so a crafted name could stall a sweep. CEL specifies RE2. */
function useLinearMatching(node: ASTNode): void {
  if ((node.op === "rcall" || node.op === "call") && node.args[0] === "matches") {
    node.args[0] = LINEAR_MATCHES;
    const pattern = childrenOf(node).at(-1);
    if (pattern?.op === "value" && typeof pattern.args === "string") new RE2JS(pattern.args);
  }
  childrenOf(node).forEach(useLinearMatching);
}

/** The library's messages can quote values, so only the error's code and the rule's own text are shown. */
function describeFailure(error: unknown, source: string): string {
  const known = error instanceof EvaluationError ? error : undefined;
  const place = known?.range === undefined ? source : source.slice(known.range.start, known.range.end);
  return `CEL failed at \`${excerpt(place)}\`: ${known?.code.replaceAll("_", " ") ?? "evaluation error"}`;
}

function excerpt(source: string): string {
  const line = source.slice(0, 1000).trim().replace(/\s+/g, " ");
  return line.length > 120 ? `${line.slice(0, 120)}…` : line;
}

/** Maps, because the library mistakes a plain object with a key named `constructor` for another type. */
function toCel(value: unknown): unknown {
  if (typeof value === "number") return Number.isSafeInteger(value) ? BigInt(value) : value;
  if (Array.isArray(value)) return value.map(toCel);
  if (!isRecord(value) || value instanceof Date) return value;
  const map = new Map<string, unknown>();
  for (const key of Object.keys(value)) if (value[key] !== undefined) map.set(key, toCel(value[key]));
  return map;
}

function fromCel(value: unknown): unknown {
  if (value instanceof Optional) return value.hasValue() ? fromCel(value.value()) : null;
  if (Array.isArray(value)) return value.map(fromCel);
  if (!(value instanceof Map)) return value;
  return Object.fromEntries([...value].map(([key, each]) => [String(key), fromCel(each)]));
}
