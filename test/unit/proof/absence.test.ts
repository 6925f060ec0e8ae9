import { describe, expect, test } from "vitest";
import { ANY, exactly } from "../../../src/proof/names.ts";
import { keyOf, type Observation, type Read } from "../../../src/proof/observation.ts";
import { Absence, prove, type Proved, readsToProve } from "../../../src/proof/prove.ts";
import type { OwnerQuery, Stance } from "../../../src/proof/query.ts";
import { BUNDLE, MOVED_TENANT, RELIC, TENANT, WIDGET } from "../../simulation/memory/index.ts";
import { observed } from "../../support/permits.ts";
import {
  type Answers,
  candidate,
  finding,
  LONG,
  mangled,
  MOVED,
  NO_KIND,
  proveOn,
  queryOf,
  served,
} from "./fixtures.ts";

type Query = Partial<OwnerQuery>;

const said = ({ verdict }: Proved): string =>
  verdict.state === "present" ? "present" : verdict.state === "absent" ? verdict.proof : verdict.doubt;

/** Such as `new get Widget default/web`. */
function spell(read: Read): string {
  const place = "namespace" in read ? `${read.namespace ?? "*"}/${read.name ?? "*"}` : undefined;
  const words = [read.freshness, read.verb, "kind" in read && read.kind.kind, place];
  return [...words, read.tolerates && `despite ${read.tolerates}`].filter(Boolean).join(" ");
}

const BY_UID = { uid: "uid-of-web" };
const BY_LABEL = { name: mangled("web") };
const FULL = LONG.slice(0, 63);
const GET = "new get Widget default/web";
const EVERY_KIND = "scan list-every-kind despite withheld";
const LOOKALIKES = "recent list Widget default/* despite withheld";

describe.each<[string, Query, string, string[]]>([
  ["a name", {}, "owner-absent", [GET]],
  [
    "a name with no namespace",
    { ...served(TENANT), namespace: ANY },
    "owner-absent",
    ["new get Tenant */web"],
  ],
  ["a name in any namespace", { namespace: ANY }, "owner-absent", ["new list Widget */web"]],
  ["labels", { name: ANY, selector: "a=b" }, "owner-absent", ["new list Widget default/*"]],
  ["a name and labels", { selector: "a=b" }, "owner-absent", ["new list Widget default/web"]],
  ["a claim", { name: ANY, claimsOf: () => [] }, "unclaimed", ["new list Widget default/*"]],
  ["a label", BY_LABEL, "owner-absent", [LOOKALIKES, GET]],
  [
    "a label for its namespace",
    { namespace: mangled("default") },
    "owner-absent",
    [LOOKALIKES, "recent list Widget */* despite withheld", GET],
  ],
  ["a UID", BY_UID, "owner-absent", [EVERY_KIND, GET]],
  [
    "a reference that Kubernetes follows",
    { ...BY_UID, isReference: true },
    "owner-absent",
    ["scan list-every-kind despite failure", GET],
  ],
  [
    "a UID in any namespace",
    { ...BY_UID, namespace: ANY },
    "owner-misscoped",
    [EVERY_KIND, "new list Widget */*"],
  ],
  [
    "a UID in a retired version",
    { ...BY_UID, kind: { is: "served", kind: WIDGET, isRetired: true } },
    "owner-absent",
    [EVERY_KIND, "scan list Widget */*", GET],
  ],
  [
    "a UID of a removed kind",
    { ...BY_UID, ...MOVED },
    "owner-kind-removed",
    [EVERY_KIND, "scan list Bundle */*", "recent list Bundle default/*", "new check-registry Bundle"],
  ],
  [
    "a removed kind whose namesake has no namespace",
    { kind: { is: "removed", kind: TENANT, namesakes: [MOVED_TENANT] } },
    "owner-kind-removed",
    ["recent list Tenant */*", "new check-registry Tenant"],
  ],
])("an owner that is sought by %s", (_, more, proof, expected) => {
  const query = queryOf(more);

  test(`is absent on complete reads, of which the direct one is the last: ${proof}`, () => {
    expect(readsToProve(query).map(spell)).toEqual(expected);
    expect(said(proveOn(query))).toBe(proof);
  });

  test.each(["missing", "withheld", "failed", "superseded"] as const)(
    "is unknown if any one read is %s, unless that is tolerated",
    (status) => {
      const reads = readsToProve(query);
      for (const [index, lacking] of reads.entries()) {
        const others = reads.filter((read) => read !== lacking).map((read) => observed(read));
        const proved = prove(
          query,
          status === "missing" ? others : [...others, observed(lacking, { status })],
        );
        const isTolerated =
          status !== "missing" && (expected[index].endsWith("failure") || expected[index].endsWith(status));
        const doubt = status === "superseded" ? "owner-unresolvable" : "owner-unreadable";
        expect([said(proved), proved.unseen]).toEqual([isTolerated ? proof : doubt, [lacking]]);
      }
    },
  );
});

