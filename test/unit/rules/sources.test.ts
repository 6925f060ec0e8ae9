import { expect, test } from "vitest";
import { ownerKey } from "../../../src/model/owner.ts";
import { parseConfig } from "../../../src/rules/config/load.ts";
import { presetRules } from "../../../src/rules/presets/index.ts";
import { buildRuleSet } from "../../../src/rules/rule-set.ts";

const SOURCES = {
  hub: { context: "hub" },
  git: { command: ["kgc", "adapter", "git", "shop.git"] },
  pulls: { command: ["kgc", "adapter", "github", "acme/shop"] },
};
const NAME = { label: "of" };
const presets = presetRules();

function build(sources, keys?) {
  const rules = keys && [{ id: "mine", dependents: { kinds: ["Secret"], selector: "of" }, ...keys }];
  const config = parseConfig(JSON.stringify({ version: 1, sources, rules }), "kgc.yaml");
  return buildRuleSet(presets, config.rules, {}, undefined, config);
}

test.each([
  [{ Hub: { context: "hub" } }, "sources.Hub: a source's name is"],
  [{ hub: { uid: "1" } }, "it needs a command, or a cluster's context or kubeconfig"],
  [{ hub: { context: "" } }, "sources.hub.context: it is empty"],
  [{ hub: { context: "hub", uid: null } }, "sources.hub.uid: it is empty"],
  [{ hub: { context: "hub", anchor: "main" } }, "A cluster's pin is uid"],
  [{ git: { command: ["x"], uid: "1" } }, "A command's pin is anchor"],
  [{ git: { command: ["x"], presets: "flux" } }, "presets: it is only for a cluster"],
  [{ git: { command: [""] } }, "its first word, the program, is empty"],
  [{ hub: { context: "hub", presets: "argocd" } }, 'Did you mean "argo-cd"?'],
  [{ hub: { context: "hub", presets: "owner-refs" } }, "never leave a cluster"],
  [{ hub: { context: "hub", presets: "substrate" } }, "has external dependents"],
])("the sources %j are refused", (sources, cause) => {
  expect(() => build(sources)).toThrow(cause);
});

test("a kubeconfig's content in place of its path is refused unquoted", () => {
  const refusal = () => build({ hub: { kubeconfig: "users:\n- user: { token: secret }" } });
  expect(refusal).toThrow("looks like a file's content");
  expect(refusal).not.toThrow("secret");
});

test.each([
  [{ owner: { source: "hubb", kind: "Pod", name: NAME } }, 'no source is named "hubb". Did you mean "hub"?'],
  [{ owner: { source: "hub", name: NAME } }, "owner.kind: this key is required"],
  [{ owner: { name: NAME } }, "owner.kind: this key is required"],
  [{ owner: { source: "git", kind: "Branch", name: NAME } }, "found by name or labels alone"],
  [{ owner: { source: "git", namespace: "shop", name: NAME } }, "found by name or labels alone"],
  [{ owner: { source: "git", labels: { field: "spec.selector" } } }, "not by a selector"],
  [{ owner: { source: "pulls", labels: { of: NAME } } }, "github takes only name"],
  [{ claimedBy: { source: "git", kind: "Pod", names: NAME } }, "only a cluster's objects can claim"],
  [
    {
      dependents: { external: { command: ["x"] } },
      owner: { source: "hub", kind: "Pod", name: NAME },
      finalizer: true,
    },
    "in the swept cluster",
  ],
])("the rule %j is refused", (keys, cause) => {
  expect(() => build(SOURCES, keys)).toThrow(cause);
});

test("presets spreads each rule of a preset over every cluster that names it, and no other rule", () => {
  const rules = build({
    east: { context: "e", presets: "flux" },
    west: { context: "w", presets: ["flux.kustomizations"] },
  });
  const placesOf = (id) => rules.get(id).rule.owners[0].sources;
  expect(["flux.kustomizations", "flux.helm-releases", "helm.releases"].map(placesOf)).toEqual([
    [undefined, "east", "west"],
    [undefined, "east"],
    [undefined],
  ]);
});

test("an owner in a source is another than its namesake here, whose key stays as grace marks hold it", () => {
  const id = { group: "apps", kind: "Deployment", namespace: "shop", name: "web", rule: "mine" };
  expect(ownerKey(id)).toBe('["apps","Deployment","shop","web",""]');
  expect(ownerKey({ ...id, source: "hub" })).not.toBe(ownerKey(id));
});
