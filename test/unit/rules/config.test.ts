import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { decodeText } from "../../../src/model/decode.ts";
import { UsageError } from "../../../src/model/errors.ts";
import { parseConfig } from "../../../src/rules/config/load.ts";
import { configJsonSchema } from "../../../src/rules/config/schema.ts";
import { mergeSettings } from "../../../src/rules/config/settings.ts";
import { OWNER, rulesOf, source } from "./fixtures.ts";

const CONFIG = `version: 1
maxDeletes: 5
rules:
  - id: mine
    dependents:
      kinds: [Secret]
      selector: app=web
    owner:
      kind: ConfigMap
      name: { label: owner }
    keepIf: >-
      object.metadata.name == 'café'
      || object.metadata.name == 'golden'
    minAge: 1h
`;

const parse = (text: string) => parseConfig(text, "kgc.yaml");

function refusal(read: () => unknown): string {
  try {
    read();
  } catch (error) {
    expect(error).toBeInstanceOf(UsageError);
    return (error as Error).message;
  }
  throw new Error("it was accepted");
}

describe("a mistake is refused with its file, line and column", () => {
  test.each([
    ["maxDeletes: 5", "maxDelete: 5", '2:1: maxDelete: unknown key "maxDelete". Did you mean "maxDeletes"?'],
    ["keepIf:", "keepif:", '11:5: rules[0].keepif: unknown key "keepif". Did you mean "keepIf"?'],
    ["{ label:", "{ lable:", '10:15: rules[0].owner.name.lable: unknown key "lable". Did you mean "label"?'],
    ["maxDeletes: 5", "maxDeletes: -1", "2:1: maxDeletes: "],
    ["maxDeletes: 5", "maxDeletes: many", '2:1: maxDeletes: expected a whole number or "unlimited"'],
    ["maxDeletes: 5", "namespace: [shop, Shop]", '2:19: namespace[1]: "Shop" is not a namespace'],
    [
      "maxDeletes: 5",
      "namespace: 2024",
      "2:1: namespace: expected a name or a list of at least one. Put it in quotes",
    ],
    ["maxDeletes: 5", "namespace: []", "2:1: namespace: "],
    ["maxDeletes: 5", "namespace:", "2:1: namespace: it is empty"],
    ["maxDeletes: 5", 'selector: ""', "2:1: selector: it is empty"],
    ["maxDeletes: 5", "allowNoOwners: no", "2:1: allowNoOwners: expected boolean"],
    ["maxDeletes: 5", "allowKinds: [Secret]", '2:14: allowKinds[0]: "Secret" is not a protected kind'],
    ["maxDeletes: 5", "failOn: orphan", '2:1: failOn: "orphan" is none of'],
    ["maxDeletes: 5", "version: 1", '2:1: the key "version" is given twice'],
    ["maxDeletes: 5", "namespace: {{ .Values.namespace }}", "2:13: a key must be plain text"],
    [
      "maxDeletes: 5",
      'maxDeletes: "5"',
      '2:1: maxDeletes: expected a whole number or "unlimited". Write it without',
    ],
    [
      "version: 1",
      "version:\u00a01",
      "1:1: Implicit keys need to be on a single line. The line has a no-break space",
    ],
    [
      "version: 1",
      "```yaml\nversion: 1",
      "1:1: Implicit keys need to be on a single line. Remove the Markdown fence",
    ],
    [
      "minAge: 1h",
      "description: a ? b : c",
      "14:18: Nested mappings are not allowed in compact mappings. Quote a value",
    ],
    ["version: 1", "version: 2", "1:1: version: this kgc reads version 1"],
    ["      kind: ConfigMap\n", "", "8:5: rules[0].owner.kind: this key is required"],
    ["[Secret]", "*", "6:14: Alias cannot be an empty string. Quote"],
    ["[Secret]", "*kinds", "6:14: no anchor &kinds"],
    ["app=web", "app=web,", '7:7: rules[0].dependents.selector: "app=web," is not a label selector'],
    [
      "app=web",
      "!legacy, app=web",
      "7:24: Tags and anchors must be separated from the next token by white space. Quote",
    ],
    ["app=web", "! legacy", "7:19: quote a value that starts with !"],
    ["label: owner", "label: a b", '10:7: rules[0].owner.name: "a b" is not a label'],
    ["label: owner", "label: a, field: b", "10:7: rules[0].owner.name: expected text, or exactly one of"],
    ["label: owner", "field: spec..name", '10:7: rules[0].owner.name: "spec..name" is not a field path'],
    ["== 'golden'", "= 'golden'", "11:5: rules[0].keepIf: bad CEL"],
    ["1h", "1 hour", '14:5: rules[0].minAge: "1 hour" is not a duration'],
    ["1h", "60", "14:5: rules[0].minAge: expected a duration"],
    ["    minAge", "\tminAge", "14:1: "],
    ["minAge: 1h\n", "minAge: 1h\n---\nversion: 1\n", "15:1: a config is one YAML document"],
  ])("%j as %j", (from, to, message) => {
    const text = CONFIG.replace(from, to);
    for (const saved of [text, text.replaceAll("\n", "\r\n")])
      expect(refusal(() => parse(saved))).toContain(`kgc.yaml:${message}`);
  });

  test("several are shown at once, up to ten", () => {
    const keys = (count: number) => Array.from({ length: count }, (_, index) => `key${index}: 1`).join("\n");
    expect([3, 500].map((count) => refusal(() => parse(keys(count))).split("\n").length)).toEqual([3, 10]);
  });

  test("a rule by itself is told where it belongs", () => {
    for (const bare of [source(), [source()]])
      expect(refusal(() => parse(JSON.stringify(bare)))).toMatch(/:1:1: this is a rule.*"rules:"/);
  });
});

