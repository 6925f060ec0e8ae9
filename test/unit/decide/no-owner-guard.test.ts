import { expect, test } from "vitest";
import { noOwnerPresent } from "../../../src/decide/no-owner-guard.ts";
import { absent, group, deletion, OWNER_REFS, policy, rule } from "./fixtures.ts";

const status = rule("mine");
const ask = (count: number, more: object = {}) =>
  noOwnerPresent(
    deletion({
      status,
      ownerless: new Map([
        ["mine", { absent: count, unreadable: 0 }],
        ["owner-refs", { absent: count, unreadable: 0 }],
      ]),
      ...more,
    }),
  );

test("holds a rule from three absent owners on", () => {
  expect(ask(2)).toBeUndefined();
  expect(ask(3, { ownerless: new Map() })).toBeUndefined();
  expect(ask(3)).toEqual({
    reason: "no-owner-present",
    message: expect.stringContaining("the rule mine finds 3 owners absent and none present"),
    remedy: "--allow-no-owners",
  });
});

test("says how many of the three could not be read", () => {
  const ownerless = new Map([["mine", { absent: 1, unreadable: 2 }]]);
  expect(ask(0, { ownerless })?.message).toContain("finds 1 owner absent, 2 unreadable and none present");
});

test("is lifted by the flag or the rule's key, and never applies to ownerReferences", () => {
  expect(ask(3, { policy: policy({ allowNoOwners: true }) })).toBeUndefined();
  expect(ask(3, { status: rule("mine", { allowNoOwners: true }) })).toBeUndefined();
  expect(ask(3, { status: OWNER_REFS })).toBeUndefined();
});

test("holds another rule's deletion too, unless the doubtful rule only repeats the ownerReferences", () => {
  const beside = (...names: string[]) => ({
    status: OWNER_REFS,
    groups: [
      group(
        status,
        names.map((name) => absent(name)),
      ),
      group(OWNER_REFS, [absent("a")]),
    ],
  });
  expect(ask(3, beside("a", "b"))).toBeDefined();
  expect(ask(3, beside("a"))).toBeUndefined();
  expect(ask(3, { ...beside("a"), status })).toBeDefined();
  expect(ask(3, { status: rule("other"), groups: [group(rule("other")), group(status)] })).toBeDefined();
});
