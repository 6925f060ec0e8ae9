import * as z from "zod";
import type { Baseline } from "../../report/baseline.ts";
import { objectSchema, readReport, reportSchema } from "./saved-report.ts";

const baselineSchema = reportSchema.extend({
  findings: z.array(z.object({ object: objectSchema, rule: z.string() })),
  // Version 0.1 wrote none.
  stuck: z.array(z.object({ object: objectSchema })).default([]),
});

export function readBaseline(file: string): Promise<Baseline> {
  return readReport(file, "baseline", baselineSchema);
}
