import { describe, expect, test } from "vitest";
import { namedBy, type Manifest } from "./use-fixtures.ts";

const BARE = { containers: [{ name: "app", image: "app:1" }] };
const at = (path: string, value: unknown) =>
  path.split(".").reduceRight((inner, key) => ({ [key]: inner }), value) as Manifest;

describe.each([
  ["Pod", "spec"],
  ["Job.batch", "spec.template.spec"],
  ["Deployment.apps", "spec.template.spec"],
  ["ReplicaSet.apps", "spec.template.spec"],
  ["StatefulSet.apps", "spec.template.spec"],
  ["DaemonSet.apps", "spec.template.spec"],
  ["ReplicationController", "spec.template.spec"],
  ["Rollout.argoproj.io", "spec.template.spec"],
  ["Service.serving.knative.dev", "spec.template.spec"],
  ["DeploymentConfig.apps.openshift.io", "spec.template.spec"],
  ["CronJob.batch", "spec.jobTemplate.spec.template.spec"],
  ["PodTemplate", "template.spec"],
])("a %s", (kind, path) => {
  test("uses what its PodSpec names", () => {
    const spec = { ...BARE, serviceAccountName: "runner", imagePullSecrets: [{ name: "pull" }] };
    expect(namedBy(kind, at(path, spec))).toEqual([
      `Secret shop/pull by ${path}.imagePullSecrets[*].name`,
      `ServiceAccount shop/runner by ${path}.serviceAccountName`,
    ]);
  });

  test("with a bare PodSpec uses only the default account", () => {
    expect(namedBy(kind, at(path, BARE))).toEqual([
      `ServiceAccount shop/default by ${path}.serviceAccountName`,
    ]);
  });
});

describe("a Pod's Node", () => {
  const nodesOf = (metadata: object, phase = "Running") =>
    namedBy("Pod", { metadata, spec: { ...BARE, nodeName: "worker" }, status: { phase } }).filter((line) =>
      line.startsWith("Node "),
    );
  const under = (apiVersion: string, kind: string) => ({
    ownerReferences: [{ apiVersion, kind, name: "owner", uid: "1", controller: true }],
  });

  test.each([
    ["no owner", {}],
    ["a ReplicaSet", under("apps/v1", "ReplicaSet")],
    ["some annotation", { annotations: { "kubernetes.io/config.source": "api" } }],
  ])("is used by a Pod with %s", (_, metadata) => {
    expect(nodesOf(metadata)).toEqual(["Node worker by spec.nodeName"]);
  });

  test.each([
    ["a DaemonSet's Pod", under("apps/v1", "DaemonSet"), "Running"],
    [
      "a mirror Pod",
      { ...under("v1", "Node"), annotations: { "kubernetes.io/config.mirror": "0f3a" } },
      "Running",
    ],
    ["a finished Pod", {}, "Succeeded"],
  ])("is not used by %s", (_, metadata, phase) => {
    expect(nodesOf(metadata, phase)).toEqual([]);
  });

  test("is all that a DaemonSet's Pod does without", () => {
    const spec = { ...BARE, nodeName: "worker", serviceAccountName: "agent" };
    expect(namedBy("Pod", { metadata: under("apps/v1", "DaemonSet"), spec })).toEqual([
      "ServiceAccount shop/agent by spec.serviceAccountName",
    ]);
  });
});

describe("a Pod with claims", () => {
  const volumes = [
    { name: "data", persistentVolumeClaim: { claimName: "db" } },
    { name: "scratch", ephemeral: { volumeClaimTemplate: { spec: { accessModes: ["ReadWriteOnce"] } } } },
    { name: "tmp", emptyDir: {} },
  ];
  const resourceClaimStatuses = [{ name: "gpu", resourceClaimName: "web-gpu-x7k2p" }];
  const inPhase = (phase: string) => [
    ...new Set(namedBy("Pod", { spec: { ...BARE, volumes }, status: { phase, resourceClaimStatuses } })),
  ];
  const CLAIMS = [
    "PersistentVolumeClaim shop/db by spec.volumes[*].persistentVolumeClaim.claimName",
    "PersistentVolumeClaim shop/web-scratch by spec.volumes[*].ephemeral",
  ];

  test.each(["Pending", "Running", "Unknown"])("uses those that were made for it too while %s", (phase) => {
    expect(inPhase(phase)).toEqual([
      ...CLAIMS,
      "ResourceClaim.resource.k8s.io shop/web-gpu-x7k2p by status.resourceClaimStatuses[*].resourceClaimName",
      "ServiceAccount shop/default by spec.serviceAccountName",
    ]);
  });

  test.each(["Succeeded", "Failed"])("uses only its volumes' claims once it has %s", (phase) => {
    expect(inPhase(phase)).toEqual(CLAIMS);
  });
});

test.each([
  ["Complete", "True", false],
  ["Failed", "True", false],
  ["Complete", "False", true],
  ["Suspended", "True", true],
  ["FailureTarget", "True", true],
])("a Job with the condition %s=%s uses its template: %s", (type, status, isUser) => {
  const job = { ...at("spec.template.spec", BARE), status: { conditions: [{ type, status }] } };
  expect(namedBy("Job.batch", job)).toEqual(
    isUser ? ["ServiceAccount shop/default by spec.template.spec.serviceAccountName"] : [],
  );
});
