import { describe, expect, test } from "vitest";
import type { Facts } from "../../../src/decide/deletion.ts";
import { GUARDS, decideOnOrphan } from "../../../src/decide/decide.ts";
import { type RuleOwners, suspectOf, stateOf } from "../../../src/decide/ownership.ts";
import type { ScannedObject } from "../../../src/model/scanned.ts";
import type { Owner } from "../../../src/model/owner.ts";
import type { RuleStatus } from "../../../src/rules/rule-set.ts";
import {
  absent,
  builtIn,
  CLAIM,
  deletion,
  member,
  MINUTE,
  object,
  NOW,
  policy,
  present,
  rule,
  ruleSet,
  surroundings,
  unknown,
} from "./fixtures.ts";

type Setting = Partial<Facts> & { object?: ScannedObject; others?: RuleStatus[] };

/** The ruling, with the id of the rule that answers for it. Undefined for a healthy object. */
function judge(references: Owner[], rules: RuleOwners[] = [], { others = [], ...setting }: Setting = {}) {
  const all = ruleSet(...rules.map(({ status }) => status), ...others);
  const facts = deletion(setting);
  const suspect = suspectOf({ object: facts.object, references, rules }, all);
  if (suspect === undefined) return undefined;
  const { status, ...ruling } = decideOnOrphan(suspect, facts, all);
  return { ...ruling, rule: status.id, brief: `${ruling.decision} ${ruling.reason} ${status.id}` };
}
const brief = (...args: Parameters<typeof judge>) => judge(...args)?.brief;
const by = (status: RuleStatus, owner = absent, more: object = {}): RuleOwners => ({
  status,
  owners: [owner(undefined, status.id)],
  ...more,
});

const mine = rule("mine");
const other = rule("other");
const reporting = rule("reporting", {}, { action: "report" });
const advising = rule("advising", {}, { action: "advisory" });
const unselected = rule("unselected", {}, { selected: false });
const FAILED = { keepIf: { state: "failed", why: "no such key" } };

test("owners are present if any is, absent only if all are, and else unknown", () => {
  expect(stateOf([absent(), unknown(), present()])).toBe("present");
  expect(stateOf([absent(), absent()])).toBe("absent");
  expect(stateOf([absent(), unknown()])).toBe("unknown");
  expect(stateOf([])).toBe("unknown");
});

describe("who is an orphan", () => {
  test("not an object with no owner, a live ownerReference, or only live owners", () => {
    expect(judge([])).toBeUndefined();
    expect(judge([absent(), present()], [by(mine), by(advising)])).toBeUndefined();
    expect(judge([], [by(mine, present)])).toBeUndefined();
  });

  test("one whose owners are all absent", () => {
    expect(judge([absent()])).toMatchObject({
      brief: "delete owner-absent owner-refs",
      message: "its owner ConfigMap shop/gone is gone",
    });
    expect(brief([], [by(reporting), by(mine)])).toBe("delete owner-absent mine");
  });

  test("a live owner by any binding rule protects", () => {
    expect(judge([], [by(other, unknown), by(mine), by(reporting, present)])).toMatchObject({
      brief: "protected owned-elsewhere mine",
      message: "the rule reporting finds its owner ConfigMap shop/live present",
    });
    expect(brief([absent()], [by(unselected, present)])).toBe("protected owned-elsewhere owner-refs");
  });

  test("an unknown owner by any binding rule keeps it, and is explained", () => {
    expect(judge([absent(), unknown()])).toMatchObject({
      brief: "unknown owner-unreadable owner-refs",
      message: "ConfigMap shop/unsure: 503",
    });
    expect(brief([absent()], [by(unselected, unknown)])).toBe("unknown owner-unreadable unselected");
    expect(brief([], [by(unselected, unknown), by(mine, unknown)])).toBe("unknown owner-unreadable mine");
    expect(brief([], [by(mine, present), by(other, unknown)])).toBe("unknown owner-unreadable other");
    const broken = {
      status: mine,
      owners: [unknown("", "mine", { doubt: "rule-error", why: "no such key" })],
    };
    expect(judge([], [broken])?.message).toBe("the rule mine: no such key");
  });

  test("a keepIf that fails keeps it", () => {
    expect(judge([absent()], [by(mine, absent, FAILED)])).toMatchObject({
      brief: "unknown rule-error mine",
      message: "the rule mine: no such key",
    });
  });

  test("a rule that --only leaves out finds nothing, and lends no guard key", () => {
    const lenient = rule("lenient", { allowedKinds: [CLAIM.kind] }, { selected: false });
    expect(judge([], [by(unselected)])).toBeUndefined();
    expect(brief([absent()], [by(lenient)], { object: object({ kind: CLAIM }) })).toBe(
      "protected protected-kind owner-refs",
    );
  });
});

