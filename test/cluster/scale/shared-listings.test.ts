import { beforeAll, expect, test } from "vitest";
import { named } from "../../../scripts/cluster/objects.ts";
import { fault, useCluster } from "../../support/index.ts";

const cluster = useCluster();

const API_VERSION = "example.com/v1";
const LISTING = /^GET .*\/tenants(\?|$)/;
const rule = {
  id: "claimed",
  action: "delete",
  allowNoOwners: true,
  dependents: { kinds: ["Secret"], selector: "managed" },
  claimedBy: { kind: "Tenant.example.com", names: { field: "spec.secrets" } },
};

beforeAll(() => cluster.crd(API_VERSION, "Tenant"));

async function withUnclaimed(count: number) {
  const [namespace, proxy] = [await cluster.namespace(), await cluster.proxy()];
  const names = Array.from({ length: count }, (_, index) => `db-${String(index).padStart(2, "0")}`);
  await Promise.all(names.map((name) => cluster.secret(namespace, name, { labels: { managed: "true" } })));
  const sweep = (flags: string) =>
    proxy.kgc(`sweep --yes -n ${namespace} -o json ${flags}`, { config: { minAge: 0, rules: [rule] } });
  const left = async () =>
    (await cluster.list("v1", "Secret", { namespace })).map(({ metadata }) => metadata.name);
  return { namespace, proxy, names, sweep, left };
}

test.each(["", "--concurrency 1", "--qps 10"])(
  "unclaimed objects all go, each by one DELETE, on fewer listings than deletions: %s",
  async (flags) => {
    const { proxy, sweep, left } = await withUnclaimed(40);

    const { report } = await sweep(flags);

    expect(report.findings.map(({ outcome }) => outcome)).toEqual(Array(40).fill("deleted"));
    expect([await left(), proxy.writes().length]).toEqual([[], 40]);
    expect(proxy.sent(LISTING).length).toBeLessThan(30);
  },
);

test("a claim that is made after a shared listing holds the deletions that miss its second", async () => {
  const { namespace, proxy, names, sweep, left } = await withUnclaimed(6);
  const claim = () =>
    cluster.create({ ...named(API_VERSION, "Tenant", "shop", namespace), spec: { secrets: names } });
  proxy.on("DELETE", fault.before(claim), { times: 1 });
  proxy.on("DELETE", fault.delay(1000), { times: 1 });

  const { report } = await sweep("--concurrency 1");

  expect(report.findings.map(({ outcome }) => outcome)).toEqual(["deleted", ...Array(5).fill("skipped")]);
  expect(await left()).toEqual(names.slice(1));
});
