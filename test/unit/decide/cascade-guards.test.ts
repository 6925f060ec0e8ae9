import { describe, expect, test } from "vitest";
import { cascadeProtected, cascadeUnreadable } from "../../../src/decide/cascade-guards.ts";
import type { Surroundings } from "../../../src/decide/deletion.ts";
import { CLAIM, deletion, member, policy, rule, scope, surroundings } from "./fixtures.ts";

const around = (facts: Partial<Surroundings>, more: object = {}) =>
  deletion({ surroundings: surroundings(facts), ...more });
const OPEN = { name: "open", state: "open" } as const;
const UNREAD = { name: "shop", state: "unreadable", why: "403" } as const;
const failing = member({}, { keepIf: { state: "failed", why: "no such key", rule: "gold" } });

describe("cascadeProtected", () => {
  test.each([
    ["Secret shop/child, which is marked kgc/keep", member({ kept: true })],
    [
      "Secret shop/child, whose Namespace is marked kgc/keep",
      member({}, { namespaces: [OPEN, { name: "shop", state: "kept" }] }),
    ],
    [
      "Secret shop/child, which the keepIf of the rule gold keeps",
      member({}, { keepIf: { state: "holds", rule: "gold" } }),
    ],
    [
      "Secret kube-system/child, in the protected namespace kube-system",
      member({ namespace: "kube-system" }),
    ],
    [
      "PersistentVolumeClaim shop/child, which is of a protected kind",
      member({ kind: CLAIM }),
      "--allow-kinds PersistentVolumeClaim",
    ],
  ])("holds for %s", (said, protectedOne, remedy?: string) => {
    expect(cascadeProtected(around({ cascade: [member(), protectedOne] }))).toEqual({
      reason: "cascade-protected",
      message: `deleting it would take along ${said}`,
      remedy,
    });
  });

  test("passes what is unprotected, or whose protection is lifted", () => {
    const cascade = [member(), failing, member({ kind: CLAIM }), member({ namespace: "kube-system" })];
    const lifted = {
      status: rule("claims", { allowedKinds: [CLAIM.kind] }),
      policy: policy({ scope: scope({ namespaces: ["kube-system"] }) }),
    };
    expect(cascadeProtected(around({ cascade }, lifted))).toBeUndefined();
  });
});

describe("cascadeUnreadable", () => {
  const hold = (message: string, remedy?: unknown) => ({ reason: "cascade-unreadable", message, remedy });
  const GRANT = expect.stringContaining("kgc rbac");
  const NO_NAMESPACE = "the Namespace shop, which may be marked kgc/keep, can't be read: 403";

  test("passes when all was read", () => {
    expect(
      cascadeUnreadable(
        around({ cascade: [member(), member({}, { keepIf: { state: "holds", rule: "gold" } })] }),
      ),
    ).toBeUndefined();
  });

  test("holds when the object's Namespace can't be read", () => {
    expect(cascadeUnreadable(around({ namespaces: [OPEN, UNREAD] }))).toEqual(hold(NO_NAMESPACE, GRANT));
  });

  test("holds when a protected kind in reach can't be listed, unless that kind is allowed", () => {
    const unreadable = [{ kind: CLAIM, why: "503" }];
    expect(cascadeUnreadable(around({ unreadable }))).toEqual(
      hold("it could take a PersistentVolumeClaim along, and those can't be listed: 503", GRANT),
    );
    expect(
      cascadeUnreadable(around({ unreadable }, { policy: policy({ allowedKinds: [CLAIM.kind] }) })),
    ).toBeUndefined();
  });

  test("points to --exclude-kinds where that is the cause", () => {
    const why = "they are excluded by --exclude-kinds";
    expect(cascadeUnreadable(around({ unreadable: [{ kind: CLAIM, why }] }))?.remedy).toBe(
      "take PersistentVolumeClaim out of --exclude-kinds",
    );
    expect(cascadeUnreadable(around({ namespaces: [{ ...UNREAD, why }] }))?.remedy).toBe(
      "take Namespace out of --exclude-kinds",
    );
  });

  test.each([
    [NO_NAMESPACE, member({}, { namespaces: [UNREAD] })],
    ["the keepIf of the rule gold could not be judged for that: no such key", failing],
  ])("holds for a member when %s", (said, doubted) => {
    expect(cascadeUnreadable(around({ cascade: [member(), doubted] }))).toEqual(
      hold(`it would take along Secret shop/child, and ${said}`),
    );
  });

  test("holds for a broken chain of owners only if something on it is, or may be, protected", () => {
    const plain = { why: "500", members: [member({ name: "plain" })] };
    expect(cascadeUnreadable(around({ brokenChains: [plain] }))).toBeUndefined();
    for (const exposed of [member({ kept: true }), failing]) {
      const brokenChains = [plain, { why: "403", members: [...plain.members, exposed] }];
      expect(cascadeUnreadable(around({ brokenChains }))).toEqual(
        hold(
          "it might take along the protected Secret shop/child, whose chain of owners can't be followed: 403",
        ),
      );
    }
  });
});
