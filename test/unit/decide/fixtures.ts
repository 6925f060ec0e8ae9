import type { Deletion, Member, Surroundings } from "../../../src/decide/deletion.ts";
import { type OwnerGroup, stateOf } from "../../../src/decide/ownership.ts";
import type { Kind } from "../../../src/model/kind.ts";
import type { ScannedObject } from "../../../src/model/scanned.ts";
import type { Owner, Verdict } from "../../../src/model/owner.ts";
import { DEFAULT_POLICY, type Policy, type Scope } from "../../../src/model/policy.ts";
import type { Rule } from "../../../src/rules/rule.ts";
import type { RuleSet, RuleStatus } from "../../../src/rules/rule-set.ts";

export const NOW = Date.parse("2030-01-01T00:00:00Z");
export const MINUTE = 60_000;

export function kind(name: string, group = "", namespaced = true): Kind {
  return {
    group,
    kind: name,
    plural: `${name.toLowerCase()}s`,
    aliases: [],
    versions: ["v1"],
    namespaced,
    verbs: [],
  };
}
export const SECRET = kind("Secret");
export const CLAIM = kind("PersistentVolumeClaim");
export const NAMESPACE = kind("Namespace", "", false);

/** An hour-old Secret `shop/db`. */
export const object = (more: Partial<ScannedObject> = {}): ScannedObject => ({
  kind: SECRET,
  namespace: "shop",
  name: "db",
  uid: "uid-db",
  resourceVersion: "1",
  createdAt: NOW - 60 * MINUTE,
  references: [],
  ruleInputs: [],
  finalizers: [],
  terminating: false,
  kept: false,
  selected: true,
  orphanedSince: undefined,
  ...more,
});

export const namespaceObject = (name: string): ScannedObject =>
  object({ kind: NAMESPACE, namespace: undefined, name });

export const item = (namespaces: string[], more: Partial<ScannedObject> = {}): ScannedObject =>
  object({ namespace: namespaces[0], external: { namespaces } as ScannedObject["external"], ...more });

export const builtIn = (id: string, more: Partial<RuleStatus> = {}): RuleStatus => ({
  id,
  description: "",
  preset: undefined,
  rule: undefined,
  action: id === "owner-refs" ? "delete" : "report",
  state: "on",
  selected: true,
  finalizes: false,
  wave: 0,
  ...more,
});
export const OWNER_REFS = builtIn("owner-refs");

/** An enforced rule of the user's, with these guard keys. */
export const rule = (id: string, keys: Partial<Rule> = {}, more: Partial<RuleStatus> = {}): RuleStatus =>
  builtIn(id, {
    action: "delete",
    rule: {
      source: {},
      finds: "orphans",
      graceMs: 0,
      allowedKinds: [],
      allowNoOwners: false,
      ...keys,
    } as Rule,
    ...more,
  });

export const ruleSet = (...statuses: RuleStatus[]): RuleSet =>
  new Map([OWNER_REFS, ...statuses].map((status) => [status.id, status]));

const owner = (name: string, by: string, verdict: Verdict, liveUid?: string): Owner => ({
  id: { kind: "ConfigMap", namespace: "shop", name, rule: by },
  verdict,
  liveUid,
});
export const absent = (name = "gone", by = "owner-refs", more: object = {}, liveUid?: string): Owner =>
  owner(name, by, { state: "absent", proof: "owner-absent", evidence: "404", ...more }, liveUid);
export const present = (name = "live", by = "owner-refs"): Owner =>
  owner(name, by, { state: "present", evidence: "200" }, `uid-${name}`);
export const unknown = (name = "unsure", by = "owner-refs", more: object = {}): Owner =>
  owner(name, by, { state: "unknown", doubt: "owner-unreadable", evidence: "503", ...more });

export const group = (
  status: RuleStatus,
  owners = [absent("gone", status.id)],
  more: Partial<OwnerGroup> = {},
): OwnerGroup => ({
  status,
  owners,
  state: stateOf(owners),
  isReferences: status.rule === undefined,
  ...more,
});

export const policy = (more: Partial<Policy> = {}): Policy => ({ ...DEFAULT_POLICY, ...more });
export const scope = (more: Partial<Scope> = {}): Scope => ({ ...DEFAULT_POLICY.scope, ...more });

export const surroundings = (more: Partial<Surroundings> = {}): Surroundings => ({
  namespaces: [{ name: "shop", state: "open" }],
  cascade: [],
  unreadable: [],
  brokenChains: [],
  keepers: [],
  unseenUsers: [],
  unseenVolumes: [],
  ...more,
});

export const member = (own: Partial<ScannedObject> = {}, more: Partial<Member> = {}): Member => ({
  object: object({ name: "child", ...own }),
  namespaces: [{ name: "shop", state: "open" }],
  ...more,
});

/** A deletion that no guard holds. */
export const deletion = (more: Partial<Deletion> = {}): Deletion => ({
  object: object(),
  status: OWNER_REFS,
  groups: [group(more.status ?? OWNER_REFS)],
  policy: policy(),
  now: NOW,
  surroundings: surroundings(),
  ownerless: new Map(),
  ...more,
});
