import { expect, test } from "vitest";
import { stringify } from "yaml";
import { kgc, tempDir, tempFile } from "../../support/index.ts";
import { environment, LABEL, object, OWNER, RULE, rulesTest, secretOf, yamlOf } from "./fixtures.ts";

const PASSED = { exitCode: 0, output: expect.stringMatching(/^Passed/) };
const PAIR = [environment("pr-42"), secretOf("pr-42", "keep"), secretOf("pr-41", "delete")];
const config = { rules: [RULE] };
const withOwner = (owner: object, kinds = ["Secret"]) => ({
  rules: [{ ...RULE, dependents: { kinds }, owner: { name: OWNER.name, ...owner } }],
});
const labels = (owner: string) => ({ labels: { [LABEL]: owner } });

test("files, folders and standard input together are one cluster, and the config may lie among them", async () => {
  const folder = tempDir();
  const file = tempFile("kgc.yaml", stringify({ version: 1, ...config }), folder);
  tempFile("README.md", "No manifest", folder);
  tempFile("deep/owned.YML", `---\n# Nothing\n---\n${yamlOf([PAIR[1]])}`, folder);
  const list = tempFile("list.json", JSON.stringify({ apiVersion: "v1", kind: "List", items: [PAIR[2]] }));

  const { stdout } = await kgc(`rules test --config ${file} ${folder} ${list} -`, {
    input: yamlOf([PAIR[0]]),
  });

  expect(stdout).toMatch(/^Passed: 2 expectations/);
});

test("a file as PowerShell saves it gives the same result, also on standard input", async () => {
  const input = Buffer.from(`\ufeff${yamlOf(PAIR).replaceAll("\n", "\r\n")}`, "utf16le");

  for (const path of [tempFile("cases.yaml", input), "-"])
    expect((await kgc(`rules test ${path}`, { config, input })).stdout).toMatch(/^Passed: 2 expectations/);
});

test("the items of a typed list need no kind", async () => {
  const list = {
    apiVersion: "v1",
    kind: "SecretList",
    items: [{ metadata: secretOf("pr-41", "delete").metadata }],
  };

  expect(await rulesTest([list])).toMatchObject(PASSED);
});

test.each([
  ["Environment.preview.example.com"],
  ["environments.preview.example.com"],
  ["environments.v1alpha1.preview.example.com"],
  ["Environment"],
  ["deploy"],
  ["Service.serving.knative.dev"],
  [{ cel: "'Environment' + '.preview.example.com'" }],
])("an owner of the kind %j is absent although no manifest has that kind", async (kind) => {
  expect(await rulesTest([secretOf("pr-41", "delete")], withOwner({ kind }))).toMatchObject(PASSED);
});

test("a lookup and a claim of a kind that no manifest has find nothing", async () => {
  const rule = {
    ...RULE,
    requires: ["Operator.example.com"],
    claimedBy: { kind: "Vault.example.com", names: { field: "spec.secrets" } },
    lookups: { freeze: { kind: "Freeze.example.com", name: "all" } },
    keepIf: "lookups.freeze != null",
  };
  const uses = [{ by: "Runner.example.com", kind: "Secret", names: { field: "spec.secret" } }];

  expect(await rulesTest([secretOf("pr-41", "delete")], { rules: [rule], uses })).toMatchObject(PASSED);
});

test("a cluster-scoped dependent's owner needs no namespace", async () => {
  const role = (name: string, expected: string) =>
    object("rbac.authorization.k8s.io/v1 ClusterRole", name, expected, labels(name));
  const rules = withOwner({ kind: "Tenant.example.com" }, ["clusterroles"]);

  expect(await rulesTest([role("red", "delete")], rules)).toMatchObject(PASSED);
  expect(
    await rulesTest([role("blue", "keep"), object("example.com/v1 Tenant", "blue")], rules),
  ).toMatchObject({ exitCode: 0, output: expect.stringMatching(/^Warnings\n.*No Tenant.*\n\nPassed/) });
});

