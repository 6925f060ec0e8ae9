import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { Readable } from "node:stream";
import { onTestFinished } from "vitest";
import { stringify } from "yaml";
import { openDump } from "../../../src/snapshot/dump.ts";

const API_VERSIONS = {
  ReplicaSet: "apps/v1",
  Deployment: "apps/v1",
  DaemonSet: "apps/v1",
  ClusterRole: "rbac.authorization.k8s.io/v1",
  ClusterRoleBinding: "rbac.authorization.k8s.io/v1",
  CustomResourceDefinition: "apiextensions.k8s.io/v1",
  Widget: "example.com/v1",
};
const apiVersionOf = (kind) => API_VERSIONS[kind] ?? "v1";

/** `address` is `shop/web`, or `web` for a cluster-scoped object. */
export function object(kind, address, metadata = {}, rest = {}) {
  const [name, namespace] = address.split("/").reverse();
  const own = {
    creationTimestamp: "2020-01-01T00:00:00Z",
    name,
    namespace,
    uid: `${kind}-${namespace}-${name}`,
  };
  return { apiVersion: apiVersionOf(kind), kind, metadata: { ...own, ...metadata }, ...rest };
}

export const ownedBy = (kind, name, uid = `gone-${name}`) => ({
  ownerReferences: [{ apiVersion: apiVersionOf(kind), kind, name, uid }],
});

/** As the API answers. With an empty `kind`, as kubectl prints. */
export const listOf = (kind, ...items) => ({
  apiVersion: apiVersionOf(kind),
  items,
  kind: `${kind}List`,
  metadata: { resourceVersion: "1" },
});

/** Writes text and bytes as they are, and any other value in the format that its name says. */
export function folderOf(files) {
  const folder = mkdtempSync(join(tmpdir(), "kgc-dump-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [path, value] of Object.entries(files)) {
    const isRaw = typeof value === "string" || Buffer.isBuffer(value);
    const format = path.endsWith(".json") ? (each) => JSON.stringify(each, null, 2) : stringify;
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), isRaw ? value : format(value));
  }
  return folder;
}

/** Opens a path, or bytes on standard input. */
export async function opened(input) {
  const isPath = typeof input === "string";
  const dump = await openDump(isPath ? input : "-", Readable.from(isPath ? [] : [input]));
  const { kinds } = await dump.reader.discover();
  const kindOf = (name) => kinds.find(({ kind }) => kind === name);
  return {
    ...dump,
    /** `found`, `absent`, or why neither can be said. */
    async ask(kind, address) {
      const [name, namespace] = address.split("/").reverse();
      const result = await dump.reader.get({ kind: kindOf(kind), namespace, name, detail: "metadata" });
      return result.why ?? result.status;
    },
    async list(kind, query = {}) {
      const names = [];
      const result = await dump.reader.list({ kind: kindOf(kind), detail: "metadata", ...query }, (page) =>
        names.push(...page.map(({ metadata }) => metadata.name)),
      );
      return { ...result, names };
    },
  };
}

export const refusalOf = (input) =>
  opened(input).then(
    () => "it was read",
    (error) => `${error.constructor.name}: ${error.message}`,
  );

const ROOT = "must-gather.local.1/quay-io-image";

export const MUST_GATHER = Object.fromEntries(
  Object.entries({
    "cluster-scoped-resources/core/nodes/one.yaml": object("Node", "one"),
    "cluster-scoped-resources/rbac.authorization.k8s.io/clusterroles/view.yaml": object(
      "ClusterRole",
      "view",
    ),
    "cluster-scoped-resources/core/persistentvolumes.yaml": listOf("PersistentVolume"),
    "namespaces/a/a.yaml": object("Namespace", "a"),
    "namespaces/a/apps/replicasets.yaml": listOf("ReplicaSet", object("ReplicaSet", "a/web")),
    "namespaces/a/core/persistentvolumeclaims.yaml": listOf("PersistentVolumeClaim"),
    "namespaces/a/core/pods.yaml": listOf("Pod", object("Pod", "a/left", ownedBy("ReplicaSet", "old"))),
    "namespaces/a/core/serviceaccounts/robot.yaml": object("ServiceAccount", "a/robot"),
    "namespaces/a/pods/left/app/app/logs/current.log": "started\n",
    "namespaces/b/apps/replicasets.yaml": { ...listOf("ReplicaSet"), items: null },
    "namespaces/c/pods/lone/lone.yaml": object("Pod", "c/lone", ownedBy("ReplicaSet", "unseen")),
    "etcd_info/member_list.json": { members: [{ name: "one" }] },
    "monitoring/alerts.json": "curl: (7) Failed to connect: {\n",
  }).map(([path, value]) => [`${ROOT}/${path}`, value]),
);

export const gathered = (path) => `${ROOT}/${path}`;
