import { describe, expect, test } from "vitest";
import { conditionsHolding } from "../../../src/cli/sweep/fail-on.ts";
import { dryRun } from "../../../src/engine/sweep.ts";
import { FAIL_CONDITIONS } from "../../../src/rules/config/settings.ts";
import { CONFIG_MAP, DEPLOYMENT, type Fields, MemoryCluster, SECRET } from "../../simulation/memory/index.ts";
import { byApp, jobOn, OF_WEB, ORPHANED, ownedBy, type Options } from "../verify/fixtures.ts";
import { asPresets, bySet } from "../verify/preset-fixtures.ts";

const OF_DB = { labels: { set: "db" } };
const UNRESOLVED = { presets: asPresets(bySet({}, { kind: "Widget.example.com" })) };

async function holding(fields: Fields, options: Options = {}, cluster = new MemoryCluster()) {
  cluster.add(SECRET, "data", fields);
  const { job } = jobOn(cluster, { presets: asPresets(bySet()), ...options });
  return conditionsHolding(await dryRun(job), { settings: { failOn: FAIL_CONDITIONS }, rules: job.rules });
}

test("no condition holds for a healthy object", async () => {
  expect(await holding({})).toEqual([]);
});

test("advisory holds for an advisory finding, and not for an orphan", async () => {
  expect(await holding(OF_WEB, { rules: [byApp({ action: "advisory" })] })).toEqual(["advisory"]);
  expect(await holding(ORPHANED)).toEqual(["orphans"]);
});

test("stuck holds for an object that has long been terminating", async () => {
  expect(await holding({ terminating: true, finalizers: ["example.com/hold"] })).toEqual(["stuck"]);
});

describe("the kubernetes preset", () => {
  test.each<[Options, string]>([
    [{}, "advisory"],
    [{ only: ["kubernetes"] }, "advisory"],
    [{ enable: ["kubernetes"] }, "orphans"],
    [{ enable: ["kubernetes.sets"] }, "orphans"],
    [{ enforce: ["kubernetes"] }, "orphans"],
  ])("under %j counts its orphan for %s", async (options, condition) => {
    expect(await holding(OF_DB, options)).toEqual([condition]);
  });

  test.each<[Options, string[]]>([
    [{}, []],
    [{ enable: ["kubernetes"] }, ["unknown"]],
    [{ enforce: ["kubernetes"] }, ["unknown"]],
  ])("under %j counts its doubt for %j", async (options, conditions) => {
    expect(await holding(OF_DB, { ...UNRESOLVED, ...options })).toEqual(conditions);
  });

  test.each<[string, Options]>([
    ["agrees", {}],
    ["is in doubt", UNRESOLVED],
  ])("leaves another rule's orphan to count as one where it %s", async (_, options) => {
    expect(await holding({ ...OF_DB, ...ORPHANED }, options)).toEqual(["orphans"]);
  });

  test("is marked in the report as counting for advice, until it is named", async () => {
    const markUnder = async (options: Options) => {
      const { job } = jobOn(new MemoryCluster(), { presets: asPresets(bySet()), ...options });
      return (await dryRun(job)).rules.filter(({ countsAsAdvisory }) => countsAsAdvisory).map(({ id }) => id);
    };
    expect([await markUnder({}), await markUnder({ enable: ["kubernetes"] })]).toEqual([
      ["kubernetes.sets"],
      [],
    ]);
  });

  const BLIND = bySet({ lookups: { all: { kind: "Widget.example.com" } }, keepIf: "size(lookups.all) > 0" });

  test("leaves another rule's orphan to count as one where its own lookup fails", async () => {
    const options = { presets: asPresets(BLIND), rules: [byApp()] };
    expect(await holding({ labels: { ...OF_DB.labels, ...OF_WEB.labels } }, options)).toEqual(["orphans"]);
  });

  test.each([bySet({}, { name: { cel: "'no name'" } }), BLIND])(
    "makes nothing but advice of its doubt about an object that the user's rule finds owned",
    async (preset) => {
      const cluster = new MemoryCluster();
      cluster.add(DEPLOYMENT, "web");
      const owners = [{ kind: "ConfigMap", name: { label: "set" } }, preset.owner].flat();
      const options = { presets: asPresets({ ...preset, owner: owners }), rules: [byApp()] };
      expect(await holding({ labels: { ...OF_DB.labels, ...OF_WEB.labels } }, options, cluster)).toEqual([
        "advisory",
      ]);
    },
  );

  test("counts a missing target beside a live ownerReference as advisory", async () => {
    const cluster = new MemoryCluster();
    const fields = { ...OF_DB, ...ownedBy(cluster.add(CONFIG_MAP, "owner")) };
    const presets = asPresets(bySet({ finds: "missing-targets" }));
    expect(await holding(fields, { presets }, cluster)).toEqual(["advisory"]);
  });

  test("mutes no rule of the user's that takes one of its ids", async () => {
    expect(await holding(OF_DB, { rules: [bySet()] })).toEqual(["orphans"]);
  });
});
