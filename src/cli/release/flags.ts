import type { ConnectionFlags, DryRun } from "../flags/groups.ts";

export interface ReleaseFlags extends ConnectionFlags {
  readonly dryRun?: DryRun;
  readonly yes?: true;
  readonly namespace?: string[];
  readonly excludeKinds?: string[];
  readonly output: "table" | "json";
}
