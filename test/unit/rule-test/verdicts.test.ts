import { readdirSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import { expect, test } from "vitest";
import { kgc, tempFile } from "../../support/index.ts";
import { CASES, CASES_CONFIG, configFor, PRESET_FIXTURES } from "../../support/rule-fixtures.ts";
import { environment, LABEL, object, OWNER, RULE, rulesTest, secretOf, yamlOf } from "./fixtures.ts";

const passed = (text = "") => ({ exitCode: 0, output: expect.stringContaining(text) });
const failed = (text: string) => ({ exitCode: 3, output: expect.stringContaining(text) });
const withRule = (keys: object, settings: object = {}) => ({ ...settings, rules: [{ ...RULE, ...keys }] });

const FIXTURES = [{ name: "cases", file: CASES }, ...PRESET_FIXTURES];

test.each(FIXTURES)("each expectation of $name holds, and its opposite fails", async ({ name, file }) => {
  const config = name === "cases" ? readFileSync(CASES_CONFIG, "utf8") : await configFor(name);
  const text = readFileSync(file, "utf8");
  const count = text.match(/kgc\/expect:/g)?.length;
  const input = text.replace(/(?<=kgc\/expect: )\w+/g, (word) => (word === "keep" ? "delete" : "keep"));

  const [right, wrong] = await Promise.all([
    kgc(`rules test ${file}`, { config }),
    kgc("rules test -", { config, input }),
  ]);

  const warning = name === "cases" ? "Warnings\n  ! No Team.example.com here has a namespace.*\n\n" : "";
  expect(right).toMatchObject({
    exitCode: 0,
    stdout: expect.stringMatching(`^${warning}Passed: ${count} expectations`),
  });
  expect(wrong).toMatchObject({
    exitCode: 3,
    stdout: expect.stringContaining(`Failed: ${count} of ${count} `),
  });
});

test("every file under fixtures/presets is run", () => {
  const names = PRESET_FIXTURES.map(({ name }) => `${name}.yaml`);
  expect(readdirSync(dirname(PRESET_FIXTURES[0]!.file)).sort()).toEqual(names);
});

test("a pass says why each object goes or stays, and what else would go", async () => {
  const objects = [
    environment("pr-42"),
    secretOf("pr-41", "delete"),
    secretOf("pr-42", "keep"),
    secretOf("pr-40"),
  ];

  expect((await rulesTest(objects)).output.split("\n")).toEqual([
    "Passed: 2 expectations.",
    "  delete  Secret/pr-41-db in shop: the owner is gone (rule previews)",
    "  keep    Secret/pr-42-db in shop: an owner is present",
    "  Also deleted, with no kgc/expect: Secret/pr-40-db in shop",
    "",
  ]);
});

test("a failure has the object's file, and explain's owners, guards and remedy, but no data", async () => {
  const marked = secretOf(
    "pr-41",
    "delete",
    { annotations: { "kgc/keep": "true" } },
    { stringData: { key: "hunter2" } },
  );

  const { exitCode, output, file } = await rulesTest([environment("pr-42"), marked]);

  expect(exitCode).toBe(3);
  expect(output).toContain(
    `${file}, document 2: Secret/pr-41-db in shop has kgc/expect: delete, but it would stay.`,
  );
  expect(output).toMatch(/Environment\/pr-41 in previews .*\(rule previews\)\n +· not in the manifests/);
  expect(output).toContain("HOLDS  kept: it is marked kgc/keep");
  expect(output).toContain("remove kgc/keep from it");
  expect(output).not.toMatch(/hunter2|aHVudGVyMg/);
});

test("a keep that fails in a cascade explains the deletion that takes it along", async () => {
  const ownerReferences = [{ apiVersion: "v1", kind: "Secret", name: "pr-41-db" }];
  const child = object("v1 ConfigMap", "child", "keep", { namespace: "shop", ownerReferences });

  const { exitCode, output } = await rulesTest([secretOf("pr-41"), child]);

  expect(exitCode).toBe(3);
  expect(output).toContain("but a sweep would delete it along with Secret/pr-41-db in shop.");
  expect(output).toContain(
    "A sweep would delete it: its owner Environment.preview.example.com previews/pr-41 is gone",
  );
});

test("age, grace, the limits and no-owner-present hold nothing", async () => {
  const config = withRule(
    { minAge: "30d", grace: "1d" },
    { minAge: "7d", grace: "1h", maxDeletes: 1, batch: 0 },
  );
  const orphans = ["a", "b", "c", "d"].map((name) => secretOf(name, "delete"));

  expect(await rulesTest(orphans, config)).toMatchObject(passed("Passed: 4"));
});

test("a creationTimestamp that is written counts, for the guard and for CEL", async () => {
  const young = (expected: string) =>
    secretOf("new", expected, { creationTimestamp: "2999-01-01T00:00:00Z" });
  const keepIf = "now - timestamp(object.metadata.creationTimestamp) < duration('24h')";

  expect(
    await rulesTest([young("keep"), secretOf("old", "delete", { creationTimestamp: null })]),
  ).toMatchObject(passed("too young"));
  expect(await rulesTest([young("delete")], undefined, "--min-age 0")).toMatchObject(passed());
  expect(await rulesTest([young("keep"), secretOf("old", "delete")], withRule({ keepIf }))).toMatchObject(
    passed("keepIf"),
  );
});

test.each([
  ["an owner's namespace", { owner: { ...OWNER, namespace: "preveiws" } }, 'Did you mean "previews"?'],
  [
    "an owner's kind",
    { owner: { ...OWNER, kind: "Enviroment.preview.example.com" } },
    'Did you mean "Environment.',
  ],
  [
    "an owner's group",
    { owner: { ...OWNER, kind: "Environment.example.org" } },
    'Did you mean "Environment.',
  ],
  ["a built-in kind", { owner: { ...OWNER, kind: "Deploymnet.apps" } }, 'Did you mean "Deployment.apps"?'],
  ["a label's key", { keepIf: "'teir' in object.metadata.labels" }, 'Did you mean "tier"?'],
])("a slip in %s holds the orphan, as in a sweep", async (_, keys, hint) => {
  const orphan = secretOf("pr-41", "delete", { labels: { [LABEL]: "pr-41", tier: "gold" } });

  expect(await rulesTest([environment("pr-42"), orphan], withRule(keys))).toMatchObject(failed(hint));
});

test("a field that a CRD's schema rules out holds the orphan", async () => {
  const openAPIV3Schema = {
    type: "object",
    properties: { spec: { type: "object", properties: { names: {} } } },
  };
  const spec = {
    group: "preview.example.com",
    scope: "Namespaced",
    names: { kind: "Environment", plural: "environments" },
    versions: [{ name: "v1", served: true, schema: { openAPIV3Schema } }],
  };
  const crd = object(
    "apiextensions.k8s.io/v1 CustomResourceDefinition",
    "environments.preview.example.com",
    undefined,
    {},
    { spec },
  );
  const claiming = (field: string) =>
    withRule({ owner: undefined, claimedBy: { kind: OWNER.kind, names: { field } } });
  const objects = [crd, secretOf("pr-41", "delete")];

  expect(await rulesTest(objects, claiming("spec.secrets"))).toMatchObject(
    failed("has no field spec.secrets"),
  );
  expect(await rulesTest(objects, claiming("spec.names"))).toMatchObject(passed());
});

test("the guard flags lift what they lift in a sweep", async () => {
  const user = object(
    "v1 ServiceAccount",
    "app",
    undefined,
    { namespace: "shop" },
    { imagePullSecrets: [{ name: "pr-41-db" }] },
  );
  const objects = [secretOf("pr-41", "delete"), user];

  expect(await rulesTest(objects)).toMatchObject(failed("ServiceAccount/app"));
  expect(await rulesTest(objects, undefined, "--allow-in-use")).toMatchObject(passed());
});

test("a Namespace takes its contents along, once it may go", async () => {
  const config = withRule({ dependents: { kinds: ["Namespace"], selector: LABEL } });
  const objects = [
    object("v1 Namespace", "pr-41", "delete", { labels: { [LABEL]: "pr-41" } }),
    object("v1 ConfigMap", "inside", "delete", { namespace: "pr-41" }),
  ];

  expect(await rulesTest(objects, config)).toMatchObject(failed("Failed: 2 of 2"));
  expect(await rulesTest(objects, config, "--allow-kinds Namespace")).toMatchObject(passed());
});

test("the config's scope holds, also where it names kinds that no manifest has", async () => {
  const scope = {
    namespace: "shop",
    kinds: ["secrets", "Widget.example.com"],
    excludeKinds: ["*.aws.upbound.io", "gadgets.example.com"],
  };
  const objects = [secretOf("pr-41", "delete"), secretOf("pr-40", "keep", { namespace: "other" })];

  expect(await rulesTest(objects, withRule({}, scope))).toMatchObject(passed("left out of the sweep"));
  expect(await rulesTest(objects, withRule({}, scope), "-A")).toMatchObject(failed("Failed: 1 of 2"));
});

test("no rule can read the annotation", async () => {
  const marked = withRule({ dependents: { kinds: ["Secret"], hasAnnotation: "kgc/expect" } });
  const bare = withRule({ keepIf: "has(object.metadata.annotations)" });

  expect(await rulesTest([secretOf("pr-41", "delete")], marked)).toMatchObject(failed("it has no owner"));
  expect(await rulesTest([secretOf("pr-41", "delete")], bare)).toMatchObject(passed());
});

test("--from still takes no manifests, and still knows nothing of a kind that its dump lacks", async () => {
  const sweep = (objects: object[]) =>
    kgc(
      `sweep --dry-run --min-age 0 --enforce previews -o json --from ${tempFile("dump.yaml", yamlOf(objects))}`,
      { config: withRule({}) },
    );

  expect(await sweep([secretOf("pr-41", "delete")])).toMatchObject({ exitCode: 2 });
  expect((await sweep([secretOf("pr-41", "delete", { uid: "1" })])).finding("pr-41-db")?.decision).toBe(
    "unknown",
  );
});

test("only the test of manifests waives a guard, or reads them as a cluster", () => {
  const src = new URL("../../../src/", import.meta.url);
  const filesWith = (pattern: RegExp) =>
    readdirSync(src, { recursive: true, encoding: "utf8" })
      .filter((file) => file.endsWith(".ts") && pattern.test(readFileSync(new URL(file, src), "utf8")))
      .map((file) => file.replaceAll("\\", "/"));

  expect(filesWith(/needsNoPresentOwner:|manifests-reader\.ts/)).toEqual(["cli/rules/job.ts"]);
  expect(filesWith(/\bjobOn\b.*job\.ts"/)).toEqual(["cli/rules/run.ts"]);
});
