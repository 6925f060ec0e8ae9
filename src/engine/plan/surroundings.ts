import type { BrokenChain, Member, Surroundings } from "../../decide/deletion.ts";
import { isProtectedKind, protectedNamespaceOf } from "../../decide/protection.ts";
import { isBinding } from "../../decide/ownership.ts";
import type { Graph } from "../../model/graph.ts";
import type { Kind } from "../../model/kind.ts";
import { silenceOf } from "../../model/owner.ts";
import { kindsOf, objectKey, type ScannedObject, type RuleInput } from "../../model/scanned.ts";
import { CRD, isKind, isStorageKind, isSurelyKubernetesGroup } from "../../model/well-known.ts";
import { RECENT_MS } from "../../read/cache.ts";
import type { ReadTimes } from "../../read/read-times.ts";
import { keepsCascades } from "../../rules/presets/first-release.ts";
import type { Inventory } from "../scan/inventory.ts";
import { Verifier } from "../verify/verifier.ts";
import { usersForAdvice } from "./advisory-users.ts";
import { readAlong, type Along } from "./along.ts";
import { failedNear } from "./blind-spots.ts";
import { Chains, type LooseEnd } from "./chains.ts";
import type { PlanEntry } from "./entry.ts";
import { expectedListings, expectedUsers } from "./expected-reads.ts";
import type { Place } from "./listing-pool.ts";
import { mereContents, ownersOfMember } from "./member-owners.ts";
import { Namespaces } from "./namespaces.ts";
import { Relistings } from "./relistings.ts";
import { unreadableKinds } from "./unreadable-kinds.ts";
import { UserListings } from "./user-listings.ts";
import type { ListUsers } from "./users.ts";
import { volumesOfUnseenClaims, widenToCascade, type Reads } from "./volumes.ts";

const NOTHING_ALONG = {
  cascade: [],
  unreadable: [],
  brokenChains: [],
  keepers: [],
  unseenUsers: [],
  unseenVolumes: [],
};

const isStorage = ({ kind }: ScannedObject): boolean => isStorageKind(kind);

/** Only an aggregated API chooses its UIDs, and may give one to an object in another namespace too. */
function kindsThatRepeatUids(objects: readonly ScannedObject[], graph: Graph): Kind[] {
  const isAggregated = (object: ScannedObject): boolean =>
    !isSurelyKubernetesGroup(object.kind.group) &&
    !graph.containersOf(object).some(({ kind }) => isKind(kind, CRD));
  return [...new Set(objects.filter(isAggregated).flatMap(kindsOf))];
}

/** Gathers what the guards need to know around an orphan: its Namespace, all that would go with it, and who wants those. */
export class SurroundingsReader {
  readonly namespaces: Namespaces;
  readonly #inventory: Inventory;
  readonly #chains: Chains;
  readonly #users: UserListings;
  readonly #relistings: Relistings;
  #plan: readonly PlanEntry[] = [];
  #following: Promise<void> | undefined;
  /** Objects that a later listing found new or changed, and whose owners are yet to be followed. */
  readonly #news: ScannedObject[] = [];
  #followingNews: Promise<void> = Promise.resolve();

