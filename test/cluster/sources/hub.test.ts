import { readFileSync } from "node:fs";
import { basename, dirname } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { parse, parseAllDocuments, stringify } from "yaml";
import {
  danglingRef,
  fault,
  kgc,
  named,
  ownerRef,
  tempDir,
  tempFile,
  uniqueName,
  useCluster,
} from "../../support/index.ts";
import { DRY_RUN, pinOf, SWEEP } from "./stage.ts";

const spoke = useCluster();
const hub = useCluster();
const GROUP = "fleet.example.com";
const TENANT = `Tenant.${GROUP}`;
let tenants;
let uid;

beforeAll(async () => {
  tenants = await hub.crd(`${GROUP}/v1`, "Tenant");
  // The spoke serves the kind too, so that it gives perfect 404s when it is taken for the hub.
  await spoke.crd(`${GROUP}/v1`, "Tenant");
  uid = await pinOf(hub);
});

async function scene() {
  const [namespace, home] = [await spoke.namespace(), await hub.namespace()];
  const tenant = await tenants.create({ namespace: home, name: "live" }, { spec: { secrets: ["owned"] } });
  const of = (name, label) => spoke.secret(namespace, name, { labels: { tenant: label } }, { key: "value" });
  const rule = {
    id: "tenants",
    action: "delete",
    dependents: { kinds: ["Secret"], selector: "tenant" },
    owner: { source: "hub", kind: TENANT, name: { label: "tenant" }, namespace: home },
  };
  const config = (source = {}, keys = {}) => ({
    namespace: [namespace],
    sources: { hub: { kubeconfig: hub.kubeconfig, uid, ...source } },
    rules: [{ ...rule, allowNoOwners: true, ...keys }],
  });
  return {
    namespace,
    home,
    tenant,
    of,
    rule,
    config,
    owned: await of("owned", "live"),
    orphan: await of("orphan", "gone"),
  };
}

test("deletes what the hub let go, with a backup, and keeps what it owns, by reads alone", async () => {
  const { config, home, owned, orphan } = await scene();
  const proxy = await hub.proxy();

  const result = await spoke.kgc(`${SWEEP} --backup-dir ${tempDir()}`, {
    config: config({ kubeconfig: proxy.kubeconfig }),
  });

  expect(result.report).toMatchObject({ complete: true, warnings: [] });
  expect(result.finding(orphan)).toMatchObject({
    outcome: "deleted",
    message: `its owner ${TENANT} ${home}/gone in the source hub is gone`,
    owners: [{ source: "hub", kind: "Tenant", namespace: home, name: "gone", state: "absent" }],
  });
  expect([await spoke.exists(orphan), await spoke.exists(owned)]).toEqual([false, true]);
  expect(proxy.writes()).toEqual([]);
  expect(proxy.sent("/tenants/gone")).toHaveLength(2);
  expect(proxy.sent("/tenants/live")).toEqual([]);
  const others = proxy.requests.filter(
    ({ path }) => !/^\/apis?$|^\/openapi|\/tenants|\/namespaces\/kube-system$/.test(path),
  );
  expect(others.map(({ path }) => path)).toEqual([]);

  await spoke.kgc(`restore ${result.report.backup} --yes`);
  expect((await spoke.get(orphan)).data).toEqual(orphan.data);
});

test("finds the hub by its context in the swept cluster's kubeconfig, or by a file beside the config", async () => {
  const { config, orphan } = await scene();
  const [own, other] = [spoke.kubeconfig, hub.writeKubeconfig({ name: "hub" })].map((file) =>
    parse(readFileSync(file, "utf8")),
  );
  for (const key of ["clusters", "users", "contexts"]) own[key].push(...other[key]);
  const both = tempFile("both.yaml", stringify(own));
  const byContext = await kgc(`${DRY_RUN} --kubeconfig ${both}`, {
    config: config({ kubeconfig: undefined, context: "hub" }),
  });
  const beside = tempFile(
    "kgc.yaml",
    stringify({ version: 1, ...config({ kubeconfig: basename(both), context: "hub" }) }),
    dirname(both),
  );
  const byFile = await spoke.kgc(`${DRY_RUN} --config ${beside}`);

  expect([byContext, byFile].map((each) => each.finding(orphan).outcome)).toEqual(["planned", "planned"]);
});

test("a claim in the hub keeps an object, and a namesake of the owner in the spoke does not", async () => {
  const { config, namespace, tenant, of, owned, orphan } = await scene();
  await hub.patch(tenant, { spec: { namespace } });
  await spoke.create({
    ...named(`${GROUP}/v1`, "Tenant", "local", namespace),
    spec: { namespace, secrets: ["orphan"] },
  });
  const claimedBy = {
    source: "hub",
    kind: TENANT,
    names: { field: "spec.secrets" },
    namespace: { cel: "owner.spec.?namespace.orValue('none')" },
  };
  const late = await of("late", "any");
  const proxy = await hub.proxy();
  // After the plan's listings, and before those of the deletions.
  const claim = fault.before(() => hub.patch(tenant, { spec: { secrets: ["owned", "late"] } }));
  proxy.on("/tenants", claim, { skip: 2, times: 1 });

  const result = await spoke.kgc(`${SWEEP} --concurrency 1`, {
    config: config({ kubeconfig: proxy.kubeconfig }, { owner: undefined, claimedBy }),
  });

  expect(result.finding(orphan)).toMatchObject({ outcome: "deleted", reason: "unclaimed" });
  expect(result.finding(late).outcome).toBe("skipped");
  expect(result.finding(owned)).toBeUndefined();
});

