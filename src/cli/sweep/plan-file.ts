import * as z from "zod";
import type { SavedPlan } from "../../engine/approval.ts";
import { UsageError } from "../../model/errors.ts";
import { isRecord } from "../../model/object.ts";
import { readInputFile } from "../input-file.ts";

const MAX_PLAN_BYTES = 256 * 2 ** 20;
const HOW = 'Make one with "kgc sweep --dry-run -o json".';

const objectSchema = z.object({ uid: z.string() });

/** Only what a plan is read for. A later kgc may add any field. */
const planSchema = z.object({
  dryRun: z.boolean(),
  source: z.string().optional(),
  cluster: z.object({ server: z.string(), uid: z.string().optional() }),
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
  // It follows the findings, so that YAML which was cut among them is noticed.
  gaps: z.array(z.unknown()),
});

export async function readPlan(file: string): Promise<SavedPlan> {
  const data = await parse(await readInputFile(file, "plan", MAX_PLAN_BYTES), file);
  if (!isRecord(data) || data.schemaVersion === undefined)
    throw new UsageError(`${file} is not a kgc report. ${HOW}`);
  if (data.schemaVersion !== 1) throw new UsageError(`${file} is not of version 1, which this kgc reads.`);
  const { data: plan, error } = planSchema.safeParse(data);
  if (plan === undefined) {
    const field = z.core.toDotPath(error.issues[0]?.path ?? []);
    throw new UsageError(
      `${file} is not a whole plan: ${field} is missing or wrong. Was it cut short? ${HOW}`,
    );
  }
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

/** A reviewer may have added comments, or taken the YAML report, so what isn't JSON is tried as YAML. */
async function parse(text: string, file: string): Promise<unknown> {
  if (text.trim() === "") throw new UsageError(`${file} is empty. ${HOW}`);
  try {
    return JSON.parse(text);
  } catch {
    const { parseDocuments } = await import("../../snapshot/documents.ts");
    const [plan, other] = parseDocuments(text, file, "plan").filter((document) => document !== null);
    if (other !== undefined) throw new UsageError(`${file} holds more than one document.`);
    return plan;
  }
}
