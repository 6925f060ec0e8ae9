import { beforeAll, describe, expect, test } from "vitest";
import { parse } from "yaml";
import { GUARDS } from "../../../src/decide/decide.ts";
import { danglingRef, fault, named, ownerRef, useCluster, waitFor } from "../../support/index.ts";

const cluster = useCluster();

const config = {
  minAge: "0s",
  rules: [
    {
      id: "tenant-secrets",
      dependents: { kinds: ["Secret"], selector: "tenant" },
      owner: { kind: "ConfigMap", name: { label: "tenant" } },
    },
  ],
};
const run = (args) => cluster.kgc(args, { config });
const json = async (args) => JSON.parse((await run(`${args} -o json`)).stdout);
const owned = (...owners) => ({
  ownerReferences: owners.map((owner) => (owner.metadata ? ownerRef(owner) : owner)),
});

beforeAll(async () => {
  for (const name of ["a", "b", "g", "empty"]) await cluster.namespace(name);
  const gone = (name) => danglingRef("v1", "ConfigMap", name);

  const parent = await cluster.configMap("a", "parent", owned(gone("gone")));
  await cluster.secret("a", "grandchild", owned(await cluster.secret("a", "child", owned(parent))));
  const guarded = await cluster.configMap("a", "guarded", owned(gone("gone")));
  await cluster.secret("a", "precious", { ...owned(guarded), labels: { "kgc/keep": "true" } });
  await cluster.secret("a", "evicted", { labels: { tenant: "left", "kgc/keep": "true" } });
  for (const namespace of ["a", "b"]) await cluster.configMap(namespace, "twin");
  for (const namespace of ["a", "default"]) await cluster.configMap(namespace, "local");
  await cluster.secret("a", "sh.helm.release.v1.app.v1", { labels: { owner: "helm", name: "app" } });
  await cluster.configMap("a", "charted", {
    labels: { "app.kubernetes.io/managed-by": "Helm" },
    annotations: { "meta.helm.sh/release-name": "app", "meta.helm.sh/release-namespace": "a" },
  });

  const [left, right] = [await cluster.configMap("g", "left"), await cluster.configMap("g", "right")];
  await cluster.secret("g", "below", owned(await cluster.secret("g", "shared", owned(left, right))));
  await cluster.secret("g", "sibling", owned(right));
  await cluster.secret("g", "tenant", { labels: { tenant: "left" } });
  await cluster.secret("g", "orphan", owned(gone("gone")));
  await cluster.secret("g", "misled", owned(ownerRef(left, { name: "wrong" })));
  const hen = await cluster.configMap("g", "hen");
  await cluster.patch(hen, { metadata: owned(await cluster.configMap("g", "egg", owned(hen))) });
});

