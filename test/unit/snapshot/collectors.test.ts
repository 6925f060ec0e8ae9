import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { folderOf, gathered, listOf, MUST_GATHER, object, opened, refusalOf } from "./fixtures.ts";

const open = (files) => opened(folderOf(files));
const NO_LIST = /^the dump holds no list of /;
const BROKEN = "apiVersion: v1\nitems:\n- data: hunter2: x\n";

describe("a must-gather", () => {
  test("shows an absence only where it has the kind's list, which may be empty", async () => {
    const dump = await open(MUST_GATHER);
    expect(await dump.ask("ReplicaSet", "a/old")).toBe("absent");
    expect(await dump.ask("ReplicaSet", "b/old")).toBe("absent");
    expect(await dump.ask("PersistentVolume", "old")).toBe("absent");
    expect(await dump.ask("ReplicaSet", "c/old")).toBe(
      'the dump holds no list of replicasets.apps in the namespace "c"',
    );
    expect(await dump.list("ReplicaSet")).toMatchObject({
      status: "failed",
      names: ["web"],
      completeIn: ["a"],
    });
  });

  test.each([
    ["ServiceAccount", "a/robot", "a/other"],
    ["ServiceAccount", "a/robot", "b/robot"],
    ["Pod", "c/lone", "c/other"],
    ["Namespace", "a", "c"],
    ["Node", "one", "two"],
    ["ClusterRole", "view", "edit"],
  ])("shows the %s %s by its own file, and nothing of %s", async (kind, dumped, other) => {
    const dump = await open(MUST_GATHER);
    expect(await dump.ask(kind, dumped)).toBe("found");
    expect(await dump.ask(kind, other)).toMatch(NO_LIST);
  });

  test("takes a List in a namespace's folder for that namespace alone", async () => {
    const dump = await open({
      "namespaces/a/core/serviceaccounts.yaml": listOf("", object("ServiceAccount", "a/robot")),
      "namespaces/b/core/pods.yaml": listOf("", object("Pod", "b/web")),
      "namespaces/c/core/serviceaccounts.yaml": listOf(""),
    });
    expect(await dump.ask("ServiceAccount", "a/other")).toBe("absent");
    expect(await dump.ask("ServiceAccount", "b/other")).toMatch(NO_LIST);
    expect(await dump.ask("ServiceAccount", "c/other")).toBe("absent");
  });

  test("is known by its layout when --from names a folder within it", async () => {
    const dump = await opened(join(folderOf(MUST_GATHER), gathered("namespaces/a/core")));
    expect(await dump.ask("ServiceAccount", "a/other")).toMatch(NO_LIST);
  });

  test("takes the scope of a kind with only empty lists from where they are kept", async () => {
    const dump = await open({ ...MUST_GATHER, "namespaces/a/example.com/widgets.yaml": listOf("Widget") });
    expect(await dump.ask("Widget", "a/old")).toBe("absent");
  });

  test("has its logs and other programs' output counted, and no gap for them", async () => {
    const { warnings, gaps } = await open(MUST_GATHER);
    expect(warnings.join("\n")).toMatch(/This is a must-gather.*\nSkipped 3 files with no objects/);
    expect(gaps).toEqual([]);
  });

  test.each([
    ["doesn't parse", BROKEN, /^at line 3, /],
    ["is empty", "", /^it is empty/],
    ["holds an error", "error: the server is busy\n", /lacks an apiVersion/],
    ["is one page", { ...listOf("ReplicaSet"), metadata: { continue: "hunter2" } }, /one page/],
  ])("loses one kind in one namespace to a list that %s", async (_, content, cause) => {
    const path = gathered("namespaces/b/apps/replicasets.yaml");
    const dump = await open({ ...MUST_GATHER, [path]: content });
    expect(dump.gaps).toEqual([{ what: `the file ${path}`, why: expect.stringMatching(cause) }]);
    expect(JSON.stringify(dump.gaps)).not.toContain("hunter2");
    expect(await dump.ask("ReplicaSet", "b/old")).toBe(`the dump's file ${path} can't be read`);
    expect(await dump.ask("ReplicaSet", "a/old")).toBe("absent");
  });

  test("loses every kind to broken objects outside its layout", async () => {
    const dump = await open({ ...MUST_GATHER, "extra/all.yaml": BROKEN });
    expect(await dump.ask("ReplicaSet", "a/old")).toContain("extra/all.yaml");
  });
});

