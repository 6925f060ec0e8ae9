import { describe, expect, test } from "vitest";
import * as guards from "../../../src/decide/object-guards.ts";
import {
  absent,
  group,
  CLAIM,
  deletion,
  item,
  kind,
  MINUTE,
  namespaceObject,
  object,
  NOW,
  OWNER_REFS,
  policy,
  present,
  rule,
  scope,
  surroundings,
  unknown,
} from "./fixtures.ts";

const finalizing = (more = {}) => absent("tenant", "exports", { proof: "owner-finalizing", ...more });

describe("kept", () => {
  const hold = (bearer: string) => ({
    reason: "kept",
    message: `${bearer} is marked kgc/keep`,
    remedy: `remove kgc/keep from ${bearer}`,
  });

  test("holds for a mark on the object, its Namespace or a finalizing owner, and names the bearer", () => {
    const namespaces = [
      { name: "open", state: "open" },
      { name: "shop", state: "kept" },
    ] as const;
    const groups = [group(rule("exports"), [absent(), finalizing({ kept: true })])];
    expect(guards.kept(deletion({ object: object({ kept: true }) }))).toEqual(hold("it"));
    expect(guards.kept(deletion({ surroundings: surroundings({ namespaces }) }))).toEqual(
      hold("its Namespace shop"),
    );
    expect(guards.kept(deletion({ groups }))).toEqual(hold("its owner ConfigMap shop/tenant"));
  });

  test("passes without a mark", () => {
    expect(
      guards.kept(deletion({ groups: [group(rule("exports"), [finalizing({ kept: false })])] })),
    ).toBeUndefined();
  });
});

test("keptByRule holds for any rule's true keepIf, and only for that", () => {
  const failed = group(rule("broken"), undefined, { keepIf: { state: "failed", why: "" } });
  const holds = group(rule("gold"), undefined, { keepIf: { state: "holds" } });
  expect(guards.keptByRule(deletion({ groups: [group(OWNER_REFS), failed] }))).toBeUndefined();
  expect(guards.keptByRule(deletion({ groups: [failed, holds] }))).toEqual({
    reason: "keep-if",
    message: "the keepIf of the rule gold is true",
  });
});

test("terminating holds what is already being deleted", () => {
  expect(guards.terminating(deletion())).toBeUndefined();
  expect(guards.terminating(deletion({ object: object({ terminating: true }) }))).toEqual({
    reason: "terminating",
    message: "it is already being deleted",
  });
});

test.each([
  ["orphan", guards.orphanFinalizer, { reason: "orphan-finalizer" }],
  [
    "foregroundDeletion",
    guards.foregroundFinalizer,
    { reason: "foreground-finalizer", remedy: expect.stringContaining("kubectl") },
  ],
])("the %s finalizer holds an object, and others don't", (finalizer, guard, hold) => {
  const holding = (...finalizers: string[]) => guard(deletion({ object: object({ finalizers }) }));
  expect(holding("example.com/orphan")).toBeUndefined();
  expect(holding("example.com/hold", finalizer)).toEqual({
    ...hold,
    message: expect.stringContaining(`the ${finalizer} finalizer`),
  });
});

describe("protectedKind", () => {
  const project = kind("Project", "project.openshift.io", false);

  test.each([
    kind("Namespace"),
    project,
    kind("Node"),
    kind("CustomResourceDefinition", "apiextensions.k8s.io"),
    kind("PersistentVolume"),
    CLAIM,
  ])("holds a $kind", (each) => {
    expect(guards.protectedKind(deletion({ object: object({ kind: each }) }))).toEqual({
      reason: "protected-kind",
      message: `${each.kind} is a protected kind`,
      remedy: `--allow-kinds ${each.kind}`,
    });
  });

  test("passes a namesake in another group", () => {
    expect(
      guards.protectedKind(deletion({ object: object({ kind: kind("Node", "longhorn.io") }) })),
    ).toBeUndefined();
  });

  test("is lifted by the flag or by the deleting rule's key, for the kind named alone", () => {
    const claim = (more: object) =>
      guards.protectedKind(deletion({ object: object({ kind: CLAIM }), ...more }));
    const allowing = rule("claims", { allowedKinds: [CLAIM.kind] });
    expect(claim({ policy: policy({ allowedKinds: [CLAIM.kind] }) })).toBeUndefined();
    expect(claim({ status: allowing })).toBeUndefined();
    expect(
      claim({
        policy: policy({ allowedKinds: ["Node"] }),
        status: rule("nodes", { allowedKinds: ["Node"] }),
      }),
    ).toBeDefined();
    expect(claim({ groups: [group(OWNER_REFS), group(allowing)] })).toBeDefined();
  });

  test("needs both kinds of an object that is served as two to be allowed", () => {
    const twin = { ...namespaceObject("shop"), twins: [project] };
    const hold = guards.protectedKind(
      deletion({ object: twin, policy: policy({ allowedKinds: ["Namespace"] }) }),
    );
    expect(hold?.remedy).toBe("--allow-kinds Project");
  });
});