test("a label that may be a hub owner's mangled name proves nothing", async () => {
  const { config, home, of } = await scene();
  await tenants.create({ namespace: home, name: "shop.example.com" });
  const secret = await of("mangled", "shop-example-com");

  expect((await spoke.kgc(SWEEP, { config: config() })).finding(secret)).toMatchObject({
    decision: "unknown",
    message: expect.stringContaining("shop.example.com in the source hub"),
  });
});

test("a slip in the owners' namespace is seen among the hub's owners", async () => {
  const { config, rule, home, owned } = await scene();
  const owner = { ...rule.owner, namespace: `x${home.slice(1)}` };

  const result = await spoke.kgc(SWEEP, { config: config({}, { owner, allowNoOwners: undefined }) });

  expect(result.finding(owned)).toMatchObject({
    reason: "rule-error",
    message: expect.stringContaining(`Did you mean "${home}"`),
  });
});

describe("deletes nothing", () => {
  test("on a kubeconfig that points at the wrong cluster", async () => {
    const { config, owned, orphan } = await scene();
    const result = await spoke.kgc(SWEEP, { config: config({ kubeconfig: spoke.kubeconfig }) });

    for (const secret of [owned, orphan])
      expect(result.finding(secret)).toMatchObject({ decision: "unknown", reason: "owner-unreadable" });
    expect(result.report.gaps).toEqual([
      {
        what: "the source hub",
        why: expect.stringContaining(`has the UID ${await pinOf(spoke)}`),
        rule: "tenants",
      },
    ]);
  });

  test("and marks nothing without a pin, but gives the line to add", async () => {
    const { config, orphan } = await scene();
    const proxy = await spoke.proxy();
    const result = await proxy.kgc(`${SWEEP} --grace 1h`, { config: config({ uid: undefined }) });

    const line = `add "uid: ${uid}" under sources.hub`;
    expect(result.finding(orphan)).toMatchObject({
      decision: "report",
      reason: "not-enforced",
      remedy: line,
    });
    expect(result.report.warnings).toEqual([expect.stringContaining(line)]);
    expect(proxy.writes()).toEqual([]);
  });

  test("without a pin, and says so where the source is the swept cluster", async () => {
    const { config } = await scene();
    const { report } = await spoke.kgc(SWEEP, {
      config: config({ kubeconfig: spoke.kubeconfig, uid: undefined }),
    });

    expect(report.summary.delete).toBe(0);
    expect(report.warnings).toEqual([expect.stringContaining("It is the swept cluster itself")]);
  });

  test.each([
    ["a proxy's 404", fault.answer(404, "no route")],
    ["a 403", fault.answer(403)],
  ])("on %s for the owner", async (_, answer) => {
    const { config, orphan } = await scene();
    const proxy = await hub.proxy();
    proxy.on("/tenants/gone", answer);

    const result = await spoke.kgc(SWEEP, { config: config({ kubeconfig: proxy.kubeconfig }) });

    expect(result.finding(orphan)).toMatchObject({ decision: "unknown", reason: "owner-unreadable" });
  });

  test("when the hub goes down between the plan and the DELETE", async () => {
    const { config, orphan } = await scene();
    const [there, here] = [await hub.proxy(), await spoke.proxy()];
    here.on(
      "GET /secrets/orphan",
      fault.before(() => there.on(/./, fault.reset())),
      { times: 1 },
    );

    const result = await here.kgc(`${SWEEP} --backup-dir ${tempDir()}`, {
      config: config({ kubeconfig: there.kubeconfig }),
    });

    expect(result.finding(orphan)).toMatchObject({ decision: "delete", outcome: "waiting" });
    expect(result.report.gaps.map(({ what }) => what)).toContain("the source hub");
    expect(here.writes()).toEqual([]);
  });

  test("when another cluster answers the last read of the owner", async () => {
    const { config, orphan } = await scene();
    const proxy = await hub.proxy();
    const swap = () =>
      proxy.on(
        "/kube-system",
        fault.rewrite((body) => void (body.metadata.uid = "another")),
      );
    proxy.on("/tenants/gone", fault.before(swap), { skip: 1 });

    const result = await spoke.kgc(SWEEP, { config: config({ kubeconfig: proxy.kubeconfig }) });

    expect(result.finding(orphan)).toMatchObject({
      outcome: "waiting",
      outcomeMessage: expect.stringContaining("not the pinned cluster"),
    });
    expect(await spoke.exists(orphan)).toBe(true);
  });

  test("from a dump, which asks no source", async () => {
    const { config, orphan } = await scene();
    const proxy = await hub.proxy();
    const dump = tempFile("dump.json", JSON.stringify(orphan));

    const result = await kgc(`${DRY_RUN} --from ${dump}`, {
      config: config({ kubeconfig: proxy.kubeconfig }),
    });

    expect(result.finding(orphan).decision).toBe("unknown");
    expect(proxy.requests).toEqual([]);
  });
});