describe("a support bundle", () => {
  const kindless = ({ metadata, spec }) => ({ metadata, spec });
  const namespaces = [object("Namespace", "a"), object("Namespace", "b")];
  const spec = { group: "example.com", scope: "Cluster", names: { kind: "Mouse", plural: "mice" } };
  const bundle = (more = {}) =>
    open(
      Object.fromEntries(
        Object.entries({
          "namespaces.json": listOf("Namespace", ...namespaces),
          "nodes.json": listOf("Node", object("Node", "one")),
          "custom-resource-definitions.json": {
            metadata: {},
            items: [kindless(object("CustomResourceDefinition", "mice.example.com", {}, { spec }))],
          },
          "custom-resources/widgets.example.com/a.yaml": [object("Widget", "a/one")],
          "pods/a.json": listOf("Pod", object("Pod", "a/web", { labels: { app: "web" } })),
          "pods/b.json": listOf("Pod"),
          "services/a.json": [kindless(object("Service", "a/web"))],
          "services/b.json": [],
          "configmaps/a.json": listOf("ConfigMap"),
          "configmaps-errors.json": { b: "forbidden" },
          "auth-cani-list/a.json": [{ verbs: ["*"] }],
          "resources.json": [{ apiVersion: "v1", kind: "APIResourceList", resources: [] }],
          "../version.yaml": { apiVersion: "troubleshoot.sh/v1beta2", kind: "SupportBundle", spec: {} },
          ...more,
        }).map(([path, value]) => [`bundle/cluster-resources/${path}`, value]),
      ),
    );

  test("is read with the kinds that its paths stand for, and its other files are skipped", async () => {
    const dump = await bundle();
    expect(await dump.ask("CustomResourceDefinition", "mice.example.com")).toBe("found");
    expect(await dump.ask("Service", "a/web")).toBe("found");
    expect(await dump.ask("Service", "b/web")).toBe("absent");
    expect(await dump.ask("Widget", "a/two")).toBe("absent");
    expect(await dump.ask("Widget", "b/two")).toMatch(NO_LIST);
    expect(dump.reader.isNamespaced({ group: "example.com", kind: "Mouse" })).toBe(false);
    expect(dump.warnings.join()).toContain("Skipped 4 files");
    expect(dump.gaps).toEqual([]);
  });

  test("has a whole kind only with its list in each of all the namespaces", async () => {
    const dump = await bundle();
    expect((await dump.list("Pod")).status).toBe("complete");
    expect((await dump.list("ConfigMap")).status).toBe("failed");
    expect(await dump.ask("Namespace", "c")).toBe("absent");
  });

  test.each([
    ["some namespaces", namespaces],
    ["one namespace", namespaces[0]],
  ])("of %s says nothing of the others", async (_, chosen) => {
    const dump = await bundle({ "namespaces.json": chosen });
    expect(await dump.ask("Namespace", "c")).toMatch(NO_LIST);
    expect((await dump.list("Pod")).status).toBe("failed");
  });

  test("takes no list from a plug-in for a whole one", async () => {
    const dump = await bundle({ "../probe/b/found.json": listOf("ConfigMap", object("ConfigMap", "b/one")) });
    expect(await dump.ask("ConfigMap", "b/one")).toBe("found");
    expect(await dump.ask("ConfigMap", "b/two")).toMatch(NO_LIST);
  });

  test("calls nothing absent that a redacted name or label may be", async () => {
    const dump = await bundle({
      "nodes.json": listOf("Node", object("Node", "***HIDDEN***")),
      "pods/b.json": listOf("Pod", object("Pod", "b/web", { labels: { app: "***HIDDEN***", tier: "db" } })),
    });
    expect(await dump.ask("Node", "10.0.0.1")).toContain("redacts");
    expect(await dump.ask("Pod", "a/etcd-***HIDDEN***")).toContain("redacts");
    expect((await dump.list("Pod", { namespace: "b", labelSelector: "app=web" })).why).toContain("redacts");
    expect((await dump.list("Pod", { namespace: "b", labelSelector: "tier=web" })).status).toBe("complete");
    expect(dump.warnings.join()).toContain("***HIDDEN*** is in 2 files");
  });

  test("has a gap where a redactor broke the YAML", async () => {
    const broken = `${stringify([object("Widget", "b/one")])}  ip: ***HIDDEN***\n`;
    const dump = await bundle({ "custom-resources/widgets.example.com/b.yaml": broken });
    expect(dump.gaps).toMatchObject([{ why: expect.stringMatching(/^at line 8, .*redactor/) }]);
    expect(await dump.ask("Widget", "b/one")).toContain("can't be read");
    expect(await dump.ask("Widget", "a/two")).toBe("absent");
  });
});

