import { beforeAll, expect, test } from "vitest";
import { danglingRef, fault, named, useCluster } from "../../support/index.ts";
import { DRY_RUN, held, ownedBy, PLANNED, verdicts } from "../sweep/fixtures.ts";
import { podSpec, stage } from "./stage.ts";

// ClusterTrustBundles are served only with these.
const cluster = useCluster({
  apiServerFlags: ["--feature-gates=AllBeta=true", "--runtime-config=api/beta=true"],
});

/** What each field of a PodSpec that may hold a name means, by the end of its path. `null` is no other object. */
const MEANINGS: [RegExp, string | null][] = [
  [/(imagePullSecrets\[\]|[sS]ecretRef|secretKeyRef|sources\[\]\.secret)\.name$|secretName$/, "Secret"],
  [/(configMap|configMapRef|configMapKeyRef)\.name$/, "ConfigMap"],
  [/persistentVolumeClaim\.claimName$|\.dataSource(Ref)?\.name$/, "PersistentVolumeClaim"],
  [/^serviceAccountName$/, "ServiceAccount"],
  [/^subdomain$/, "Service"],
  [/^priorityClassName$/, "PriorityClass"],
  [/^runtimeClassName$/, "RuntimeClass"],
  [/^nodeName$/, "Node"],
  [/glusterfs\.endpoints$/, "Endpoints"],
  [/csi\.driver$/, "CSIDriver"],
  [/clusterTrustBundle\.name$/, "ClusterTrustBundle"],
  [/resourceClaimName$/, "ResourceClaim"],
  [/resourceClaimTemplateName$/, "ResourceClaimTemplate"],
  [/storageClassName$/, "StorageClass"],
  [/volumeAttributesClassName$/, "VolumeAttributesClass"],
  [/volumeClaimTemplate\.spec\.volumeName$/, "PersistentVolume"],
  // The server copies this alias into serviceAccountName.
  [/^serviceAccount$/, null],
  // Parts of the Pod itself, and the metadata of a claim that is yet to be made.
  [
    /(ontainers|env|ports|volumes|volumeMounts|volumeDevices|claims|resourceClaims|httpHeaders|sysctls|options|schedulingGates)\[\]\.name$/,
    null,
  ],
  [
    /(containerName|targetContainerName|fileKeyRef\.volumeName|resourceName)$|volumeClaimTemplate\.metadata\.|^os\.name$/,
    null,
  ],
  // Things outside the API, and a cluster-scoped driver that has no object.
  [
    /^(hostname|schedulerName)$|(signerName|diskName|shareName|datasetName|pdName|storagePolicyName|runAsUserName|gmsaCredentialSpecName|initiatorName)$/,
    null,
  ],
  [/(scaleIO|storageos)\.volumeName$|flexVolume\.driver$/, null],
];
const MAY_BE_A_NAME = /(^|\.)(name|\w+Name|driver|endpoints|subdomain|serviceAccount)$/;

