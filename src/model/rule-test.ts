import type { Finding, Gap, ObjectId } from "./report.ts";
import type { Explanation } from "./views.ts";

export const EXPECT = "kgc/expect";
export const EXPECTATIONS = ["delete", "keep"] as const;
export type Expectation = (typeof EXPECTATIONS)[number];

/** One object's `kgc/expect`, and what armed sweeps would do with the object. */
export interface Check {
  readonly object: ObjectId;
  /** Its file, and its document there. */
  readonly place: string;
  readonly expected: Expectation;
  readonly actual: Expectation;
  /** The sweep that deletes it, counted from 1. */
  readonly sweep?: number | undefined;
  /** Set where it goes in this object's cascade. The finding and the explanation are then that object's. */
  readonly goesWith?: ObjectId | undefined;
  readonly finding?: Finding | undefined;
  /** Set where the expectation is wrong, or there is no finding to say why the object stays. */
  readonly explanation?: Explanation | undefined;
}

export interface RuleTest {
  readonly checks: readonly Check[];
  /** The objects with no `kgc/expect` that would be deleted. */
  readonly alsoDeleted: readonly ObjectId[];
  readonly gaps: readonly Gap[];
  readonly warnings: readonly string[];
}

export function isWrong({ expected, actual }: Check): boolean {
  return expected !== actual;
}
