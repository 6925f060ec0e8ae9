import { describe, expect, test } from "vitest";
import { Catalog } from "../../../src/model/catalog.ts";
import { CLUSTER } from "../../../src/rbac/grants.ts";
import { needsOf } from "../../../src/rbac/needs.ts";
import type { RuleSource } from "../../../src/rules/config/schema.ts";
import {
  BUNDLE,
  CONFIG_MAP,
  dangling,
  DEPLOYMENT,
  type Fields,
  FORMER_BUNDLE,
  GAUGE,
  ITEM,
  type MemoryCluster,
  NAMESPACE,
  NODE,
  RELIC,
  type Request,
  SECRET,
  TENANT,
  WIDGET,
} from "../../simulation/memory/index.ts";
import {
  byApp,
  clusterWith,
  exportsByApp,
  jobOn,
  OF_WEB,
  type Options,
  ORPHANED,
  ownedBy,
  run,
} from "../verify/fixtures.ts";

/** Whether the roles of `kgc rbac` allow a request. */
function rolesFor(cluster: MemoryCluster, options: Options) {
  const { rules, policy } = jobOn(cluster, options).job;
  const catalog = new Catalog({ kinds: cluster.kinds, unavailable: [] });
  const grants = needsOf({ catalog, rules, policy, excluded: new Set(), dryRun: "none" }).byPlace();
  return ({ verb, kind, namespace, name }: Request): boolean => {
    if (kind === undefined || kind === ITEM) return true;
    const places = [CLUSTER, kind === NAMESPACE ? name : namespace];
    return grants.some(
      ([place, verbs]) => places.includes(place) && verbs.get(kind)?.some((each) => each === verb),
    );
  };
}

const owned = (owner: object, keys: Partial<RuleSource> = {}) => ({ rules: [byApp(keys, owner)] });
const claimed = (more = {}) =>
  owned(
    {},
    {
      dependents: { kinds: ["Secret"], selector: "app" },
      owner: undefined,
      claimedBy: { kind: "Deployment.apps", names: { field: "spec.secret" }, ...more },
    },
  );
const lookingUp = (pin: object) =>
  owned({}, { lookups: { pin: { kind: "ConfigMap", ...pin } }, keepIf: "lookups.pin == 'never'" });

describe.each<[string, Options, Fields?]>([
  ["a reference", {}, ORPHANED],
  [
    "a reference to a kind that can't be deleted",
    { scope: { ownerKinds: ["Gauge"] } },
    { owners: [dangling(GAUGE, "gone")] },
  ],
  [
    "a reference to a kind with no namespace",
    { scope: { ownerKinds: ["Node"] } },
    { owners: [dangling(NODE, "gone")] },
  ],
  ["a reference to a removed kind", { enforce: ["removed-kinds"] }, { owners: [dangling(RELIC, "gone")] }],
  ["a label", owned({})],
  ["a label, with a UID", owned({ uid: { label: "app" } })],
  ["a label, in another namespace", owned({ namespace: "other" })],
  ["a label, in a namespace that it names", owned({ namespace: { label: "app" } })],
  ["a label, in any namespace", owned({ anyNamespace: true })],
  ["a label, of a kind with no namespace", owned({ kind: "Tenant.example.com" })],
  ["a label, of a computed kind", owned({ kind: { cel: "true ? 'Tenant' : 'Node'" } })],
  [
    "a list of labels",
    owned({ kind: "Node", each: { cel: "[object.metadata.labels.app]" }, name: { cel: "item" } }),
  ],
  ["a literal name", owned({ kind: "Node", name: "gone" })],
  ["labels", owned({ name: undefined, labels: { app: { label: "app" } }, namespace: "other" })],
  ["ifKindRemoved", owned({ kind: "Relic.museum.example.org", ifKindRemoved: "absent" })],
  [
    "ifKindRemoved, for a moved kind",
    owned({ kind: `Bundle.${FORMER_BUNDLE.group}`, ifKindRemoved: "absent" }),
  ],
  ["a claim", claimed()],
  ["a claim from any namespace", claimed({ namespace: { field: "spec.namespace" } })],
  ["a lookup by name", lookingUp({ name: "pin", namespace: "other" })],
  ["a lookup by selector", lookingUp({ selector: "pin", anyNamespace: true })],
  [
    "after",
    { rules: [byApp({ id: "first", dependents: { kinds: ["Widget"] } }), byApp({ after: "first" })] },
  ],
])("the planned reads for %s", (_, options, fields = OF_WEB) => {
  function setUp(namespaces: string[]) {
    const cluster = clusterWith(WIDGET, TENANT, BUNDLE, GAUGE);
    cluster.add(NAMESPACE, "other");
    const orphan = cluster.add(SECRET, "db", fields);
    cluster.add(CONFIG_MAP, "child", ownedBy(orphan));
    const scoped = { ...options, scope: { ...options.scope, namespaces } };
    return { cluster, orphan, scoped, allows: rolesFor(cluster, scoped) };
  }

  test("cover every request of a sweep", async () => {
    const { cluster, orphan, scoped, allows } = setUp([]);
    const { fate, log, requests } = await run(cluster, scoped);
    expect(fate(orphan)).toMatch(/^deleted/);
    expect(requests.filter((_, index) => !allows(log[index]))).toEqual([]);
  });

  test("let a sweep of one namespace delete with no gap, refused only listings that it can do without", async () => {
    const { cluster, orphan, scoped, allows } = setUp(["default"]);
    const { fate, log, requests, report } = await run(cluster, {
      ...scoped,
      intercept: (request) => (allows(request) ? undefined : "forbidden"),
    });
    const needed = log.map((each) => each.fault && (each.verb !== "list" || each.namespace !== undefined));
    expect(requests.filter((_, index) => needed[index])).toEqual([]);
    expect([fate(orphan), report.gaps]).toEqual([expect.stringMatching(/^deleted/), []]);
    expect(report.warnings.join()).not.toContain("404 alone");
  });
});

test("the planned reads for one namespace reach no other", () => {
  const allows = rolesFor(clusterWith(), { rules: [exportsByApp()], scope: { namespaces: ["default"] } });
  const places = ["default", "other", undefined];
  for (const kind of [SECRET, DEPLOYMENT])
    expect(places.map((namespace) => allows({ verb: "list", kind, namespace }))).toEqual([
      true,
      false,
      false,
    ]);
});
