import type { SweepFlags } from "../sweep/flags.ts";

export interface RbacFlags extends Omit<SweepFlags, "output"> {
  readonly serviceAccount?: string;
  readonly name?: string;
  readonly output: "yaml" | "json";
}
