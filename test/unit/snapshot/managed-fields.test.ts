import { expect, test } from "vitest";
import { kgc } from "../../support/index.ts";
import { listOf, object } from "./fixtures.ts";

async function warningsOn(...items) {
  const input = JSON.stringify(listOf("", ...items));
  const { report } = await kgc("sweep --dry-run -o json --from -", { input });
  return report.warnings.filter((warning) => warning.includes("managedFields"));
}

test("a dump with nothing that a preset would read them of gets no warning", async () => {
  expect(await warningsOn(object("Pod", "a/web"), object("Secret", "a/db"))).toEqual([]);
});

test("a claim without them is warned of, with the rule that needs them", async () => {
  expect(await warningsOn(object("PersistentVolumeClaim", "a/data-db-0"))).toEqual([
    expect.stringMatching(/of persistentvolumeclaims, so .*kubernetes\.statefulset-claims/),
  ]);
});

test("a rule that reads them of its owner is warned of too", async () => {
  const marks = { annotations: { "helm.sh/hook": "test" }, labels: { "app.kubernetes.io/instance": "shop" } };
  expect(await warningsOn(object("Pod", "a/check", marks))).toEqual([
    expect.stringContaining("of pods, so helm.hooks may"),
  ]);
});
