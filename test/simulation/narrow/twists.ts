import type { RuleSource } from "../../../src/rules/config/schema.ts";
import { BUNDLE, CLUSTER_ROLE, CONFIG_MAP, DEPLOYMENT, PVC, SECRET, TENANT } from "../memory/kinds.ts";
import { dangling, referenceTo } from "../memory/thing.ts";
import { AWAY, ELSEWHERE } from "../scenario/plots/elsewhere.ts";
import { HOME, SPEC, type Stage } from "../scenario/plots/stage.ts";
import { HELD, ORPHANED } from "../scenario/users.ts";

const THERE = { namespace: AWAY };
const A_BUNDLE = "Bundle.apps.example.com";

/** No oracle judges a comparison, so these rules need no meaning written out. */
function addRule(stage: Stage, source: RuleSource): void {
  const rule = { source: { action: "delete", ...source } as const, links: () => [] };
  stage.settings = { ...stage.settings, rules: [...stage.settings.rules, rule] };
}

/** Only the other namespace shows whether the rule's word is a slip for its near miss. */
function scatter(
  { random }: Stage,
  word: string,
  nearMiss: string,
  add: (word: string, namespace: string) => void,
): void {
  add(nearMiss, random.pick([HOME, AWAY]));
  if (random.percent(50)) add(word, AWAY);
}

function slipInLabel(stage: Stage): void {
  addRule(stage, {
    id: "crewed",
    dependents: { kinds: ["Secret"], selector: "!spared" },
    owner: { kind: "Deployment", name: { label: "crew" } },
  });
  stage.add(SECRET, "crewed", { labels: { crew: "gone" } });
  scatter(stage, "spared", "spaerd", (key, namespace) =>
    stage.add(SECRET, key, { namespace, labels: { [key]: "true" } }),
  );
}

/** Where the rule computes the kind, only the link that leads to it shows which objects to ask. */
function slipInName(stage: Stage): void {
  const kind = stage.random.pick([A_BUNDLE, { annotation: "hub-kind" }]);
  addRule(stage, {
    id: "hubbed",
    dependents: { kinds: ["Secret"], hasAnnotation: "hub-kind" },
    owner: { kind, name: "gateway" },
  });
  stage.install(BUNDLE);
  stage.add(SECRET, "hubbed", { annotations: { "hub-kind": A_BUNDLE } });
  scatter(stage, "gateway", "gatewya", (name, namespace) => stage.add(BUNDLE, name, { namespace }));
}

/** The earlier rule's dependent is gone, and has left a child in the other namespace. */
function remnantElsewhere(stage: Stage): void {
  const owner = { kind: "Tenant.example.com", name: { label: "site" } };
  addRule(stage, { id: "first", dependents: { kinds: [A_BUNDLE] }, owner });
  addRule(stage, { id: "second", dependents: { kinds: ["ConfigMap"] }, owner, after: ["first"] });
  for (const kind of [TENANT, BUNDLE]) stage.install(kind);
  const labels = { site: "closed" };
  stage.add(CONFIG_MAP, "second", { labels });
  const left = { owners: [dangling(BUNDLE, "first")], terminating: true, ...HELD };
  if (stage.random.percent(70)) stage.add(DEPLOYMENT, "remnant", { ...THERE, labels, ...left });
  else stage.add(BUNDLE, "first", { ...THERE, labels });
}

/** Such a rule asks only of the owners that the scan has listed. */
function releasingOwner(stage: Stage): void {
  addRule(stage, {
    id: "dropped",
    action: "advisory",
    finds: "released",
    dependents: { kinds: ["Secret"] },
    owner: {
      kind: A_BUNDLE,
      name: { label: "bundle" },
      namespace: AWAY,
      releasedIf: "object.metadata.name in owner.spec.released",
    },
  });
  // With many owners in one place, that is listed whole.
  for (let count = stage.random.pick([1, 3, 12]); count > 0; count--) {
    const name = `bundled-${count}`;
    stage.add(SECRET, name, { labels: { bundle: name } });
    const spec = { ...SPEC, released: stage.random.some(50, [name]) };
    if (stage.random.percent(80)) stage.add(BUNDLE, name, { ...THERE, spec });
  }
}

function ownerOfAnyKind(stage: Stage): void {
  addRule(stage, {
    id: "parted",
    action: "advisory",
    finds: "missing-targets",
    dependents: { kinds: ["Secret"] },
    owner: { kind: "ConfigMap", anyKind: true, anyNamespace: true, labels: { set: { label: "part-of" } } },
  });
  stage.add(SECRET, "part", { labels: { "part-of": "one" } });
  for (const kind of stage.random.some(50, [CONFIG_MAP, BUNDLE]))
    stage.add(kind, "set", { ...THERE, labels: { set: "one" } });
}

/** The cascade of a healthy object, or of an advisory finding, is only ever shown. */
function shownCascade(stage: Stage): void {
  const users = stage.users ?? stage.withUsers();
  const owner = { kind: "Deployment", name: { label: "chart" } };
  addRule(stage, { id: "charted", action: "advisory", dependents: { kinds: [PVC.kind] }, owner });
  const claim = stage.add(PVC, "shown", { labels: stage.random.entries(50, { chart: "gone" }) });
  for (const parent of [users.bind(claim, "Delete"), stage.add(CLUSTER_ROLE, "shown")])
    stage.add(CONFIG_MAP, `of-${parent.name}`, { ...THERE, owners: [referenceTo(parent)] });
}

/** The users' listing shows the other namespace's objects before a search for a UID widens the scan to them. */
function userElsewhere(stage: Stage): void {
  const users = stage.users ?? stage.withUsers();
  for (const thing of stage.cluster.world.filter(({ kind }) => kind === BUNDLE))
    stage.cluster.update(thing, { terminating: true, finalizers: [] });
  stage.add(SECRET, "a-first", ORPHANED);
  users.gainUser(stage.add(SECRET, "used-from-away", { owners: [dangling(BUNDLE, "gone")] }), BUNDLE);
}

/** `--owner-kinds` may name a removed kind that only the other namespace refers to. */
function ownerKindElsewhere(stage: Stage): void {
  const { scope } = stage.settings;
  stage.settings = { ...stage.settings, scope: { ...scope, ownerKinds: ["Fossil", "ConfigMap"] } };
  const owners = [{ apiVersion: "museum.example.org/v1", kind: "Fossil", name: "old", uid: "uid-of-fossil" }];
  stage.add(SECRET, "of-fossil", { ...THERE, owners });
}

/** Situations in which the other namespace has a say about `HOME`. */
export const TWISTS = {
  ...ELSEWHERE,
  slipInLabel,
  slipInName,
  remnantElsewhere,
  releasingOwner,
  ownerOfAnyKind,
  shownCascade,
  userElsewhere,
  ownerKindElsewhere,
};

export type TwistName = keyof typeof TWISTS;

/** It shares no factor with the plots' round, so that each twist meets each plot. */
const SEEDS_PER_ROUND = 17;

export const twistOf = (seed: number): TwistName | undefined =>
  (Object.keys(TWISTS) as TwistName[])[seed % SEEDS_PER_ROUND];
