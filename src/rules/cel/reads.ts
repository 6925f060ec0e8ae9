import type { ASTNode } from "@marcbachmann/cel-js";
import { Shape } from "../shape.ts";

/** What each name in scope stands for: a place in a variable, or nothing that needs tracking. */
type Bindings = ReadonlyMap<string, Shape | undefined>;

export const COMPREHENSIONS = new Set(["all", "exists", "exists_one", "filter", "map"]);

/** The parts of each variable that an expression can read, as the fields of one shape. It errs towards more. */
export function readsOf(ast: ASTNode): Shape {
  const variables = new Shape();

  /** The place that `node` evaluates to. How much of it is read is for the caller to say. */
  function locate(node: ASTNode, bound: Bindings): Shape | undefined {
    switch (node.op) {
      case "id":
        return bound.has(node.args) ? bound.get(node.args) : variables.field(node.args);
      case ".":
      case ".?":
        return locate(node.args[0], bound)?.field(node.args[1]);
      case "[]":
      case "[?]": {
        const [container, key] = node.args;
        const place = locate(container, bound);
        if (key.op === "value" && typeof key.args === "string") return place?.field(key.args);
        consume(key, bound);
        return place?.element();
      }
      case "rcall":
        return locateMethod(node.args[0], node.args[1], node.args[2], bound);
      default:
        visitOperands(node, bound);
        return undefined;
    }
  }

  function locateMethod(
    name: string,
    receiver: ASTNode,
    args: ASTNode[],
    bound: Bindings,
  ): Shape | undefined {
    const [first, ...rest] = args;
    const place = locate(receiver, bound);
    if (first?.op === "id" && rest.length > 0 && (COMPREHENSIONS.has(name) || name === "bind")) {
      const [value, body] = rest;
      const isBind = name === "bind" && value !== undefined && body !== undefined;
      const inner = new Map(bound).set(first.args, isBind ? locate(value, bound) : place?.element());
      for (const expression of isBind ? [body] : rest) consume(expression, inner);
      return name === "filter" ? place : undefined;
    }
    for (const argument of args) consume(argument, bound);
    if (name === "orValue" || name === "value") return place;
    if (name === "size") place?.element();
    else if (name !== "hasValue" && place !== undefined) place.whole = true;
    return undefined;
  }

  function visitOperands(node: ASTNode, bound: Bindings): void {
    const operands = childrenOf(node);
    const [left, right] = operands;
    if (node.op === "call" && left !== undefined && ["has", "size"].includes(node.args[0])) {
      const place = locate(left, bound);
      if (node.args[0] === "size") place?.element();
    } else if (
      node.op === "in" &&
      left?.op === "value" &&
      typeof left.args === "string" &&
      right !== undefined
    ) {
      locate(right, bound)?.field(left.args);
    } else if ((node.op === "==" || node.op === "!=") && operands.some(isNull)) {
      for (const operand of operands) locate(operand, bound);
    } else {
      for (const operand of operands) consume(operand, bound);
    }
  }

  function consume(node: ASTNode, bound: Bindings): void {
    const place = locate(node, bound);
    if (place !== undefined) place.whole = true;
  }

  consume(ast, new Map());
  return variables;
}

function isNull(node: ASTNode): boolean {
  return node.op === "value" && node.args === null;
}

export function childrenOf(node: ASTNode): ASTNode[] {
  if (node.op === "value" || node.op === "id") return [];
  return [node.args].flat(2).filter((argument): argument is ASTNode => typeof argument === "object");
}
