import { symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { kgc, KGC_BIN, named, tempDir, tempFile } from "../../support/index.ts";

/** A PATH on which `kgc` is the built one, as in the image. */
export function pathWithKgc() {
  const bin = tempDir();
  symlinkSync(KGC_BIN, join(bin, "kgc"));
  return bin + delimiter + process.env.PATH;
}

/** Rewrites the paths under these mounts to where their folders really are. */
function relocator(folders) {
  const mountPaths = new RegExp(`(?<=^|[\\s="',[])(${[...folders.keys()].join("|")})(?=/|$)`, "g");
  return (text) => (folders.size === 0 ? text : text.replace(mountPaths, (path) => folders.get(path)));
}

const holdsSecrets = ({ secret, projected }) => Boolean(secret ?? projected);

/**
 * Stands in for a kubelet: a volume is a folder, and a claim's folder lasts from Pod to Pod.
 * It throws where a Pod would wait for a Secret or its key.
 */
export function kubelet(cluster) {
  const claims = new Map();

  /** A Secret's keys and values, or only those that `items` pick, each under its `path`. */
  async function secretEntries(namespace, { name, optional = false, items = undefined }) {
    const secret = named("v1", "Secret", name, namespace);
    if (optional && !(await cluster.exists(secret))) return [];
    const { data = {} } = await cluster.get(secret);
    return (items ?? Object.keys(data).map((key) => ({ key, path: key }))).flatMap(({ key, path }) => {
      if (key in data) return [[path, Buffer.from(data[key], "base64")]];
      if (optional) return [];
      throw new Error(`the Secret ${namespace}/${name} has no key ${key}`);
    });
  }

  async function mount(namespace, volume, inConfig = (text) => text) {
    const { configMap, secret, projected, persistentVolumeClaim: claim } = volume;
    const folder = tempDir();
    if (configMap) {
      const { data } = await cluster.get(named("v1", "ConfigMap", configMap.name, namespace));
      for (const [name, text] of Object.entries(data)) tempFile(name, inConfig(text), folder);
    }
    const secrets = secret
      ? [{ ...secret, name: secret.secretName }]
      : (projected?.sources.map((source) => source.secret) ?? []);
    for (const each of secrets)
      for (const [path, bytes] of await secretEntries(namespace, each)) tempFile(path, bytes, folder);
    if (!claim) return folder;
    const { uid } = (await cluster.get(named("v1", "PersistentVolumeClaim", claim.claimName, namespace)))
      .metadata;
    if (!claims.has(uid)) claims.set(uid, folder);
    return claims.get(uid);
  }

  async function environmentOf(namespace, { env = [], envFrom = [] }, outside) {
    const entries = [];
    for (const { secretRef, prefix = "" } of envFrom)
      for (const [key, bytes] of await secretEntries(namespace, secretRef))
        entries.push([prefix + key, bytes]);
    for (const { name, value = "", valueFrom } of env) {
      const ref = valueFrom?.secretKeyRef;
      if (!valueFrom) entries.push([name, outside(value)]);
      else
        entries.push(...(await secretEntries(namespace, { ...ref, items: [{ key: ref.key, path: name }] })));
    }
    return Object.fromEntries(entries.map(([name, value]) => [name, String(value)]));
  }

  /** Runs a Job's container with its own command, environment, files and ServiceAccount, and no kubeconfig. */
  return async function run(namespace, job, changeArgs = (args) => args) {
    const { containers, volumes, serviceAccountName } = job.spec.template.spec;
    const [container] = containers;
    const { command, args, volumeMounts } = container;
    const mounts = volumeMounts.map(({ name, mountPath }) => [
      mountPath,
      volumes.find((each) => each.name === name),
    ]);
    const folders = new Map();
    for (const [path, volume] of mounts)
      if (holdsSecrets(volume)) folders.set(path, await mount(namespace, volume));
    // In a config only the Secrets' paths move, since one under /tmp is a test's own file.
    const inConfig = relocator(new Map(folders));
    for (const [path, volume] of mounts)
      if (!holdsSecrets(volume)) folders.set(path, await mount(namespace, volume, inConfig));
    const outside = relocator(folders);

    const account = tempDir();
    const { token } = await cluster.actAs(namespace, serviceAccountName);
    for (const [name, text] of Object.entries({ token, namespace, "ca.crt": cluster.ca }))
      tempFile(name, text, account);
    const { hostname, port } = new URL(cluster.server);
    await cluster.rbacSettled();

    const result = await kgc(changeArgs(args).map(outside), {
      command,
      env: {
        PATH: pathWithKgc(),
        // With a read-only root, there is no temporary folder unless the Pod mounts one.
        TMPDIR: folders.get("/tmp") ?? "/nonexistent",
        KUBERNETES_SERVICE_HOST: hostname,
        KUBERNETES_SERVICE_PORT: port,
        KGC_SERVICE_ACCOUNT_DIR: account,
        ...(await environmentOf(namespace, container, outside)),
      },
    });
    return Object.assign(result, { folders });
  };
}
