import fc from "fast-check";
import { expect, test } from "vitest";
import { objectPath, pagePath, selectionPath } from "../../../src/kube/paths.ts";
import { CONFIG_MAP, fakeServer, kindOf, ORPHAN, OWNER } from "./fixtures.ts";
import { permitFor } from "../../support/permits.ts";

const RUNS = { seed: 20_260_101, numRuns: 3000 };
const PIECES = [..."./%?#&=,\\;: \t\n\0aZ-é\u202e\ud800", "..", "%2F", "%2e", "😀", "namespaces"];
const text = fc.oneof(
  fc.string({ unit: fc.constantFrom(...PIECES), maxLength: 4 }),
  fc.string({ unit: "binary", maxLength: 8 }),
);
const mostly = (legal: string) => fc.oneof({ weight: 4, arbitrary: fc.constant(legal) }, text);

/** The path as a server or a gateway reads it: dot segments resolved, and decoded before it is split. */
function parse(path: string) {
  const url = new URL(`https://cluster.invalid${path}`);
  return { segments: decodeURIComponent(url.pathname).split("/").slice(1), url };
}

test("a path addresses exactly the named object, or there is no path", () => {
  let built = 0;
  const parts = fc.tuple(mostly("apps"), mostly("v1"), mostly("widgets"), mostly("shop"), text, fc.boolean());
  fc.assert(
    fc.property(parts, ([group, version, plural, namespace, name, namespaced]) => {
      const kind = kindOf(group, "Widget", { plural, namespaced });
      const path = objectPath({ kind, name, namespace: namespaced ? namespace : undefined }, version);
      if (typeof path !== "string") return;
      built++;
      const { segments, url } = parse(path);
      const root = group === "" ? ["api"] : ["apis", group];
      expect(segments).toEqual([
        ...root,
        version,
        ...(namespaced ? ["namespaces", namespace] : []),
        plural,
        name,
      ]);
      expect(segments).not.toContain("");
      expect(url.search + url.hash).toBe("");
      expect(path).toMatch(/^[!-~]+$/);
    }),
    RUNS,
  );
  expect(built).toBeGreaterThan(RUNS.numRuns / 4);
});

test("every name that Kubernetes allows has a path", () => {
  const legal = fc.string({ unit: "grapheme", minLength: 1 }).filter((name) => !/[/%]|^\.\.?$/.test(name));
  fc.assert(
    fc.property(legal, (name) => typeof objectPath({ ...OWNER, name }, "v1") === "string"),
    RUNS,
  );
});

test("no selector, name or continue token can add a parameter or leave the collection", () => {
  const whole = text.filter((value) => value !== "" && !/\p{Surrogate}/u.test(value));
  fc.assert(
    fc.property(whole, whole, whole, (labelSelector, name, token) => {
      const selection = selectionPath({ kind: CONFIG_MAP, labelSelector, name }, "v1");
      fc.pre(typeof selection === "string");
      const { segments, url } = parse(pagePath(selection, 5, token));
      const { fieldSelector, ...others } = Object.fromEntries(url.searchParams);
      expect(segments).toEqual(["api", "v1", "configmaps"]);
      expect(others).toEqual({ labelSelector, limit: "5", continue: token });
      const [, value] = /^metadata\.name=((?:[^\\,=]|\\[\\,=])*)$/.exec(fieldSelector);
      expect(value.replace(/\\(.)/g, "$1")).toBe(name);
    }),
    RUNS,
  );
});

test.each([
  ...["", ".", "..", "x/b", "%2e%2e"].map((name) => ({ name })),
  ...["", "..", "a/b", "Shop", undefined].map((namespace) => ({ namespace })),
  { kind: { ...CONFIG_MAP, namespaced: false } },
])("nothing is sent for the address %o", async (change) => {
  const server = await fakeServer();
  const { reader, writer } = await server.open();
  const address = { ...ORPHAN, ...change };
  const results = [
    reader.get(address),
    writer("real").delete(permitFor(address)),
    writer("real").patch(address, []),
  ];
  expect((await Promise.all(results)).map(({ status }) => status)).toEqual(["failed", "failed", "failed"]);
  expect(server.requests).toEqual([]);
});