test.each<[object, string]>([
  [{ id: "a b" }, "id: an id is"],
  [{ owner: undefined }, "a rule needs owner or claimedBy"],
  [{ owner: [] }, "owner: "],
  [{ dependents: {} }, "either kinds or external"],
  [{ dependents: { kinds: "Secret", external: { command: ["x"] } } }, "either kinds or external"],
  [{ dependents: { kinds: "apps/v1/Deployment" } }, "is not a kind"],
  [{ dependents: { external: { command: ["x"], timeout: 0 } } }, "more than 0"],
  [{ claimedBy: { kind: "Pod", names: "x" } }, "needs a dependents.selector"],
  [{ owner: { kind: "Pod" } }, "either name or labels"],
  [{ owner: { kind: "Pod", labels: {} } }, "at least one label"],
  [{ owner: { ...OWNER, namespace: "a", anyNamespace: true } }, "beside namespace"],
  [{ owner: { ...OWNER, anyNamespace: true, releasedIf: "true" } }, "one name in one namespace"],
  [{ owner: { ...OWNER, ifKindRemoved: "absent" } }, "Kind.group"],
  [{ finalizer: true }, "needs external dependents"],
  [{ keepIf: "lookups.frozen != null" }, "there is no lookups.frozen"],
  [{ keepIf: "has(object.metadata.label)" }, 'there is no metadata.label. Did you mean "labels"?'],
  [{ keepIf: "has(object.metadata.labels.example.com)" }, "Write a key with dots as"],
  [{ keepIf: "resource.name == 'x'" }, "there is no resource.name"],
  [{ keepIf: "item == 'x'" }, "can't see `item`"],
  [{ dependents: { kinds: "Secret", where: "owner != null" } }, "can't see `owner`"],
  [{ lookups: { a: OWNER, b: { kind: "Pod", name: { cel: "lookups.a.kind" } } } }, "can't see `lookups`"],
])("the rule %j is refused", (changes, message) => {
  expect(refusal(() => rulesOf(source(changes)))).toContain(message);
});

