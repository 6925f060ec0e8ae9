import { beforeAll, expect, test } from "vitest";
import { danglingRef, fault, ownerRef, useCluster } from "../../support/index.ts";
import { canceled, installEno, synthesis } from "./fixtures/eno.ts";
import { SWEEP, verdicts } from "./fixtures/shared.ts";

const cluster = useCluster();
const ENFORCED = `${SWEEP} --enforce eno`;
let eno: Awaited<ReturnType<typeof installEno>>;

beforeAll(async () => {
  eno = await installEno(cluster);
});

test("deletes a slice that no synthesis lists, and keeps the current and the previous one", async () => {
  const namespace = await cluster.namespace();
  const status = { currentSynthesis: synthesis("third"), previousSynthesis: synthesis("second") };
  const shop = await eno.composition({ namespace, name: "shop" }, status);
  for (const name of ["first", "second", "third"]) await eno.slice(shop, name);

  const result = await cluster.kgc(`${ENFORCED} -n ${namespace}`);

  expect(verdicts(result)).toEqual({ "ResourceSlice/first": "delete owner-released" });
  const left = await cluster.list("eno.azure.io/v1", "ResourceSlice", { namespace });
  expect(left.map((slice) => slice.metadata.name)).toEqual(["second", "third"]);
});

test("keeps every slice of a Composition that is synthesizing or terminating", async () => {
  const namespace = await cluster.namespace();
  const busy = await eno.composition({ namespace, name: "busy" }, { inFlightSynthesis: { uuid: "2" } });
  const ending = await eno.composition(
    { namespace, name: "ending", finalizers: ["eno.azure.io/cleanup"] },
    { currentSynthesis: synthesis() },
  );
  await eno.slice(busy, "not-listed-yet");
  await eno.slice(ending, "not-listed");
  await cluster.delete(ending);

  expect(verdicts(await cluster.kgc(`${ENFORCED} -n ${namespace}`))).toEqual({});
});

test("a running synthesis keeps a slice with another UUID, since Eno stamps the current one's", async () => {
  const namespace = await cluster.namespace();
  const status = { currentSynthesis: synthesis(), inFlightSynthesis: { uuid: "2" } };
  const shop = await eno.composition({ namespace, name: "shop" }, status);
  await eno.slice(shop, "not-listed-yet", {}, { synthesisUUID: "1" });

  expect(verdicts(await cluster.kgc(`${ENFORCED} -n ${namespace}`))).toEqual({});
});

test("after a canceled synthesis, deletes the slices that no synthesis lists and that lack its UUID", async () => {
  const namespace = await cluster.namespace();
  const shop = await eno.composition(
    { namespace, name: "shop" },
    {
      inFlightSynthesis: canceled("in-flight"),
      currentSynthesis: synthesis("current"),
      previousSynthesis: synthesis("previous"),
    },
  );
  for (const name of ["in-flight", "current", "previous", "stale"])
    await eno.slice(shop, name, {}, { synthesisUUID: "1" });
  await eno.slice(shop, "of-the-first-synthesis");
  await eno.slice(shop, "same-uuid", {}, { synthesisUUID: canceled().uuid });

  const result = await cluster.kgc(`${ENFORCED} -n ${namespace}`);

  expect(verdicts(result)).toEqual({
    "ResourceSlice/of-the-first-synthesis": "delete owner-released",
    "ResourceSlice/same-uuid": "protected keep-if",
    "ResourceSlice/stale": "delete owner-released",
  });
  const left = await cluster.list("eno.azure.io/v1", "ResourceSlice", { namespace });
  expect(left.map((slice) => slice.metadata.name)).toEqual(["current", "in-flight", "previous", "same-uuid"]);
});

test("a canceled synthesis releases nothing if it has no UUID, or its Composition is terminating", async () => {
  const namespace = await cluster.namespace();
  const nameless = await eno.composition(
    { namespace, name: "nameless" },
    { inFlightSynthesis: { ...canceled(), uuid: undefined } },
  );
  const ending = await eno.composition(
    { namespace, name: "ending", finalizers: ["eno.azure.io/cleanup"] },
    { inFlightSynthesis: canceled() },
  );
  for (const owner of [nameless, ending])
    await eno.slice(owner, owner.metadata.name, {}, { synthesisUUID: "1" });
  await cluster.delete(ending);

  expect(verdicts(await cluster.kgc(`${ENFORCED} -n ${namespace}`))).toEqual({});
});

test("keeps a slice if the canceled synthesis is retried between the plan and its deletion", async () => {
  const namespace = await cluster.namespace();
  const shop = await eno.composition({ namespace, name: "shop" }, { inFlightSynthesis: canceled() });
  const slice = await eno.slice(shop, "stale");
  const proxy = await cluster.proxy();
  const retry = () =>
    cluster.patch(shop, { status: { inFlightSynthesis: { uuid: "3", canceled: null } } }, "status");
  proxy.on("GET /compositions/shop", fault.after(retry), { times: 1 });

  const result = await proxy.kgc(`${ENFORCED} -n ${namespace}`);

  expect(result.finding(slice)?.outcome).toBe("skipped");
  expect(proxy.writes()).toEqual([]);
});

test("keeps a slice of a canceled synthesis if its UUID can't be read", async () => {
  const namespace = await cluster.namespace();
  const shop = await eno.composition({ namespace, name: "shop" }, { inFlightSynthesis: canceled() });
  const slice = await eno.slice(shop, "stale");
  const proxy = await cluster.proxy();
  proxy.on("GET /resourceslices/stale", fault.answer(403, "forbidden"));

  const result = await proxy.kgc(`${ENFORCED} -n ${namespace}`);

  expect(result.finding(slice)?.decision).toBe("unknown");
  expect(proxy.writes()).toEqual([]);
});

