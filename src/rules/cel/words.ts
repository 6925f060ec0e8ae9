import type { ASTNode } from "@marcbachmann/cel-js";
import { childrenOf } from "./reads.ts";

/** What an expression spells out, whichever value it applies that to. */
export interface Words {
  /** Fields and map keys. */
  readonly keys: readonly string[];
  /** Literals that it may give as they are, such as a default. */
  readonly results: readonly string[];
}

export function wordsOf(ast: ASTNode): Words {
  return { keys: keysIn(ast), results: resultsOf(ast) };
}

function keysIn(node: ASTNode): string[] {
  const inner = childrenOf(node).flatMap(keysIn);
  if (node.op === "." || node.op === ".?") return [...inner, node.args[1]];
  return node.op === "[]" || node.op === "[?]" ? [...inner, ...textOf(node.args[1])] : inner;
}

function resultsOf(node: ASTNode): string[] {
  const isChoice = node.op === "?:" || (node.op === "rcall" && node.args[0] === "orValue");
  return isChoice ? childrenOf(node).slice(1).flatMap(resultsOf) : textOf(node);
}

function textOf(node: ASTNode): string[] {
  return node.op === "value" && typeof node.args === "string" && node.args !== "" ? [node.args] : [];
}
