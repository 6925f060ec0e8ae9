import { describe, expect, test } from "vitest";
import { OWNER, ruleOf } from "./fixtures.ts";

const REFUSAL = "put the value in quotes";
const EXTERNAL = { external: { command: ["adapter"] } };
const lookups = { one: OWNER, all: { kind: "ConfigMap" } };
const ofItems = (keepIf: string) => ruleOf({ dependents: EXTERNAL, lookups, keepIf });
const ofObjects = (keepIf: string) => ruleOf({ lookups, keepIf });

const COMPARISONS = ["TEXT == X", "X != TEXT", "TEXT in ['a', X]", "X in ['a', TEXT]"];
const comparisons = (text: string, literal: string) =>
  COMPARISONS.map((form) => form.replace("TEXT", text).replace("X", literal));

describe("text compared with a number is refused, and with text accepted", () => {
  const expectChecked = (compile: (keepIf: string) => unknown, text: string) => {
    for (const each of comparisons(text, "1042")) expect(() => compile(each), each).toThrow(REFUSAL);
    for (const each of comparisons(text, "'1042'")) expect(() => compile(each), each).not.toThrow();
  };

  test.each([
    "object.id",
    "object['id']",
    "object.?createdAt.orValue('')",
    "object.labels.tenant",
    "object.labels['example.com/tenant']",
    "object.labels[object.id]",
    "object.?labels.?tenant.orValue('')",
    "object.labels[?'tenant'].value()",
    "object.?labels.orValue({}).tenant",
    "object.metadata.name",
    "object.metadata.labels.tenant",
  ])("for an item's %s", (text) => expectChecked(ofItems, text));

  test.each([
    "object.metadata.name",
    "object['metadata']['namespace']",
    "object.metadata.?annotations[?'a/b'].orValue('')",
    "object.metadata.labels.?a.or(object.metadata.labels.?b).orValue('')",
    "object.metadata.finalizers[0]",
    "object.metadata.ownerReferences[0].name",
    "object.spec.template.metadata.labels.tenant",
    "(has(object.metadata.labels.a) ? object.metadata.labels.a : '')",
    "owner.metadata.resourceVersion",
    "resource.kind",
    "lookups.one.metadata.name",
    "lookups.all[0].metadata.uid",
  ])("for %s", (text) => expectChecked(ofObjects, text));
});

test.each(["true", "-1", "1.5", "7u", "b'a'", "['a']", "{'a': 'b'}"])("%s is no text", (literal) => {
  expect(() => ofItems(`object.labels.tenant == ${literal}`)).toThrow(REFUSAL);
});

test.each([
  "1042 in object.labels",
  "object.id.trim() in ['a', 1042]",
  "object.id.split('-')[0] in ['a', 1042]",
  "object.labels.tenant + object.id == 1042",
  "object.id in ['a'] + [object.id.size()]",
  "dyn(object.id) == 1042",
  "object.id == int(owner.spec.id)",
  "object.createdAt == timestamp('2026-01-01T00:00:00Z')",
  "object.labels == {'tenant': 1042}",
  "object.id in {1042: 'a'}",
  "object.labels.?tenant == optional.of(1042)",
  "object.labels.exists(key, object.labels[key] == 1042)",
  "[1042, 1043].exists(id, object.id == id)",
  "cel.bind(labels, object.labels, labels.tenant == 1042)",
  "cel.bind(kept, [1042], object.id in kept)",
  "lookups.all.exists(each, each.metadata.name == 1042)",
  "1042 in lookups.all.filter(each, true).map(each, each.metadata.name)",
])("%s is refused", (keepIf) => {
  expect(() => ofItems(keepIf)).toThrow(REFUSAL);
});

test.each([
  "int(object.labels.tenant) == 1042",
  "size(object.labels) == 2 && object.id.size() == 4",
  "has(object.labels.tenant) == true && ('tenant' in object.labels) == true",
  "object.labels.?tenant.hasValue() == true",
  "object.?createdAt.orValue(null) == null",
  "object.labels == {} || object.labels == {'tenant': '1042'}",
  "{'a': 1}[object.id] == 1",
  "lookups.all.exists(object, object.id == 1042)",
  "lookups.one.spec.replicas == 3 && lookups.one.metadata.generation == 1",
  "[{'name': object.id, 'port': owner.spec.port}].exists(each, each.port == 80)",
  "owner.id == 1042",
  "owner.spec.port + 1 == 81 && object.id + '-a' == 'a-a'",
  "object.id == string(1042) && object.id.split('-') == ['a', 'b']",
  "timestamp(object.createdAt) == timestamp('2026-01-01T00:00:00Z')",
])("%s is accepted", (keepIf) => {
  expect(() => ofItems(keepIf)).not.toThrow();
});

test("a custom resource's own id and labels may be of any type", () => {
  expect(() =>
    ofObjects("object.id == 1 || object.labels.a == 1 || object.spec.metadata.uid == 1"),
  ).not.toThrow();
});

const TRAP = "object.labels.tenant == 1042";
const cel = { cel: `${TRAP} ? 'a' : 'b'` };
test.each<[string, object]>([
  ["dependents.where", { dependents: { ...EXTERNAL, where: TRAP } }],
  ["owner.releasedIf", { owner: { ...OWNER, releasedIf: TRAP } }],
  ...["kind", "name", "namespace", "uid", "each"].map((key): [string, object] => [
    `owner.${key}`,
    { owner: { ...OWNER, [key]: cel } },
  ]),
  ["owner.labels.team", { owner: { kind: "ConfigMap", labels: { team: cel } } }],
  ["lookups.one.name", { lookups: { one: { ...OWNER, name: cel } } }],
])("an item's label is checked in %s", (place, changes) => {
  expect(() => ruleOf({ dependents: EXTERNAL, ...changes })).toThrow(new RegExp(`${place}: .*${REFUSAL}`));
});