test("reads a listed slice only as metadata, in one listing", async () => {
  const namespace = await cluster.namespace();
  const status = { inFlightSynthesis: canceled(), currentSynthesis: synthesis("current") };
  await eno.slice(await eno.composition({ namespace, name: "shop" }, status), "current");
  const proxy = await cluster.proxy();

  await proxy.kgc(`${ENFORCED} -n ${namespace}`);

  const reads = proxy.sent(/eno\.azure\.io.*\/resourceslices/);
  expect(reads.map(({ headers }) => headers.accept)).toEqual([
    expect.stringContaining("PartialObjectMetadataList"),
  ]);
});

test("a slice with the UUID in flight doesn't hold its orphaned Composition", async () => {
  const namespace = await cluster.namespace();
  const metadata = { namespace, name: "shop", ownerReferences: [danglingRef()] };
  const shop = await eno.composition(metadata, { inFlightSynthesis: canceled("listed") });
  await eno.slice(shop, "listed", {}, { synthesisUUID: canceled().uuid });

  expect(verdicts(await cluster.kgc(`${SWEEP} -n ${namespace}`))).toEqual({
    "Composition/shop": "delete owner-absent",
  });
});

test("deletes a slice whose Composition is gone", async () => {
  const namespace = await cluster.namespace();
  const shop = await eno.composition({ namespace, name: "shop" }, { inFlightSynthesis: canceled() });
  await eno.slice(shop, "lost", {}, { synthesisUUID: canceled().uuid });
  await cluster.delete(shop);

  const result = await cluster.kgc(`${ENFORCED} -n ${namespace}`);

  expect(verdicts(result)).toEqual({ "ResourceSlice/lost": "delete owner-absent" });
});

test("keeps a slice whose Composition owns it but is not its controller", async () => {
  const namespace = await cluster.namespace();
  const shop = await eno.composition({ namespace, name: "shop" }, { currentSynthesis: synthesis() });
  await eno.slice(shop, "borrowed", { ownerReferences: [ownerRef(shop, { controller: false })] });

  expect(verdicts(await cluster.kgc(`${ENFORCED} -n ${namespace}`))).toEqual({});
});

test("a sweep narrowed by label or namespace deletes no other Composition's slices", async () => {
  const [namespace, elsewhere] = [await cluster.namespace(), await cluster.namespace()];
  const labels = { shard: "a" };
  const status = { currentSynthesis: synthesis("listed") };
  const unlabelled = await eno.composition({ namespace, name: "shop" }, status);
  const namesake = await eno.composition({ namespace: elsewhere, name: "shop" }, status);
  const others = [
    await eno.slice(unlabelled, "listed", { labels }),
    await eno.slice(namesake, "listed"),
    await eno.slice(namesake, "out-of-scope"),
  ];

  for (const scope of ["-l shard=a", `-n ${namespace}`]) {
    await eno.slice(unlabelled, "stale", { labels });
    const result = await cluster.kgc(`${ENFORCED} ${scope}`);
    expect(verdicts(result)).toEqual({ "ResourceSlice/stale": "delete owner-released" });
  }
  for (const slice of others) expect(await cluster.exists(slice)).toBe(true);
});

test("a Composition whose listing is stale or missing keeps the slice that it has just taken up", async () => {
  const namespace = await cluster.namespace();
  const shop = await eno.composition({ namespace, name: "shop" }, { currentSynthesis: synthesis("new") });
  await eno.slice(shop, "new");
  const proxy = await cluster.proxy();
  const stale = fault.rewrite((list) => {
    for (const item of list.items) if (item.status) item.status.currentSynthesis = synthesis("old");
  });

  for (const view of [stale, fault.hide("shop")]) {
    proxy.clear();
    const listing = proxy.on("GET /compositions", view);
    expect(verdicts(await proxy.kgc(`${ENFORCED} -n ${namespace}`))).toEqual({});
    expect(listing.hits).toBeGreaterThan(0);
    expect(proxy.writes()).toEqual([]);
  }
});

test("keeps a slice that is taken up between the plan and its deletion", async () => {
  const namespace = await cluster.namespace();
  const shop = await eno.composition({ namespace, name: "shop" }, { currentSynthesis: synthesis("old") });
  const slice = await eno.slice(shop, "new");
  const proxy = await cluster.proxy();
  const takeUp = () => cluster.patch(shop, { status: { currentSynthesis: synthesis("new") } }, "status");
  proxy.on("GET /compositions/shop", fault.after(takeUp), { times: 1 });

  const result = await proxy.kgc(`${ENFORCED} -n ${namespace}`);

  expect(result.finding(slice)?.outcome).toBe("skipped");
  expect(proxy.writes()).toEqual([]);
});

test("leaves Eno's finalizer to Eno", async () => {
  const namespace = await cluster.namespace();
  const shop = await eno.composition({ namespace, name: "shop" }, { currentSynthesis: synthesis() });
  const slice = await eno.slice(shop, "stale", { finalizers: ["eno.azure.io/cleanup"] });

  const result = await cluster.kgc(`${ENFORCED} -n ${namespace}`);

  expect(result.finding(slice)?.outcome).toBe("terminating");
  expect((await cluster.get(slice)).metadata.finalizers).toEqual(["eno.azure.io/cleanup"]);
});

test("a slice with no controller is no dependent", async () => {
  const namespace = await cluster.namespace();
  const shop = await eno.composition({ namespace, name: "shop" }, { currentSynthesis: synthesis() });
  await eno.slice(shop, "by-hand", { ownerReferences: undefined });

  expect(verdicts(await cluster.kgc(`${ENFORCED} -n ${namespace}`))).toEqual({});
});