describe("an advisory rule", () => {
  test("vetoes nothing", () => {
    for (const owner of [present, unknown])
      expect(brief([absent()], [by(advising, owner, FAILED)])).toBe("delete owner-absent owner-refs");
  });

  test("offers no remedy for a guard, as a binding rule does", () => {
    const young = { object: object({ createdAt: NOW }) };
    expect(judge([], [by(advising)], young)).toMatchObject({ reason: "too-young", remedy: undefined });
    expect(judge([], [by(mine)], young)?.remedy).toContain("--min-age");
  });

  test("only reports, and is asked about the object's own guards alone", () => {
    const cascade = [member({ kept: true })];
    expect(brief([], [by(advising)], { surroundings: surroundings({ cascade }) })).toBe(
      "report advisory advising",
    );
    expect(brief([], [by(advising)], { object: object({ kept: true }) })).toBe("protected kept advising");
    expect(brief([], [by(mine, present), by(advising)])).toBe("protected owned-elsewhere advising");
  });
});

describe("a weaker proof", () => {
  const replaced = (id: string) => absent("old", id, { proof: "owner-replaced", needs: "replaced-owners" });
  const replacing = (more = {}) => ({ others: [builtIn("replaced-owners", more)] });

  test("deletes only if its very rule is enforced", () => {
    const references = [absent(), replaced("replaced-owners")];
    expect(judge(references, [by(mine)], replacing())).toMatchObject({
      brief: "report not-enforced replaced-owners",
      remedy: "--enforce replaced-owners",
    });
    expect(brief(references, [], replacing({ action: "delete" }))).toBe(
      "delete owner-replaced replaced-owners",
    );
  });

  test("says every flag that it lacks", () => {
    const remedy = (status: RuleStatus, more = {}) =>
      judge([], [{ status, owners: [replaced(status.id)] }], replacing(more))?.remedy;
    expect(remedy(reporting)).toBe("--enforce reporting,replaced-owners:reporting");
    expect(remedy(mine, { selected: false })).toBe("--enforce replaced-owners:mine");
    expect(remedy(mine, { selected: false, action: "delete" })).toBe("--only replaced-owners");
  });

  const released = (status: RuleStatus, uid?: string) =>
    absent("live", status.id, { proof: "owner-released", needs: status.id }, uid);
  const releasing = (status: RuleStatus, ...more: Owner[]) => ({
    status,
    owners: [released(status, "uid-live"), ...more],
  });

  test("a release counts for an ownerReference to that same owner", () => {
    expect(brief([present()], [releasing(mine)])).toBe("delete owner-released mine");
    expect(brief([present()], [releasing(reporting)])).toBe("report not-enforced reporting");
    expect(brief([present()], [releasing(advising)])).toBe("report advisory advising");
  });

  test("a release counts for no other owner, and not while its rule has a live one", () => {
    expect(judge([present(), present("second")], [releasing(mine)])).toBeUndefined();
    expect(judge([present()], [releasing(mine, present("second", "mine"))])).toBeUndefined();
    expect(
      judge([{ ...present(), liveUid: undefined }], [{ status: mine, owners: [released(mine)] }]),
    ).toBeUndefined();
    expect(
      judge(
        [present()],
        [{ status: mine, owners: [absent("live", "mine", { proof: "owner-finalizing" }, "uid-live")] }],
      ),
    ).toBeUndefined();
    expect(brief([{ ...unknown(), liveUid: "uid-live" }], [releasing(mine)])).toBe(
      "unknown owner-unreadable owner-refs",
    );
  });
});

