import { kindKey, splitApiVersion, type GroupKind, type Kind } from "../../model/kind.ts";
import { describe, kindsOf, type ScannedObject } from "../../model/scanned.ts";
import type { OwnerReference } from "../../model/object.ts";
import { unknown, type Owner, type Proof, type Verdict } from "../../model/owner.ts";
import { currentHome } from "../../model/well-known.ts";
import { notInDump } from "../../rules/bind.ts";
import { MISSCOPED_OWNERS, OWNER_REFS, REMOVED_KINDS, REPLACED_OWNERS } from "../../rules/built-in.ts";
import { listingGap } from "../scan/scan.ts";
import type { Inventory } from "../scan/inventory.ts";
import type { DirectReads } from "./direct-reads.ts";
import { verifyRemovedKind } from "./removed-kind.ts";
import {
  aliveElsewhere,
  listedEvidence,
  replaced,
  underRule,
  unlistedNamesake,
  unreadable,
} from "./verdicts.ts";

const WEAKER_RULES: Partial<Record<Proof, string>> = {
  "owner-replaced": REPLACED_OWNERS,
  "owner-kind-removed": REMOVED_KINDS,
  "owner-misscoped": MISSCOPED_OWNERS,
};

/** What an ownerReference means in this cluster. The server validates neither its kind nor its apiVersion. */
export function resolveReference(
  { apiVersion, kind }: OwnerReference,
  { catalog }: Inventory,
): { home: GroupKind; served: Kind | undefined; ownVersion: string | undefined } | undefined {
  const api = splitApiVersion(apiVersion);
  if (api === undefined) return undefined;
  const asWritten = catalog.get({ group: api.group, kind });
  const home = asWritten ?? currentHome({ group: api.group, kind });
  const ownVersion = asWritten?.versions.includes(api.version) ? api.version : undefined;
  return { home, served: catalog.get(home), ownVersion };
}

/** The listed object that a reference rightly names. */
export function listedOwnerOf(
  dependent: ScannedObject,
  reference: OwnerReference,
  { graph }: Inventory,
): ScannedObject | undefined {
  const owner = graph.get(reference.uid, reference.name);
  if (owner?.name !== reference.name) return undefined;
  const isInReach =
    owner.namespace === undefined || (dependent.namespace ?? owner.namespace) === owner.namespace;
  const isOfKind =
    owner.kind.kind === reference.kind ||
    kindsOf(owner).some(({ kind }) => kind.toLowerCase() === reference.kind.toLowerCase());
  return isInReach && isOfKind ? owner : undefined;
}

export async function verifyReference(
  dependent: ScannedObject,
  reference: OwnerReference,
  inventory: Inventory,
  reads: DirectReads,
): Promise<Owner> {
  const { kind, name, uid } = reference;
  const listed = listedOwnerOf(dependent, reference, inventory);
  const resolved = resolveReference(reference, inventory);
  const found: Verdict =
    listed === undefined
      ? (aliveElsewhere(uid, inventory) ?? (await ask(dependent, reference, inventory, reads)))
      : { state: "present", evidence: listedEvidence(listed, inventory) };
  const rule = (found.state === "absent" && WEAKER_RULES[found.proof]) || OWNER_REFS;
  const namespace = resolved?.served?.namespaced === false ? undefined : dependent.namespace;
  return {
    id: {
      kind,
      group: resolved?.home.group,
      namespace: listed ? listed.namespace : namespace,
      name,
      uid,
      rule,
    },
    verdict: underRule(found, rule, inventory, rule !== OWNER_REFS),
    liveUid: found.state === "present" ? uid : undefined,
  };
}

async function ask(
  dependent: ScannedObject,
  reference: OwnerReference,
  inventory: Inventory,
  reads: DirectReads,
): Promise<Verdict> {
  const resolved = resolveReference(reference, inventory);
  const isKind = resolved?.served !== undefined || /^[A-Z][A-Za-z0-9]*$/.test(reference.kind);
  if (resolved === undefined || !isKind || !reference.uid) {
    return unknown(
      "owner-unresolvable",
      `"${reference.apiVersion}" "${reference.kind}" is no apiVersion and kind`,
    );
  }
  const { home, served: kind, ownVersion } = resolved;
  if (kind === undefined) return askUnserved(home, inventory, reads);
  if (kind.namespaced && dependent.namespace === undefined) return askMisscoped(reference, kind, reads);

  const namespace = kind.namespaced ? dependent.namespace : undefined;
  const result = await reads.get({
    kind,
    namespace,
    name: reference.name,
    version: ownVersion,
    detail: "metadata",
  });
  if (result.status === "failed") return unreadable(result);
  const { evidence } = result;
  if (result.status === "found" && result.object.metadata.uid === reference.uid)
    return { state: "present", evidence };

  // Kubernetes leaves this reference alone, so kgc must see that its UID is alive nowhere.
  if (ownVersion === undefined && inventory.coverage.resultFor(kind)?.status !== "complete") {
    const failure = inventory.coverage.failureOf(kind);
    const where = inventory.coverage.namespacesOf(kind);
    if (failure)
      inventory.addGap(
        listingGap(inventory, kind, failure, where.length ? ` outside ${where.join(", ")}` : ""),
      );
    const why = `${reference.apiVersion} is no longer served, and without a cluster-wide listing of ${kindKey(kind)} the UID may be alive elsewhere`;
    return unknown("owner-unreadable", evidence, why);
  }
  return result.status === "found" ? replaced(result) : { state: "absent", proof: "owner-absent", evidence };
}

function askUnserved(home: GroupKind, inventory: Inventory, reads: DirectReads): Verdict | Promise<Verdict> {
  const { catalog, job } = inventory;
  const key = kindKey(home);
  if (job.source.type === "dump") return unknown("owner-unreadable", notInDump(key));
  const outage = catalog.outage(home.group);
  if (outage !== undefined)
    return unknown("owner-unreadable", `the API of ${key} is unavailable: ${outage.why}`);
  const alike = catalog.alike(home);
  if (alike !== undefined)
    return unknown("owner-unresolvable", `the reference misspells the kind ${kindKey(alike)}`);
  return unlistedNamesake(home, inventory) ?? verifyRemovedKind(home, reads);
}

/** Such a reference has no namespace to GET the owner in. */
async function askMisscoped({ uid, name }: OwnerReference, kind: Kind, reads: DirectReads): Promise<Verdict> {
  const listing = await reads.list({ kind });
  if (listing.status === "failed") return unreadable(listing);
  const byUid = await reads.once(listing, "by UID", () =>
    Promise.resolve(new Map([...listing.objects.values()].map((each) => [each.uid, each]))),
  );
  const owner = byUid.get(uid);
  if (owner === undefined) {
    if (byUid.has(undefined)) return unknown("owner-unreadable", `${listing.evidence}, some with no UID`);
    return { state: "absent", proof: "owner-misscoped", evidence: `${listing.evidence}, none with that UID` };
  }
  if (owner.name === name) return { state: "present", evidence: listing.evidence };
  return unknown("owner-elsewhere", listing.evidence, `its UID is that of ${describe({ ...owner, kind })}`);
}
