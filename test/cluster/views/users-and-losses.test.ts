import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { named, ownerRef, tempDir, uniqueName, useCluster, waitFor } from "../../support/index.ts";

const cluster = useCluster({ controllerManager: true });

// Kubernetes' own collector knows nothing of this link, and so leaves these orphans to kgc.
const config = {
  minAge: "0s",
  rules: [
    {
      id: "tenants",
      action: "delete",
      allowNoOwners: true,
      dependents: { kinds: ["Secret", "ConfigMap", "PersistentVolumeClaim"], selector: "tenant" },
      owner: { kind: "ConfigMap", name: { label: "tenant" } },
    },
  ],
};
const ORPHANED = { labels: { tenant: "left" } };
const MOUNT = "spec.volumes[*].secret.secretName";
const run = (args, options = {}) => cluster.kgc(args, { config, ...options });

/** The table, and the other formats that people read, of one run. */
async function formatsOf(args, options = {}) {
  const folder = tempDir();
  const others = ["markdown", "html", "junit"];
  const files = others.map((format) => `--report ${format}=${join(folder, format)}`).join(" ");
  const { stdout, exitCode } = await run(`${args} ${files}`, options);
  expect(exitCode).toBe(0);
  const texts = [stdout, ...others.map((format) => readFileSync(join(folder, format), "utf8"))];
  return texts.map((text) => text.replaceAll("&#39;", "'"));
}

async function mount(namespace, name, secretName) {
  await waitFor("its account", () => cluster.exists(named("v1", "ServiceAccount", "default", namespace)));
  await cluster.create({
    ...named("v1", "Pod", name, namespace),
    spec: { containers: [{ name: "app", image: "app" }], volumes: [{ name: "v", secret: { secretName } }] },
  });
}

test("a sweep, explain and graph each name the Pod that mounts an orphan, and the field", async () => {
  const namespace = await cluster.namespace();
  await cluster.secret(namespace, "tls", ORPHANED);
  await mount(namespace, "web", "tls");
  const use = `Pod/web in ${namespace}, through ${MOUNT}`;

  for (const text of await formatsOf(`sweep --dry-run -n ${namespace}`)) {
    expect(text).toContain(use);
    expect(text).toContain("--allow-in-use");
    expect(text).not.toContain("web uses it");
  }
  for (const text of await formatsOf(`sweep --dry-run --allow-in-use -n ${namespace}`)) {
    expect(text).toContain(use);
    expect(text).toContain("1 deletion takes what is still in use.");
  }
  expect((await run(`explain secret/tls -n ${namespace}`)).stdout).toContain(`Used by\n  ${use}`);
  const graph = async (format) => (await run(`graph -n ${namespace} -o ${format}`)).stdout;
  expect(await graph("tree")).toContain(
    `Secret/tls [held (protected)] (rule tenants)\n      <= used by Pod/web, through ${MOUNT}`,
  );
  expect(await graph("dot")).toContain(`label="uses, through ${MOUNT}"`);
  expect(await graph("mermaid")).toContain('==>|"uses, through spec.volumes');
});

test("a report names the member of the cascade that is in use", async () => {
  const namespace = await cluster.namespace();
  const parent = await cluster.configMap(namespace, "parent", ORPHANED);
  await cluster.secret(namespace, "child", { ownerReferences: [ownerRef(parent)] });
  await mount(namespace, "web", "child");
  for (const text of await formatsOf(`sweep --dry-run -n ${namespace}`))
    expect(text).toContain(`${MOUNT} (it uses Secret/child in ${namespace}, which would go along)`);
});

test("the plan, the question and the undo command say that a volume's data can't come back", async () => {
  const namespace = await cluster.namespace();
  const volumeName = uniqueName("pv");
  const storage = { accessModes: ["ReadWriteOnce"], storageClassName: "" };
  await cluster.create({
    ...named("v1", "PersistentVolume", volumeName),
    spec: {
      ...storage,
      capacity: { storage: "1Gi" },
      persistentVolumeReclaimPolicy: "Delete",
      csi: { driver: "disks.example.com", volumeHandle: volumeName },
    },
  });
  const claim = named("v1", "PersistentVolumeClaim", "data", namespace);
  await cluster.create({
    ...claim,
    metadata: { ...claim.metadata, ...ORPHANED },
    spec: { ...storage, volumeName, resources: { requests: { storage: "1Gi" } } },
  });
  await waitFor("a bound claim", async () => (await cluster.get(claim)).status.phase === "Bound");
  const sweep = `sweep --allow-kinds pvc -n ${namespace}`;

  for (const text of await formatsOf(`${sweep} --dry-run`)) {
    expect(text).toContain("A sweep would destroy the data of 1 volume, which no backup can bring back.");
    expect(text).toContain(`PersistentVolume/${volumeName}, with PersistentVolumeClaim/data`);
  }
  const swept = await formatsOf(`${sweep} --backup-dir ${tempDir()}`, { terminal: true, input: "y\n" });
  expect(swept[0]).toContain(", and destroy the data of 1 volume for good? [y/N]");
  for (const text of swept) {
    expect(text).toMatch(new RegExp(`Not saved:.*the data of 1 volume \\(${volumeName}\\)`));
    expect(text).not.toMatch(/Backed up\.|To undo( this sweep|:)/);
  }
});

test("the undo command says that an excluded kind was not saved", async () => {
  const namespace = await cluster.namespace();
  const parent = await cluster.configMap(namespace, "parent", ORPHANED);
  const child = await cluster.secret(namespace, "child", { ownerReferences: [ownerRef(parent)] });

  const texts = await formatsOf(
    `sweep --yes -n ${namespace} --exclude-kinds secrets --backup-dir ${tempDir()}`,
  );

  await waitFor("the child to go", async () => !(await cluster.exists(child)));
  expect(texts[0]).toMatch(/To undo part of this sweep:\n {2}kgc restore .*\n {2}Not saved: .*: secrets\.\n/);
  for (const text of texts) {
    expect(text).toMatch(/Not saved:.* could not see: secrets/);
    expect(text).not.toMatch(/Backed up\.|To undo( this sweep|:)/);
  }
});