describe("explain", () => {
  test("shows an orphan's owner with its request, each guard, the cascade and what would keep it", async () => {
    const proxy = await cluster.proxy();
    const { stdout, exitCode } = await proxy.kgc("explain cm/parent", { config });
    expect(exitCode).toBe(0);
    for (const phrase of [
      "ConfigMap/gone in a is absent (rule owner-refs)\n    · GET /api/v1/namespaces/a/configmaps/gone: 404 NotFound",
      `pass   ${Object.keys(GUARDS).join(", ")}\n`,
      "takes along: 2 objects\n  Secret/child in a\n  Secret/grandchild in a\n",
      "A sweep would delete it",
      "would have to be marked kgc/keep",
    ]) {
      expect(stdout).toContain(phrase);
    }
    expect(proxy.sent("GET /namespaces/a/configmaps/gone")).not.toHaveLength(0);
    expect(proxy.writes()).toEqual([]);
  });

  test("names what in the cascade holds a deletion", async () => {
    const { guards, finding } = await json("explain cm/guarded");
    expect(finding.reason).toBe("cascade-protected");
    expect(guards.filter(({ holds }) => holds)).toMatchObject([
      { guard: "cascade-protected", message: expect.stringContaining("a/precious") },
    ]);
  });

  test("lists every obstacle where a sweep names the first, and lifting them all makes it due", async () => {
    const rules = { ...config, minAge: "1h" };
    const explain = async (flags) =>
      JSON.parse((await cluster.kgc(`explain secret/evicted -o json ${flags}`, { config: rules })).stdout);
    expect((await explain("")).wouldChange).toEqual([
      expect.stringContaining("remove kgc/keep"),
      expect.stringContaining("lower --min-age"),
      "The sweep would need --enforce tenant-secrets.",
    ]);
    await cluster.patch(named("v1", "Secret", "evicted", "a"), {
      metadata: { labels: { "kgc/keep": null } },
    });
    expect((await explain("--min-age 0 --enforce tenant-secrets")).finding.decision).toBe("delete");
  });

  test.each([
    ["secret/child", "its owner ConfigMap a/parent is present", ["present"]],
    ["secret/tenant", "its owner ConfigMap g/left is present", ["present"]],
    ["cm/charted", "is present", ["present", "absent"]],
    ["ns/b", "it has no owner", []],
  ])("says why the healthy %s stays", async (focus, verdict, states) => {
    const explanation = await json(`explain ${focus}`);
    expect(explanation.finding).toBeUndefined();
    expect(explanation.verdict).toContain(verdict);
    expect(explanation.owners.map(({ state }) => state)).toEqual(states);
  });

  test.each([
    ["--kinds secrets", "leaves it out"],
    ["--only tenant-secrets", "--only leaves its rules out"],
    ["--max-deletes 0", "--max-deletes would refuse the whole sweep"],
  ])("judges as a sweep with %s would", async (flags, verdict) => {
    expect((await json(`explain cm/parent ${flags}`)).verdict).toContain(verdict);
  });

  test("keeps an object whose owner can't be read, and shows the answer", async () => {
    const proxy = await cluster.proxy();
    proxy.on("GET /configmaps/gone", fault.answer(404, "no route"));
    const { stdout } = await proxy.kgc("explain cm/parent", { config });
    expect(stdout).toContain("ConfigMap/gone in a is unknown");
    expect(stdout).toContain("the reply is not about this object");
    expect(stdout).toContain("It stays");
  });

  test("takes KIND NAME, and gives YAML", async () => {
    const { stdout } = await run("explain configmaps twin -n b -o yaml");
    expect(parse(stdout).object).toMatchObject({ kind: "ConfigMap", namespace: "b", name: "twin" });
  });

  test("takes a name that several namespaces hold from the context's", async () => {
    const kubeconfig = cluster.writeKubeconfig({ context: { namespace: "a" } });
    expect((await cluster.kgc("explain cm/local", { kubeconfig })).stdout).toMatch(
      /^ConfigMap\/local in a\n/,
    );
  });

  test.each([
    ["cm/twin", 1, '"twin" is in a, b. Choose one with -n.'],
    ["cm/parent -n b", 1, 'found no ConfigMap named "parent" in b.'],
    ["secret/child --exclude-kinds secrets", 1, 'cannot look for the Secret named "child"'],
    ["secrte/child", 2, 'Did you mean "Secret"?'],
    ["child", 2, "Write KIND/NAME"],
  ])("%s gets a message, and no answer", async (args, exitCode, message) => {
    const result = await cluster.kgc(`explain ${args}`);
    expect(result).toMatchObject({ exitCode, stdout: "", stderr: expect.stringContaining(message) });
  });

  test("does not call an object missing that it may not list", async () => {
    const { kubeconfig } = await cluster.user([{ resources: ["configmaps"], verbs: ["get", "list"] }]);
    const { stderr, exitCode } = await cluster.kgc("explain secret/child -n a", { kubeconfig });
    expect(exitCode).toBe(1);
    expect(stderr).toMatch(/cannot look for the Secret named "child" in a: 403/);
  });
});

