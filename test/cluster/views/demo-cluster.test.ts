import { readFileSync } from "node:fs";
import { beforeAll, describe, expect, test } from "vitest";
import { parse } from "yaml";
import { CONFIG_FILE, DUMP_FILE, isUninstalled, scene, stage } from "../../../scripts/demo/scene.ts";
import { kgc, tempFile, useCluster } from "../../support/index.ts";

const cluster = useCluster({ controllerManager: true });
const config = readFileSync(CONFIG_FILE, "utf8");
const KINDS =
  "namespaces,deployments,statefulsets,controllerrevisions,replicasets,pods,services,configmaps,secrets,pvc,pv,previews,validatingwebhookconfigurations";
/** The uninstalled Namespace is stuck, and so is still there. */
const remaining = () => scene().filter((object) => !isUninstalled(object) || object.kind === "Namespace");

const nameOf = ({ kind, namespace, name }) => `${kind} ${namespace}/${name}`;
const rulings = ({ findings }) =>
  Object.fromEntries(findings.map((f) => [nameOf(f.object), `${f.decision} ${f.reason} ${f.rule}`]));
const run = (args) => cluster.kgc(args, { config });
const json = async (args) => JSON.parse((await run(`${args} -o json`)).stdout);

let live;
let dumpFile;
beforeAll(async () => {
  await stage(cluster);
  live = await json("sweep --dry-run");
  dumpFile = tempFile(
    "dump.yaml",
    await cluster.kubectl(["get", KINDS, "-A", "--show-managed-fields", "-o", "yaml"]),
  );
});

test("the dry run finds each leak that Kubernetes has left, and holds each near miss", () => {
  expect(live.complete).toBe(true);
  expect(rulings(live)).toEqual({
    "PersistentVolumeClaim shop/data-db-0": "protected protected-kind kubernetes.statefulset-claims",
    "PersistentVolumeClaim shop/data-db-1": "protected protected-kind kubernetes.statefulset-claims",
    "ValidatingWebhookConfiguration undefined/ingress": "report advisory kubernetes.webhooks",
    "ReplicaSet shop/cart-5d8f7c": "delete owner-kind-removed removed-kinds",
    "Secret staging/pr-41-db": "delete owner-absent preview-secrets",
    "Secret staging/old-tls": "delete owner-absent reflector.mirrors",
    "ConfigMap shop/search-config": "report advisory helm.releases",
    "Secret staging/pr-37-db": "protected kept preview-secrets",
    "ConfigMap staging/web-config": "unknown owner-elsewhere owner-refs",
  });
  expect(live.summary).toMatchObject({ cascade: 2, storageBytes: 200 * 1024 ** 3 });
  expect(live.stuck.map(({ object }) => object.name).sort()).toEqual(["backups", "legacy"]);
});

describe("--from", () => {
  test.each([
    ["kubectl's dump", () => dumpFile],
    ["the bundled dump", () => DUMP_FILE],
  ])(
    "%s names the same orphans as the live dry run, but can't tell that a kind was removed",
    async (_, file) => {
      const { report } = await kgc(["sweep", "--dry-run", "-o", "json", "--from", file()], { config });
      expect(rulings(report)).toEqual({
        ...rulings(live),
        "ReplicaSet shop/cart-5d8f7c": "unknown owner-unreadable owner-refs",
      });
      expect(report.summary.storageBytes).toBe(live.summary.storageBytes);
    },
  );

  test("the bundled dump holds the scene as it is written, and else only what its workloads made", () => {
    const { items } = parse(readFileSync(DUMP_FILE, "utf8"));
    const id = ({ kind, metadata }) => nameOf({ kind, ...metadata });
    const dumped = new Map(items.map((item) => [id(item), item]));
    for (const object of remaining()) {
      expect(dumped.get(id(object))).toMatchObject(object);
      dumped.delete(id(object));
    }
    expect([...dumped.values()].map(({ kind }) => kind).sort()).toEqual([
      "Namespace",
      "PersistentVolumeClaim",
      "PersistentVolumeClaim",
      ...Array(5).fill("Pod"),
      "ReplicaSet",
      "Service",
    ]);
  });

  test("explain never calls an owner gone on the word of a dump", async () => {
    const { stdout, exitCode } = await kgc(["explain", "secret/pr-41-db", "--from", dumpFile], { config });
    expect(exitCode).toBe(0);
    expect(stdout).toContain("Preview/pr-41 in staging is absent from the dump");
    expect(stdout).toContain("Decision: delete");
    expect(stdout).toContain("Judged from a dump");
    expect(stdout).not.toContain("is gone");
  });

  test.each([
    ["secret/nope", 1, 'the dump holds no Secret named "nope"'],
    ["job/nightly", 2, 'the dump holds no kind "job"'],
  ])("explain %s blames the dump, not the cluster", async (focus, exitCode, message) => {
    const result = await kgc(["explain", focus, "--from", dumpFile]);
    expect(result).toMatchObject({ exitCode, stdout: "", stderr: expect.stringContaining(message) });
  });

  test("graph draws the same edges from a dump as from the cluster", async () => {
    const pairs = ({ nodes, edges }) => {
      const names = new Map(nodes.map((node) => [node.id, nameOf(node)]));
      return edges.map(({ owner, dependent }) => `${names.get(owner)} > ${names.get(dependent)}`).sort();
    };
    const input = readFileSync(dumpFile);
    const dumped = JSON.parse(
      (await kgc("graph -n shop,staging --from - -o json", { config, input })).stdout,
    );
    expect(dumped.source).toBe("dump");
    expect(pairs(dumped)).toContain("Rollout shop/cart > ReplicaSet shop/cart-5d8f7c");
    expect(pairs(dumped)).toEqual(pairs(await json("graph -n shop,staging")));
  });
});

test("explain agrees with sweep on every object", { timeout: 600_000 }, async () => {
  const pods = await cluster.list("v1", "Pod");
  const replicaSets = await cluster.list("apps/v1", "ReplicaSet");
  const claims = await cluster.list("v1", "PersistentVolumeClaim");
  const objects = new Map(
    [...remaining(), ...claims, ...pods, ...replicaSets].map(({ kind, metadata }) => [
      nameOf({ kind, ...metadata }),
      { kind, ...metadata },
    ]),
  );
  expect(objects.size).toBe(remaining().length + 8);
  for (const [id, { kind, namespace, name }] of objects) {
    const explanation = await json(`explain ${kind}/${name}${namespace ? ` -n ${namespace}` : ""}`);
    const finding = live.findings.find(({ object }) => nameOf(object) === id);
    expect(nameOf(explanation.object)).toBe(id);
    expect(explanation.finding, id).toEqual(finding);
    expect(explanation.verdict.startsWith("A sweep would delete it"), id).toBe(
      finding?.decision === "delete",
    );
    if (finding?.decision === "protected")
      expect(explanation.guards.find(({ holds }) => holds).guard).toBe(finding.reason);
  }
});
