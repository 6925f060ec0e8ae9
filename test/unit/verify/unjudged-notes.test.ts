import { describe, expect, test } from "vitest";
import { explain } from "../../../src/engine/views/explain.ts";
import { CONFIG_MAP, DEPLOYMENT, MemoryCluster, SECRET } from "../../simulation/memory/index.ts";
import { byApp, jobOn, OF_WEB, ORPHANED, run, without, type Options } from "./fixtures.ts";
import { asPresets, bySet } from "./preset-fixtures.ts";

const ADVISORY = { action: "advisory" } as const;
const NO_DEPLOYMENTS = { unlisted: [DEPLOYMENT], ungettable: [DEPLOYMENT] };
const NO_CONFIG_MAPS = { excludedKinds: ["configmaps"] };
const OF_DB = { labels: { set: "db" } };

function secrets(count: number, fields = OF_WEB) {
  const cluster = new MemoryCluster();
  const all = Array.from({ length: count }, (_, index) => cluster.add(SECRET, `s${index}`, fields));
  return { cluster, all };
}

describe("an advisory rule", () => {
  test.each<[string, Options, RegExp]>([
    ["are forbidden", NO_DEPLOYMENTS, /may not read the Deployment\.apps .*"kgc rbac" prints/],
    ["are excluded", { excludedKinds: ["deployments"] }, /--exclude-kinds leaves out every Deployment/],
    [
      "fail to be read",
      { intercept: ({ kind }) => (kind === DEPLOYMENT ? "error" : undefined) },
      /could not be read .*Try again/,
    ],
    ["are of no served kind", { discovery: without(DEPLOYMENT) }, /can't be resolved/],
    ["are not in the dump", { mode: "dump", discovery: without(DEPLOYMENT) }, /the dump holds no Deployment/],
  ])("whose owners %s adds one note, and no finding", async (_, options, cause) => {
    const { report } = await run(secrets(3).cluster, { rules: [byApp(ADVISORY)], ...options });
    const notes = report.warnings.filter((warning) => warning.includes("by-app"));
    expect(report.findings).toEqual([]);
    expect(notes).toEqual([
      expect.stringMatching(/^The rule by-app can't judge 3 objects: .*--disable by-app/),
    ]);
    expect(notes[0]).toMatch(cause);
  });

  test("shares its note with another that has the same cause", async () => {
    const rules = [byApp(ADVISORY), byApp({ ...ADVISORY, id: "again", finds: "missing-targets" })];
    const { report } = await run(secrets(2).cluster, { rules, ...NO_DEPLOYMENTS });
    expect(report.warnings).toEqual([
      expect.stringContaining("rules again and by-app can't judge 2 objects"),
    ]);
  });

  test("keeps a finding for a name that a live owner's may have been made into", async () => {
    const { cluster, all } = secrets(1, { labels: { app: "web-eu" } });
    cluster.add(DEPLOYMENT, "web.eu");
    const { fate } = await run(cluster, { rules: [byApp(ADVISORY)] });
    expect(all.map(fate)).toEqual(["unknown: owner-unresolvable"]);
  });

  test("keeps a finding for an error of its own", async () => {
    const { cluster, all } = secrets(1);
    const { fate } = await run(cluster, { rules: [byApp(ADVISORY, { name: { cel: "object.spec.app" } })] });
    expect(all.map(fate)).toEqual(["unknown: rule-error"]);
  });

  test("calls nothing an orphan whose owner by another advisory rule can't be read", async () => {
    const { cluster } = secrets(1, { labels: { app: "web", set: "db" } });
    const rules = [byApp(ADVISORY), bySet({ ...ADVISORY, id: "sets" })];
    const { report } = await run(cluster, { rules, ...NO_CONFIG_MAPS });
    expect(report.findings).toEqual([]);
    expect(report.warnings).toEqual([expect.stringContaining("rule sets can't judge 1 object")]);
  });

  test("leaves explain to say that the object can't be judged", async () => {
    const { job } = jobOn(secrets(1).cluster, { rules: [byApp(ADVISORY)], ...NO_DEPLOYMENTS });
    const { verdict, owners, finding } = await explain(job, {
      kind: "secrets",
      namespace: "default",
      name: "s0",
    });
    expect(verdict).toMatch(/^It stays, since it can't be judged\. Deployment\.apps default\/web: forbidden/);
    expect(owners).toMatchObject([{ name: "web", state: "unknown" }]);
    expect(finding).toBeUndefined();
  });
});

test("a rule of the user's that can delete keeps a finding for each owner that it can't read", async () => {
  const { cluster, all } = secrets(2);
  const { fate } = await run(cluster, { rules: [byApp({ action: "report" })], ...NO_DEPLOYMENTS });
  expect(all.map(fate)).toEqual(["unknown: owner-unreadable", "unknown: owner-unreadable"]);
});

describe("a preset's rule that came by an upgrade", () => {
  const presets = asPresets(bySet());

  test.each<[string, Options]>([
    ["a cluster", {}],
    ["a dump", { mode: "dump" }],
  ])("makes no gap of an owners' kind that %s lacks", async (_, options) => {
    const { cluster } = secrets(2, OF_DB);
    const { report } = await run(cluster, { presets, discovery: without(CONFIG_MAP), ...options });
    expect(report).toMatchObject({ complete: true, findings: [] });
    expect(report.warnings).toContainEqual(expect.stringContaining("kubernetes.sets can't judge 2 objects"));
  });

  test("says nothing where it has no dependents", async () => {
    const { report } = await run(secrets(2).cluster, { presets, discovery: without(CONFIG_MAP) });
    expect(report).toMatchObject({ complete: true, findings: [], warnings: [] });
  });

  test("has only a note for a look-alike name, which names the object", async () => {
    const { cluster } = secrets(1, { labels: { set: "db-eu" } });
    cluster.add(CONFIG_MAP, "db.eu");
    const { report } = await run(cluster, { presets });
    expect(report.findings).toEqual([]);
    expect(report.warnings).toEqual([expect.stringMatching(/for Secret default\/s0, .*db\.eu/)]);
  });

  test("has a finding for each unknown once it is enforced", async () => {
    const { cluster, all } = secrets(1, OF_DB);
    const { fate } = await run(cluster, { presets, enforce: ["kubernetes"], ...NO_CONFIG_MAPS });
    expect(all.map(fate)).toEqual(["unknown: owner-unreadable"]);
  });

  test.each([
    ["an ownerReference's", { ...OF_DB, ...ORPHANED }],
    ["another rule's", { labels: { set: "db", app: "web" } }],
  ])("holds %s deletion with its doubt, and that finding stays", async (_, fields) => {
    const { cluster, all } = secrets(1, fields);
    const presets = asPresets(bySet({}, { kind: "Widget.example.com" }));
    expect(all.map((await run(cluster, { presets, rules: [byApp()] })).fate)).toEqual([
      "unknown: owner-unresolvable",
    ]);
  });

  test("hides no advisory finding behind its doubt", async () => {
    const { cluster, all } = secrets(1, { labels: { set: "db", app: "web" } });
    const { fate } = await run(cluster, { presets, rules: [byApp(ADVISORY)], ...NO_CONFIG_MAPS });
    expect(all.map(fate)).toEqual(["report: advisory"]);
  });
});