describe("graph", () => {
  test("draws the three states, a rule's edge, a shared dependent and a cycle as a tree", async () => {
    const trees = (await run("graph -n g")).stdout.split("\n\n");
    expect(trees.slice(1).sort()).toEqual(
      [
        "ConfigMap/left in g\n├─ Secret/shared\n│  └─ Secret/below\n└─ Secret/tenant (rule tenant-secrets)",
        "ConfigMap/right in g\n├─ Secret/shared (shared)\n└─ Secret/sibling",
        "ConfigMap/gone in g [absent]\n└─ Secret/orphan [orphan, to delete]",
        "ConfigMap/wrong in g [unknown]\n└─ Secret/misled [unknown, so kept]",
        "ConfigMap/hen in g\n└─ ConfigMap/egg\n   └─ ConfigMap/hen (cycle)",
        "10 objects present, 1 absent owner, 1 unknown owner.\n",
      ].sort(),
    );
  });

  test("has the same nodes and edges in JSON, DOT and Mermaid, with a shape for each state", async () => {
    const { nodes, edges } = await json("graph -n g");
    const dot = (await run("graph -n g -o dot")).stdout;
    const mermaid = (await run("graph -n g -o mermaid")).stdout;
    expect([nodes.length, edges.length]).toEqual([12, 9]);
    const numbers = new Map(nodes.map(({ id }, index) => [id, `n${index}`]));
    for (const { owner, dependent, state } of edges) {
      const [from, to] = [numbers.get(owner), numbers.get(dependent)];
      const line = { present: "solid", absent: "dashed", unknown: "dotted" }[state];
      expect(dot).toContain(`  ${from} -> ${to} [style=${line}`);
      expect(mermaid).toMatch(new RegExp(`^  ${from} -\\S+.* ${to}$`, "m"));
    }
    expect(dot.match(/ -> /g)).toHaveLength(9);
    expect(dot).toMatch(/"ConfigMap\/gone".*\(absent\)", shape=octagon/);
    expect(dot).toMatch(/"ConfigMap\/wrong".*\(unknown\)", shape=ellipse/);
    expect(dot).toContain('label="rule tenant-secrets"');
    expect(mermaid).toContain('{{"ConfigMap/gone<br>in g<br>(absent)"}}');
    expect(mermaid).toContain('(["ConfigMap/wrong<br>in g<br>(unknown)"])');
    expect(mermaid).toContain('-->|"rule tenant-secrets"|');
  });

  test.each([
    ["secret/shared", "below left right shared"],
    ["configmap left", "below left right shared tenant"],
    ["cm/egg", "egg hen"],
    ["cm/twin -n b", "twin"],
  ])("around %s shows what is above and below, and who else owns that", async (focus, names) => {
    const { nodes, focus: id } = await json(`graph ${focus}`);
    expect(nodes.map(({ name }) => name).sort()).toEqual(names.split(" "));
    expect(focus).toContain(nodes.find((node) => node.id === id).name);
  });

  test("does not join two objects under an owner that neither names", async () => {
    const namespace = await cluster.namespace();
    for (const name of ["one", "two"]) await cluster.secret(namespace, name, { labels: { tenant: "" } });
    const { edges } = await json(`graph -n ${namespace}`);
    expect(edges.map(({ state }) => state)).toEqual(["unknown", "unknown"]);
    expect(edges[0].owner).not.toBe(edges[1].owner);
  });

  test("says what an owner that is found by selector would have to match", async () => {
    const { stdout } = await run("graph cm/charted");
    expect(stdout).toContain("any ConfigMap in a matching owner=helm,name=app [absent]");
  });

  test("says so when there is nothing to draw", async () => {
    expect((await run("graph -n empty")).stdout).toContain("Nothing that was seen has an owner.");
  });

  test("is marked incomplete when a kind can't be listed", async () => {
    const proxy = await cluster.proxy();
    proxy.on("GET /api/v1/services", fault.answer(403));
    proxy.on("GET /namespaces/g/services", fault.answer(403));
    expect((await proxy.kgc("graph -n g")).stdout).toContain("Incomplete");
  });
});

test.each([
  ["explain cm/parent", "GET /apis"],
  ["explain cm/parent", "GET /api/v1/configmaps"],
  ["explain cm/parent", "GET /namespaces/a/configmaps/gone"],
  ["graph -n a", "GET /namespaces/a/configmaps/gone"],
])("%s gives no answer after a signal during %s", async (args, request) => {
  const proxy = await cluster.proxy();
  proxy.on(request, fault.stall());
  const running = proxy.kgc(args, { config });
  await waitFor(request, () => proxy.sent(request).length > 0);
  running.child.kill("SIGINT");
  const { exitCode, stdout, stderr } = await running;
  expect({ exitCode, stdout }).toEqual({ exitCode: 130, stdout: "" });
  expect(stderr).toContain("stopped before there was an answer");
});

test("a sweep that asks shows what stays once, and afterwards only what became of the plan", async () => {
  const namespace = await cluster.namespace();
  await cluster.secret(namespace, "due", owned(danglingRef()));
  await cluster.secret(namespace, "wanted", { ...owned(danglingRef()), labels: { "kgc/keep": "true" } });
  const { stdout } = await cluster.kgc(`sweep -n ${namespace}`, { config, terminal: true, input: "y\n" });
  const [plan, result] = stdout.split("[y/N]");
  expect(plan).toContain("Secret/wanted");
  expect(result).toContain("Secret/due");
  expect(result).not.toContain("Secret/wanted");
  expect(result).toContain("1 deleted, 1 held");
});