test("an answer about another kind, place, version, selector or age is no answer", () => {
  const get = { verb: "get", freshness: "new", kind: WIDGET, namespace: "default", name: "web" } as const;
  const others: Read[] = [
    ...[{ kind: RELIC }, { namespace: "other" }, { name: "other" }, { version: "v2" }].map((more) => ({
      ...get,
      ...more,
    })),
    { ...get, freshness: "recent" },
    { ...get, verb: "list" },
    { ...get, verb: "list", selector: "a=b" },
    { verb: "list-every-kind", freshness: "scan" },
    ...[WIDGET, RELIC].map((kind): Read => ({
      verb: "check-registry",
      freshness: "new",
      kind,
      namesakes: [],
    })),
  ];
  expect(new Set([get, ...others].map(keyOf)).size).toBe(others.length + 1);
  expect(
    said(
      prove(
        queryOf(),
        others.map((read) => observed(read)),
      ),
    ),
  ).toBe("owner-unreadable");
});

const WEB = finding(candidate());
const LOOKALIKE = candidate({ name: "web.eu", uid: "other" });
const NAMESAKE = candidate({ uid: "other" });
const DOUBT = { reason: "rule-error", why: "a slip" } as const;
const RELEASED: Stance = { is: "owner-released", evidence: "" };
const RELEASING = { stanceOf: () => RELEASED };

test.each<[string, string, Query, Answers]>([
  ["present", "it is found", {}, { new: WEB }],
  [
    "present",
    "it is found, whatever else is in doubt",
    { ...BY_LABEL, doubt: DOUBT },
    { new: WEB, recent: null },
  ],
  [
    "present",
    "one of two still holds",
    { name: ANY, stanceOf: ({ name }) => (name === "web" ? RELEASED : { is: "holding" }) },
    { new: finding(candidate(), LOOKALIKE) },
  ],
  ["owner-unreadable", "a listing that failed had shown it", {}, { new: { ...WEB, status: "failed" } }],
  ["owner-unreadable", "it was listed just before its 404", BY_LABEL, { recent: WEB }],
  [
    "owner-unreadable",
    "the scan saw its UID, and the GET another",
    BY_UID,
    { scan: WEB, new: finding(NAMESAKE) },
  ],
  ["owner-unreadable", "its namesake has no UID", BY_UID, { new: finding(candidate({ uid: undefined })) }],
  ["owner-unresolvable", "a lookalike lives", BY_LABEL, { recent: finding(LOOKALIKE) }],
  [
    "owner-unresolvable",
    "a withheld listing had shown a lookalike",
    BY_LABEL,
    { recent: { ...finding(LOOKALIKE), status: "withheld" } },
  ],
  ["owner-unresolvable", "its label is full", { name: mangled(FULL) }, {}],
  ["owner-unresolvable", "it has moved", MOVED, { recent: finding(candidate({ kind: BUNDLE })) }],
  ["owner-unresolvable", "the link has no kind", NO_KIND, {}],
  ["owner-elsewhere", "its UID lives in another kind", BY_UID, { scan: finding(candidate({ kind: RELIC })) }],
  ["rule-error", "the link is in doubt", { doubt: DOUBT }, {}],
  ["rule-error", "the link can't be asked", { doubt: { ...DOUBT, isUnaskable: true } }, { new: WEB }],
  [
    "rule-error",
    "it can't be told whether it let go",
    { stanceOf: () => ({ is: "unclear", why: "" }) },
    { new: WEB },
  ],
  ["owner-absent", "only other names live", BY_LABEL, { recent: finding(candidate({ name: "web-2" })) }],
  ["owner-replaced", "its namesake has another UID", BY_UID, { new: finding(NAMESAKE) }],
  [
    "owner-absent",
    "a listing by name has only other objects",
    { namespace: ANY },
    { new: finding(LOOKALIKE) },
  ],
  ["owner-released", "it has let go", { ...BY_LABEL, ...RELEASING }, { new: WEB, recent: WEB }],
  [
    "owner-released",
    "it has let go, and the others are withheld",
    { ...BY_LABEL, ...RELEASING },
    { new: WEB, recent: { status: "withheld" } },
  ],
  [
    "owner-unresolvable",
    "it has let go, beside a lookalike",
    { ...BY_LABEL, ...RELEASING },
    { new: WEB, recent: finding(candidate(), LOOKALIKE) },
  ],
  [
    "owner-unreadable",
    "it has let go, and the listing lacks it",
    { ...BY_LABEL, ...RELEASING },
    { new: WEB, recent: finding(candidate({ name: "other" }), candidate({ namespace: "other" })) },
  ],
  [
    "owner-unreadable",
    "it has let go, and was listed with another UID",
    { ...BY_LABEL, ...RELEASING },
    { new: WEB, recent: finding(NAMESAKE) },
  ],
  [
    "owner-unreadable",
    "one with a full label has let go, and the others are withheld",
    { name: mangled(FULL), ...RELEASING },
    { new: finding(candidate({ name: FULL })), recent: { status: "withheld" } },
  ],
])("the verdict is %s where %s", (expected, _, query, answers) => {
  expect(said(proveOn(queryOf(query), answers))).toBe(expected);
});

