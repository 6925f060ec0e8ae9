import { expect, test } from "vitest";
import { parse } from "yaml";
import { renderYaml } from "../../../src/report/yaml.ts";
import { parseConfig } from "../../../src/rules/config/load.ts";
import { presetRules } from "../../../src/rules/presets/index.ts";
import { buildRuleSet, isEnforced, type RuleSwitches } from "../../../src/rules/rule-set.ts";
import { kgc } from "../../support/kgc.ts";
import { rulesOf, source } from "./fixtures.ts";

const presets = presetRules();
const build = (switches: RuleSwitches, ...own: object[]) => buildRuleSet(presets, rulesOf(...own), switches);
const enforced = (switches: RuleSwitches, ...own: object[]) =>
  [...build(switches, ...own).values()].filter(isEnforced).map(({ id }) => id);

test("only owner-refs, and a rule that says delete, are enforced by themselves", () => {
  expect(enforced({}, source(), source({ id: "armed", action: "delete" }))).toEqual(["owner-refs", "armed"]);
});

test("a rule of the user's that is older than a preset of its name keeps that name to itself", () => {
  expect(enforced({ enforce: ["kubernetes"] }, source({ id: "kubernetes" }))).toEqual([
    "owner-refs",
    "kubernetes",
  ]);
});

test("enforce takes a rule or a preset, and leaves the preset's advisory rules advisory", () => {
  expect(enforced({ enforce: ["sveltos.config", "external-secrets", "mine"] }, source())).toEqual([
    "owner-refs",
    "external-secrets.owned",
    "sveltos.config",
    "mine",
  ]);
});

test.each(["flux", "external-secrets.unowned", "mine"])("enforcing the advisory %s is refused", (name) => {
  expect(() => build({ enforce: [name] }, source({ action: "advisory" }))).toThrow(`${name} is advisory`);
});

test("disabling wins over enforcing", () => {
  expect(enforced({ enforce: ["sveltos"], disable: ["sveltos.config", "owner-refs"] })).toEqual([
    "sveltos.profiles",
    "sveltos.reports",
  ]);
});

test("only enforces nothing, and leaves the other rules on to protect", () => {
  expect(enforced({ only: ["eno"] })).toEqual([]);
  expect(enforced({ only: ["eno"], enforce: ["eno", "hnc"] })).toEqual(["eno.slices"]);
  expect(build({ only: ["eno"] }).get("hnc.copies")).toMatchObject({ state: "on", selected: false });
});

test("a preset that starts a program waits to be asked for", () => {
  const state = (switches: RuleSwitches) => build(switches).get("substrate.golden-actors")?.state;

  expect([{}, { enable: ["substrate"] }, { enforce: ["substrate"] }].map(state)).toEqual([
    "waiting",
    "on",
    "on",
  ]);
  expect(() => build({ only: ["substrate"] })).toThrow("also needs --enable or --enforce");
});

test.each(["enforce", "enable", "disable", "only", "finalize"])(
  "a name that %s doesn't know is refused",
  (key) => {
    expect(() => build({ [key]: ["svelto"] })).toThrow(
      `--${key}: no rule or preset is named "svelto". Did you mean "sveltos"?`,
    );
  },
);

test("a user's rule takes the place of a preset's, but not of a built-in one or another of theirs", () => {
  expect(build({}, source({ id: "eno.slices" })).get("eno.slices")?.rule?.origin).toBe("config");
  expect(() => build({}, source({ id: "owner-refs" }))).toThrow("a built-in rule");
  expect(() => build({}, source({ id: "eno" }))).toThrow("the name of a preset");
  expect(() => build({}, source(), source())).toThrow('rules[1].id: "mine" is already');
});

test("after puts rules in waves, and refuses a circle or a stranger", () => {
  const waves = build({}, source({ after: ["sveltos.reports", "eno.slices"] }));
  expect(["sveltos.profiles", "sveltos.config", "mine"].map((id) => waves.get(id)?.wave)).toEqual([0, 1, 3]);

  expect(() => build({}, source({ after: "other" }), source({ id: "other", after: "mine" }))).toThrow(
    "would wait for itself",
  );
  expect(() => build({}, source({ after: "eno.slice" }))).toThrow('Did you mean "eno.slices"?');
  expect(() => build({}, source({ after: "owner-refs" }))).toThrow("no owner key");
});

test.each(presets)("$id, as it is shown, pastes back into a config", (preset) => {
  const pasted = `version: 1\nrules:\n  - ${renderYaml(preset.source).replaceAll("\n", "\n    ")}`;
  const own = parseConfig(pasted, "kgc.yaml").rules;

  expect(own.map((rule) => rule.source)).toEqual([preset.source]);
  expect(buildRuleSet(presets, own, {}).get(preset.id)?.rule).toBe(own[0]);
});

test("what `kgc rules show` prints passes `kgc rules check`", async () => {
  const shown = parse((await kgc("rules show hnc.copies")).stdout);

  expect(shown).toEqual(presets.find(({ id }) => id === "hnc.copies")?.source);
  expect(await kgc("rules check", { config: { rules: [shown] } })).toMatchObject({ exitCode: 0, stderr: "" });
});
