import * as z from "zod";
import { UsageError } from "../../model/errors.ts";
import { isRecord } from "../../model/object.ts";
import { readInputFile } from "../input-file.ts";

const MAX_REPORT_BYTES = 256 * 2 ** 20;
export const HOW = 'Make one with "kgc sweep --dry-run -o json".';

export const objectSchema = z.object({ uid: z.string() });

/** What every use of a report reads. A later kgc may add any field. */
export const reportSchema = z.object({
  cluster: z.object({ server: z.string(), uid: z.string().optional() }),
  findings: z.array(z.unknown()),
  // It follows the findings, so that YAML which was cut among them is noticed.
  gaps: z.array(z.unknown()),
});

export async function readReport<T>(
  file: string,
  use: "plan" | "baseline",
  schema: z.ZodType<T>,
): Promise<T> {
  const data = await parse(await readInputFile(file, use, MAX_REPORT_BYTES), file, use);
  if (!isRecord(data) || data.schemaVersion === undefined)
    throw new UsageError(`${file} is not a kgc report. ${HOW}`);
  if (data.schemaVersion !== 1) throw new UsageError(`${file} is not of version 1, which this kgc reads.`);
  const result = schema.safeParse(data);
  if (result.success) return result.data;
  const field = z.core.toDotPath(result.error.issues[0]?.path ?? []);
  throw new UsageError(
    `${file} is not a whole ${use}: ${field} is missing or wrong. Was it cut short? ${HOW}`,
  );
}

/** A reviewer may have added comments, or taken the YAML report, so what isn't JSON is tried as YAML. */
async function parse(text: string, file: string, use: string): Promise<unknown> {
  if (text.trim() === "") throw new UsageError(`${file} is empty. ${HOW}`);
  try {
    return JSON.parse(text);
  } catch {
    const { parseDocuments } = await import("../../snapshot/documents.ts");
    const [report, other] = parseDocuments(text, file, use).filter((document) => document !== null);
    if (other !== undefined) throw new UsageError(`${file} holds more than one document.`);
    return report;
  }
}
