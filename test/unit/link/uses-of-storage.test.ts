import { describe, expect, test } from "vitest";
import { namedBy } from "./use-fixtures.ts";

const CLASS = "StorageClass.storage.k8s.io";
const SNAPSHOT = "VolumeSnapshot.snapshot.storage.k8s.io";

describe("a claim", () => {
  const claim = (spec: object, phase?: string) =>
    namedBy("PersistentVolumeClaim", {
      spec: { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } }, ...spec },
      ...(phase && { status: { phase } }),
    });

  test("uses its volume and its classes", () => {
    const spec = { volumeName: "disk", storageClassName: "fast", volumeAttributesClassName: "gold" };
    expect(claim(spec, "Bound")).toEqual([
      "PersistentVolume disk by spec.volumeName",
      `${CLASS} fast by spec.storageClassName`,
      "VolumeAttributesClass.storage.k8s.io gold by spec.volumeAttributesClassName",
    ]);
  });

  test("uses a snapshot in the namespace that it names", () => {
    const dataSourceRef = { kind: "VolumeSnapshot", name: "seed", namespace: "prod" };
    expect(claim({ dataSourceRef }, "Pending")).toEqual([`${SNAPSHOT} prod/seed by spec.dataSourceRef.name`]);
  });

  test("that asks for no class uses none", () => {
    expect(claim({ storageClassName: "" }, "Pending")).toEqual([]);
  });

  describe.each([
    ["PersistentVolumeClaim", { kind: "PersistentVolumeClaim", apiGroup: null, name: "seed" }],
    [SNAPSHOT, { kind: "VolumeSnapshot", apiGroup: "snapshot.storage.k8s.io", name: "seed" }],
  ])("that is made from a %s", (kind, source) => {
    const both = { dataSource: source, dataSourceRef: source };

    test.each(["Pending", "Lost", undefined])("uses it, and no namesake, in the phase %s", (phase) => {
      expect(claim(both, phase)).toEqual([
        `${kind} shop/seed by spec.dataSource.name`,
        `${kind} shop/seed by spec.dataSourceRef.name`,
      ]);
    });

    test.each(["dataSource", "dataSourceRef"])("uses it through %s alone", (field) => {
      expect(claim({ [field]: source }, "Pending")).toEqual([`${kind} shop/seed by spec.${field}.name`]);
    });

    test("no longer uses it once it is bound", () => {
      expect(claim(both, "Bound")).toEqual([]);
    });
  });

  test("that a populator fills uses no claim or snapshot of that name", () => {
    const dataSourceRef = { apiGroup: "example.com", kind: "Import", name: "seed" };
    expect(claim({ dataSourceRef }, "Pending")).toEqual([]);
  });
});

describe("a volume", () => {
  const ref = { name: "key", namespace: "storage" };

  test.each(["controllerPublish", "controllerExpand", "nodeStage", "nodePublish", "nodeExpand"])(
    "uses its CSI driver's Secret for %s",
    (step) => {
      const csi = { driver: "rbd.csi.ceph.com", volumeHandle: "0001", [`${step}SecretRef`]: ref };
      expect(namedBy("PersistentVolume", { spec: { csi } })).toEqual([
        "CSIDriver.storage.k8s.io rbd.csi.ceph.com by spec.csi.driver",
        `Secret storage/key by spec.csi.${step}SecretRef.name`,
      ]);
    },
  );

  test.each(["cephfs", "cinder", "flexVolume", "iscsi", "rbd", "scaleIO", "storageos"])(
    "uses the Secret of %s, in any namespace where it names none",
    (driver) => {
      const volume = (secretRef: object) =>
        namedBy("PersistentVolume", { spec: { [driver]: { secretRef } } });
      expect(volume(ref)).toEqual([`Secret storage/key by spec.${driver}.secretRef.name`]);
      expect(volume({ name: "key" })).toEqual([`Secret */key by spec.${driver}.secretRef.name`]);
    },
  );

  test.each([
    ["storage", "storage"],
    [null, "*"],
  ])("uses the Secret of azureFile with the secretNamespace %s", (secretNamespace, place) => {
    const azureFile = { shareName: "files", secretName: "key", secretNamespace };
    expect(namedBy("PersistentVolume", { spec: { azureFile } })).toEqual([
      `Secret ${place}/key by spec.azureFile.secretName`,
    ]);
  });

  const KEY = "volume.kubernetes.io/provisioner-deletion-secret";
  const annotated = (name: string, namespace: string) =>
    namedBy("PersistentVolume", {
      metadata: { annotations: { [`${KEY}-name`]: name, [`${KEY}-namespace`]: namespace } },
    });

  test("uses the Secret that its provisioner deletes it with", () => {
    expect(annotated("key", "storage")).toEqual([`Secret storage/key by metadata.annotations.${KEY}-name`]);
  });

  test("uses none where its provisioner left those annotations empty", () => {
    expect(annotated("", "")).toEqual([]);
  });
});

