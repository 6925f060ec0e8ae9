import { expect, test } from "vitest";
import { ScopeFilter, scopeFlags } from "../../../src/decide/scope.ts";
import { Catalog } from "../../../src/model/catalog.ts";
import { EXTERNAL_KIND } from "../../../src/model/scanned.ts";
import type { Scope } from "../../../src/model/policy.ts";
import { parseSelector } from "../../../src/model/selector.ts";
import { CLAIM, item, kind, NAMESPACE, namespaceObject, object, scope, SECRET } from "./fixtures.ts";

const kinds = [
  SECRET,
  CLAIM,
  NAMESPACE,
  kind("Deployment", "apps"),
  kind("Cluster", "a.io"),
  kind("Cluster", "b.io"),
];
const filter = (flags: Partial<Scope> = {}) =>
  new ScopeFilter(scope(flags), new Catalog({ kinds, unavailable: [] }));
const clusterScoped = object({ namespace: undefined });

test("with no flag everything is in scope, and -l leaves out what it doesn't select", () => {
  expect(
    [object(), clusterScoped, object({ selected: false })].map((each) => filter().includes(each)),
  ).toEqual([true, true, false]);
});

test("-n leaves out other namespaces, all that is cluster-scoped, and an item that also has an owner elsewhere", () => {
  const inShop = filter({ namespaces: ["shop"] });
  expect(inShop.includes(object())).toBe(true);
  for (const other of [
    object({ namespace: "bar" }),
    clusterScoped,
    namespaceObject("shop"),
    item(["shop", "bar"]),
  ])
    expect(inShop.includes(other)).toBe(false);
});

test("--exclude-namespace leaves out a Namespace and its contents, even against -n", () => {
  const without = filter({ excludedNamespaces: ["shop"] });
  for (const each of [object(), namespaceObject("shop"), item(["bar", "shop"])])
    expect(without.includes(each)).toBe(false);
  for (const each of [object({ namespace: "bar" }), clusterScoped]) expect(without.includes(each)).toBe(true);
  expect(filter({ namespaces: ["shop"], excludedNamespaces: ["shop"] }).includes(object())).toBe(false);
});

test("--kinds takes any kind that serves the object, and External", () => {
  const chosen = filter({ kinds: ["secrets", "External"] });
  const objects = [
    object(),
    object({ kind: CLAIM, twins: [SECRET] }),
    object({ kind: EXTERNAL_KIND }),
    object({ kind: CLAIM }),
  ];
  expect(objects.map((each) => chosen.includes(each))).toEqual([true, true, true, false]);
  expect(() => filter({ kinds: ["secrest"] })).toThrow(/^--kinds: .*secrest/);
});

test("--owner-kinds matches any owner, also in the group that its kind has left, or of a removed kind", () => {
  const chosen = filter({ ownerKinds: ["deployments", "secrets", "widget", "Gadget.old.io"] });
  const matching = [
    { kind: "Deployment", group: "extensions" },
    { kind: "Secret" },
    { kind: "Widget", group: "x.io" },
    { kind: "Gadget", group: "old.io" },
  ];
  const others = [
    { kind: "Deployment", group: "x.io" },
    { kind: "Gadget", group: "x.io" },
  ];
  for (const owner of matching) expect(chosen.includesOwners([...others, owner])).toBe(true);
  expect(chosen.includesOwners(others)).toBe(false);
  expect(filter().includesOwners(others)).toBe(true);
});

test("--owner-kinds must name one kind that is served or referred to", () => {
  const referred = [
    { kind: "Widget", group: "x.io" },
    { kind: "Cluster", group: "a.io" },
  ];
  const check = (spelling: string) => () =>
    filter({ ownerKinds: [spelling] }).checkOwnerKinds(() => referred);
  expect(check("secrets")).not.toThrow();
  expect(check("Widget")).not.toThrow();
  expect(check("Wigdet")).toThrow(/^--owner-kinds: .*Wigdet/);
  expect(check("Cluster")).toThrow("ambiguous");
});

test("a scope is told as the flags that give it", () => {
  const all = {
    namespaces: ["a", "b"],
    excludedNamespaces: ["c"],
    selector: parseSelector("!d"),
    kinds: ["cm"],
    ownerKinds: ["deploy"],
  };
  expect(scopeFlags(scope())).toEqual([]);
  expect(scopeFlags(all)).toEqual([
    "-n a,b",
    "--exclude-namespace c",
    "-l '!d'",
    "--kinds cm",
    "--owner-kinds deploy",
  ]);
});
