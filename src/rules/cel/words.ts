import type { ASTNode } from "@marcbachmann/cel-js";
import { childrenOf, COMPREHENSIONS } from "./reads.ts";

/** What an expression spells out, whichever value it applies that to. */
export interface Words {
  /** Fields and map keys. */
  readonly keys: readonly string[];
  /** Literals that it may give whole, such as a default. */
  readonly results: readonly string[];
  /** The keys of the maps that it builds. */
  readonly builtKeys: readonly string[];
}

/** Methods whose result may be, or hold, one of their arguments. */
const PASSING = new Set(["orValue", "or", "of", "bind", "map"]);

export function wordsOf(ast: ASTNode): Words {
  return { keys: keysIn(ast), results: resultsOf(ast), builtKeys: builtKeysIn(ast) };
}

function builtKeysIn(node: ASTNode): string[] {
  const own = node.op === "map" ? node.args.flatMap(([key]) => resultsOf(key)) : [];
  return [...own, ...childrenOf(node).flatMap(builtKeysIn)];
}

function keysIn(node: ASTNode): string[] {
  return [...childrenOf(node).flatMap(keysIn), ...ownKeysOf(node)];
}

/** A literal that is bound to a variable, or compared with one, may be a key too. */
function ownKeysOf(node: ASTNode): string[] {
  const operands = childrenOf(node);
  switch (node.op) {
    case ".":
    case ".?":
      return [node.args[1]];
    case "[]":
    case "[?]":
      return resultsOf(node.args[1]);
    case "in":
      return (node.args[0].op === "id" ? operands : [node.args[0]]).flatMap(resultsOf);
    case "==":
    case "!=":
      return operands.some(({ op }) => op === "id") ? operands.flatMap(resultsOf) : [];
    case "rcall":
      if (node.args[0] === "bind") return operands.slice(2, 3).flatMap(resultsOf);
      return COMPREHENSIONS.has(node.args[0]) ? resultsOf(node.args[1]) : [];
    default:
      return [];
  }
}

/** Every literal, but for conditions, keys, separators and the parts of a longer text. */
function resultsOf(node: ASTNode): string[] {
  const operands = childrenOf(node);
  switch (node.op) {
    case "value":
      return typeof node.args === "string" && node.args !== "" ? [node.args] : [];
    case "?:":
      return operands.slice(1).flatMap(resultsOf);
    case "map":
      return node.args.flatMap(([, value]) => resultsOf(value));
    case "list":
    case "call":
      return operands.flatMap(resultsOf);
    case "+":
      return operands.filter(({ op }) => op !== "value").flatMap(resultsOf);
    case "rcall":
      return (PASSING.has(node.args[0]) ? operands : [node.args[1]]).flatMap(resultsOf);
    case ".":
    case ".?":
    case "[]":
    case "[?]":
      return resultsOf(node.args[0]);
    default:
      return [];
  }
}