describe("a StorageClass", () => {
  const withParameters = (parameters: object) =>
    namedBy(CLASS, { provisioner: "rbd.csi.ceph.com", parameters: { pool: "data", ...parameters } });
  const secretFor = (step: string, name: string, namespace?: string) => ({
    [`csi.storage.k8s.io/${step}-secret-name`]: name,
    ...(namespace && { [`csi.storage.k8s.io/${step}-secret-namespace`]: namespace }),
  });

  test.each([
    "provisioner",
    "controller-publish",
    "controller-expand",
    "node-stage",
    "node-publish",
    "node-expand",
  ])("uses its Secret for %s", (step) => {
    expect(withParameters(secretFor(step, "key", "ceph"))).toEqual(["Secret ceph/key by parameters"]);
  });

  test.each([
    ["csi.storage.k8s.io/secret-name", "csi.storage.k8s.io/secret-namespace"],
    ["csiProvisionerSecretName", "csiProvisionerSecretNamespace"],
    ["secretName", "secretNamespace"],
  ])("uses the Secret in %s", (name, namespace) => {
    expect(withParameters({ [name]: "key", [namespace]: "ceph" })).toEqual(["Secret ceph/key by parameters"]);
  });

  test("keeps each name with its own namespace", () => {
    expect(
      withParameters({
        ...secretFor("provisioner", "admin", "ceph"),
        ...secretFor("node-stage", "user", "nodes"),
      }),
    ).toEqual(["Secret ceph/admin by parameters", "Secret nodes/user by parameters"]);
  });

  test.each(["${pvc.namespace}", "${pv.name}", "team-${pvc.namespace}", undefined])(
    "means every namespace by %s",
    (namespace) => {
      expect(withParameters(secretFor("node-stage", "key", namespace))).toEqual([
        "Secret */key by parameters",
      ]);
    },
  );

  test("uses nothing through its other parameters", () => {
    expect(withParameters({ "csi.storage.k8s.io/fstype": "ext4" })).toEqual([]);
  });
});

test("a StatefulSet uses its Service, and each template's claims and class", () => {
  const volumeClaimTemplates = [
    { metadata: { name: "data" }, spec: { storageClassName: "fast" } },
    { metadata: { name: "logs" }, spec: {} },
  ];
  expect(namedBy("StatefulSet.apps", { spec: { serviceName: "peers", volumeClaimTemplates } })).toEqual([
    "PersistentVolumeClaim shop/data-web-N by spec.volumeClaimTemplates[*].metadata.name",
    "PersistentVolumeClaim shop/logs-web-N by spec.volumeClaimTemplates[*].metadata.name",
    "Service shop/peers by spec.serviceName",
    `${CLASS} fast by spec.volumeClaimTemplates[*].spec.storageClassName`,
  ]);
});