const LEAST: Record<string, [apiVersion: string, fields?: object]> = {
  Secret: ["v1"],
  ConfigMap: ["v1"],
  ServiceAccount: ["v1"],
  Endpoints: ["v1"],
  Node: ["v1"],
  Service: ["v1", { spec: { clusterIP: "None" } }],
  PersistentVolumeClaim: [
    "v1",
    { spec: { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Mi" } } } },
  ],
  PersistentVolume: [
    "v1",
    { spec: { accessModes: ["ReadWriteOnce"], capacity: { storage: "1Mi" }, hostPath: { path: "/data" } } },
  ],
  PriorityClass: ["scheduling.k8s.io/v1", { value: 1 }],
  RuntimeClass: ["node.k8s.io/v1", { handler: "runc" }],
  CSIDriver: ["storage.k8s.io/v1", { spec: {} }],
  StorageClass: ["storage.k8s.io/v1", { provisioner: "disks.example.com" }],
  VolumeAttributesClass: [
    "storage.k8s.io/v1",
    { driverName: "disks.example.com", parameters: { iops: "1" } },
  ],
  ResourceClaim: ["resource.k8s.io/v1", { spec: { devices: {} } }],
  ResourceClaimTemplate: ["resource.k8s.io/v1", { spec: { spec: { devices: {} } } }],
};

let paths: string[];

/** Every text field under a schema, as `volumes[].secret.secretName`. */
function textFields(schemas, schema, path = ""): string[] {
  const ref = schema.$ref ?? schema.allOf?.[0].$ref;
  if (ref !== undefined) return textFields(schemas, schemas[ref.split("/").at(-1)], path);
  if (schema.type === "array") return textFields(schemas, schema.items, `${path}[]`);
  if (schema.type === "string") return [path];
  return Object.entries(schema.properties ?? {}).flatMap(([name, field]) =>
    textFields(schemas, field, path === "" ? name : `${path}.${name}`),
  );
}

const meaningOf = (path: string) => MEANINGS.find(([pattern]) => pattern.test(path))?.[1];
const specWith = (path: string, value: unknown) =>
  path
    .split(".")
    .reduceRight(
      (inner, step) =>
        step.endsWith("[]")
          ? { [step.slice(0, -2)]: [{ name: "part", ...(inner as object) }] }
          : { [step]: inner },
      value,
    );

beforeAll(async () => {
  const { schemas } = (await cluster.call("GET", "/openapi/v3/api/v1")).components;
  paths = textFields(schemas, schemas["io.k8s.api.core.v1.PodSpec"]).filter((path) =>
    MAY_BE_A_NAME.test(path),
  );
});

test("every field of the server's PodSpec that may hold a name has a known meaning", () => {
  expect(paths.filter((path) => meaningOf(path) === undefined)).toEqual([]);
  expect(paths.filter(meaningOf).length).toBeGreaterThan(35);
});

test("each of them that names another object holds that object", async () => {
  const { namespace, make, selected, labels } = await stage(cluster);
  const trustBundle = String(cluster.ca).slice(String(cluster.ca).lastIndexOf("-----BEGIN"));
  const least = { ...LEAST, ClusterTrustBundle: ["certificates.k8s.io/v1beta1", { spec: { trustBundle } }] };
  const expected = {};
  const pods: object[] = [];
  for (const [index, path] of paths.entries()) {
    const kind = meaningOf(path);
    if (!kind) continue;
    const [apiVersion, fields] = least[kind];
    // An older server lacks some kinds.
    if ((await cluster.pathOf(named(apiVersion, kind, "probe")).catch(() => undefined)) === undefined)
      continue;
    const name = `used-${index}`;
    await make(apiVersion, kind, name, { labels, ...ownedBy(danglingRef("v1", "Node")) }, fields);
    expected[name] = `in-use: spec.${path.replaceAll("[]", "[*]")}`;
    pods.push({
      metadata: { namespace, name: `user-${index}`, uid: `uid-${index}` },
      spec: specWith(path, name),
    });
  }
  // A Pod that is valid needs far more than one field, and some fields are behind feature gates.
  await make("v1", "Pod", "real", {}, { spec: podSpec() });
  const proxy = await cluster.proxy();
  proxy.on(
    "GET /pods",
    fault.rewrite((list) => (list.kind === "PodList" ? { ...list, items: pods } : list)),
  );

  const { report } = await proxy.kgc(`${DRY_RUN} ${selected} --allow-kinds pvc,pv,nodes`);

  const found = report.findings.map(({ object, reason, usedBy }) => [
    object.name,
    `${reason}: ${usedBy?.map(({ field }) => field).join()}`,
  ]);
  expect(Object.fromEntries(found)).toEqual(expected);
  expect(Object.keys(expected).length).toBeGreaterThan(35);
});

test("an ephemeral volume names the claim POD-VOLUME", async () => {
  const { claim, pod, dryRun } = await stage(cluster);
  const { spec } = await claim("web-scratch", ownedBy(danglingRef()));
  await claim("scratch", ownedBy(danglingRef()));
  await pod("web", { volumes: [{ name: "scratch", ephemeral: { volumeClaimTemplate: { spec } } }] });

  expect(verdicts(await dryRun("--allow-kinds pvc"))).toEqual({
    "web-scratch": held("in-use"),
    scratch: PLANNED,
  });
});

test("each kind that holds a PodSpec is a user, although it has no Pod", async () => {
  const { make, secret, template, dryRun } = await stage(cluster);
  const selector = (app) => ({ matchLabels: { app } });
  const of = (app, more = {}) => template(app, { imagePullSecrets: [{ name: app }], ...more });
  const workload = (app) => ({ spec: { selector: selector(app), template: of(app) } });
  const job = (app) => ({ spec: { template: of(app, { restartPolicy: "Never" }) } });
  const holders = {
    "v1 Pod": (app) => ({ spec: of(app).spec }),
    "v1 PodTemplate": (app) => ({ template: of(app) }),
    "v1 ReplicationController": (app) => ({ spec: { template: of(app) } }),
    "apps/v1 Deployment": workload,
    "apps/v1 ReplicaSet": workload,
    "apps/v1 StatefulSet": workload,
    "apps/v1 DaemonSet": workload,
    "batch/v1 Job": job,
    "batch/v1 CronJob": (app) => ({ spec: { schedule: "@daily", jobTemplate: job(app) } }),
  };
  const withPodSpecs: string[] = [];
  for (const [group, path] of [
    ["v1", "api/v1"],
    ["apps/v1", "apis/apps/v1"],
    ["batch/v1", "apis/batch/v1"],
  ]) {
    const { schemas } = (await cluster.call("GET", `/openapi/v3/${path}`)).components;
    for (const schema of Object.values<object>(schemas)) {
      const kind = schema["x-kubernetes-group-version-kind"]?.[0].kind;
      if (
        kind &&
        !kind.endsWith("List") &&
        textFields(schemas, schema).some((each) => each.endsWith(".priorityClassName"))
      )
        withPodSpecs.push(`${group} ${kind}`);
    }
  }
  expect(withPodSpecs.sort()).toEqual(Object.keys(holders).sort());
  for (const [type, fields] of Object.entries(holders)) {
    const [apiVersion, kind] = type.split(" ");
    await secret(kind.toLowerCase(), ownedBy(danglingRef()));
    await make(apiVersion, kind, "user", {}, fields(kind.toLowerCase()));
  }

  const { report } = await dryRun();

  expect(report.findings.map(({ reason, usedBy }) => `${reason} ${usedBy?.[0]?.kind}`).sort()).toEqual(
    Object.keys(holders)
      .map((type) => `in-use ${type.split(" ")[1]}`)
      .sort(),
  );
});
