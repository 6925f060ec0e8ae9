import { randomUUID } from "node:crypto";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";

/** The environment of a run under these rules, all enforced. */
export async function configOf(
  { folder }: { folder: string },
  ...rules: object[]
): Promise<Record<string, string>> {
  const file = join(folder, `kgc-${randomUUID()}.yaml`);
  const enforced = rules.map((rule) => ({ action: "delete", ...rule }));
  await writeFile(file, JSON.stringify({ version: 1, rules: enforced }));
  return { KGC_CONFIG: file };
}