  constructor(inventory: Inventory) {
    this.#inventory = inventory;
    this.namespaces = new Namespaces(inventory);
    this.#chains = new Chains(inventory);
    const onNews = (object: ScannedObject): void => this.#noteNews(object);
    this.#users = new UserListings(inventory, onNews, () => expectedUsers(this.#plan, inventory));
    this.#relistings = new Relistings(inventory, onNews, () => expectedListings(this.#plan, inventory));
    inventory.reach.watch((object) => this.#noteNews(object));
  }

  around(root: ScannedObject, verifier: Verifier): Promise<Surroundings> {
    return this.#around(root, verifier, (kind, namespace) => this.#users.known(kind, namespace), "chain");
  }

  /** For an advisory finding, whose users are shown and decide nothing. */
  aroundAdvisory(root: ScannedObject, verifier: Verifier): Promise<Surroundings> {
    return this.#around(root, verifier, usersForAdvice(root, this.#users, this.#inventory), "advisory chain");
  }

  /** `topic` keeps apart the shared answers that rest on different listings of users. */
  async #around(
    root: ScannedObject,
    verifier: Verifier,
    listUsers: ListUsers,
    topic: string,
  ): Promise<Surroundings> {
    const namespaces = await this.namespaces.of(root);
    if (root.external !== undefined) return { namespaces, ...NOTHING_ALONG };
    const { graph } = this.#inventory;
    await (this.#following ??= this.#followChains(graph.objects(), verifier));
    // A listing of the whole cluster may fail where that of one namespace does not.
    const retries = root.namespace === undefined ? [] : failedNear(root, [], this.#inventory);
    if (retries.length > 0) {
      await Promise.all(retries.map((place) => this.#relistings.once(place)));
      await this.#followNews();
    }
    const reads: Reads = {
      listUsers,
      share: async (key, read) => (await this.#inventory.cache.share(key, Infinity, read)).value,
    };
    if (this.#inventory.reach.isNarrow) {
      await widenToCascade(root, reads, this.#inventory);
      await this.#inventory.reach.widen(kindsThatRepeatUids([root, ...graph.descendants([root])], graph));
      await this.#followNews();
    }
    const along = await readAlong(root, reads, this.#inventory);
    const cascade = along.members;
    const members = await this.#members(cascade, along, verifier);
    const keepers = [...along.users];
    const contents = mereContents(root, cascade, graph);
    for (const [index, member] of members.entries()) {
      if (member.object.ruleInputs.length === 0 || contents.has(objectKey(member.object))) continue;
      const owners = await ownersOfMember(member.object, verifier);
      keepers.push(...owners.keepers.filter(({ by }) => !along.removal.takes(by)));
      members[index] = { ...member, ownerDoubt: owners.doubt };
    }
    const failedListings = failedNear(root, cascade, this.#inventory).map(({ kind, failure }) => ({
      kind,
      why: failure.why,
    }));
    const volumes = await volumesOfUnseenClaims(root, reads, this.#inventory);
    const brokenChains = [...this.#chains.looseEndsNear(root), ...volumes.kept].map((end) =>
      verifier.round.once(end.object, topic, () => this.#brokenChain(end, reads, verifier)),
    );
    return {
      namespaces,
      cascade: members,
      keepers,
      unseenUsers: along.unseenUsers,
      unseenVolumes: [...along.unseenVolumes, ...volumes.unseen],
      failedListings,
      sharer: graph.sharerOf(root),
      unreadable: unreadableKinds(root, cascade, this.#inventory),
      brokenChains: await Promise.all(brokenChains),
    };
  }

  /** The deletions of a plan may share their listings across namespaces. */
  expect(plan: readonly PlanEntry[]): void {
    this.#plan = plan;
  }

  /** Reads the volumes and the users of its cascade again, unless that was done in the last few seconds. */
  async rereadUsers(root: ScannedObject, times: ReadTimes): Promise<void> {
    const inventory = this.#inventory;
    const reads: Reads = {
      listUsers: (kind, namespace) => this.#users.recent(kind, namespace).then(times.note),
      share: (key, read) => inventory.cache.share(key, RECENT_MS, read).then(times.note),
    };
    await readAlong(root, reads, inventory);
    await volumesOfUnseenClaims(root, reads, inventory);
    await this.#followNews();
    for (const { object } of this.#chains.looseEndsNear(root))
      await readAlong(object, reads, inventory, isStorage);
  }

  /** Lists these places into the graph again, unless that was done in the last few seconds. */
  async relist(places: readonly Place[], times: ReadTimes): Promise<void> {
    for (const listing of await Promise.all(places.map((place) => this.#relistings.recent(place))))
      times.note(listing);
    await this.#followNews();
  }

  /** Another deletion's listing may have found a new object that concerns this one, so each waits for all the news. */
  #followNews(): Promise<void> {
    return (this.#followingNews = this.#followingNews.then(async () => {
      if (this.#news.length > 0)
        await this.#followChains(this.#news.splice(0), new Verifier(this.#inventory));
    }));
  }

  #noteNews(object: ScannedObject): void {
    this.#news.push(object);
    for (const kind of kindsOf(object)) this.#inventory.cache.forgetScanned(kind);
  }

  /** Whatever else a blind spot may hide, it must not cost a claim that is in use. */
  async #brokenChain({ object, why }: LooseEnd, reads: Reads, verifier: Verifier): Promise<BrokenChain> {
    const along = await readAlong(object, reads, this.#inventory, isStorage);
    return {
      why,
      members: await this.#members([object, ...along.members], along, verifier),
      usedStorage: along.users[0]?.of ?? along.unseenUsers.find(({ holds }) => holds)?.object,
      unseenStorage: along.unseenVolumes[0]?.object,
    };
  }

  /** Completes the graph above those of these objects that something protects. */
  async #followChains(objects: Iterable<ScannedObject>, verifier: Verifier): Promise<void> {
    const { graph, job, slips } = this.#inventory;
    const isOpen = new Map<string | undefined, boolean>([[undefined, true]]);
    const start: ScannedObject[] = [];
    for (const object of objects) {
      const isKeptAttachment =
        object.attachedTo !== undefined &&
        (object.kept || object.ruleInputs.some((input) => this.#mayKeep(input)));
      if (object.references.length === 0 && !isKeptAttachment) continue;
      if (!isOpen.has(object.namespace)) {
        const isMarked = (await this.namespaces.of(object)).some(({ state }) => state !== "open");
        isOpen.set(object.namespace, !isMarked && protectedNamespaceOf(object, job.policy) === undefined);
      }
      const mayBeProtected =
        object.kept ||
        slips.rulesMissing(object.uid).length > 0 ||
        (graph.hasSharedUids && graph.sharerOf(object) !== undefined) ||
        isOpen.get(object.namespace) === false ||
        kindsOf(object).some(isProtectedKind) ||
        object.ruleInputs.some((input) => this.#mayKeep(input));
      if (mayBeProtected) start.push(object);
    }
    await this.#chains.follow(start, verifier.round);
  }

  async #members(
    objects: readonly ScannedObject[],
    { reclaimed }: Along,
    verifier: Verifier,
  ): Promise<Member[]> {
    const members: Member[] = [];
    for (const object of objects) {
      members.push({
        object,
        namespaces: await this.namespaces.of(object),
        keepIf: await this.#keepIf(object, verifier),
        sharer: this.#inventory.graph.sharerOf(object),
        isReclaimed: reclaimed.has(object.uid),
      });
    }
    return members;
  }

  async #keepIf(object: ScannedObject, verifier: Verifier): Promise<Member["keepIf"]> {
    for (const input of object.ruleInputs.filter((each) => this.#mayKeep(each))) {
      const readsOwner = verifier.ruleOf(input).rule.keepIf?.reads.reads("owner");
      const owners = await verifier.ownersOf(object, input, readsOwner);
      const keepIf = owners.length === 0 ? undefined : await verifier.keepIfOf(object, input, owners);
      if (keepIf !== undefined) return { ...keepIf, rule: input.ruleId };
      const [why] = readsOwner === true ? owners.flatMap((owner) => silenceOf(owner) ?? []) : [];
      if (why !== undefined) return { state: "failed", why, rule: input.ruleId };
    }
    for (const { status, owners } of await verifier.misspeltRules(object, [])) {
      const verdict = status.rule?.keepIf && owners[0]?.verdict;
      if (verdict?.state === "unknown")
        return { state: "failed", why: verdict.why ?? verdict.evidence, rule: status.id };
    }
    return undefined;
  }

  #mayKeep({ ruleId }: RuleInput): boolean {
    const bound = this.#inventory.rules.get(ruleId);
    return bound !== undefined && keepsCascades(bound.rule) && isBinding(bound);
  }
}
