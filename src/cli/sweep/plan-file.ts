import * as z from "zod";
import type { SavedPlan } from "../../engine/approval.ts";
import { UsageError } from "../../model/errors.ts";
import { HOW, objectSchema, readReport, reportSchema } from "./saved-report.ts";

const planSchema = reportSchema.extend({
  dryRun: z.boolean(),
  source: z.string().optional(),
  summary: z.object({ volumes: z.number().optional() }).nullish(),
  findings: z.array(
    z.object({
      object: objectSchema,
      decision: z.string(),
      outcome: z.string(),
      cascade: z
        .object({
          count: z.number(),
          kinds: z.record(z.string(), z.number()).optional(),
          volumes: z.array(z.string()).optional(),
        })
        .nullish(),
    }),
  ),
  changes: z
    .array(
      z.object({
        action: z.string(),
        object: objectSchema,
        rule: z.string().optional(),
        outcome: z.string(),
      }),
    )
    .default([]),
});

export async function readPlan(file: string): Promise<SavedPlan> {
  const plan = await readReport(file, "plan", planSchema);
  if (plan.source === "dump")
    throw new UsageError(`${file} was made from a dump, which proves nothing. Make it on the cluster.`);
  if (!plan.dryRun) throw new UsageError(`${file} is the report of a real sweep, not a plan. ${HOW}`);
  const due = plan.findings.filter((finding) => finding.decision === "delete" && isPending(finding));
  // Version 0.1 wrote a summary with no `volumes`.
  const lacksAttached = plan.summary != null && plan.summary.volumes === undefined;
  const deletions = new Map(
    due.map(({ object, cascade }) => [object.uid, { count: 0, ...cascade, lacksAttached }]),
  );
  return { file, cluster: plan.cluster, deletions, changes: plan.changes.filter(isPending) };
}

function isPending({ outcome }: { readonly outcome: string }): boolean {
  return outcome === "planned" || outcome === "waiting";
}
