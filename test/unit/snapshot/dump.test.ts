import { mkdir, mkdtemp, rm, symlink, truncate, utimes, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { afterAll, describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { UsageError } from "../../../src/model/errors.ts";
import { kindKey } from "../../../src/model/kind.ts";
import { parseDocuments } from "../../../src/snapshot/documents.ts";
import { openDump } from "../../../src/snapshot/dump.ts";
import { MAX_BYTES, MAX_DEPTH } from "../../../src/snapshot/limits.ts";

const scratch = await mkdtemp(join(tmpdir(), "kgc-dump-"));
afterAll(() => rm(scratch, { recursive: true }));

const CREATED = "2020-01-01T00:00:00Z";
const object = (kind, name, metadata = {}, rest = {}) => ({
  apiVersion: "v1",
  ...rest,
  kind,
  metadata: { creationTimestamp: CREATED, name, namespace: "shop", ...metadata, uid: metadata.uid ?? name },
});
const list = (...items) => ({ apiVersion: "v1", items, kind: "List", metadata: { resourceVersion: "" } });
const yaml = (value) => stringify(value, { aliasDuplicateObjects: false });

const secret = object("Secret", "db", { labels: { app: "shop" } }, { data: { password: "hunter2" } });
const config = object("ConfigMap", "settings", { labels: { app: "shop" } }, { data: { a: 'é "}\\' } });
const clean = yaml(list(secret, config));

const open = (content) => openDump("-", Readable.from([Buffer.from(content)]));
const openPath = (path) => openDump(path, Readable.from([]));

async function load(...items) {
  const { reader, warnings } = await open(JSON.stringify(list(...items)));
  const kinds = Object.fromEntries((await reader.discover()).kinds.map((kind) => [kindKey(kind), kind]));
  return { reader, kinds, warnings };
}

async function everything({ reader }) {
  const objects = [];
  for (const kind of (await reader.discover()).kinds) {
    await reader.list({ kind, detail: "full" }, (page) => objects.push(...page));
  }
  return objects;
}

async function refusal(opening) {
  const error = await opening.catch((caught) => caught);
  expect(error).toBeInstanceOf(UsageError);
  return error.message;
}

describe("gives the clean file's objects for", () => {
  const utf16 = (text) => Buffer.from(text, "utf16le");
  test.each([
    ["a YAML List", clean],
    ["a JSON List", JSON.stringify(list(secret, config), null, 4)],
    ["a JSON array", JSON.stringify([secret, config])],
    [
      "JSON with comments",
      `// from "staging {\n${JSON.stringify([secret, config], null, 2)}`
        .replace('"shop",', '"shop", // ours')
        .replace('"labels"', '/* all */ "labels"'),
    ],
    ["concatenated JSON", `${JSON.stringify(list(secret))}\n\ufeff${JSON.stringify(config)}`],
    [
      "JSON with a comment and trailing commas",
      JSON.stringify([secret, config], null, 2)
        .replace('"labels"', '// ours\n"labels"')
        .replaceAll('"shop"\n', '"shop",\n'),
    ],
    ["JSON lines", `${JSON.stringify(secret)}\r\n${JSON.stringify(config)}\r\n`],
    ["a JSON array with an item on each line", `[\n${JSON.stringify(secret)},\n${JSON.stringify(config)}\n]`],
    [
      "JSON values between comments",
      `${JSON.stringify(secret)} // a\n\ufeff/* b */${JSON.stringify(config)} /* c`,
    ],
    ["JSON between separators", `${JSON.stringify(secret)}\n---\n${JSON.stringify(config)}\n`],
    ["documents, some empty", `---\n# none\n---\n${yaml(secret)}---\n---\n${yaml(config)}...\n`],
    ["Lists appended to one file", yaml(list(secret)) + yaml(list()) + yaml(list(config))],
    ["joined files that each have a BOM", `\ufeff${yaml(list(secret))}\ufeff${yaml(list(config))}`],
    ["joined documents that each have a BOM", `\ufeff---\n${yaml(secret)}\ufeff---\n${yaml(config)}`],
    ["items with a BOM, joined to a List's first lines", clean.replace("items:\n", "items:\n\ufeff")],
    ["a BOM after a separator", `${yaml(secret)}---\n\ufeff${yaml(config)}`],
    ["a BOM and CRLF", `\ufeff${clean.replaceAll("\n", "\r\n")}`],
    ["UTF-16 from PowerShell", utf16(`\ufeff${clean.replaceAll("\n", "\r\n")}`)],
    ["big-endian UTF-16", utf16(`\ufeff${clean}`).swap16()],
    ["UTF-16 with no BOM", utf16(clean)],
    ["big-endian UTF-16 with no BOM", utf16(clean).swap16()],
    ["comments", `# staging\n${clean.replace("items:", "items: # all")}`],
    [
      "anchors and merge keys",
      clean
        .replace("labels:", "labels: &shared")
        .replace("labels:\n        app: shop", "labels: {<<: *shared}"),
    ],
    ["gzip", gzipSync(clean)],
    ["an object dumped twice", yaml(list(secret, config, secret))],
    [
      "a list from the API, whose items have no kind",
      JSON.stringify({ apiVersion: "v1", kind: "SecretList", items: [{ ...secret, kind: undefined }] }) +
        JSON.stringify(config),
    ],
  ])("%s", async (_, content) => {
    expect(await everything(await open(content))).toEqual([secret, config]);
  });

  test("a folder tree with a link loop, and warns of the files that add nothing", async () => {
    const folder = join(scratch, "tree");
    await mkdir(join(folder, "b"), { recursive: true });
    await writeFile(join(folder, "a.YAML"), yaml(secret));
    await writeFile(join(folder, "b/c.json"), JSON.stringify(config));
    await writeFile(join(folder, "failed.yml"), "");
    await writeFile(join(folder, "logs.txt"), "text");
    await symlink(folder, join(folder, "b/loop"));
    const dump = await openPath(folder);
    expect(await everything(dump)).toEqual([secret, config]);
    expect(dump.warnings.join()).toMatch(/filtered.*logs\.txt.*failed\.yml is empty/);
  });
});

describe("refuses, without quoting it,", () => {
  const bomb = Array.from({ length: 12 }, (_, n) => `a${n + 1}: &a${n + 1} [${`*a${n},`.repeat(9)}]`);
  test.each([
    ["a manifest", "apiVersion: v1\nkind: Secret\nmetadata: {name: hunter2}\n", /no metadata\.uid.*manifest/],
    ["a table", "NAME      AGE\nhunter2   3d\n", /not a Kubernetes object/],
    ["a kubeconfig", "apiVersion: v1\nkind: Config\nusers: [hunter2]\n", /lacks an apiVersion, kind or name/],
    ["nothing", "", /holds no objects/],
    ["an empty List", yaml(list()), /holds no objects/],
    ["one page", yaml({ ...list(secret), metadata: { continue: "hunter2" } }), /one page/],
    ["broken YAML", "a: 1\nb: hunter2: x\n", /at line 2, it is neither YAML nor JSON/],
    [
      "broken YAML in an appended List",
      `${clean}${clean}b: hunter2: x\n`,
      `line ${clean.split("\n").length * 2 - 1},`,
    ],
    ["broken YAML after JSON", '{"a": 1}\n---\nkind: A\nb: hunter2: x\n', /at line 4,/],
    ["broken JSON", '{"a": "hunter2" "b"}', /at line 1/],
    ["a word after JSON", `${JSON.stringify(secret)}\n"hunter2"\n`, /at line 2, it is not valid JSON/],
    ["Latin-1", Buffer.from(clean, "latin1"), /not valid UTF-8/],
    [
      "UTF-16 with half a character",
      Buffer.from(`\ufeff${clean}# \ud800\n`, "utf16le"),
      /not valid UTF-16LE/,
    ],
    [
      "UTF-16 with an odd byte",
      Buffer.from(`\ufeff${clean}`, "utf16le").subarray(0, -1),
      /not valid UTF-16LE/,
    ],
    ["an alias without an anchor", "a: *hunter2\n", /alias has no anchor/],
    ["a tag", "a: !hunter2 x\n", /neither YAML nor JSON/],
    ["objects without separators", yaml(secret) + yaml(config), /"---"/],
    ["an alias bomb", `a0: &a0 hunter2\n${bomb.join("\n")}\n`, /aliases stand for more than 5,000,000/],
    ["an alias loop", "a: &a [*a]\n", /nests deeper/],
    ["deep JSON", "[".repeat(100_000) + "]".repeat(100_000), /nests deeper than 200/],
    ["deep YAML", `a: ${"[".repeat(100_000)}`, /nests deeper than 200/],
    ["a label that is no string", yaml(object("Pod", "hunter2", { labels: { a: 1 } })), /metadata\.labels/],
    ["half a reference", yaml(object("Pod", "a", { ownerReferences: [{ name: "hunter2" }] })), /ownerRef/],
    ["a kind of two scopes", yaml(list(secret, object("Secret", "b", { namespace: null }))), /item 2 has no/],
    ["a namespace that can't exist", yaml(object("Pod", "a", { namespace: " shop" })), /metadata\.namespace/],
    ["a code fence", `\`\`\`yaml\n${clean}\`\`\`\n`, /code fence/],
    ["gzip that is cut short", gzipSync(clean).subarray(0, -12), /gzip data is cut short/],
    ["gzip in gzip", gzipSync(gzipSync(clean)), /compressed with gzip twice/],
    ["xz", Buffer.from("fd377a585a000004", "hex"), /compressed with xz.*"xz -dc"/],
    ["zstd", Buffer.from("28b52ffd2400", "hex"), /compressed with zstd.*"zstd -dc"/],
    ["bzip2", "BZh91AY&SY", /compressed with bzip2.*"bzip2 -dc"/],
    ["zip", "PK\x03\x04hunter2", /zip archive.*"unzip"/],
  ])("%s", async (_, content, cause) => {
    const message = await refusal(open(content));
    expect(message).toMatch(cause);
    expect(message).toContain("standard input");
    expect(message).not.toContain("hunter2");
  });

  test.each([
    ["a lost comma", '"hunter2"', '"hunter2" "x": 1'],
    ["a lost quote", '"hunter2"', '"hunter2'],
    ["a stray brace", '"hunter2"', '{{ "hunter2"'],
    ["a bad escape", '"hunter2"', String.raw`"hunter2\q"`],
  ])("%s in the third of several JSON values, by its own line", async (_, sound, broken) => {
    const values = [config, config, secret, config].map((each) => JSON.stringify(list(each), null, 4));
    for (const text of [values.join("\n"), values.join("\n---\n").replaceAll("\n", "\r\n")]) {
      const line = text.slice(0, text.indexOf(sound)).split("\n").length;
      const message = await refusal(open(text.replace(sound, broken)));
      expect(message).toContain(`at line ${line}, it is not valid JSON`);
      expect(message).not.toContain("hunter2");
    }
  });

  test("JSON with a warning of kubectl's in it, by the warning's line", async () => {
    const json = `${JSON.stringify(list(secret), null, 4)}\n`;
    const warning = "Warning: v1 Endpoints is deprecated\n";
    expect(await refusal(open(warning + json))).toContain("at line 1,");
    expect(await refusal(open(json + warning + json))).toContain(`at line ${json.split("\n").length},`);
  });

  test("a List cut anywhere before its last lines", async () => {
    const json = JSON.stringify(list(secret, config), null, 1);
    for (let end = 1; end < json.length; end++) {
      expect(await refusal(open(json.slice(0, end)))).toContain("cut short");
    }
    for (let end = 1; end < clean.indexOf("kind: List") + "kind: List".length; end++) {
      expect(await refusal(open(clean.slice(0, end)))).not.toContain("hunter2");
    }
  });

  test("a missing file, an empty folder and a file over the size limit", async () => {
    expect(await refusal(openPath(join(scratch, "nope")))).toMatch(/nope: ENOENT/);
    expect(await refusal(openPath(await mkdtemp(join(scratch, "empty"))))).toMatch(/no \.yaml/);
    const huge = join(scratch, "huge.yaml");
    await writeFile(huge, "");
    await truncate(huge, MAX_BYTES + 1);
    expect(await refusal(openPath(huge))).toMatch(/huge\.yaml is larger than 500 MB/);
  });
});

test("reads nesting just below the limit in both formats", async () => {
  const spec = JSON.parse(`${'{"a":'.repeat(MAX_DEPTH - 1)}1${"}".repeat(MAX_DEPTH - 1)}`);
  const deep = object("Widget", "deep", {}, { spec });
  for (const text of [yaml(deep), JSON.stringify(deep), `// deep\n${JSON.stringify(deep)}`])
    expect(await everything(await open(text))).toEqual([deep]);
});

test("reads the same values from JSON with a comment as from JSON without", () => {
  const same = (value) => {
    const json = JSON.stringify([value]);
    expect(JSON.stringify(parseDocuments(`// note\n${json}`, "dump"))).toBe(`[${json}]`);
  };
  same(JSON.parse('{"__proto__": {"a": 1}, "b": {"__proto__": "text"}, "url": "https://a/*b*/"}'));
  fc.assert(fc.property(fc.jsonValue({ stringUnit: "binary" }), same), { seed: 5, numRuns: 300 });
});

describe("discovery", () => {
  const definition = (kind, names) =>
    object(
      "CustomResourceDefinition",
      kind,
      { namespace: null },
      {
        apiVersion: "apiextensions.k8s.io/v1",
        spec: {
          group: "example.com",
          scope: "Namespaced",
          names: { kind, ...names },
          versions: [{ name: "v1", served: true }, { name: "v2", served: true }, { name: "v0" }],
        },
      },
    );

  test("takes names from a CRD, then from the built-in kinds, and else infers them", async () => {
    const { kinds } = await load(
      config,
      definition("Mouse", { plural: "mice", shortNames: ["ms"] }),
      object("Mouse", "a", {}, { apiVersion: "example.com/v2" }),
      object("Policy", "a", { namespace: null }, { apiVersion: "example.com/v1" }),
    );
    expect(kinds.ConfigMap).toMatchObject({ plural: "configmaps", aliases: ["configmap", "cm"] });
    expect(kinds["Mouse.example.com"]).toMatchObject({
      plural: "mice",
      aliases: ["mouse", "ms"],
      versions: ["v2", "v1"],
      namespaced: true,
      verbs: ["get", "list", "delete"],
    });
    expect(kinds["Policy.example.com"]).toMatchObject({ plural: "policies", namespaced: false });
  });

  test("offers a kind with an empty list of its own, but not one with only a CRD", async () => {
    const { kinds } = await load(definition("Mouse", { plural: "mice" }), { ...list(), kind: "PodList" });
    expect(Object.keys(kinds)).toEqual(["CustomResourceDefinition.apiextensions.k8s.io", "Pod"]);
  });

  test("leaves out the kinds that a server lists without a uid", async () => {
    const { kinds } = await load(secret, {
      apiVersion: "metrics.k8s.io/v1beta1",
      kind: "PodMetrics",
      metadata: { name: "a" },
    });
    expect(Object.keys(kinds)).toEqual(["Secret"]);
  });
});

describe("reads", () => {
  test("call an object absent only where the dump holds its kind and its namespace", async () => {
    const { reader, kinds } = await load(secret, object("Namespace", "other", { namespace: null }));
    const get = (kind, namespace, name) => reader.get({ kind, namespace, name, detail: "metadata" });
    expect((await get(kinds.Secret, "shop", "db")).object).toEqual({ metadata: secret.metadata });
    expect(await get(kinds.Secret, "shop", "x")).toEqual({
      status: "absent",
      evidence: "absent from the dump",
    });
    const lacking = { status: "failed", why: 'the dump holds nothing from the namespace "other"' };
    expect(await get(kinds.Secret, "other", "x")).toMatchObject(lacking);
    expect(await reader.list({ kind: kinds.Secret, namespace: "other" }, () => {})).toMatchObject(lacking);
    expect(await get(kinds.Secret, undefined, "db")).toMatchObject({ status: "failed" });
    expect(await get({ ...kinds.Secret, kind: "Pod", plural: "pods" }, "shop", "x")).toMatchObject({
      status: "failed",
      why: "the dump holds no pods",
    });
  });

  test("take a lone Namespace beside Lists for one that was fetched by name", async () => {
    const namespace = object("Namespace", "shop", { namespace: null });
    const other = async (text) => {
      const { reader } = await open(text);
      const kind = (await reader.discover()).kinds.find((each) => each.kind === "Namespace");
      return (await reader.get({ kind, name: "lab", detail: "metadata" })).status;
    };
    expect(await other(`${clean}---\n${yaml(namespace)}`)).toBe("failed");
    expect(await other(yaml(list(secret, namespace)))).toBe("absent");
    expect(await other(`${yaml(secret)}---\n${yaml(namespace)}`)).toBe("absent");
  });

  test("keep managedFields, also of an object that was dumped again without them", async () => {
    const managedFields = [{ manager: "k3s", fieldsV1: { "f:spec": { "f:accessModes": {} } } }];
    const [bare, managed] = [{}, { managedFields }].map((more) =>
      object("PersistentVolumeClaim", "data", { resourceVersion: "7", ...more }),
    );
    expect(await everything(await load(bare, managed))).toEqual([managed]);
    expect(await everything(await load(managed, bare))).toEqual([managed]);
  });

  test("list by namespace, name and selector", async () => {
    const others = [object("Secret", "tls"), object("Secret", "db", { namespace: "lab", uid: "lab-db" })];
    const { reader, kinds } = await load(secret, ...others);
    const uids = async (query) => {
      const found = [];
      await reader.list({ kind: kinds.Secret, detail: "metadata", ...query }, (page) => found.push(...page));
      return found.map(({ metadata }) => metadata.uid);
    };
    expect(await uids({ namespace: "shop" })).toEqual(["db", "tls"]);
    expect(await uids({ name: "db" })).toEqual(["db", "lab-db"]);
    expect(await uids({ labelSelector: "!app" })).toEqual(["tls", "lab-db"]);
  });

  test("give the newer of two objects with one name, with a warning", async () => {
    const newer = object("Secret", "db", { uid: "newer", creationTimestamp: "2021-01-01T00:00:00Z" });
    for (const dump of [await load(secret, newer), await load(newer, secret)]) {
      expect(await everything(dump)).toEqual([newer]);
      expect(dump.warnings[1]).toContain("Secret shop/db");
    }
  });
});

test("the clock stands at the file's time, unless that is long before its objects", async () => {
  const file = join(scratch, "timed.yaml");
  await writeFile(file, clean);
  const madeAt = new Date(Date.parse(CREATED) + 10_000);
  await utimes(file, madeAt, madeAt);
  expect((await openPath(file)).clock.now()).toBe(madeAt.getTime());
  await utimes(file, new Date("1985-10-26"), new Date("1985-10-26"));
  const before = Date.now();
  expect((await openPath(file)).clock.now()).toBeGreaterThanOrEqual(before);
});