test("a custom object with no namespace is in the default one, where the rule shows its kind to be namespaced", async () => {
  const widget = (name: string, expected: string) =>
    object("example.com/v1 Widget", name, expected, labels(name));
  const widgets = [object("v1 ConfigMap", "live"), widget("live", "keep"), widget("lost", "delete")];
  const misplaced = [environment("pr-41", { namespace: undefined }), secretOf("pr-41", "delete")];

  expect(await rulesTest(widgets, withOwner({ kind: "ConfigMap" }, ["Widget.example.com"]))).toMatchObject(
    PASSED,
  );
  expect(await rulesTest(misplaced)).toMatchObject(PASSED);
});

test.each(["delete", "keep"])(
  "a kind that is only guessed to be cluster-scoped is named, under %s",
  async (expected) => {
    const objects = [environment("pr-41", { namespace: undefined }), secretOf("pr-41", expected)];

    const { output } = await rulesTest(objects, withOwner({ kind: OWNER.kind }));

    expect(output).toContain(`No ${OWNER.kind} here has a namespace, so that is taken as cluster-scoped.`);
  },
);

test("a lone -n is the namespace of the objects that give none", async () => {
  const objects = [
    object("v1 ConfigMap", "pr-42"),
    secretOf("pr-42", "keep"),
    secretOf("pr-41", "delete", { namespace: undefined }),
  ];

  expect(await rulesTest(objects, withOwner({ kind: "ConfigMap" }), "-n shop")).toMatchObject(PASSED);
});

test("a Namespace exists once an object is in it", async () => {
  const objects = [secretOf("shop", "keep"), secretOf("default", "keep"), secretOf("gone", "delete")];

  expect(await rulesTest(objects, withOwner({ kind: "Namespace" }))).toMatchObject(PASSED);
});

test("an ownerReference finds its owner by name, and UIDs count only where both give one", async () => {
  const child = (name: string, expected: string, owner: string, uid?: string, type = "v1 ConfigMap") => {
    const [apiVersion, kind] = type.split(" ");
    return object("v1 Secret", name, expected, { ownerReferences: [{ apiVersion, kind, name: owner, uid }] });
  };
  const objects = [
    object("v1 ConfigMap", "plain"),
    object("v1 ConfigMap", "exact", undefined, { uid: "1" }),
    object("v1 ConfigMap", "elsewhere", undefined, { namespace: "other" }),
    child("by-name", "keep", "plain"),
    child("placeholder", "keep", "plain", "0000"),
    child("by-name-too", "keep", "exact"),
    child("replaced", "delete", "exact", "2"),
    child("out-of-reach", "delete", "elsewhere"),
    child("custom", "delete", "gone", undefined, "example.com/v1beta1 Widget"),
  ];

  expect(await rulesTest(objects, {}, "--enforce replaced-owners")).toMatchObject({ exitCode: 0 });
  expect((await rulesTest(objects, {})).output).toMatch(/Failed: 1 of 6.*\n +WRONG +Secret\/replaced/);
});

test("a rule sees a Secret as the server stores it", async () => {
  const keepIf =
    "object.type == 'Opaque' && object.data == {'a': 'bmV3', 'b': 'Yg=='} && !has(object.stringData) && !has(object.immutable)";
  const fields = { data: { a: "b2xk", b: "Yg==" }, stringData: { a: "new" }, immutable: null };

  const { output } = await rulesTest([secretOf("pr-41", "keep", {}, fields)], {
    rules: [{ ...RULE, keepIf }],
  });

  expect(output).toMatch(/^Passed.*\n.*keepIf holds/);
});

const beside = (other: unknown) => [secretOf("pr-41", "delete"), other];
const annotated = (annotations: object) => beside(secretOf("pr-40", undefined, { annotations }));
const referring = (name: string, uid: string) =>
  object("v1 Secret", name, "keep", {
    ownerReferences: [{ apiVersion: "v1", kind: "ConfigMap", name: "owner", uid }],
  });

