import type { ConnectionFlags, DryRun } from "../flags/groups.ts";

export interface RestoreFlags extends ConnectionFlags {
  readonly dryRun?: DryRun;
  readonly yes?: true;
  readonly namespace?: string[];
  readonly allowOtherCluster?: true;
  readonly output: "table" | "json";
}