describe("the guards", () => {
  const settings: Record<string, Setting> = {
    kept: { object: object({ kept: true }) },
    "keep-if": {},
    terminating: { object: object({ terminating: true }) },
    "orphan-finalizer": { object: object({ finalizers: ["orphan"] }) },
    "foreground-finalizer": { object: object({ finalizers: ["foregroundDeletion"] }) },
    "protected-kind": { object: object({ kind: CLAIM }) },
    "protected-namespace": { object: object({ namespace: "kube-system" }) },
    "too-young": { object: object({ createdAt: NOW }) },
    "no-owner-present": { ownerless: new Map([["mine", { absent: 3, unreadable: 0 }]]) },
    "cascade-protected": { surroundings: surroundings({ cascade: [member({ kept: true })] }) },
    "cascade-unreadable": { surroundings: surroundings({ unreadable: [{ kind: CLAIM, why: "403" }] }) },
    "in-use": { surroundings: surroundings({ keepers: [{ by: object(), of: object(), field: "spec" }] }) },
    "shared-uid": { surroundings: surroundings({ sharer: object() }) },
    grace: { policy: policy({ graceMs: MINUTE }) },
  };

  test.each(Object.keys(GUARDS))("%s is asked before a deletion", (name) => {
    const keepIf = name === "keep-if" ? { state: "holds" } : undefined;
    expect(brief([], [by(mine, absent, { keepIf })], settings[name])).toBe(`protected ${name} mine`);
  });

  test("no grace period starts for what is only reported", () => {
    expect(brief([], [by(reporting)], settings.grace)).toBe("report not-enforced reporting");
  });

  test("of several rules, the first that gets furthest answers, and an enforced one before any other", () => {
    const claim = { object: object({ kind: CLAIM }) };
    const lenient = (id: string, more = {}) => by(rule(id, { allowedKinds: [CLAIM.kind] }, more));
    expect(brief([], [by(mine), by(other)])).toBe("delete owner-absent mine");
    expect(brief([absent()], [lenient("a"), by(mine)], claim)).toBe("delete owner-absent a");
    expect(brief([absent()], [lenient("a")], { ...claim, ...settings.grace })).toBe("protected grace a");
    expect(brief([], [by(reporting), lenient("a", { action: "report" })], claim)).toBe(
      "report not-enforced a",
    );
    expect(brief([absent()], [lenient("a", { action: "report" })], claim)).toBe(
      "protected protected-kind owner-refs",
    );
  });
});

describe("the message", () => {
  test.each([
    ["owner-replaced", "its owner ConfigMap shop/a now has another UID"],
    ["owner-kind-removed", "the kind of its owner ConfigMap shop/a is gone"],
    ["owner-misscoped", "its owner ConfigMap shop/a is not found in any namespace"],
    ["owner-released", "its owner ConfigMap shop/a has let go of it"],
    ["owner-finalizing", "its owner ConfigMap shop/a is being deleted"],
    ["unclaimed", "no ConfigMap shop/a claims it"],
  ])("words the proof %s", (proof, message) => {
    expect(judge([absent("a", undefined, { proof })])).toMatchObject({ reason: proof, message });
  });

  test("names three distinct owners, and counts the rest", () => {
    const messageFor = (names: string) => judge([...names].map((name) => absent(name)))?.message;
    const three = [..."abc"].map((name) => `its owner ConfigMap shop/${name} is gone`).join("; ");
    expect(messageFor("aabc")).toBe(three);
    expect(messageFor("abcde")).toBe(`${three}; 2 more are absent`);
  });
});
