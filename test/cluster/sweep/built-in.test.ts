import { describe, expect, test } from "vitest";
import { danglingRef, fault, ownerRef, uniqueName, useCluster, waitFor } from "../../support/index.ts";
import {
  DELETED,
  doubted,
  DRY_RUN,
  held,
  labelRule,
  orphaned,
  ownedBy,
  PLANNED,
  REPORTED,
  scene,
  SWEEP,
  verdicts,
} from "./fixtures.ts";

const cluster = useCluster();
const OLD_VERSIONS = ["apps/v1beta1", "extensions/v1beta1"];

describe("owner-refs", () => {
  test.each(OLD_VERSIONS)("resolves a reference to %s both ways, by GET alone", async (apiVersion) => {
    const at = await scene(cluster);
    await at.secret("owned", ownedBy(ownerRef(await at.deployment("web"), { apiVersion })));
    await at.secret("orphan", ownedBy(danglingRef(apiVersion, "Deployment", "gone")));
    const proxy = await cluster.proxy();
    proxy.on("GET /deployments", fault.hide("web"));

    const result = await proxy.kgc(`${SWEEP} -n ${at.namespace}`);

    await at.expectLeft("Secret", ["owned"]);
    expect(verdicts(result)).toEqual({ orphan: DELETED });
    expect(result.finding("orphan")?.owners[0]?.evidence).toBe(
      `GET /apis/apps/v1/namespaces/${at.namespace}/deployments/gone: 404 NotFound`,
    );
  });

  test("never guesses a group from the Kind, and calls a reference wrong whose UID is alive", async () => {
    const at = await scene(cluster);
    const live = await at.configMap("live");
    await at.secret("never-in-extensions", ownedBy(danglingRef("extensions/v1beta1", "StatefulSet")));
    await at.secret("foreign-group", ownedBy(danglingRef("other.example.com/v1", "Deployment")));
    await at.secret("wrong-name", ownedBy(ownerRef(live, { name: "other" })));
    await at.secret("wrong-kind", ownedBy(ownerRef(live, { kind: "Service" })));

    const result = await cluster.kgc(`${SWEEP} -n ${at.namespace}`);

    expect(verdicts(result)).toEqual({
      "never-in-extensions": doubted("owner-unresolvable"),
      "foreign-group": REPORTED,
      "wrong-name": doubted("owner-elsewhere"),
      "wrong-kind": doubted("owner-elsewhere"),
    });
    expect(result.finding("wrong-name")?.message).toContain(`ConfigMap ${at.namespace}/live`);
  });

  test("asks for an owner whose CRD spells its kind unusually", async () => {
    const at = await scene(cluster);
    const { apiVersion, kind } = await cluster.crd("odd.example.com/v1", "my-thing");
    await at.secret("orphan", ownedBy(danglingRef(apiVersion, kind)));

    expect(verdicts(await cluster.kgc(`${DRY_RUN} -n ${at.namespace}`))).toEqual({ orphan: PLANNED });
  });
});

