import { expect, test } from "vitest";
import {
  BUNDLE,
  CONFIG_MAP,
  dangling,
  DEPLOYMENT,
  FORMER_BUNDLE,
  MOVED_TENANT,
  SECRET,
  TENANT,
  WIDGET,
} from "../../simulation/memory/index.ts";
import { byApp, clusterWith, OF_WEB, outageOf, run } from "../verify/fixtures.ts";

const DELETED = "deleted: owner-absent";

test.each([
  [DELETED, "is served", "Deployment.apps"],
  [DELETED, "is removed", "Relic.museum.example.org"],
  ["waiting", "has no group, and is not served", "Relic"],
  ["waiting", "is ambiguous", "Tenant"],
  ["waiting", "has a version that is not served", "Deployment.v9.apps"],
  ["waiting", "is of an API that is down", "Bundle.apps.example.com"],
  ["waiting", "is no kind at all", "not a kind"],
])("after gives %s where an earlier dependent has another owner, whose kind %s", async (fate, _, kind) => {
  const cluster = clusterWith(TENANT, MOVED_TENANT, BUNDLE);
  cluster.add(CONFIG_MAP, "first", { labels: { app: "other" }, annotations: { kind } });
  const second = cluster.add(SECRET, "second", OF_WEB);
  const first = byApp(
    { id: "first", action: "report", dependents: { kinds: ["ConfigMap"] } },
    { kind: { annotation: "kind" } },
  );
  const discovery = kind.startsWith("Bundle") ? outageOf(BUNDLE) : undefined;
  const result = await run(cluster, { rules: [first, byApp({ after: "first" })], discovery });
  expect(result.fate(second)).toBe(fate);
});

test.each<[string, object, string]>([
  ["unknown: owner-unresolvable", {}, "default"],
  ["deleted: owner-kind-removed", {}, "other"],
  ["unknown: owner-unresolvable", { namespace: "other" }, "other"],
  ["deleted: owner-kind-removed", { namespace: "other" }, "default"],
  ["unknown: owner-unresolvable", { anyNamespace: true }, "other"],
])("a moved owner is sought where the rule says: %s for %j and one in %s", async (fate, place, namespace) => {
  const cluster = clusterWith(BUNDLE);
  cluster.add(BUNDLE, "web", { namespace });
  const secret = cluster.add(SECRET, "db", OF_WEB);
  const owner = { kind: `Bundle.${FORMER_BUNDLE.group}`, ifKindRemoved: "absent", ...place };
  expect((await run(cluster, { rules: [byApp({}, owner)] })).fate(secret)).toBe(fate);
});

test.each([
  ["Gizmo", "may only be switched off"],
  ["Widget", "it may mean Widget.example.com"],
])("a reference to %s in a group of Kubernetes' own is kept, since %s", async (kind, why) => {
  const cluster = clusterWith(WIDGET);
  const secret = cluster.add(SECRET, "db", { owners: [{ ...dangling(DEPLOYMENT, "web"), kind }] });
  const { fate, finding } = await run(cluster, { enforce: ["removed-kinds"] });
  expect(fate(secret)).toBe("unknown: owner-unresolvable");
  expect(finding(secret)?.message).toContain(why);
});

test("no kind counts as removed while an API that it may have moved to is down", async () => {
  const cluster = clusterWith(BUNDLE);
  const secret = cluster.add(SECRET, "db", { owners: [dangling(FORMER_BUNDLE, "web")] });
  const { fate, finding } = await run(cluster, { enforce: ["removed-kinds"], discovery: outageOf(BUNDLE) });
  expect(fate(secret)).toBe("unknown: owner-unreadable");
  expect(finding(secret)?.message).toContain(`listing of ${BUNDLE.group} the owner may be alive there`);
});

test.each(["Deployment.apps", "Relic.museum.example.org"])(
  "a claim by %s names no owner in its finding",
  async (kind) => {
    const cluster = clusterWith();
    const secret = cluster.add(SECRET, "db", OF_WEB);
    const rule = byApp({
      dependents: { kinds: ["Secret"], selector: "app" },
      owner: undefined,
      claimedBy: { kind, names: { field: "spec.secret" } },
    });
    const { finding } = await run(cluster, { rules: [rule] });
    expect(finding(secret)?.owners).toMatchObject([{ kind: kind.split(".")[0], name: "" }]);
  },
);

test("a dependent in no namespace needs none for an owner whose kind is removed", async () => {
  const cluster = clusterWith(TENANT);
  const tenant = cluster.add(TENANT, "shop", OF_WEB);
  const owner = { kind: "Relic.museum.example.org", ifKindRemoved: "absent" };
  const { fate } = await run(cluster, { rules: [byApp({ dependents: { kinds: ["Tenant"] } }, owner)] });
  expect(fate(tenant)).toBe("deleted: owner-kind-removed");
});
