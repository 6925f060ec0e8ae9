import { beforeAll, describe, expect, test } from "vitest";
import { rulesOut } from "../../../src/model/field-schema.ts";
import { fault, named, useCluster, waitFor } from "../../support/index.ts";
import { CONFIG_MAP, kindOf, open } from "../../unit/kube/fixtures.ts";

const cluster = useCluster();
const readerOf = async ({ kubeconfig } = cluster) => (await open({ kubeconfig })).reader;
const DEPLOYMENT = kindOf("apps", "Deployment");

test("a user with no role reads a built-in kind's schema", async () => {
  const schema = await (await readerOf(await cluster.user([]))).schema(DEPLOYMENT);
  const check = (path: string) => rulesOut(schema, path.split("."));
  expect(check("spec.replcas")).toEqual({ field: "replcas", known: expect.arrayContaining(["replicas"]) });
  expect(check("metadata.lables.app")?.field).toBe("lables");
  expect(check("spec.template.spec.containers.*.imgae")?.known).toContain("image");
  for (const path of [
    "kind",
    "metadata.labels.anything",
    "metadata.managedFields.0.fieldsV1.f:spec",
    "spec.template.spec.containers.0.resources.limits.cpu",
    "spec.template.spec.containers.env.valueFrom.secretKeyRef.name",
  ])
    expect(check(path), path).toBeUndefined();
});

test("system:discovery opens the schemas to every authenticated user", async () => {
  const rbac = (kind) => cluster.get(named("rbac.authorization.k8s.io/v1", kind, "system:discovery"));
  expect((await rbac("ClusterRole")).rules[0].nonResourceURLs).toContain("/openapi/*");
  expect((await rbac("ClusterRoleBinding")).subjects).toMatchObject([{ name: "system:authenticated" }]);
});

test("a group version's document is asked for once", async () => {
  const proxy = await cluster.proxy();
  const reader = await readerOf(proxy);
  const kinds = [DEPLOYMENT, kindOf("apps", "ReplicaSet"), CONFIG_MAP, kindOf("apps", "Missing")];
  const schemas = await Promise.all(kinds.map((kind) => reader.schema(kind)));
  await reader.schema(DEPLOYMENT);
  expect(schemas.map(Boolean)).toEqual([true, true, true, false]);
  expect(proxy.requests.map(({ url }) => url).sort()).toEqual([
    "/openapi/v3/api/v1",
    "/openapi/v3/apis/apps/v1",
  ]);
});

test.each([
  ["403", fault.answer(403)],
  ["a malformed document", fault.answer(200, { components: { schemas: { a: null } } })],
])("there is no schema after %s", async (_name, answer) => {
  const proxy = await cluster.proxy();
  proxy.on(/openapi/, answer);
  expect(await (await readerOf(proxy)).schema(DEPLOYMENT)).toBeUndefined();
});

test.each([
  ["503", fault.answer(503)],
  ["a dropped connection", fault.reset()],
  ["a login page", fault.answer(200, "<html>Sign in</html>")],
])("%s is a failed read, and not the lack of a schema", async (_name, answer) => {
  const proxy = await cluster.proxy();
  proxy.on(/openapi/, answer);
  expect(await (await readerOf(proxy)).schema(DEPLOYMENT)).toContain("/openapi/v3/apis/apps/v1");
});

test("there is no schema for a group that isn't served, or can't be in a path", async () => {
  for (const group of ["unknown.example.com", ".."])
    expect(await (await readerOf()).schema(kindOf(group, "Widget"))).toBeUndefined();
});

describe("a CRD's schema", () => {
  const PRESERVE = { "x-kubernetes-preserve-unknown-fields": true };
  const object = (properties, rest = {}) => ({ type: "object", properties, ...rest });
  const closed = object({ name: { type: "string" } });
  const spec = object({
    closed,
    open: object({ closed }, PRESERVE),
    map: { type: "object", additionalProperties: closed },
    list: { type: "array", items: closed },
    openList: { type: "array", items: closed, ...PRESERVE },
    embedded: object({ closed }, { "x-kubernetes-embedded-resource": true }),
  });
  const kind = kindOf("schema.example.com", "Widget", { versions: ["v2", "v1"] });
  const both = { name: "n", other: "o" };
  let stored;

  beforeAll(async () => {
    const crd = await cluster.crd("schema.example.com/v1", "Widget", { alsoServes: ["v2"] });
    const [v1, v2] = crd.definition.spec.versions;
    const openAPIV3Schema = object({ spec, metadata: closed });
    await cluster.patch(crd.definition, { spec: { versions: [v1, { ...v2, schema: { openAPIV3Schema } }] } });
    const embedded = { apiVersion: "v1", kind: "Pod", metadata: { labels: { a: "b" } }, closed: both };
    const open = { other: "o", closed: both };
    await crd.create(
      { namespace: "default", name: "w", labels: { a: "b" } },
      { spec: { closed: both, open, map: { a: both }, list: [both], openList: [both], embedded, old: "o" } },
    );
    await waitFor("the new schema to be published and in use", async () => {
      stored = await cluster.call("GET", "/apis/schema.example.com/v2/namespaces/default/widgets/w");
      const { body } = await cluster.request("GET", "/openapi/v3/apis/schema.example.com/v2");
      return stored.spec.old === undefined && JSON.stringify(body).includes("openList");
    });
  });

  test.each([
    ["metadata.labels.a", true],
    ["spec.old", false],
    ["spec.closed.name", true],
    ["spec.closed.other", false],
    ["spec.open.other", true],
    ["spec.open.closed.other", false],
    ["spec.map.a.name", true],
    ["spec.map.a.other", false],
    ["spec.list.0.name", true],
    ["spec.list.0.other", false],
    ["spec.openList.0.other", true],
    ["spec.embedded.metadata.labels.a", true],
    ["spec.embedded.closed.other", false],
  ])("has room for %s just if a read in the preferred version keeps it: %s", async (text, isKept) => {
    const path = text.split(".");
    expect(path.reduce((value, key) => value?.[key], stored) !== undefined).toBe(isKept);
    expect(rulesOut(await (await readerOf()).schema(kind), path) === undefined).toBe(isKept);
  });
});