describe("any other folder", () => {
  const account = object("ServiceAccount", "a/robot");
  const pod = object("Pod", "b/web");
  const lists = { "a/accounts.yaml": listOf("", account), "b/pods.json": listOf("", pod) };

  test("of kubectl's Lists holds each kind in each namespace", async () => {
    const dump = await open(lists);
    expect(await dump.ask("ServiceAccount", "b/robot")).toBe("absent");
    expect((await dump.list("ServiceAccount")).status).toBe("complete");
  });

  test.each([
    ["the API's lists", { "a/sa.json": listOf("ServiceAccount", account), "b/po.json": listOf("Pod", pod) }],
    ["arrays", { "sa/a.json": [account], "po/b.json": [pod] }],
    ["single objects", { "a/sa/robot.yaml": account, "b/po/web.yaml": pod }],
  ])("that files %s by namespace holds a kind only where it has one", async (_, files) => {
    const dump = await open({ ...files, "node.yaml": object("Node", "one") });
    expect(await dump.ask("ServiceAccount", "a/other")).toBe("absent");
    expect(await dump.ask("ServiceAccount", "b/robot")).toMatch(NO_LIST);
    expect(await dump.ask("Node", "two")).toMatch(NO_LIST);
  });

  test("that files lists by namespace holds a kind where its list is empty", async () => {
    const dump = await open({ "b/po.json": listOf("Pod", pod), "b/sa.json": listOf("ServiceAccount") });
    expect(await dump.ask("ServiceAccount", "b/robot")).toBe("absent");
    expect(await dump.ask("ServiceAccount", "a/robot")).toMatch(NO_LIST);
  });

  test("has its files of other things skipped and counted", async () => {
    const dump = await open({
      ...lists,
      "Chart.yaml": { apiVersion: "v2", name: "shop" },
      "kubeconfig.yaml": { apiVersion: "v1", kind: "Config", users: [] },
      "none.json": [],
      "cart.json": { items: ["tea"] },
      "notes.md": "# Notes",
    });
    expect(dump.warnings.join()).toContain("Skipped 5 files");
    expect(dump.gaps).toEqual([]);
    expect(await dump.ask("Pod", "a/web")).toBe("absent");
  });

  test.each([
    ["more.yaml", BROKEN],
    ["more.json", "{{{ hunter2"],
    ["more.yaml", stringify(listOf("", pod)).split("kind: List")[0]],
    ["more.yaml", "apiVersion: v1\ndata:\n  password: hunter2\n"],
    ["more.yaml", Buffer.from([0x61, 0xff, 0xfe, 0x62])],
    ["more.yaml.xz", Buffer.from("fd377a585a00", "hex")],
  ])("calls nothing absent beside a %s that can't be read (%#)", async (name, content) => {
    const dump = await open({ ...lists, "nodes.yaml": listOf("Node"), [name]: content });
    expect(dump.gaps).toMatchObject([{ what: `the file ${name}` }]);
    expect(JSON.stringify(dump.gaps)).not.toContain("hunter2");
    expect(await dump.ask("Pod", "b/web")).toBe("found");
    expect(await dump.ask("Pod", "b/other")).toContain(name);
    expect(await dump.ask("Node", "one")).toContain(name);
  });

  test("loses only their own kinds to objects without a uid", async () => {
    const dump = await open({ ...lists, "web.yaml": object("Pod", "b/new", { uid: undefined }) });
    expect(dump.gaps).toMatchObject([{ why: expect.stringContaining("plain manifest") }]);
    expect(await dump.ask("Pod", "b/new")).toContain("web.yaml");
    expect(await dump.ask("ServiceAccount", "b/robot")).toBe("absent");
  });

  test("has a gap for a dangling link only if that is named like a dump", async () => {
    const folder = folderOf(lists);
    for (const name of ["current.log", "more.yaml"]) symlinkSync("nowhere", join(folder, name));
    expect((await opened(folder)).gaps).toMatchObject([{ what: "the file more.yaml" }]);
  });

  test("may hold gzipped files", async () => {
    const dump = await open({ "pods.json.gz": gzipSync(JSON.stringify(listOf("", pod))) });
    expect(await dump.ask("Pod", "b/web")).toBe("found");
  });

  test("is refused with the cause when no file gives an object", async () => {
    expect(await refusalOf(folderOf({ "all.yaml": BROKEN }))).toMatch(/^UsageError.*all\.yaml: at line 3/);
  });
});
