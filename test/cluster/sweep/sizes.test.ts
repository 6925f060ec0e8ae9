import { expect, test } from "vitest";
import { kgc, named, tempFile, useCluster, waitFor } from "../../support/index.ts";
import { leaked, stage } from "../uses/stage.ts";
import { DRY_RUN, ownedBy, READ } from "./fixtures.ts";

const cluster = useCluster({ controllerManager: true });

const MI = 2 ** 20;
const claimSpec = (storage: string, more: object = {}) => ({
  spec: {
    accessModes: ["ReadWriteOnce"],
    storageClassName: "none",
    resources: { requests: { storage } },
    ...more,
  },
});

test("an unbound claim has its request, in each form that the server stores", async () => {
  const { make, dryRun } = await stage(cluster);
  const sizes = { a: "1.5Gi", b: "500M", c: "1e9", d: "1.2Gi" };
  for (const [name, size] of Object.entries(sizes))
    await make("v1", "PersistentVolumeClaim", name, leaked(), claimSpec(size));
  const bytes = [1536 * MI, 5e8, 1e9, Math.ceil(1.2 * 1024 * MI)];

  const { report } = await dryRun();

  expect(report.findings.map(({ storageBytes }) => storageBytes)).toEqual(bytes);
  expect(report.summary).toMatchObject({ protected: 4, storageBytes: bytes.reduce((a, b) => a + b) });
});

test("a bound claim has its volume's capacity, with only a Role too, and the two are one disk", async () => {
  const { namespace, make, labels, selected } = await stage(cluster);
  const metadata = { labels, annotations: { preview: "gone" } };
  const { accessModes, storageClassName } = claimSpec("").spec;
  const volume = await cluster.create({
    ...named("v1", "PersistentVolume", "large"),
    metadata: { name: "large", ...metadata },
    spec: {
      accessModes,
      storageClassName,
      capacity: { storage: "8Mi" },
      nfs: { server: "nas", path: "/db" },
    },
  });
  await waitFor("the volume", async () => (await cluster.get(volume)).status.phase === "Available");
  const claim = await make(
    "v1",
    "PersistentVolumeClaim",
    "data",
    metadata,
    claimSpec("1Mi", { volumeName: "large" }),
  );
  await waitFor("the binding", async () => (await cluster.get(claim)).status.phase === "Bound");
  const rule = {
    id: "previews",
    dependents: { kinds: ["PersistentVolumeClaim", "PersistentVolume"] },
    owner: { kind: "ConfigMap", name: { annotation: "preview" }, namespace },
  };
  const config = { rules: [rule] };
  const dump = tempFile("dump.json", await cluster.kubectl(["get", "pv,pvc,cm,ns", "-A", "-o", "json"]));
  const { kubeconfig } = await cluster.user([{ namespace, apiGroups: ["*"], resources: ["*"], verbs: READ }]);

  for (const result of [
    await cluster.kgc(`${DRY_RUN} ${selected}`, { config }),
    await kgc(`${DRY_RUN} ${selected} --from ${dump}`, { config }),
  ]) {
    expect(result.finding(claim)?.storageBytes).toBe(8 * MI);
    expect(result.finding(volume)).toMatchObject({ storageBytes: 8 * MI, volumeHandle: "nas:/db" });
    expect(result.report.summary.storageBytes).toBe(8 * MI);
  }
  const narrow = await cluster.kgc(`${DRY_RUN} -n ${namespace}`, { config, kubeconfig });
  expect(narrow.finding(claim)?.storageBytes).toBe(8 * MI);
  expect(narrow.report.warnings.join()).not.toContain("sizes");
});

test("an orphan holds its cascade's disks, whether it is held, explained or already deleted", async () => {
  const { namespace, configMap, bound, gone, dryRun, sweep } = await stage(cluster);
  const orphan = await configMap("orphan", leaked());
  const { claim } = await bound("destroyed", "Delete", ownedBy(orphan));
  await bound("retained", "Retain", ownedBy(orphan));
  await bound("healthy", "Delete");

  expect((await dryRun()).finding(orphan)).toMatchObject({
    reason: "cascade-protected",
    storageBytes: 2 * MI,
  });
  const explained = await cluster.kgc(`explain cm/orphan -n ${namespace} -o json`);
  expect(JSON.parse(explained.stdout).finding.storageBytes).toBe(2 * MI);

  const swept = await sweep("--allow-kinds pvc");
  await gone(claim);
  expect(swept.finding(orphan)).toMatchObject({ outcome: "deleted", storageBytes: 2 * MI });
  expect(swept.report.summary.storageBytes).toBe(2 * MI);
});

test("an advisory finding has a size, which the summary counts", async () => {
  const { bound, dryRun } = await stage(cluster);
  const { claim } = await bound("data", "Delete", { annotations: { preview: "gone" } });
  const rule = {
    id: "previews",
    action: "advisory",
    allowKinds: ["PersistentVolumeClaim"],
    dependents: { kinds: ["PersistentVolumeClaim"] },
    owner: { kind: "ConfigMap", name: { annotation: "preview" } },
  };

  const result = await dryRun("", { rules: [rule] });

  expect(result.finding(claim)).toMatchObject({ advisory: true, storageBytes: MI });
  expect(result.report.summary.storageBytes).toBe(MI);
});
