import { parseConfig } from "../config/load.ts";
import text from "./built-in.yaml";
import type { Use } from "./use.ts";

let compiled: readonly Use[] | undefined;

/** Compiled on first use, since a cluster with no orphan needs none. */
export function builtInUses(): readonly Use[] {
  return (compiled ??= parseConfig(text, "built-in.yaml", "preset").uses);
}