test.each([
  ["is missing its kubeconfig", () => ({ kubeconfig: "/no/such/file" }), "no such file"],
  ["refuses the token", () => ({ kubeconfig: hub.writeKubeconfig({ user: { token: "revoked" } }) }), "401"],
])("a source that %s is a gap, and stops no other rule", async (_, source, cause) => {
  const { config, namespace, orphan } = await scene();
  const dangling = await spoke.configMap(namespace, "dangling", {
    ownerReferences: [danglingRef("v1", "Secret", "none")],
  });

  const result = await spoke.kgc(SWEEP, { config: config(source()) });

  expect(result.exitCode).toBe(0);
  expect(result.report.gaps).toMatchObject([{ what: "the source hub", why: expect.stringContaining(cause) }]);
  expect([await spoke.exists(dangling), await spoke.exists(orphan)]).toEqual([false, true]);
});

test.each([
  ["present", () => ({}), "live"],
  ["in a source that is down", () => ({ kubeconfig: "/no/such/file" }), "gone"],
  ["absent from a source with no pin", () => ({ uid: undefined }), "gone"],
])("a child whose own owner is %s holds its parent's deletion", async (_, source, tenant) => {
  const { config, namespace } = await scene();
  const parent = await spoke.configMap(namespace, "parent", {
    ownerReferences: [danglingRef("v1", "Secret", "none")],
  });
  await spoke.secret(namespace, "child", { labels: { tenant }, ownerReferences: [ownerRef(parent)] });

  expect((await spoke.kgc(SWEEP, { config: config(source()) })).finding(parent).decision).toBe("protected");
});

test("a hub with no settled owner holds the rule", async () => {
  const { config, rule, of, orphan } = await scene();
  await of("second", "gone-too");
  const owner = { ...rule.owner, namespace: await hub.namespace(uniqueName("restored")) };

  const result = await spoke.kgc(SWEEP, { config: config({}, { owner, allowNoOwners: undefined }) });

  expect(result.finding(orphan).reason).toBe("no-owner-present");
});

test("explain and graph name the source, and a saved plan is checked against the hub again", async () => {
  const { config, home, namespace, of, orphan } = await scene();
  const returning = await of("returning", "back");
  const run = (args) => spoke.kgc(args, { config: config() });
  const plan = tempFile("plan.json", (await run(DRY_RUN)).stdout);

  expect((await run(`explain secret/owned -n ${namespace}`)).stdout).toContain(`Tenant/live in hub:${home}`);
  const { nodes } = JSON.parse((await run("graph -o json")).stdout);
  expect(
    nodes
      .filter(({ source }) => source === "hub")
      .map(({ name, state }) => `${name} ${state}`)
      .sort(),
  ).toEqual(["back absent", "gone absent", "live present"]);
  await tenants.create({ namespace: home, name: "back" });
  await run(`${SWEEP} --plan ${plan}`);
  expect([await spoke.exists(orphan), await spoke.exists(returning)]).toEqual([false, true]);
});

test("kgc rbac prints a read-only role that is all the hub needs to grant", async () => {
  const { config, home, orphan } = await scene();
  await hub.create(named("v1", "ServiceAccount", "kgc", home));
  const { kubeconfig } = await hub.actAs(home, "kgc");
  const { stdout } = await spoke.kgc("rbac --service-account kgc/kgc", { config: config({ kubeconfig }) });
  const documents = parseAllDocuments(stdout).map((document) => document.toJS());

  expect(documents.filter(({ metadata }) => metadata.labels?.["kgc/source"] === "hub")).toMatchObject([
    {
      kind: "ClusterRole",
      rules: [
        { apiGroups: [GROUP], resources: ["tenants"], verbs: ["get", "list"] },
        { apiGroups: [""], resources: ["namespaces"], resourceNames: ["kube-system"], verbs: ["get"] },
      ],
    },
  ]);
  await hub.kubectl(["apply", "-l", "kgc/source=hub", "-f", "-"], stdout);
  await hub.kubectl([
    "create",
    "clusterrolebinding",
    home,
    `--clusterrole=kgc:kgc:kgc:source:hub`,
    `--serviceaccount=${home}:kgc`,
  ]);
  await hub.rbacSettled();
  const result = await spoke.kgc(SWEEP, { config: config({ kubeconfig }) });
  expect(result.report.gaps).toEqual([]);
  expect(result.finding(orphan).outcome).toBe("deleted");
});
