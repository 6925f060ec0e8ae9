import { planRelease } from "../../engine/release.ts";
import { UsageError } from "../../model/errors.ts";
import { finalizerOf } from "../../model/marks.ts";
import { isLabelKey } from "../../model/names.ts";
import type { Change } from "../../model/report.ts";
import { counted } from "../../model/text.ts";
import { renderRelease } from "../../report/release.ts";
import { presetRules } from "../../rules/presets/index.ts";
import { withCluster, type ClusterAccess } from "../access.ts";
import type { Invocation } from "../invocation.ts";
import { bareSetup } from "../setup.ts";
import { print, styleOf } from "../terminal/output.ts";
import { confirm, requireTerminal } from "../terminal/prompt.ts";
import type { ReleaseFlags } from "./flags.ts";

export async function runRelease(invocation: Invocation, name: string, flags: ReleaseFlags): Promise<void> {
  const rule = name.replace(/^kgc\//, "");
  if (!isLabelKey(finalizerOf(rule))) throw new UsageError(`${JSON.stringify(name)} is no rule's id.`);
  if (flags.dryRun !== "client" && !flags.yes) requireTerminal();
  await withCluster(invocation, flags, bareSetup(flags), (access) =>
    release(invocation, rule, flags, access),
  );
}

async function release(
  invocation: Invocation,
  rule: string,
  flags: ReleaseFlags,
  { job, writer }: ClusterAccess,
): Promise<void> {
  const ofPreset = presetRules().filter(({ id }) => id.startsWith(`${rule}.`));
  const plan = await planRelease(job, [rule, ...ofPreset.map(({ id }) => id)]);
  invocation.log.clearProgress();
  const { cluster, gaps, terminating, otherRules, planned } = plan;
  const dryRun = flags.dryRun === "client";
  const complete = gaps.length === 0;
  const report = { schemaVersion: 1, dryRun, complete, cluster, rule, terminating, otherRules, gaps };
  let changes: readonly Change[] = planned;
  if (!dryRun && planned.length > 0) {
    if (!flags.yes)
      process.stderr.write(renderRelease("table", { ...report, changes }, styleOf(process.stderr)));
    const agreed = flags.yes ?? (await confirm(`Release ${counted(planned.length, "object")}?`, job.signal));
    changes = agreed
      ? await plan.apply(writer("real"))
      : planned.map((change) => ({ ...change, outcome: "skipped", message: "declined" }));
  }
  invocation.note({ failed: changes.some(({ outcome }) => outcome === "failed" || outcome === "blocked") });
  await print(renderRelease(flags.output, { ...report, changes }, styleOf(process.stdout)));
}