test.each<[string, Query, Answers]>([
  ["namespace", BY_UID, { new: finding(candidate()), scan: finding(candidate({ namespace: "other" })) }],
  ["name", BY_UID, { new: finding(candidate()), scan: finding(candidate({ name: "other" })) }],
])("an owner that has let go is unknown while its UID is also under another %s", (_, query, answers) => {
  expect(said(proveOn(queryOf({ ...query, ...RELEASING }), answers))).toBe("owner-elsewhere");
});

test("a doubt names the object that may be the owner", () => {
  const { verdict } = proveOn(queryOf({ name: exactly("other"), ...BY_UID }), { scan: WEB });
  expect(verdict).toMatchObject({ why: expect.stringContaining("default/web") });
});

test.each<[string, Query, Read["freshness"], Observation["status"]?]>([
  ["503", {}, "new"],
  ["without a cluster-wide listing of every kind its UID may be alive elsewhere: 503", BY_UID, "scan"],
  [
    "without a cluster-wide listing of Widget.example.com its UID may be alive elsewhere: 503",
    { ...BY_UID, isReference: true, kind: { is: "served", kind: WIDGET, isRetired: true } },
    "scan",
    "withheld",
  ],
  [
    "without a cluster-wide listing of every kind its UID may be alive elsewhere: 503",
    { ...BY_UID, isReference: true, kind: { is: "served", kind: WIDGET, isRetired: true } },
    "scan",
  ],
  [
    "without a listing of Widget.example.com it may be alive under another name or group: 503",
    BY_LABEL,
    "recent",
  ],
])("a doubt says what a failed read would have shown: %s", (why, query, freshness, status = "failed") => {
  const { verdict } = proveOn(queryOf(query), { [freshness]: { status, why: "503" } });
  expect(verdict).toMatchObject({ state: "unknown", why });
});

test("a failed read of a full label's owner is reported as that, since it may yet be found", () => {
  expect(said(proveOn(queryOf({ name: mangled(FULL) }), { new: { status: "failed" } }))).toBe(
    "owner-unreadable",
  );
});

test("an owner's rivals are the objects that may be it, and neither itself nor a stranger", () => {
  const recent = finding(candidate(), LOOKALIKE, candidate({ name: "stranger" }));
  const { owners, rivals } = proveOn(queryOf(BY_LABEL), { new: WEB, recent });
  expect({ owners, rivals }).toEqual({ owners: [candidate()], rivals: [LOOKALIKE] });
});

test("a reference to a removed kind is unknown if the search for its UID fails", () => {
  const query = queryOf({
    ...BY_UID,
    isReference: true,
    kind: { is: "removed", kind: RELIC, namesakes: [] },
  });
  expect(said(proveOn(query, { scan: { status: "failed" } }))).toBe("owner-unreadable");
});

test.each([
  [
    { isOn: true, mustBeEnforced: true },
    { state: "absent", needs: "weak" },
  ],
  [
    { isOn: true, mustBeEnforced: false },
    { state: "absent", needs: undefined },
  ],
  [
    { isOn: false, mustBeEnforced: false },
    { state: "unknown", doubt: "owner-unresolvable" },
  ],
])("a proof whose own rule is %j gives %j", (basis, verdict) => {
  const bases = { "owner-absent": { rule: "weak", ...basis } };
  expect(proveOn(queryOf({ bases }))).toMatchObject({ verdict, basis: "weak" });
});

test.each([
  ["owner-finalizing", true, true],
  ["owner-finalizing", false, false],
  ["owner-released", true, false],
] as const)("the proof %s, where an owner's kgc/keep is %s, keeps: %s", (is, kept, expected) => {
  const query = queryOf({ name: ANY, stanceOf: () => ({ is, evidence: "" }) });
  const { verdict } = proveOn(query, { new: finding(candidate({ kept }), LOOKALIKE) });
  expect(verdict).toMatchObject({ proof: is, kept: expected });
});

test("nothing but prove makes an absence", () => {
  expect(() => Reflect.construct(Absence, [Symbol("only prove makes an absence"), {}, {}])).toThrow(
    "only prove",
  );
});

test("a full label stays in doubt where a server that ignores field selectors lists another object", () => {
  const query = queryOf({ name: mangled(FULL), namespace: ANY });
  expect(said(proveOn(query, { new: finding(candidate({ name: "other" })) }))).toBe("owner-unresolvable");
});
