import { describe, expect, test } from "vitest";
import type { Deletion, Keeper, Unseen } from "../../../src/decide/deletion.ts";
import { inUse, usersUnreadable } from "../../../src/decide/use-guards.ts";
import { deletion, kind, object, policy, rule, surroundings } from "./fixtures.ts";

const CHILD = object({ name: "child", uid: "uid-child" });
const use = (name: string, more: Partial<Keeper> = {}): Keeper => ({
  by: { kind: kind("Pod"), namespace: "shop", name, uid: `uid-${name}` },
  of: object(),
  field: "spec.secret",
  ...more,
});
const unseen = (more: Partial<Unseen> = {}): Unseen => ({
  what: "pods",
  why: "500",
  object: object(),
  holds: true,
  remedy: "sweep again",
  ...more,
});

describe("in-use", () => {
  const holdOf = (...keepers: Keeper[]) => inUse(deletion({ surroundings: surroundings({ keepers }) }));
  const WEB = "Pod shop/web uses it, through spec.secret";

  test.each<[Keeper[], string]>([
    [[use("web")], WEB],
    [[use("web"), use("web", { field: "spec.other" })], WEB],
    [[use("web"), use("api")], `${WEB}, and it has 1 more user`],
    [[use("job", { doubt: "CEL failed" }), use("web"), use("api")], `${WEB}, and it has 2 more users`],
    [
      [use("web", { of: CHILD })],
      "Pod shop/web uses Secret shop/child, which would go with it, through spec.secret",
    ],
  ])("names a sure user, and counts the others (%#)", (keepers, message) => {
    expect(holdOf(...keepers)).toEqual({ reason: "in-use", message, remedy: "--allow-in-use" });
  });

  test("gives the doubt where no user is sure", () => {
    expect(holdOf(use("web", { doubt: "CEL failed" }))).toEqual({
      reason: "in-use",
      message: "Pod shop/web may use it: CEL failed",
      remedy: "correct the use, or --allow-in-use",
    });
  });

  test("takes no descendant's owner for a user", () => {
    expect(holdOf({ by: use("owner").by, of: CHILD, rule: "by-app" })).toBeUndefined();
  });
});

describe("users that can't be listed", () => {
  const holdOf = (...unseenUsers: Unseen[]) =>
    usersUnreadable(deletion({ surroundings: surroundings({ unseenUsers }) }));

  test("hold nothing as a blind spot", () => {
    expect(holdOf(unseen({ holds: false }))).toBeUndefined();
  });

  test.each([
    [object(), "it"],
    [CHILD, "Secret shop/child, which would go with it"],
  ])("otherwise hold, with the cause and the remedy (%#)", (used, name) => {
    expect(holdOf(unseen({ what: "jobs", holds: false }), unseen({ object: used }))).toEqual({
      reason: "cascade-unreadable",
      message: `pods may use ${name}, and they can't be listed: 500`,
      remedy: "sweep again",
    });
  });
});

test.each<[string, Partial<Deletion>, (string | undefined)[]]>([
  ["--allow-in-use lifts both", { policy: policy({ allowInUse: true }) }, [undefined, undefined]],
  ["a rule's allowInUse lifts both", { status: rule("mine", { allowInUse: true }) }, [undefined, undefined]],
  ["a rule without it lifts neither", { status: rule("mine") }, ["in-use", "cascade-unreadable"]],
])("of the two guards, %s", (_, more, reasons) => {
  const held = deletion({
    surroundings: surroundings({ keepers: [use("web")], unseenUsers: [unseen()] }),
    ...more,
  });
  expect([inUse(held)?.reason, usersUnreadable(held)?.reason]).toEqual(reasons);
});
