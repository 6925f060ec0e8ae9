// How Helm, Flux and Argo CD mark what they apply, and the owners that they keep.
import { gzipSync } from "node:zlib";
import type { Json } from "../../cluster/connection.ts";
import { type KubeObject, named } from "../../cluster/objects.ts";
import { filler } from "../objects.ts";
import type { App } from "./apps.ts";
import { conditions } from "./controllers.ts";

export const FLUX = "flux-system";
export const ARGO_CD = "argocd";
const REPOSITORY = "https://git.example.com/fleet.git";
const REVISION = "5d41402abc4b2a76b9719d911017c592ae0f3b1c";

export const FIELD_MANAGERS = {
  release: "helm",
  Kustomization: "kustomize-controller",
  HelmRelease: "helm-controller",
  Application: "argocd-controller",
} as const;

const groupOf = ({ apiVersion }: KubeObject): string => apiVersion.split("/").at(-2) ?? "";
const versionOf = ({ apiVersion }: KubeObject): string => apiVersion.split("/").at(-1) ?? "";

function marked(object: KubeObject, labels: Json, annotations: Json = {}): KubeObject {
  const { metadata } = object;
  return {
    ...object,
    metadata: {
      ...metadata,
      labels: { ...metadata.labels, ...labels },
      annotations: { ...metadata.annotations, ...annotations },
    },
  };
}

export const ofRelease = (object: KubeObject, name: string, namespace: string): KubeObject =>
  marked(
    object,
    { "app.kubernetes.io/managed-by": "Helm" },
    { "meta.helm.sh/release-name": name, "meta.helm.sh/release-namespace": namespace },
  );

export const ofFlux = (object: KubeObject, controller: "kustomize" | "helm", name: string): KubeObject =>
  marked(object, {
    [`${controller}.toolkit.fluxcd.io/name`]: name,
    [`${controller}.toolkit.fluxcd.io/namespace`]: FLUX,
  });

/** Argo CD applies on the client's side unless it is told otherwise. */
function ofApplication(object: KubeObject, app: string): KubeObject {
  const id = `${app}:${groupOf(object)}/${object.kind}:${app}/${object.metadata.name}`;
  const tracked = marked(object, {}, { "argocd.argoproj.io/tracking-id": id });
  return marked(tracked, {}, { "kubectl.kubernetes.io/last-applied-configuration": JSON.stringify(tracked) });
}

export function asApplied({ name, owner }: App, object: KubeObject): KubeObject {
  if (owner === "Application") return ofApplication(object, name);
  if (owner === "Kustomization") return ofFlux(object, "kustomize", name);
  const released = ofRelease(object, name, name);
  return owner === "HelmRelease" ? ofFlux(released, "helm", name) : released;
}

/** Two revisions. A record holds the chart beside the manifests. */
export function releaseRecords(name: string, namespace: string, objects: KubeObject[]): KubeObject[] {
  const release = btoa(gzipSync(JSON.stringify({ chart: filler(4000), objects })).toString("base64"));
  return ["superseded", "deployed"].map((status, index) => ({
    ...marked(named("v1", "Secret", `sh.helm.release.v1.${name}.v${index + 1}`, namespace), {
      owner: "helm",
      name,
      status,
      version: String(index + 1),
      modifiedAt: "1735689600",
    }),
    type: "helm.sh/release.v1",
    data: { release },
  }));
}

function fluxObject(apiVersion: string, kind: string, name: string, spec: Json, status: Json): KubeObject {
  return {
    apiVersion,
    kind,
    metadata: { name, namespace: FLUX, finalizers: ["finalizers.fluxcd.io"] },
    spec: { interval: "10m", ...spec },
    status: { observedGeneration: 1, conditions: conditions("Ready"), ...status },
  };
}

const SOURCE = { kind: "GitRepository", name: FLUX };

export const gitRepository = (): KubeObject =>
  fluxObject("source.toolkit.fluxcd.io/v1", SOURCE.kind, SOURCE.name, { url: REPOSITORY }, {});

export function kustomization(name: string, objects: KubeObject[]): KubeObject {
  const entries = objects.map((object) => ({
    id: [object.metadata.namespace ?? "", object.metadata.name, groupOf(object), object.kind].join("_"),
    v: versionOf(object),
  }));
  const spec = { path: `./${name}`, prune: true, sourceRef: SOURCE };
  const status = { lastAppliedRevision: `main@sha1:${REVISION}`, inventory: { entries } };
  return fluxObject("kustomize.toolkit.fluxcd.io/v1", "Kustomization", name, spec, status);
}

export function helmRelease(name: string): KubeObject {
  const chart = { spec: { chart: `./${name}`, sourceRef: SOURCE } };
  const spec = { releaseName: name, targetNamespace: name, chart };
  const history = [{ name, namespace: name, version: 2, status: "deployed", chartVersion: "1.4.2" }];
  const status = { storageNamespace: FLUX, history };
  return fluxObject("helm.toolkit.fluxcd.io/v2", "HelmRelease", name, spec, status);
}

export function application(name: string, objects: KubeObject[]): KubeObject {
  const source = { repoURL: REPOSITORY, path: name, targetRevision: "main" };
  const destination = { server: "https://kubernetes.default.svc", namespace: name };
  const resources = objects.map((object) => ({
    group: groupOf(object) || undefined,
    version: versionOf(object),
    kind: object.kind,
    namespace: object.metadata.namespace,
    name: object.metadata.name,
    status: "Synced",
  }));
  const results = resources.map((each) => ({
    ...each,
    message: `${each.name} configured`,
    syncPhase: "Sync",
  }));
  return {
    ...named("argoproj.io/v1alpha1", "Application", name, ARGO_CD),
    spec: { project: "default", source, destination, syncPolicy: { automated: { prune: true } } },
    status: {
      health: { status: "Healthy" },
      sync: { status: "Synced", revision: REVISION, comparedTo: { source, destination } },
      operationState: { phase: "Succeeded", syncResult: { revision: REVISION, source, resources: results } },
      resources,
    },
  };
}
