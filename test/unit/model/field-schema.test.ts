import fc from "fast-check";
import { expect, test } from "vitest";
import { rulesOut } from "../../../src/model/field-schema.ts";

const text = { type: "string" };
const object = (properties, rest = {}) => ({ type: "object", properties, ...rest });
const ref = (name) => ({ $ref: `#/components/schemas/${name}` });
const named = object({ name: text });
const components = {
  named,
  loop: { allOf: [ref("loop")] },
  lists: { type: "array", items: ref("lists") },
  tree: object({ child: ref("tree") }),
};
const inSpec = (spec, path: string) =>
  rulesOut({ root: object({ spec }), components }, ["spec", ...path.split(".")]);

test.each([
  ["a reference", ref("named"), "nmae", ["name"]],
  ["every member of allOf", { allOf: [ref("named"), object({ id: text })] }, "nmae", ["id", "name"]],
  ["a recursive type", ref("tree"), "child.child.nmae", ["child"]],
  ["a list", { type: "array", items: named }, "nmae", ["name"]],
  ["a list's index", { type: "array", items: named }, "12.nmae", ["name"]],
  ["a list of lists", { type: "array", items: { type: "array", items: named } }, "*.nmae", ["name"]],
  ["a map's values", { type: "object", additionalProperties: named }, "any.nmae", ["name"]],
  ["a string", named, "name.nmae", []],
])("a field is ruled out through %s", (_name, spec, path, known) => {
  expect(inSpec(spec, path)).toEqual({ field: "nmae", known });
  expect(inSpec(spec, `${path}.below`)).toEqual({ field: "nmae", known });
});

test("a name that every JavaScript object has is ruled out like any other", () => {
  for (const field of ["constructor", "__proto__"]) expect(inSpec(named, field)?.field).toBe(field);
});

test.each([
  ["additionalProperties", { ...named, additionalProperties: true }],
  ["preserved unknown fields", { ...named, "x-kubernetes-preserve-unknown-fields": true }],
  ["an embedded resource", { ...named, "x-kubernetes-embedded-resource": true }],
  ["no properties", { type: "object" }],
  ["empty properties", object({})],
  ["no type", {}],
  ["oneOf", { ...named, oneOf: [{}] }],
  ["anyOf", { ...named, anyOf: [{}] }],
  ["one open member of allOf", { allOf: [named, { additionalProperties: true }] }],
  ["a missing reference", { allOf: [named, ref("missing")] }],
  ["a reference to itself", ref("loop")],
  ["a list of itself", ref("lists")],
  ["a list with no items", { type: "array" }],
])("a schema with %s leaves room for any field", (_name, spec) => {
  expect(inSpec(spec, "other.below")).toBeUndefined();
});

test("* may be any field of an object", () => {
  expect(inSpec(named, "*.below")).toBeUndefined();
});

test("apiVersion, kind and metadata are standard where a schema omits or narrows them", () => {
  for (const root of [object({ spec: named }), object({ spec: named, metadata: named })]) {
    for (const path of [[], ["apiVersion"], ["kind"], ["metadata", "labels", "app"]])
      expect(rulesOut({ root, components }, path)).toBeUndefined();
    expect(rulesOut({ root, components }, ["sepc"])?.known).toEqual([
      "apiVersion",
      "kind",
      "metadata",
      "spec",
    ]);
  }
});

test("a malformed schema never throws", () => {
  const key = fc.constantFrom("type", "properties", "items", "allOf", "$ref", "additionalProperties", "a");
  const values = [fc.constantFrom("array", "string", null, true, 0, ref("loop").$ref)];
  fc.assert(
    fc.property(fc.object({ key, values }), fc.array(key), (root, path) => {
      rulesOut({ root, components }, path);
    }),
    { seed: 20_260_101, numRuns: 500 },
  );
});
