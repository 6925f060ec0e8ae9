import type { RuleSource } from "../../../src/rules/config/schema.ts";
import { HOUR, MINUTE } from "../memory/timeline.ts";
import { type Rule, RULES } from "../oracle/rules.ts";
import { BUILT_IN, type Settings } from "../oracle/settings.ts";
import type { Random } from "./random.ts";

const ALLOWABLE = [
  "Namespace",
  "Node",
  "PersistentVolumeClaim",
  "CustomResourceDefinition.apiextensions.k8s.io",
];

export function randomSettings(random: Random): Settings {
  const chosen = random.some(random.pick([20, 50, 90]), RULES);
  const rules = RULES.filter(
    (rule) => chosen.includes(rule) || chosen.some(({ source }) => source.after?.includes(rule.source.id)),
  ).map((rule) => vary(rule, random));
  const ids = [...BUILT_IN, ...rules.map(({ source }) => source.id)];
  const advisory = rules.filter(({ source }) => source.action === "advisory").map(({ source }) => source.id);
  const rarely = <T>(choices: readonly T[]): T[] => (random.percent(10) ? random.some(50, choices) : []);
  return {
    rules,
    uses: [],
    enforce: random.some(55, ids).filter((id) => !advisory.includes(id)),
    disable: random.some(6, ids),
    only: rarely(ids),
    scope: {
      namespaces: rarely(["a", "b", "kube-system"]),
      excludedNamespaces: rarely(["b"]),
      selector: rarely(["tier=web", "!tier"])[0],
      kinds: rarely(["Secret", "ConfigMap", "ClusterRole", "External"]),
      ownerKinds: rarely(["Deployment", "ConfigMap", "Widget"]),
    },
    excludedKinds: rarely(["Secret", "Deployment", "PersistentVolumeClaim"]),
    minAgeMs: random.pick([0, 5 * MINUTE, 5 * MINUTE]),
    graceMs: random.percent(20) ? HOUR : 0,
    maxDeletes: random.percent(12) ? random.below(4) : Infinity,
    maxCascade: random.percent(20) ? random.pick([0, 0, 1, 2]) : Infinity,
    allowedKinds: random.some(30, ALLOWABLE),
    allowNoOwners: random.percent(30),
    allowInUse: false,
  };
}

/** One key at a time, since each variant has to be compiled. */
function vary(rule: Rule, random: Random): Rule {
  const { id } = rule.source;
  const keys = random.pick<Partial<RuleSource>>([
    { action: "advisory" },
    { action: "report" },
    { minAge: "0h" },
    { minAge: "1h" },
    { allowNoOwners: true },
    id === "leased" ? {} : { allowKinds: ["Namespace", "PersistentVolumeClaim"] },
    {},
  ]);
  const finalizer = id === "exports" && random.percent(60);
  return { ...rule, source: { ...rule.source, action: "delete", finalizer, ...keys } };
}
