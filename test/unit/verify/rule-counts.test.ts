import { describe, expect, test } from "vitest";
import type { Report } from "../../../src/model/report.ts";
import { presetRules } from "../../../src/rules/presets/index.ts";
import { CONFIG_MAP, DEPLOYMENT, MemoryCluster, referenceTo, SECRET } from "../../simulation/memory/index.ts";
import { byApp, OF_WEB, ORPHANED, ownedBy, run, type Options } from "./fixtures.ts";
import { asPresets, bySet } from "./preset-fixtures.ts";

const presets = presetRules();
const ruleIn = ({ rules }: Report, id: string) => rules.find((rule) => rule.id === id);
const plan = async (cluster: MemoryCluster, options: Options) =>
  (await run(cluster, { mode: "dry-run", ...options })).report;

describe("a report counts", () => {
  test("each rule's dependents in scope as owned, orphaned or unknown", async () => {
    const cluster = new MemoryCluster();
    cluster.add(DEPLOYMENT, "web");
    cluster.add(DEPLOYMENT, "shop.eu");
    for (const [index, app] of ["web", "web", "web", "gone", "gone", "shop-eu"].entries())
      cluster.add(SECRET, `s${index}`, { labels: { app } });
    cluster.add(SECRET, "unmarked");
    cluster.add(SECRET, "outside", { ...OF_WEB, namespace: "other" });
    const report = await plan(cluster, { rules: [byApp()], scope: { namespaces: ["default"] } });
    expect(ruleIn(report, "by-app")).toEqual({ id: "by-app", on: true, owned: 3, orphaned: 2, unknown: 1 });
  });

  test("ownerReferences under the built-in rule whose proof they take", async () => {
    const cluster = new MemoryCluster();
    const owner = cluster.add(CONFIG_MAP, "owner");
    cluster.add(SECRET, "held", ownedBy(owner));
    cluster.add(SECRET, "left", ORPHANED);
    cluster.add(SECRET, "restored", { owners: [referenceTo({ ...owner, uid: "former" })] });
    expect((await plan(cluster, {})).rules).toMatchObject([
      { id: "owner-refs", on: true, owned: 1, orphaned: 1, unknown: 0 },
      { id: "replaced-owners", on: true, owned: 0, orphaned: 1, unknown: 0 },
      { id: "removed-kinds", orphaned: 0 },
      { id: "misscoped-owners", orphaned: 0 },
    ]);
  });

  test("an object that inherits a mark beside a live ownerReference under owner-refs alone", async () => {
    const cluster = new MemoryCluster();
    const owned = ownedBy(cluster.add(CONFIG_MAP, "owner"));
    cluster.add(SECRET, "scanned", { ...OF_WEB, ...owned });
    cluster.add(SECRET, "verified", { labels: { app: "web", set: "gone" }, ...owned });
    const target = bySet({ id: "target", action: "advisory", finds: "missing-targets" });
    const report = await plan(cluster, { rules: [byApp(), target] });
    expect(ruleIn(report, "by-app")).toMatchObject({ owned: 0, orphaned: 0, unknown: 0 });
    expect(ruleIn(report, "owner-refs")).toMatchObject({ owned: 2 });
    expect(ruleIn(report, "target")).toMatchObject({ orphaned: 1 });
  });

  test("a present target, and another rule's live owner, as owned", async () => {
    const cluster = new MemoryCluster();
    cluster.add(CONFIG_MAP, "db");
    cluster.add(SECRET, "both", { labels: { app: "web", set: "db" } });
    const target = bySet({ id: "target", action: "advisory", finds: "missing-targets" });
    const report = await plan(cluster, { rules: [byApp(), bySet({ id: "sets" }), target] });
    expect(report.rules.slice(-3)).toMatchObject(Array(3).fill({ owned: 1, orphaned: 0 }));
  });

  test("the unknowns that a warning stands in for", async () => {
    const cluster = new MemoryCluster();
    cluster.add(SECRET, "db", OF_WEB);
    const report = await plan(cluster, {
      rules: [byApp({ action: "advisory" })],
      excludedKinds: ["deployments"],
    });
    expect([report.summary.unknown, ruleIn(report, "by-app")?.unknown]).toEqual([0, 1]);
  });

  test("only the dependents of the owners that --owner-kinds names", async () => {
    const cluster = new MemoryCluster();
    cluster.add(SECRET, "of-deployment", ownedBy(cluster.add(DEPLOYMENT, "web")));
    cluster.add(SECRET, "of-config-map", ownedBy(cluster.add(CONFIG_MAP, "owner")));
    cluster.add(SECRET, "labelled", OF_WEB);
    const report = await plan(cluster, { rules: [byApp()], scope: { ownerKinds: ["configmaps"] } });
    expect(["owner-refs", "by-app"].map((id) => ruleIn(report, id)?.owned)).toEqual([1, 0]);
  });
});