describe("the weaker proofs", () => {
  test("a replaced owner's dependents go only under --enforce replaced-owners, and are unknown without the rule", async () => {
    const at = await scene(cluster);
    const old = await at.configMap("owner");
    await cluster.delete(old);
    await at.configMap("owner");
    await at.secret("replaced", ownedBy(old));
    await at.secret("mixed", ownedBy(danglingRef(), old));
    await at.secret("by-rule", { labels: { restored: "owner" }, annotations: { uid: old.metadata.uid } });
    const config = {
      rules: [
        labelRule("restored", {
          owner: { kind: "cm", name: { label: "restored" }, uid: { annotation: "uid" } },
        }),
      ],
    };
    const run = async (flags: string) =>
      Object.values(verdicts(await cluster.kgc(`${SWEEP} -n ${at.namespace} ${flags}`, { config })));

    expect(await run("--enforce removed-kinds,misscoped-owners")).toEqual(Array(3).fill(REPORTED));
    expect(await run("--enforce replaced-owners --disable replaced-owners")).toEqual(
      Array(3).fill(doubted("owner-unresolvable")),
    );
    expect(await run("--enforce replaced-owners")).toEqual(Array(3).fill("delete owner-replaced deleted"));
    await at.expectLeft("Secret", []);
  });

  test("after an operator's CRD is removed, its leftovers are reported, and go under --enforce removed-kinds", async () => {
    const at = await scene(cluster);
    const crd = await cluster.crd("operator.example.com/v1", "Database");
    await at.secret("leftover", ownedBy(await crd.create({ name: "db", namespace: at.namespace })));
    await at.secret("of-a-switched-off-api", ownedBy(danglingRef("resource.k8s.io/v1alpha1", "Widget")));
    await cluster.removeCrd(crd);
    const unknown = { "of-a-switched-off-api": doubted("owner-unresolvable") };

    const reported = await cluster.kgc(`${SWEEP} -n ${at.namespace}`);
    expect(verdicts(reported)).toEqual({ ...unknown, leftover: REPORTED });
    expect(reported.finding("leftover")).toMatchObject({
      rule: "removed-kinds",
      remedy: "--enforce removed-kinds",
    });

    const enforced = await cluster.kgc(`${SWEEP} -n ${at.namespace} --enforce removed-kinds`);
    expect(verdicts(enforced)).toEqual({ ...unknown, leftover: "delete owner-kind-removed deleted" });
    await at.expectLeft("Secret", ["of-a-switched-off-api"]);
  });

  test("a kind is not removed while its CRD only serves no version, or once it is installed again", async () => {
    const at = await scene(cluster);
    const crd = await cluster.crd("paused.example.com/v1", "Database");
    await at.secret("paused", ownedBy(await crd.create({ name: "db", namespace: at.namespace })));
    await cluster.patch(crd.definition, [{ op: "replace", path: "/spec/versions/0/served", value: false }]);
    await waitFor(
      "the kind to leave discovery",
      async () => !JSON.stringify(await cluster.call("GET", "/apis")).includes(crd.group),
    );
    await at.secret("reinstalled", ownedBy(danglingRef("again.example.com/v1", "Queue")));
    const proxy = await cluster.proxy();
    // The scan lists APIServices first, perhaps in several pages, and the plan's proof second.
    proxy.on(
      ({ path, url }) => path.endsWith("/apiservices") && !url.includes("continue="),
      fault.after(() => cluster.crd("again.example.com/v1", "Queue")),
      { skip: 1, times: 1 },
    );

    const result = await proxy.kgc(`${SWEEP} -n ${at.namespace} --enforce removed-kinds`);

    expect(verdicts(result)).toEqual({
      paused: doubted("owner-unreadable"),
      reinstalled: "delete owner-kind-removed skipped",
    });
    expect(proxy.writes()).toEqual([]);
  });

  test("a kind is not removed where CRDs, or a kind of that name in another group, can't be listed", async () => {
    const at = await scene(cluster);
    await at.secret(
      "wrong-group",
      ownedBy(ownerRef(await at.deployment("web"), { apiVersion: "wrong.example.com/v1" })),
    );
    const proxy = await cluster.proxy();
    const sweepWithout = async (resource: string) => {
      proxy.clear();
      proxy.on(`GET /${resource}`, fault.answer(403));
      return verdicts(await proxy.kgc(`${SWEEP} -n ${at.namespace} --enforce removed-kinds`));
    };

    expect(await sweepWithout("deployments")).toEqual({ "wrong-group": doubted("owner-unreadable") });
    await at.secret("leftover", ownedBy(danglingRef("removed.example.com/v1", "Widget")));
    expect(await sweepWithout("customresourcedefinitions")).toEqual({
      leftover: doubted("owner-unreadable"),
    });
  });

  test("a cluster-scoped object with a namespaced owner goes only under --enforce misscoped-owners, on a fresh listing", async () => {
    const at = await scene(cluster);
    const owned = await at.clusterRole(uniqueName("owned"), ownedBy(await at.configMap("live")));
    await at.clusterRole("misscoped", orphaned());
    const proxy = await cluster.proxy();
    proxy.on("GET /configmaps", fault.hide("live"), { times: 1 });

    expect(verdicts(await cluster.kgc(`${SWEEP} ${at.selected}`))).toEqual({ misscoped: REPORTED });
    const enforced = await proxy.kgc(`${SWEEP} ${at.selected} --enforce misscoped-owners`);
    expect(verdicts(enforced)).toEqual({ misscoped: "delete owner-misscoped deleted" });
    expect(await cluster.exists(owned)).toBe(true);
  });
});