test.each([
  ["no annotation", [secretOf("pr-41")], /there is nothing to check/],
  ["an empty file", [], /there is nothing to check/],
  [
    "a misspelt value",
    beside(secretOf("pr-40", "deleted")),
    /document 2 .* neither delete nor keep. Did you mean "delete"\?/,
  ],
  ["a value in another case", beside(secretOf("pr-40", "Keep")), /Did you mean "keep"\?/],
  ["no value", annotated({ "kgc/expect": null }), /neither delete nor keep/],
  ...["kgc/expected", "kgc/Expect", "kgc.io/expect", "kgc/except", "kgc/expect:keep", "expect"].map(
    (key) =>
      [`the key ${key}`, annotated({ [key]: "keep" }), /has the annotation .* Write kgc\/expect/] as const,
  ),
  [
    "a label",
    beside(secretOf("pr-40", undefined, { labels: { "kgc/expect": "keep" } })),
    /in metadata.labels/,
  ],
  ["wrong indentation", beside(secretOf("pr-40", undefined, { "kgc/expect": "keep" })), /in metadata\. /],
  [
    "a Pod template",
    beside(
      object(
        "apps/v1 Deployment",
        "web",
        undefined,
        {},
        { spec: { template: object("v1 Pod", "web", "keep") } },
      ),
    ),
    /in spec.template.metadata.annotations/,
  ],
  [
    "a List",
    beside({ ...object("v1 List", "all", "keep"), items: [] }),
    /an object's own metadata.annotations/,
  ],
  [
    "a duplicate",
    beside(secretOf("pr-41", "keep")),
    /Secret shop\/pr-41-db is in .*document 1, and again in .*document 2/,
  ],
  [
    "a duplicate by default",
    [object("v1 Secret", "a", "keep"), object("v1 Secret", "a", "keep", { namespace: "default" })],
    /again in/,
  ],
  ["a kind in the wrong group", beside(object("v1 Deployment", "web")), /Did you mean Deployment.apps\?/],
  ["a kind in the wrong case", beside(object("v1 secret", "a", "keep")), /Did you mean Secret\?/],
  ["a kind that no sweep reads", beside(object("events.k8s.io/v1 Event", "a", "keep")), /can't be checked/],
  ["no kind", beside({ metadata: { name: "a" } }), /document 2 lacks a valid apiVersion or kind/],
  [
    "no name",
    beside({ apiVersion: "v1", kind: "Pod", metadata: { generateName: "a-" } }),
    /needs a metadata.name/,
  ],
  ["plain text", beside("hello"), /document 2 is not a Kubernetes object/],
  [
    "a number for a label",
    beside(secretOf("a", "keep", { labels: { pr: 41 } })),
    /"pr", whose value is not a string/,
  ],
  ["a label that is too long", beside(secretOf("a".repeat(64), "keep")), /the API server refuses/],
  [
    "a number in stringData",
    beside(secretOf("a", "keep", {}, { stringData: { pin: 1 } })),
    /not a map of strings/,
  ],
  [
    "a bad time",
    beside(secretOf("a", "keep", { creationTimestamp: "yesterday" })),
    /creationTimestamp that is not a time/,
  ],
  [
    "half a reference",
    beside(secretOf("a", "keep", { ownerReferences: [{ name: "b" }] })),
    /ownerReference that lacks/,
  ],
  [
    "two UIDs for one owner",
    [object("v1 ConfigMap", "owner"), referring("a", "1"), referring("b", "2")],
    /Give that owner a metadata.uid/,
  ],
] as const)("%s is a usage error", async (_, objects, message) => {
  expect(await rulesTest(objects)).toMatchObject({ exitCode: 2, output: expect.stringMatching(message) });
});

test.each([
  ["missing.yaml", /missing.yaml: there is no such file/],
  [".", /holds no .yaml/],
  ["-", /standard input is empty/],
])("%s beside a good file is a usage error", async (path, message) => {
  const result = await kgc(`rules test ${tempFile("cases.yaml", yamlOf(PAIR))} ${path}`, { config });

  expect(result).toMatchObject({ exitCode: 2, stdout: "", stderr: expect.stringMatching(message) });
});

test("a manifest's text can't steer the terminal", async () => {
  const { output } = await rulesTest([object("v1 Secret", "a\u001b[2Jb", "delete")]);

  expect(output).toContain("a\\x1b[2Jb");
  expect(output).not.toContain("\u001b");
});
