import { readShipped } from "../config/shipped.ts";
import text from "./built-in.yaml";
import { compileUse, type Use } from "./use.ts";

let compiled: readonly Use[] | undefined;

/** Compiled on first use, since a cluster with no orphan needs none. */
export function builtInUses(): readonly Use[] {
  if (compiled !== undefined) return compiled;
  const { source, root } = readShipped(text, "built-in.yaml");
  return (compiled = (source.uses ?? []).flatMap((use, index) => compileUse(use, root.at("uses", index))));
}
