import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { envelope, field, item, metadataList, varint } from "../../../scripts/bench/protobuf.ts";
import { decodePage, peekToken } from "../../../src/kube/page.ts";
import { CONFIG_MAP } from "../kube/fixtures.ts";

const decode = (body: Buffer, query = {}) =>
  decodePage(body, { kind: CONFIG_MAP, detail: "metadata", ...query }, "v1");
const LAST_PAGE = field(1);
const withFields = (bytes: string): Buffer => envelope(LAST_PAGE + field(2, field(1, field(1, "a") + bytes)));
const utf8 = (text: string): string => Buffer.from(text).toString("latin1");

const OWNER = { apiVersion: "v1", kind: "ConfigMap", name: "owner", uid: "u0" };
const ITEMS = ["a", "b", "c"].map((name) => ({
  name,
  namespace: "shop",
  uid: `uid-${name}`,
  resourceVersion: "7",
  creationTimestamp: "2024-02-29T23:59:59Z",
  labels: { app: name },
  ownerReferences: [OWNER],
}));
const PAGE = metadataList(ITEMS, "next");

test("a page gives its objects and its token", () => {
  const objects = ITEMS.map((metadata) => ({ metadata }));
  expect(decode(PAGE, { ignoresManagedFields: true })).toStrictEqual({ objects, token: "next" });
  expect(peekToken(PAGE)).toBe("next");
  expect(decode(metadataList([]))).toEqual({ objects: [], token: undefined });
});

test("a field manager's fieldsV1 is decoded unless the query does without it", () => {
  const body = withFields(field(17, field(1, "helm") + field(7, field(1, '{"f:data":{}}'))));
  const managedFieldsOf = (query = {}) => decode(body, query)?.objects[0]?.metadata.managedFields;
  expect(managedFieldsOf()).toEqual([{ manager: "helm", fieldsV1: { "f:data": {} } }]);
  expect(managedFieldsOf({ ignoresFieldSets: true })).toEqual([{ manager: "helm" }]);
});

test("a page cut short at any byte is refused or whole, never shorter", () => {
  const whole = decode(PAGE);
  for (let length = 0; length < PAGE.length; length++) {
    // The envelope ends with two empty fields.
    const losesNothing = [PAGE.length - 2, PAGE.length - 4].includes(length);
    expect(decode(PAGE.subarray(0, length)), `${length} bytes`).toEqual(losesNothing ? whole : undefined);
  }
});

test("no flipped bit makes a page lose an object, or the decoder throw", () => {
  const body = Buffer.from(PAGE);
  const shorter: number[][] = [];
  for (const [at, original] of PAGE.entries()) {
    for (let bit = 0; bit < 8; bit++) {
      body[at] = original ^ (1 << bit);
      const count = decode(body, { ignoresManagedFields: true })?.objects.length;
      if (count !== undefined && count !== ITEMS.length) shorter.push([at, bit]);
    }
    body[at] = original;
  }
  expect(shorter).toEqual([]);
});

describe("a page is refused", () => {
  test.each([
    ["of another type", envelope(LAST_PAGE, "Status")],
    ["without the list's own metadata", envelope(item(ITEMS[0]))],
    ["with a field in the list that is no item", envelope(LAST_PAGE + field(3, "x"))],
    ["with an item that has no metadata", envelope(LAST_PAGE + field(2))],
    ["with an item that has no name", envelope(LAST_PAGE + field(2, field(1, field(5, "uid"))))],
    ["with a second list", Buffer.concat([PAGE, Buffer.from(field(2, LAST_PAGE), "latin1")])],
    ["in an encoding of its own", Buffer.concat([PAGE, Buffer.from(field(3, "zip"), "latin1")])],
    ["with a number for its labels", withFields(varint(11 * 8) + varint(1))],
    ["with a field that runs past its message", withFields(varint(5 * 8 + 2) + varint(2))],
    ["with a number that never ends", withFields(varint(7 * 8) + "\xff".repeat(10) + "\x01")],
    ["with a time that no date holds", withFields(field(8, varint(8) + varint(2 ** 52)))],
    ["with managedFields that are no JSON", withFields(field(17, field(7, field(1, "{"))))],
  ])("%s", (_name, body) => {
    expect(decode(body)).toBeUndefined();
  });

  test("where whole objects were asked for", () => {
    expect(decode(PAGE, { detail: "full" })).toBeUndefined();
  });
});

test("a field of a later Kubernetes is passed over, whatever its type", () => {
  const [number, fixed64, fixed32] = [varint(40 * 8) + varint(300), varint(41 * 8 + 1), varint(42 * 8 + 5)];
  const body = withFields(`${number}${fixed64}12345678${fixed32}1234${field(43, "text")}${field(5, "uid")}`);
  expect(decode(body)?.objects).toEqual([{ metadata: { name: "a", uid: "uid" } }]);
});

test("any time reads as it does in JSON", () => {
  const property = fc.property(fc.integer({ min: 0, max: 253_402_300_799 }), (seconds) => {
    const [object] = decode(withFields(field(9, varint(8) + varint(seconds))))?.objects ?? [];
    expect(object?.metadata.deletionTimestamp).toBe(
      new Date(seconds * 1000).toISOString().replace(".000", ""),
    );
  });
  fc.assert(property, { seed: 7, numRuns: 500 });
});

test("a negative number keeps its sign", () => {
  const body = withFields(varint(10 * 8) + "\xfe" + "\xff".repeat(8) + "\x01");
  expect(decode(body)?.objects[0]?.metadata.deletionGracePeriodSeconds).toBe(-2);
});

test("any text comes back as it was, though short ones share strings", () => {
  const alike = fc.constantFrom("Aa", "BB", "é", "Ã©", "__proto__", "constructor", "");
  const text = fc.oneof(alike, fc.string({ unit: "grapheme", maxLength: 80 }));
  const property = fc.property(fc.array(fc.tuple(text, text), { minLength: 1 }), (entries) => {
    const bytes = entries.map(([key, value]) => field(12, field(1, utf8(key)) + field(2, utf8(value))));
    const annotations = decode(withFields(bytes.join("")))?.objects[0]?.metadata.annotations ?? {};
    expect(new Map(Object.entries(annotations))).toEqual(new Map(entries));
  });
  fc.assert(property, { seed: 7, numRuns: 500 });
});