describe("a config means the same however it is saved", () => {
  const meaning = (text: string) => {
    const { settings, rules } = parse(text);
    return { settings, rules: rules.map((rule) => rule.source) };
  };
  const utf16 = (text: string) => Buffer.from(text, "utf16le");

  test.each<[string, string | Buffer]>([
    ["with a BOM", `\ufeff${CONFIG}`],
    ["with CRLF", CONFIG.replaceAll("\n", "\r\n")],
    ["with CR", CONFIG.replaceAll("\n", "\r")],
    ["with no last newline", CONFIG.trimEnd()],
    ["as UTF-16LE", utf16(`\ufeff${CONFIG.replaceAll("\n", "\r\n")}`)],
    ["as UTF-16BE", utf16(`\ufeff${CONFIG}`).swap16()],
    ["as UTF-16 with no BOM", utf16(CONFIG)],
    ["with comments", `# ${"[".repeat(200)}\n${CONFIG.replace("app=web", "app=web # and: more")}# end`],
    ["among empty documents", `---\n# Source: chart\n---\n${CONFIG}...\n---\n---\n`],
    ["with a merge key", CONFIG.replace("kind: ConfigMap", "<<: { kind: ConfigMap, name: overridden }")],
    ["as JSON", JSON.stringify({ maxDeletes: 5, rules: meaning(CONFIG).rules }, null, "\t")],
  ])("%s", (_, saved) => {
    expect(meaning(decodeText(Buffer.from(saved), "kgc.yaml"))).toEqual(meaning(CONFIG));
  });

  test("rules share what an anchor names", () => {
    const text = `${CONFIG.replace("- id:", "- &first\n    id:")}  - { <<: *first, id: second, minAge: 0 }`;
    const [first, second] = parse(text).rules;
    expect(second?.source).toEqual({ ...first?.source, id: "second", minAge: 0 });
    expect([first?.minAgeMs, second?.minAgeMs]).toEqual([3_600_000, 0]);
  });

  test("JSON with a // comment is refused, with the form that works", () => {
    expect(refusal(() => parse('// ours\n{ "version": 1 }'))).toContain("Start a comment with #");
    expect(meaning('# ours\n{ "version": 1 }')).toEqual(meaning("version: 1"));
  });

  test("text in another encoding is refused, not guessed at", () => {
    expect(refusal(() => decodeText(Buffer.from(CONFIG, "latin1"), "kgc.yaml"))).toContain(
      "Save it as UTF-8",
    );
  });

  test.each(["", " \n", "# nothing\n", "---\n---\n", "null"])("%j is refused as empty", (text) => {
    expect(refusal(() => parse(text))).toContain("kgc.yaml is empty");
  });
});

describe("what would exhaust the parser is refused by a limit", () => {
  const lines = (count: number, line: (index: number) => string) =>
    Array.from({ length: count }, (_, index) => line(index)).join("\n");
  const doubling = (wrap: (list: string) => string) =>
    `a0: &a0 { x: 1 }\n${lines(60, (n) => `a${n + 1}: &a${n + 1} ${wrap(`[*a${n}, *a${n}]`)}`)}`;

  test.each([
    ["size", "#".repeat(2 ** 20 + 1), "over the limit of 1 MiB"],
    ["brackets", "[".repeat(500_000), "nests deeper than 100"],
    ["dashes", "- ".repeat(500_000), "nests deeper than 100"],
    ["question marks", "? ".repeat(500_000), "nests deeper than 100"],
    ["indentation", lines(1000, (depth) => `${" ".repeat(depth)}a:`), "nests deeper than 100"],
    ["documents", "---\n".repeat(200_000), "one YAML document"],
    ["tokens", `kinds: [${"a,".repeat(400_000)}]`, "at most 200,000 YAML tokens"],
    ["aliases", `a: &a x\nb: [${"*a,".repeat(1001)}]`, "at most 1,000 aliases"],
    ["doubling aliases", doubling((list) => list), "aliases can't be expanded"],
    ["doubling merges", doubling((list) => `{ <<: ${list} }`), "aliases can't be expanded"],
    ["a merge of itself", "&a { <<: *a }", "aliases can't be expanded"],
    ["a list of itself", "rules: &a [*a]", "expected object"],
    ["rules", JSON.stringify({ rules: Array(1001).fill(source()) }), "<=1000 items"],
    ["a selector", `selector: ${"a,".repeat(100_000)}a`, "longer than 16384"],
  ])("%s", (_, text, message) => {
    expect(refusal(() => parse(text))).toContain(message);
  });
});

test("a flag wins over its key, but lists merge", () => {
  const { settings } = parse("{ enforce: eno, minAge: 1h, maxDeletes: unlimited, maxCascade: 7 }");
  const flags = { enforce: ["hnc", "eno"], minAge: 0, maxCascade: undefined };

  expect(mergeSettings(settings, flags)).toEqual({
    enforce: ["eno", "hnc"],
    minAge: 0,
    maxDeletes: Infinity,
    maxCascade: 7,
  });
});

test("schema/config.schema.json is what `npm run schema` writes", () => {
  const shipped = readFileSync(new URL("../../../schema/config.schema.json", import.meta.url), "utf8");
  expect(JSON.parse(shipped)).toEqual(configJsonSchema());
});
