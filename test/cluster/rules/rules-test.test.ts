import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { beforeAll, expect, test } from "vitest";
import { parse, parseAllDocuments } from "yaml";
import type { Json } from "../../../scripts/cluster/connection.ts";
import type { KubeObject } from "../../../scripts/cluster/objects.ts";
import { kgc, named, useCluster, waitFor } from "../../support/index.ts";
import { CASES, CASES_CONFIG, configFor, PRESET_FIXTURES } from "../../support/rule-fixtures.ts";

const cluster = useCluster();
const CLUSTER_SCOPED = ["Team", "ClusterProfile", "HNCConfiguration"];
/** The owners' kinds of which no fixture has an object. */
const EMPTY_KINDS = [
  ["ci.example.com/v1", "Pipeline"],
  ["cluster.x-k8s.io/v1beta2", "Cluster"],
  ["hnc.x-k8s.io/v1alpha2", "HierarchyConfiguration"],
];

const objectsIn = (file: string): KubeObject[] =>
  parseAllDocuments(readFileSync(file, "utf8"))
    .map((document): Json => document.toJS())
    .flatMap((each) => each.items ?? each);

async function installKinds(objects: readonly KubeObject[]): Promise<void> {
  const custom = objects.filter(
    ({ apiVersion }) => apiVersion.includes(".") && !apiVersion.includes(".k8s.io/"),
  );
  const types = new Set(
    [...custom.map(({ apiVersion, kind }) => [apiVersion, kind]), ...EMPTY_KINDS].map(String),
  );
  for (const [apiVersion = "", kind = ""] of [...types].map((type) => type.split(",")))
    await cluster.crd(apiVersion, kind, {
      scope: CLUSTER_SCOPED.includes(kind) ? "Cluster" : "Namespaced",
      status: true,
    });
}

/** As the object's controller would: with its owners' UIDs, under its field manager, and with its status. */
async function create(written: KubeObject): Promise<void> {
  const { managedFields, ownerReferences = [], ...metadata } = written.metadata;
  const { namespace } = metadata;
  if (namespace && !(await cluster.exists(named("v1", "Namespace", namespace))))
    await cluster.namespace(namespace);
  for (const reference of ownerReferences) {
    const owner = named(reference.apiVersion, reference.kind, reference.name, namespace);
    reference.uid = (await cluster.exists(owner)) ? (await cluster.get(owner)).metadata.uid : randomUUID();
  }
  const collection = (await cluster.pathOf(written)).replace(/\/[^/]+$/, "");
  const manager = encodeURIComponent(managedFields?.[0].manager ?? "kubectl-create");
  const created = await cluster.call("POST", `${collection}?fieldManager=${manager}`, {
    ...written,
    metadata: { ...metadata, ownerReferences },
  });
  if (written.status && !created.status) await cluster.patch(written, { status: written.status }, "status");
}

const nameOf = ({ kind, metadata }: KubeObject): string =>
  `${kind} ${metadata.namespace ?? ""}/${metadata.name}`;

async function fateOf(object: KubeObject): Promise<string> {
  const { status, body } = await cluster.request("GET", await cluster.pathOf(object));
  return status === 404 || body.metadata.deletionTimestamp ? "delete" : "keep";
}

interface Suite {
  readonly file: string;
  readonly config: object;
  readonly enforce: string;
}

/** How many objects it deleted. The flags waive what a test of manifests does. */
async function sweep({ config, enforce }: Suite): Promise<number> {
  const flags = `--yes --min-age 0 --allow-no-owners --enforce ${enforce} -o json`;
  const { outcomes } = (await cluster.kgc(`sweep ${flags}`, { config })).report.summary;
  return outcomes.deleted + outcomes.terminating;
}

async function expectSameVerdicts(suite: Suite, afterFirstSweep?: () => Promise<void>): Promise<void> {
  const objects = objectsIn(suite.file);
  expect(await kgc(`rules test ${suite.file}`, { config: suite.config })).toMatchObject({ exitCode: 0 });
  for (const object of objects) await create(object);

  expect(await sweep(suite)).toBeGreaterThan(0);
  await afterFirstSweep?.();
  while ((await sweep(suite)) > 0);

  for (const object of objects)
    expect
      .soft(await fateOf(object), nameOf(object))
      .toBe(object.metadata.annotations?.["kgc/expect"] ?? "keep");
}

beforeAll(() => installKinds([CASES, ...PRESET_FIXTURES.map(({ file }) => file)].flatMap(objectsIn)));

test.each(PRESET_FIXTURES)(
  "armed sweeps give the verdicts of kgc rules test on $name",
  async ({ name, file }) => {
    await expectSameVerdicts({ file, config: await configFor(name), enforce: name });
  },
);

test("they do so too for a config's rules, with each guard, cascades and later sweeps", async () => {
  const config = parse(readFileSync(CASES_CONFIG, "utf8"));
  const enforce = config.rules.map(({ id }: Json) => id).join(",");
  const members = ["in-the-cascade", "migrate-script"].map((name) => named("v1", "ConfigMap", name, "shop"));

  // The collector starts late, or it would delete the dangling object before kgc.
  await expectSameVerdicts({ file: CASES, config, enforce }, async () => {
    expect(await cluster.exists(named("v1", "ConfigMap", "dangling", "shop"))).toBe(false);
    await cluster.startControllerManager();
    for (const member of members) await waitFor("the cascade", async () => !(await cluster.exists(member)));
  });
});