describe("protectedNamespace", () => {
  const ask = (input = object(), flags = {}) =>
    guards.protectedNamespace(deletion({ object: input, policy: policy({ scope: scope(flags) }) }));

  test.each(["kube-system", "kube-public", "kube-node-lease"])(
    "holds what is in %s unless -n names it",
    (namespace) => {
      const hold = { reason: "protected-namespace", message: `${namespace} is a protected namespace` };
      expect(ask(object({ namespace }), { namespaces: ["shop"] })).toEqual({
        ...hold,
        remedy: `-n ${namespace}`,
      });
      expect(ask(object({ namespace }), { namespaces: [namespace] })).toBeUndefined();
      expect(ask(namespaceObject(namespace))).toEqual(hold);
    },
  );

  test("holds what is in an excluded namespace, even one that -n names, and an item with an owner there", () => {
    expect(ask()).toBeUndefined();
    expect(ask(object(), { namespaces: ["shop"], excludedNamespaces: ["shop"] })).toBeDefined();
    expect(ask(item(["shop", "kube-system"]))).toBeDefined();
  });
});

describe("tooYoung", () => {
  const aged = (age: number, more: object = {}) =>
    guards.tooYoung(deletion({ object: object({ createdAt: NOW - age }), ...more }));

  test("holds until the very moment that the age is reached", () => {
    expect(aged(5 * MINUTE - 1)).toEqual({
      reason: "too-young",
      message: "it is younger than 5m",
      remedy: "wait, or lower --min-age",
    });
    expect(aged(5 * MINUTE)).toBeUndefined();
  });

  test("passes any age at zero, even one in the future or unknown", () => {
    for (const age of [-MINUTE, NaN]) expect(aged(age, { policy: policy({ minAgeMs: 0 }) })).toBeUndefined();
  });

  test("takes the deleting rule's minAge in place of the flag", () => {
    expect(aged(MINUTE, { status: rule("quick", { minAgeMs: MINUTE }) })).toBeUndefined();
    expect(aged(0, { status: rule("instant", { minAgeMs: 0 }) })).toBeUndefined();
    expect(aged(9 * MINUTE, { status: rule("slow", { minAgeMs: 10 * MINUTE }) })?.remedy).toBe(
      "wait, or lower minAge in the rule slow",
    );
  });

  test("lets another rule's minAge lengthen the wait, but never shorten it", () => {
    const beside = (minAgeMs: number) => ({
      groups: [group(OWNER_REFS), group(rule("other", { minAgeMs }))],
    });
    expect(aged(9 * MINUTE, beside(10 * MINUTE))).toMatchObject({
      message: "it is younger than 10m",
      remedy: expect.stringContaining("rule other"),
    });
    expect(aged(MINUTE, beside(0))).toBeDefined();
  });

  test("takes the command line's age as a floor, and names all that holds the object", () => {
    const floor = policy({ minAgeMs: 10 * MINUTE, minAgeFloorMs: 10 * MINUTE });
    const under = (age: number, minAgeMs: number) =>
      aged(age, { policy: floor, status: rule("own", { minAgeMs }) });

    expect(under(9 * MINUTE, 0)).toMatchObject({
      message: "it is younger than 10m",
      remedy: "wait, or lower --min-age",
    });
    expect(under(10 * MINUTE, 0)).toBeUndefined();
    expect(under(MINUTE, 20 * MINUTE)).toMatchObject({
      message: "it is younger than 20m",
      remedy: "wait, or lower --min-age and minAge in the rule own",
    });
    expect(under(15 * MINUTE, 20 * MINUTE)?.remedy).toBe("wait, or lower minAge in the rule own");
    expect(under(NaN, 0)).toEqual({ reason: "too-young", message: "its age is not known" });
  });

  test("has no floor for an item without a time, and names the rule that holds one", () => {
    const floor = policy({ minAgeMs: MINUTE, minAgeFloorMs: MINUTE });
    const status = rule("exports", { minAgeMs: 0 });
    const ageless = { object: item(["shop"], { createdAt: NaN }), policy: floor, status };

    expect(aged(0, ageless)).toBeUndefined();
    expect(aged(0, { ...ageless, object: item(["shop"], { createdAt: NOW }) })?.remedy).toBe(
      "wait, or lower --min-age",
    );
    expect(aged(0, { ...ageless, groups: [group(rule("slow", { minAgeMs: MINUTE }))] })?.remedy).toBe(
      "minAge: 0s in the rule slow",
    );
    expect(aged(0, { ...ageless, status: rule("plain"), groups: [group(status)] })?.remedy).toBe(
      "minAge: 0s in the rule plain",
    );
  });

  test("holds what has no known age", () => {
    const hold = { reason: "too-young", message: "its age is not known" };
    const ageless = { object: item(["shop"], { createdAt: NaN }), status: rule("exports") };
    expect(aged(NaN)).toEqual(hold);
    expect(aged(0, ageless)).toEqual({ ...hold, remedy: "minAge: 0s in the rule exports" });
    expect(aged(0, { ...ageless, policy: policy({ minAgeMs: 0 }) })).toMatchObject(hold);
    expect(aged(0, { ...ageless, status: rule("exports", { minAgeMs: 0 }) })).toBeUndefined();
  });

  test("passes only if every owner is finalizing", () => {
    const under = (...owners: ReturnType<typeof absent>[]) =>
      aged(0, { groups: [group(rule("exports"), owners)] });
    expect(under(finalizing())).toBeUndefined();
    for (const other of [absent(), present(), unknown()]) expect(under(finalizing(), other)).toBeDefined();
    expect(under()).toBeDefined();
  });
});
