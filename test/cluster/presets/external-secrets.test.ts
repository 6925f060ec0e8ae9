import { beforeAll, describe, expect, test } from "vitest";
import { danglingRef, fault, ownerRef, useCluster } from "../../support/index.ts";
import { installExternalSecrets, MANAGED, OWNED } from "./fixtures/external-secrets.ts";
import {
  expectNoRequestOfTheirOwn,
  expectOnlyMetadataRead,
  rulesOf,
  SWEEP,
  verdicts,
} from "./fixtures/shared.ts";

const cluster = useCluster();
const ENFORCED = `${SWEEP} --enforce external-secrets`;
let operator: Awaited<ReturnType<typeof installExternalSecrets>>;

beforeAll(async () => {
  operator = await installExternalSecrets(cluster);
});

test("deletes the Secrets that nothing targets, without reading any Secret's data", async () => {
  const namespace = await cluster.namespace();
  await operator.written(namespace, "lost");
  await operator.written(namespace, "long-name", {}, "sha3/0a1b2c");
  await operator.externalSecret(namespace, "lost", { name: "renamed" });
  await operator.written(namespace, "renamed", {}, "lost");
  await operator.externalSecret(await cluster.namespace(), "long-name");
  const proxy = await cluster.proxy();

  const result = await proxy.kgc(`${ENFORCED} -n ${namespace}`);

  expect(verdicts(result)).toEqual({
    "Secret/lost": "delete unclaimed",
    "Secret/long-name": "delete unclaimed",
  });
  expect((await cluster.list("v1", "Secret", { namespace })).map((each) => each.metadata.name)).toEqual([
    "renamed",
  ]);
  const reads = proxy.sent(/^GET \S*\/secrets\b/);
  expect(reads.length).toBeGreaterThan(0);
  for (const { accept } of reads) expect(accept).toMatch(/^[^,]*as=PartialObjectMetadata/);
});

test("a Secret stays while any ExternalSecret targets it, under any policy", async () => {
  const namespace = await cluster.namespace();
  await operator.externalSecret(namespace, "by-own-name");
  await operator.externalSecret(namespace, "merger", { name: "by-target", creationPolicy: "Merge" });
  await operator.written(namespace, "by-own-name");
  await operator.written(namespace, "by-target", {}, "deleted-writer");

  expect(verdicts(await cluster.kgc(`${ENFORCED} -n ${namespace}`))).toEqual({});
});

test("a Secret stays for an ExternalSecret made after the scan, or after the plan", async () => {
  const namespace = await cluster.namespace();
  const secret = await operator.written(namespace, "db");
  const proxy = await cluster.proxy();
  await proxy.kgc(`sweep --dry-run --min-age 0 --enforce external-secrets -n ${namespace}`);
  const listings = proxy.sent("GET /externalsecrets").length;
  expect(listings).toBeGreaterThan(1);

  for (let skip = 0; skip < listings; skip++) {
    proxy.clear();
    const claim = fault.after(() => operator.externalSecret(namespace, "late", { name: "db" }));
    proxy.on("GET /externalsecrets", claim, { skip, times: 1 });
    await proxy.kgc(`${ENFORCED} -n ${namespace}`);
    expect(await cluster.exists(secret)).toBe(true);
    await cluster.kubectl(["delete", "externalsecret", "late", "-n", namespace]);
  }
});

test("a claim saves a Secret whose ownerReference dangles, even from owner-refs", async () => {
  const namespace = await cluster.namespace();
  const ownerReferences = [danglingRef("external-secrets.io/v1beta1", "ExternalSecret", "former")];
  await cluster.secret(namespace, "db", { labels: OWNED, ownerReferences });
  await operator.externalSecret(namespace, "db");

  expect(verdicts(await cluster.kgc(`${SWEEP} -n ${namespace}`))).toEqual({
    "Secret/db": "protected owned-elsewhere",
  });
});

test("a copy that only has the labels is no finding", async () => {
  const namespace = await cluster.namespace();
  await cluster.secret(namespace, "pushed", { labels: OWNED });
  await cluster.secret(namespace, "propagated", { labels: MANAGED });

  expect(verdicts(await cluster.kgc(`${ENFORCED} -n ${namespace}`))).toEqual({});
});

test("a Secret written under another policy is only advised on", async () => {
  const namespace = await cluster.namespace();
  const secret = await operator.written(namespace, "orphaned-on-purpose", { labels: MANAGED });

  const result = await cluster.kgc(`${ENFORCED} -n ${namespace}`);

  expect(result.finding(secret)).toMatchObject({ rule: "external-secrets.unowned", reason: "advisory" });
  expect(await cluster.exists(secret)).toBe(true);
});

describe("a Secret that its ExternalSecret owns", () => {
  async function owned(namespace: string, name: string, target?: string) {
    const owner = await operator.externalSecret(namespace, name, { name: target });
    const ownerReferences = [ownerRef(owner, { controller: true })];
    const secret = await operator.written(namespace, target ?? name, { ownerReferences }, name);
    const rename = (to: string | null) => cluster.patch(owner, { spec: { target: { name: to } } });
    return { owner, secret, rename };
  }

  test("is advised on once the target is renamed, and stays under --enforce", async () => {
    const namespace = await cluster.namespace();
    const [implicit, explicit] = [await owned(namespace, "db"), await owned(namespace, "api", "token")];
    expect(rulesOf(await cluster.kgc(`${ENFORCED} -n ${namespace}`))).toEqual({});
    await implicit.rename("db-v2");
    await explicit.rename(null);
    const proxy = await cluster.proxy();

    const result = await proxy.kgc(`${ENFORCED} -n ${namespace}`);

    expect(rulesOf(result)).toEqual({
      "Secret/db": "external-secrets.renamed report",
      "Secret/token": "external-secrets.renamed report",
    });
    expect(result.finding("db")).toMatchObject({
      reason: "advisory",
      remedy: expect.stringContaining("new Secret"),
    });
    expect(proxy.writes()).toEqual([]);
    expectOnlyMetadataRead(proxy.requests);
  });

  test("is no finding while another ExternalSecret targets it, or it has another owner", async () => {
    const namespace = await cluster.namespace();
    const [merged, shared] = [await owned(namespace, "merged"), await owned(namespace, "shared")];
    await operator.externalSecret(namespace, "merger", { name: "merged", creationPolicy: "Merge" });
    const value = ownerRef(await cluster.configMap(namespace, "other-owner"));
    await cluster.patch(shared.secret, [{ op: "add", path: "/metadata/ownerReferences/-", value }]);
    await merged.rename("merged-v2");
    await shared.rename("shared-v2");

    expect(rulesOf(await cluster.kgc(`${ENFORCED} -n ${namespace}`))).toEqual({});
  });

  test("is an ordinary orphan once that is gone", async () => {
    const namespace = await cluster.namespace();
    await cluster.delete((await owned(namespace, "db")).owner);

    expect(verdicts(await cluster.kgc(`${ENFORCED} -n ${namespace}`))).toEqual({
      "Secret/db": "delete owner-absent",
    });
  });

  test("costs no request of its own", () => expectNoRequestOfTheirOwn(cluster, owned));
});
