import { expect, it } from "vitest";
import { parse } from "yaml";
import { renderExplanation } from "../../../src/report/explanation.ts";
import { CLAIM, GAP, HELD, IN_USE, many, MOUNT, owner, PLAIN, report } from "./fixtures.ts";

const HEALTHY = {
  schemaVersion: 1,
  complete: true,
  source: "cluster",
  cluster: report().cluster,
  gaps: [],
  warnings: [],
  object: HELD.object,
  verdict: "It stays, because its owner is present.",
  owners: [
    owner("StatefulSet", "billing", "invoicer", { state: "present", evidence: "GET /invoicer: 200 OK" }),
  ],
  guards: [
    { guard: "too-young", holds: false },
    { guard: "protected-kind", holds: true, message: HELD.message, remedy: HELD.remedy },
  ],
  cascade: { count: 100, kinds: { Secret: 100 }, objects: many(100).map(({ object }) => object) },
  usedBy: [],
  wouldChange: ["StatefulSet/invoicer is deleted"],
};

it("shows each owner with its request, each guard, the cascade and what would change the verdict", async () => {
  const text = await renderExplanation("table", HEALTHY, PLAIN);
  for (const phrase of [
    "PersistentVolumeClaim/data-invoicer-0 in billing",
    "StatefulSet/invoicer in billing is present (rule owner-refs)\n    · GET /invoicer: 200 OK",
    "Guards, if it were an orphan\n  HOLDS  protected-kind",
    "pass   too-young",
    `To lift: ${HELD.remedy}`,
    "100 Secrets",
    "and 70 more",
    HEALTHY.verdict,
    "- StatefulSet/invoicer is deleted",
  ]) {
    expect(text).toContain(phrase);
  }
});

it("gives a finding's decision and reason code, and says what it could not see", async () => {
  const held = {
    ...HEALTHY,
    finding: HELD,
    owners: HELD.owners,
    source: "dump",
    complete: false,
    gaps: [GAP],
  };
  const text = await renderExplanation("table", held, PLAIN);
  for (const phrase of [
    "Decision: protected. Reason: protected-kind",
    "is absent from the dump",
    GAP.what,
    "Incomplete",
  ]) {
    expect(text).toContain(phrase);
  }
  expect(text).not.toContain("if it were an orphan");
});

it("names the users of a healthy object, or says that it sees none", async () => {
  expect(await renderExplanation("table", { ...HEALTHY, usedBy: IN_USE.usedBy }, PLAIN)).toContain(
    `Used by\n  Pod/web-1 in shop, through ${MOUNT}\n  Ingress/web in shop, through spec.tls[*].secretName\n`,
  );
  expect(await renderExplanation("table", HEALTHY, PLAIN)).toContain("Used by: nothing that kgc can see");
});

it("says that deleting a claim destroys its volume's data", async () => {
  const cascade = { ...CLAIM.cascade, objects: [] };
  expect(await renderExplanation("table", { ...HEALTHY, cascade }, PLAIN)).toContain(
    "Deleting it destroys the data of 1 volume for good: pv-cart.",
  );
});

it.each([
  ["json", JSON.parse],
  ["yaml", parse],
])("is whole as %s", async (format, read) => {
  expect(read(await renderExplanation(format, HEALTHY, PLAIN))).toEqual(HEALTHY);
});
