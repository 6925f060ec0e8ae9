// The far cluster's CRDs: those of common add-ons, and then the many of a cloud provider's operator.
import pMap from "p-map";
import type { AdminApi } from "../../cluster/api.ts";
import type { Json } from "../../cluster/connection.ts";
import type { KubeObject } from "../../cluster/objects.ts";
import { waitFor } from "../../cluster/wait.ts";

interface CustomKind {
  readonly apiVersion: string;
  readonly kind: string;
  readonly isClusterScoped: boolean;
}

/** A star marks a cluster-scoped kind. */
const ADD_ONS = {
  "kustomize.toolkit.fluxcd.io/v1": "Kustomization",
  "helm.toolkit.fluxcd.io/v2": "HelmRelease",
  "source.toolkit.fluxcd.io/v1": "GitRepository HelmRepository HelmChart OCIRepository Bucket",
  "argoproj.io/v1alpha1": "Application ApplicationSet AppProject",
  "cert-manager.io/v1": "Certificate CertificateRequest Issuer *ClusterIssuer",
  "monitoring.coreos.com/v1": "Prometheus Alertmanager ServiceMonitor PodMonitor PrometheusRule Probe",
};

const PROVIDED = "Instance Network Subnet Volume Snapshot Key Queue Topic Table Account Zone".split(" ");

const pluralOf = (kind: string): string =>
  `${kind.toLowerCase().replace(/ory$/, "orie").replace(/s$/, "se")}s`;

function customKinds(count: number): CustomKind[] {
  const kinds = Object.entries(ADD_ONS).flatMap(([apiVersion, names]) =>
    names.split(" ").map((name) => ({
      apiVersion,
      kind: name.replace("*", ""),
      isClusterScoped: name.startsWith("*"),
    })),
  );
  for (let number = 0; kinds.length < count; number++) {
    const service = Math.floor(number / PROVIDED.length);
    kinds.push({
      apiVersion: `service${service}.cloud.example.com/v1beta1`,
      kind: `Service${service}${PROVIDED[number % PROVIDED.length]}`,
      isClusterScoped: number % 4 === 3,
    });
  }
  return kinds;
}

function definitionOf({ apiVersion, kind, isClusterScoped }: CustomKind): KubeObject {
  const [group, version] = apiVersion.split("/");
  const schema = { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } };
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: {
      name: `${pluralOf(kind)}.${group}`,
      annotations: { "controller-gen.kubebuilder.io/version": "v0.18.0" },
    },
    spec: {
      group,
      scope: isClusterScoped ? "Cluster" : "Namespaced",
      names: { kind, plural: pluralOf(kind) },
      versions: [{ name: version, served: true, storage: true, schema, subresources: { status: {} } }],
    },
  };
}

export async function installCrds(api: AdminApi, count: number): Promise<void> {
  await pMap(customKinds(count), (each) => api.create(definitionOf(each)), { concurrency: 8 });
  await crdsServed(api, count);
}

/** Waits for discovery, then lists each kind: the server makes a kind's storage at its first request. */
export async function crdsServed(api: AdminApi, count: number): Promise<void> {
  const paths = customKinds(count).map(({ apiVersion, kind }) => `/apis/${apiVersion}/${pluralOf(kind)}`);
  const accept = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList,application/json";
  await waitFor("the CRDs to be discovered", async () => {
    const { items } = await api.call("GET", "/apis", undefined, { accept });
    // A server without aggregated discovery.
    if (items === undefined) return true;
    const served = new Set(items.flatMap(pathsIn));
    return paths.every((path) => served.has(path));
  });
  const answers = (path: string) => async () => (await api.request("GET", path)).status === 200;
  await pMap(paths, (path) => waitFor(path, answers(path)), { concurrency: 50 });
  api.forgetDiscovery();
}

function pathsIn({ metadata, versions }: Json): string[] {
  return versions.flatMap(({ version, resources = [] }: Json) =>
    resources.map(({ resource }: Json) => `/apis/${metadata.name}/${version}/${resource}`),
  );
}