describe("--only and --disable", () => {
  async function sweepWith(flags: string) {
    const at = await scene(cluster);
    const key = uniqueName("switch");
    await at.configMap("live");
    await at.secret("by-reference", orphaned());
    await at.secret("by-label", { labels: { [key]: "gone" } });
    await at.secret("by-both", { ...orphaned(), labels: { [key]: "gone" } });
    await at.secret("disputed", { ...orphaned(), labels: { [key]: "live" } });
    return verdicts(
      await cluster.kgc(`${SWEEP} -n ${at.namespace} ${flags}`, { config: { rules: [labelRule(key)] } }),
    );
  }

  test("under --only the other rules still protect, but find nothing", async () => {
    expect(await sweepWith("--only owner-refs")).toEqual({
      "by-reference": DELETED,
      "by-both": DELETED,
      disputed: held("owned-elsewhere"),
    });
    expect(await sweepWith("--only by-label")).toEqual({ "by-label": DELETED, "by-both": DELETED });
  });

  test("disabling owner-refs hides no ownerReference: the owner is unknown", async () => {
    const unknown = doubted("owner-unresolvable");
    expect(await sweepWith("--disable owner-refs")).toEqual({
      "by-label": DELETED,
      "by-reference": unknown,
      "by-both": unknown,
      disputed: unknown,
    });
  });
});

describe("a mistyped kind", () => {
  test.each([
    ["--kinds", "secrest"],
    ["--owner-kinds", "ConfigMapp"],
    ["--exclude-kinds", "secrest"],
    ["--allow-kinds", "Namespaec"],
  ])("in %s is a usage error that names it, and nothing is deleted", async (flag, typo) => {
    const at = await scene(cluster);
    await at.secret("orphan", orphaned());

    const result = await cluster.kgc(`${SWEEP} -n ${at.namespace} ${flag} ${typo}`);

    expect(result).toMatchObject({
      exitCode: 2,
      stdout: "",
      stderr: expect.stringMatching(`${flag}.*${typo}`),
    });
    await at.expectLeft("Secret", ["orphan"]);
  });

  test("in a rule is a gap that names the rule and the nearest spelling, and nothing is deleted", async () => {
    const at = await scene(cluster);
    await cluster.crd("typo.example.com/v1", "Tenant");
    const owner = (kind: string, label: string, more = {}) => ({ kind, name: { label }, ...more });
    const rules = [
      labelRule("", { id: "owner", owner: owner("ConfigMapp", "owner-typo") }),
      labelRule("", {
        id: "removed",
        owner: owner("Tennant.typo.example.com", "removed-typo", { ifKindRemoved: "absent" }),
      }),
      labelRule("dependents-typo", { id: "dependents", dependents: { kinds: ["Secret", "Deploymnet"] } }),
    ];
    for (const { id } of rules) await at.secret(id, { labels: { [`${id}-typo`]: "gone" } });

    const result = await cluster.kgc(`${SWEEP} -n ${at.namespace}`, { config: { rules } });

    await at.expectLeft("Secret", ["dependents", "owner", "removed"]);
    expect(result.report.gaps).toMatchObject([
      { rule: "owner", why: expect.stringMatching(/"ConfigMapp".*"ConfigMap"/) },
      { rule: "dependents", why: expect.stringMatching(/"Deploymnet".*"Deployment"/) },
      { rule: "removed", why: expect.stringMatching(/"Tennant.*"Tenant/) },
    ]);
  });
});
