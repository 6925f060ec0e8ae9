import { expect, test } from "vitest";
import { ANY, exactly } from "../../../src/proof/names.ts";
import {
  type Candidate,
  type Claim,
  matches,
  mayOverlap,
  type OwnerQuery,
} from "../../../src/proof/query.ts";
import { BUNDLE, RELIC, TENANT } from "../../simulation/memory/index.ts";
import { candidate, DEPENDENT, LONG, mangled, MOVED, NO_KIND, queryOf, served } from "./fixtures.ts";

type Query = Partial<OwnerQuery>;

const BY_UID = { uid: "uid-of-web" };
const BY_LABEL = { name: mangled("web") };
const ANYWHERE = { ...BY_UID, namespace: ANY };

test.each<[string, string, Query, Partial<Candidate>]>([
  ["yes", "its kind, namespace and name", {}, {}],
  ["yes", "its address and UID", BY_UID, {}],
  ["yes", "its name and no namespace", served(TENANT), { kind: TENANT, namespace: undefined }],
  ["yes", "any name, where the link gives none", { name: ANY }, { name: "other" }],
  ["yes", "its name and no UID, where the link gives none", {}, { uid: undefined }],
  ["no", "another name", {}, { name: "other" }],
  ["no", "another name and no UID", {}, { name: "other", uid: undefined }],
  ["no", "another namespace", {}, { namespace: "other" }],
  ["no", "another kind", {}, { kind: RELIC }],
  ["no", "another UID", BY_UID, { uid: "other" }],
  ["no", "a longer name in another namespace", BY_LABEL, { name: "web.eu", namespace: "other" }],
  ["uid-elsewhere", "its UID and another name", BY_UID, { name: "other" }],
  ["uid-elsewhere", "its UID and another namespace", BY_UID, { namespace: "other" }],
  ["uid-elsewhere", "its UID and another kind", BY_UID, { kind: RELIC }],
  ["uid-elsewhere", "its UID, where its kind is removed", { ...BY_UID, ...MOVED }, {}],
  ["no-uid", "its address and no UID", BY_UID, { uid: undefined }],
  ["no-uid", "no UID, where the link gives no namespace", ANYWHERE, { name: "other", uid: undefined }],
  ["no", "no UID and another name", BY_UID, { name: "other", uid: undefined }],
  [
    "no",
    "no UID, no namespace and another name",
    ANYWHERE,
    { name: "x", uid: undefined, namespace: undefined },
  ],
  ["lookalike", "a name that the label may be cut from", BY_LABEL, { name: "web.eu" }],
  ["lookalike", "such a name and another UID", { ...BY_LABEL, uid: "other" }, { name: "web.eu" }],
  ["lookalike", "a longer namespace", { namespace: mangled(LONG.slice(0, 40)) }, { namespace: LONG }],
  ["moved", "its name in another group", MOVED, { kind: BUNDLE }],
  ["moved", "a longer name in another group", { ...MOVED, ...BY_LABEL }, { kind: BUNDLE, name: "web.eu" }],
  ["moved", "its name, where the link gives no kind", NO_KIND, {}],
  ["no", "another name in another group", MOVED, { kind: BUNDLE, name: "other" }],
  ["moved", "only the dependent's UID in another group", MOVED, { kind: BUNDLE, uid: DEPENDENT.uid }],
  [
    "moved",
    "the dependent's own UID and name",
    { ...MOVED, name: exactly("db") },
    { kind: BUNDLE, uid: DEPENDENT.uid, name: "db" },
  ],
])("a link answers %s to an object with %s", (expected, _, query, object) => {
  expect(matches(queryOf(query), candidate(object))).toBe(expected);
});

test.each<[string, Partial<Claim> | undefined]>([
  ["yes", {}],
  ["yes", { namespace: ANY }],
  ["no", undefined],
  ["no", { name: exactly("other") }],
  ["no", { namespace: exactly("other"), name: ANY, doubt: "unreadable" }],
  ["unclear-claim", { name: ANY, doubt: "unreadable" }],
  ["lookalike", { name: mangled("DB") }],
])("a claimant answers %s by the claim %j", (expected, more) => {
  const claim = more && { namespace: exactly("default"), name: exactly("db"), ...more };
  expect(matches(queryOf({ claimsOf: () => [] }), candidate({ claim }))).toBe(expected);
});

const labelled = (selector: string): Query => ({ name: ANY, selector });

test.each<[boolean, string, Query, Query]>([
  [true, "one address", {}, {}],
  [true, "a name and a label that may be cut from it", { name: exactly("web.eu") }, BY_LABEL],
  [true, "a namespace and none", {}, { namespace: ANY }],
  [true, "a served kind and a removed one", {}, MOVED],
  [true, "a served kind and none", { namespace: exactly("other") }, NO_KIND],
  [true, "a name and labels", {}, labelled("team=red")],
  [true, "the same labels", labelled("team=red"), labelled("team=red")],
  [true, "other label keys", labelled("team=red"), labelled("squad=blue")],
  [true, "one more label key", labelled("team=red"), labelled("team=red,tier=web")],
  [false, "other label values", labelled("team=red,tier=web"), labelled("team=red,tier=db")],
  [false, "other names", {}, { name: exactly("other") }],
  [false, "other names and a removed kind", MOVED, { name: exactly("other") }],
  [false, "other namespaces", {}, { namespace: exactly("other") }],
  [false, "other kinds", {}, served(RELIC)],
])("two links may mean one owner: %s for %s", (expected, _, first, second) => {
  const [a, b] = [queryOf(first), queryOf(second)];
  expect([mayOverlap(a, b), mayOverlap(b, a)]).toEqual([expected, expected]);
});
