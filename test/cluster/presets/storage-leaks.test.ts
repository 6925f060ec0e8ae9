import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { useCluster } from "../../support/index.ts";
import { DRY_RUN, SWEEP, verdicts } from "./fixtures/shared.ts";
import { GIB, storageOf } from "./fixtures/storage.ts";

const cluster = useCluster({ controllerManager: true });
const { claim, createSet, deleteSet, handMade, leak, reserve, scale, untilGone, untilPhase } =
  storageOf(cluster);

// First, since this guard counts the whole cluster.
describe("no-owner-present", () => {
  test("counts each deleted set once, holds at three, and is lifted by a settled set alone", async () => {
    const namespace = await cluster.namespace();
    const reasons = async () => {
      const { report } = await cluster.kgc(
        "sweep --dry-run -o json --enforce kubernetes --allow-kinds pvc --min-age 1ms",
      );
      return [...new Set(report.findings.map(({ reason }) => reason))];
    };
    const ofRelease = (app: string) => ({ app, "app.kubernetes.io/instance": "shop" });
    const templates = ["data", "write-ahead", "audit-log"];
    await leak(namespace, "shop-db", { replicas: 3, templates, labels: ofRelease("shop-db") });
    await leak(namespace, "blog-db", { templates, labels: ofRelease("blog-db") });
    expect(await reasons()).toEqual(["grace"]);

    // As in half a restore: a set that is younger than its claim. It is neither settled nor absent.
    const restored = await createSet(namespace, "mail-queue");
    await deleteSet(restored);
    // Creation times have whole seconds.
    await sleep(1000);
    await createSet(namespace, "mail-queue");
    expect(await reasons()).toEqual(["grace"]);

    // Its name ends as the others' do.
    await leak(namespace, "wiki-db", { labels: ofRelease("wiki-db") });
    expect(await reasons()).toEqual(["no-owner-present"]);

    await createSet(namespace, "settled");
    expect(await reasons()).toEqual(["grace"]);
  });
});

describe("kubernetes.scaled-down-claims", () => {
  const RULE = "kubernetes.scaled-down-claims";
  async function found(namespace: string): Promise<string[]> {
    const { report } = await cluster.kgc(`${DRY_RUN} --only ${RULE} -n ${namespace}`);
    return report.findings.map(({ object }) => object.name).sort();
  }

  test("reports the claims above the replicas with their size, never deletes them, and passes over a set at zero", async () => {
    const namespace = await cluster.namespace();
    await handMade(namespace, "data-db-7");
    const set = await createSet(namespace, "db", { replicas: 3 });
    await scale(set, 2);

    const { report } = await cluster.kgc(`${SWEEP} --enforce kubernetes --allow-kinds pvc -n ${namespace}`);
    expect(report.findings).toMatchObject([
      {
        object: { name: "data-db-2" },
        rule: RULE,
        advisory: true,
        outcome: "none",
        storageBytes: GIB,
        remedy: expect.stringContaining("unless the set will grow again"),
      },
    ]);

    await scale(set, 0);
    expect(await found(namespace)).toEqual([]);
    await deleteSet(set);
    expect(await found(namespace)).toEqual([]);
  });

  test("counts from ordinals.start, and reports the claims below it too", async () => {
    const namespace = await cluster.namespace();
    const set = await createSet(namespace, "db", { replicas: 4, spec: { ordinals: { start: 8 } } });
    expect(await found(namespace)).toEqual([]);
    await cluster.patch(set, { spec: { ordinals: { start: 9 }, replicas: 2 } });
    expect(await found(namespace)).toEqual(["data-db-11", "data-db-8"]);
  });

  test("reports a claim that its set still owns by reference, under whenDeleted: Delete", async () => {
    const namespace = await cluster.namespace();
    const spec = { persistentVolumeClaimRetentionPolicy: { whenDeleted: "Delete" } };
    await scale(await createSet(namespace, "db", { replicas: 2, spec }), 1);
    expect((await cluster.get(claim(namespace, "data-db-1"))).metadata.ownerReferences).toHaveLength(1);
    expect(await found(namespace)).toEqual(["data-db-1"]);
  });

  test("blames no set that only fits the end of the name, and passes over what a second set still takes", async () => {
    const namespace = await cluster.namespace();
    await createSet(namespace, "db");
    await leak(namespace, "blog-db", { replicas: 2 });
    await createSet(namespace, "shop-db", { replicas: 2 });
    await createSet(namespace, "cache", { templates: ["data-shop"] });
    const second = await createSet(namespace, "shop-cache", { replicas: 2 });
    expect(await found(namespace)).toEqual([]);
    await scale(second, 1);
    expect(await found(namespace)).toEqual(["data-shop-cache-1"]);
  });
});

describe("kubernetes.released-volumes", () => {
  const RULE = "kubernetes.released-volumes";

  async function released(phase: string, policy?: string, source?: object) {
    const namespace = await cluster.namespace();
    const volume = await reserve(namespace, "data", policy, source);
    const data = await untilPhase(await handMade(namespace, "data"), "Bound");
    await cluster.delete(data);
    await untilGone(data);
    return { namespace, volume: await untilPhase(volume, phase) };
  }

  test("reports a Released and a Failed volume with size and disk, and never deletes them", async () => {
    const retained = await released("Released");
    // Kubernetes has no way to delete an NFS share.
    const failed = await released("Failed", "Delete", { nfs: { server: "nfs.example.com", path: "/data" } });

    const result = await cluster.kgc(`${SWEEP} --only ${RULE} --enforce kubernetes --allow-kinds pv`);

    const found = { rule: RULE, advisory: true, outcome: "none", storageBytes: 2 * GIB };
    expect(result.finding(retained.volume)).toMatchObject({
      ...found,
      volumeHandle: retained.volume.metadata.name,
      remedy: expect.stringContaining("frees no disk"),
    });
    expect(result.finding(failed.volume)).toMatchObject(found);
  });

  test("reports one whose claim was made again under the same name, until it is reserved for that", async () => {
    const { namespace, volume } = await released("Released");
    await handMade(namespace, "data");
    const finding = async () => (await cluster.kgc(`${DRY_RUN} --only ${RULE}`)).finding(volume);
    expect(await finding()).toMatchObject({ rule: RULE, advisory: true, owners: [{ state: "absent" }] });

    await cluster.patch(volume, { spec: { claimRef: { uid: null } } });
    expect(await finding()).toBeUndefined();
  });

  test("passes over a reservation whose claim is yet to come", async () => {
    const volume = await untilPhase(await reserve("yet-to-come", "data"), "Available");
    expect(verdicts(await cluster.kgc(DRY_RUN))).not.toHaveProperty(
      `PersistentVolume/${volume.metadata.name}`,
    );
  });
});