test.each<[string, Options, string]>([
  ["owner-refs", { disable: ["owner-refs"] }, "--disable turns it off"],
  ["helm.releases", { only: ["owner-refs"] }, "--only, or the config's only, leaves it out"],
  ["substrate.golden-actors", {}, "it starts another program, and waits for --enable"],
  ["cert-manager.secrets", {}, "the cluster serves no Certificate.cert-manager.io"],
  ["cert-manager.secrets", { mode: "dump" }, "the dump holds no Certificate.cert-manager.io"],
  ["kubernetes.ingresses", {}, "the cluster serves no Ingress.networking.k8s.io"],
  [
    "kubernetes.released-volumes",
    { excludedKinds: ["persistentvolumes"] },
    "--exclude-kinds leaves out its dependents",
  ],
])("a report says why %s is off under %j", async (id, options, why) => {
  const report = await plan(new MemoryCluster(), { presets, ...options });
  expect(ruleIn(report, id)).toEqual({ id, on: false, why, owned: 0, orphaned: 0, unknown: 0 });
});

describe("a rule that is off", () => {
  const warningsOf = async (options: Options, cluster = new MemoryCluster()) =>
    (await plan(cluster, { presets, ...options })).warnings;
  const CERTIFIED = { annotations: { "cert-manager.io/certificate-name": "tls" } };

  test.each<[Options, string]>([
    [
      { enforce: ["substrate"] },
      "preset substrate is off, although --enforce names it: the cluster serves no ActorT",
    ],
    [
      { enforce: ["sveltos"], only: ["sveltos"] },
      "preset sveltos is off, although --enforce and --only name it",
    ],
    [{ only: ["kubernetes.ingresses"] }, "rule kubernetes.ingresses is off, although --only names it"],
    [
      { enforce: ["removed-kinds"], disable: ["removed-kinds"] },
      "rule removed-kinds is off, although --enforce",
    ],
  ])("gets one warning under %j", async (options, warning) => {
    expect(await warningsOf(options)).toEqual([expect.stringContaining(warning)]);
  });

  test("gets none as an advisory or disabled part of a preset that runs", async () => {
    const parts = asPresets(
      bySet(),
      bySet({ id: "kubernetes.unwanted" }),
      bySet({ id: "kubernetes.advice", action: "advisory", dependents: { kinds: ["Widget.example.com"] } }),
    );
    const switches = { enforce: ["kubernetes"], only: ["kubernetes"], disable: ["kubernetes.unwanted"] };
    expect(await warningsOf({ presets: parts, ...switches })).toEqual([]);
  });

  test("gets one where objects in scope carry its marks, for no request", async () => {
    const cluster = new MemoryCluster();
    for (const name of ["a", "b"]) cluster.add(SECRET, name, CERTIFIED);
    cluster.add(SECRET, "outside", { ...CERTIFIED, namespace: "other" });
    cluster.add(CONFIG_MAP, "of-another-kind", CERTIFIED);
    cluster.add(SECRET, "unmarked", OF_WEB);
    const { report, log } = await run(cluster, { presets, scope: { excludedNamespaces: ["other"] } });
    expect(report.warnings).toEqual([
      expect.stringMatching(
        /^The preset cert-manager is off, although 2 objects carry its marks: .*--disable cert-manager\.$/,
      ),
    ]);
    const silenced = await run(cluster, { presets, disable: ["cert-manager"] });
    expect(silenced.report.warnings).toEqual([]);
    expect(log).toHaveLength(silenced.log.length);
  });

  test("takes a selector that only excludes for no mark", async () => {
    const cluster = new MemoryCluster();
    cluster.add(SECRET, "db", { labels: { set: "db" } });
    const dependents = { kinds: ["Secret"], selector: "!copied" };
    const dormant = asPresets(bySet({ requires: ["Widget.example.com"], dependents }));
    expect(await warningsOf({ presets: dormant }, cluster)).toEqual([]);
  });
});
