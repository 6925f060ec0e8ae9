import { expect, test } from "vitest";
import { loadSetup, type SettingFlags } from "../../../src/cli/setup.ts";
import { Catalog } from "../../../src/model/catalog.ts";
import { parseSelector } from "../../../src/model/selector.ts";
import { tempFile } from "../../support/temp.ts";
import { kind } from "../decide/fixtures.ts";

const setupOf = (config: object, flags: SettingFlags) =>
  loadSetup({ ...flags, config: tempFile("kgc.yaml", JSON.stringify(config)) });

test.each([
  ["tier!=prod", "app=web", "app=web,tier!=prod"],
  ["team=a, tier notin (prod, pre), !pinned, managed, size>1", "app", "app,tier notin (prod, pre),!pinned"],
  ["tier!=prod,!pinned", "tier=prod", "tier=prod,!pinned"],
  ["tier!=prod", "tier!=dev", "tier!=dev"],
  ["team in (a,b)", "app=web", "app=web"],
])("the selector %s with -l %s is %s", async (selector, flag, expected) => {
  const { policy } = await setupOf({ selector }, { selector: [flag] });

  expect(policy.scope.selector).toEqual(parseSelector(expected));
});

test.each([
  [["sveltos", "hnc"], ["sveltos.config"], ["sveltos.config"], undefined],
  [["eno.slices", "hnc"], ["eno"], ["eno.slices"], undefined],
  [["eno.slices"], ["eno", "hnc"], ["eno.slices", "hnc.copies"], undefined],
  [["eno"], ["hnc"], ["eno.slices", "hnc.copies"], "eno"],
  [
    ["flux.kustomizations", "eno"],
    ["flux"],
    ["eno.slices", "flux.dropped", "flux.helm-releases", "flux.kustomizations"],
    "eno",
  ],
])("only: %j with --only %j selects %j", async (only, flag, expected, inherited) => {
  const { rules, warnings } = await setupOf({ only }, { only: flag });

  expect(
    [...rules.values()]
      .filter(({ selected }) => selected)
      .map(({ id }) => id)
      .sort(),
  ).toEqual(expected);
  expect(warnings).toEqual(inherited ? [expect.stringContaining(`from the config: ${inherited}.`)] : []);
});

test("a wrong name in the config is refused, although --only would narrow it away", async () => {
  await expect(setupOf({ only: ["eno", "hcn"] }, { only: ["eno"] })).rejects.toThrow(/kgc\.yaml.*"hcn"/);
});

test.each([
  [["Widget.example.com", "Secret"], "widget", ["widget"]],
  [["Widget", "Secret"], "Widget.example.com", ["Widget.example.com"]],
  [["clusters", "Secret"], "Cluster.a.io", ["Cluster.a.io"]],
  [["Widget.example.com"], "Widget.example.org", ["Widget.example.com", "Widget.example.org"]],
  [["Cluster.a.io"], "Cluster.b.io", ["Cluster.a.io", "Cluster.b.io"]],
])("removed and ambiguous kinds: %j with --owner-kinds %s is %j", async (ownerKinds, flag, expected) => {
  const kinds = [kind("Secret"), kind("Cluster", "a.io"), kind("Cluster", "b.io")];
  const setup = await setupOf({ ownerKinds }, { ownerKinds: [flag] });

  expect(setup.withKindsOf?.(new Catalog({ kinds, unavailable: [] })).policy.scope.ownerKinds).toEqual(
    expected,
  );
});

test("-A sets the config's namespaces aside, and lists that protect still merge", async () => {
  const config = { namespace: "dev", excludeNamespace: ["a", "b"], excludeKinds: ["secrets", "cm"] };
  const { policy, warnings } = await setupOf(config, {
    allNamespaces: true,
    excludeNamespace: ["a"],
    excludeKinds: ["cm"],
  });

  expect(policy).toMatchObject({
    scope: { namespaces: [], excludedNamespaces: ["a", "b"] },
    excludedKinds: ["secrets", "cm"],
  });
  expect(warnings).toEqual([]);
});
