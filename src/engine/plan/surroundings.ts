import type { Keeper, Member, Surroundings } from "../../decide/deletion.ts";
import { isProtectedKind, protectedNamespaceOf } from "../../decide/protection.ts";
import { isBinding } from "../../decide/ownership.ts";
import { kindKey, type Kind } from "../../model/kind.ts";
import { kindsOf, objectKey, type ScannedObject, type RuleInput } from "../../model/scanned.ts";
import { CLAIM } from "../../model/well-known.ts";
import { RECENT_MS, type Dated } from "../../read/cache.ts";
import { listingGap } from "../scan/gaps.ts";
import type { Inventory } from "../scan/inventory.ts";
import { Verifier } from "../verify/verifier.ts";
import { failedNear } from "./blind-spots.ts";
import { Chains, type LooseEnd } from "./chains.ts";
import { mereContents, ownersOfMember } from "./member-owners.ts";
import { Namespaces } from "./namespaces.ts";
import { Removal } from "./removal.ts";
import { unreadableKinds, whyUnreadable } from "./unreadable-kinds.ts";
import { UserListings } from "./user-listings.ts";
import { usageOf, type ListUsers } from "./users.ts";
import { keptVolumesNear, readCascade, reclaimedVolumes, type Cascade } from "./volumes.ts";

const NOTHING_ALONG = {
  cascade: [],
  unreadable: [],
  brokenChains: [],
  keepers: [],
  unseenUsers: [],
  unseenVolumes: [],
};

/** Gathers what the guards need to know around an orphan: its Namespace, all that would go with it, and who wants those. */
export class SurroundingsReader {
  readonly namespaces: Namespaces;
  readonly #inventory: Inventory;
  readonly #chains: Chains;
  readonly #users: UserListings;
  #following: Promise<void> | undefined;
  /** Objects that a later listing found new or changed, and whose owners are yet to be followed. */
  readonly #news: ScannedObject[] = [];
  #followingNews: Promise<void> = Promise.resolve();

  constructor(inventory: Inventory) {
    this.#inventory = inventory;
    this.namespaces = new Namespaces(inventory);
    this.#chains = new Chains(inventory);
    this.#users = new UserListings(inventory, (object) => this.#noteNews(object));
  }

  async around(root: ScannedObject, verifier: Verifier): Promise<Surroundings> {
    const namespaces = await this.namespaces.of(root);
    if (root.external !== undefined) return { namespaces, ...NOTHING_ALONG };
    const { graph } = this.#inventory;
    await (this.#following ??= this.#followChains(graph.objects(), verifier));
    // A listing of the whole cluster may fail where that of one namespace does not.
    const retries = root.namespace === undefined ? [] : failedNear(root, [], this.#inventory);
    if (retries.length > 0) await this.relist(retries, Infinity);
    const listUsers: ListUsers = (kind, namespace) => this.#users.known(kind, namespace);
    const { members: cascade, unseenVolumes } = await this.#cascade(root, listUsers, Infinity);
    const { users, unseen: unseenUsers } = await usageOf([root, ...cascade], listUsers, this.#inventory);
    const reclaimed = reclaimedVolumes([root, ...cascade], graph);
    // A volume that goes only when its claim does can't be missed by that claim.
    const keepers = users.filter(({ by, of }) => reclaimed.get(of.uid) !== by.uid);
    const members = (await this.#members(cascade, verifier)).map((member) =>
      reclaimed.has(member.object.uid) ? { ...member, isReclaimed: true } : member,
    );
    const contents = mereContents(root, cascade, graph);
    for (const [index, member] of members.entries()) {
      if (member.object.ruleInputs.length === 0 || contents.has(objectKey(member.object))) continue;
      const owners = await ownersOfMember(member.object, verifier);
      keepers.push(...owners.keepers);
      members[index] = { ...member, ownerDoubt: owners.doubt };
    }
    const failedListings = failedNear(root, cascade, this.#inventory).map(({ kind, failure }) => ({
      kind,
      why: failure.why,
    }));
    const brokenChains = [
      ...this.#chains.looseEndsNear(root),
      ...(await this.#volumesOfUnseenClaims(root, listUsers)),
    ].map(async ({ object, why }) => ({
      why,
      members: await verifier.round.once(object, "members", () =>
        this.#members([object, ...graph.descendants([object])], verifier),
      ),
    }));
    return {
      namespaces,
      cascade: members,
      keepers: this.#outside(root, keepers),
      unseenUsers,
      unseenVolumes,
      failedListings,
      sharer: graph.sharerOf(root),
      unreadable: unreadableKinds(root, cascade, this.#inventory),
      brokenChains: await Promise.all(brokenChains),
    };
  }

  /** Reads the volumes and the users of its cascade again, unless that was done in the last few seconds. */
  async rereadUsers(root: ScannedObject): Promise<{ endedAt: number }> {
    let endedAt = -Infinity;
    const dated = <T>(read: Dated<T>): T => {
      endedAt = Math.max(endedAt, read.endedAt);
      return read.value;
    };
    const listUsers: ListUsers = async (kind, namespace) => dated(await this.#users.recent(kind, namespace));
    const { members } = await this.#cascade(root, listUsers, RECENT_MS, dated);
    await usageOf([root, ...members], listUsers, this.#inventory);
    await this.#volumesOfUnseenClaims(root, listUsers);
    await this.#followNews();
    return { endedAt };
  }

  /** Lists these places into the graph again, unless that was done in the last `maxAgeMs`. */
  async relist(
    places: readonly { kind: Kind; namespace: string | undefined }[],
    maxAgeMs: number,
  ): Promise<{ endedAt: number }> {
    const inventory = this.#inventory;
    const listings = await Promise.all(
      places.map(({ kind, namespace }) =>
        inventory.cache.share(`relist ${kindKey(kind)}/${namespace ?? ""}`, maxAgeMs, () =>
          this.#list(kind, namespace),
        ),
      ),
    );
    await this.#followNews();
    return { endedAt: listings.reduce((latest, { endedAt }) => Math.max(latest, endedAt), -Infinity) };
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

  #cascade(
    root: ScannedObject,
    listUsers: ListUsers,
    maxAgeMs: number,
    valueOf = <T>({ value }: Dated<T>): T => value,
  ): Promise<Cascade> {
    const inventory = this.#inventory;
    return readCascade(
      root,
      listUsers,
      async (key, read) => valueOf(await inventory.cache.share(key, maxAgeMs, read)),
      inventory,
    );
  }

  /** A claim that can't be listed may descend from the orphan, and take a kept volume along. */
  async #volumesOfUnseenClaims(root: ScannedObject, listUsers: ListUsers): Promise<LooseEnd[]> {
    const why = whyUnreadable(CLAIM, root.namespace, this.#inventory);
    return why === undefined ? [] : keptVolumesNear(root, why, listUsers, this.#inventory);
  }

  /** A keeper that goes in the same cascade wants nothing. */
  #outside(root: ScannedObject, keepers: readonly Keeper[]): Keeper[] {
    const removal = new Removal(this.#inventory, "sure", (object) => objectKey(object) === objectKey(root));
    return keepers.filter(({ by }) => !removal.takes(by));
  }

  async #list(kind: Kind, namespace: string | undefined): Promise<void> {
    const inventory = this.#inventory;
    const wasListed = inventory.coverage.resultFor(kind, namespace)?.status === "complete";
    const result = await inventory.list(kind, namespace, (object) => this.#noteNews(object));
    inventory.coverage.record(kind, namespace, result);
    if (result.status === "complete" || !wasListed || inventory.job.signal.aborted) return;
    inventory.addGap(listingGap(inventory, kind, result, namespace === undefined ? "" : ` in ${namespace}`));
  }

  /** Completes the graph above those of these objects that something protects. */
  async #followChains(objects: Iterable<ScannedObject>, verifier: Verifier): Promise<void> {
    const { graph, job, slips } = this.#inventory;
    const isOpen = new Map<string | undefined, boolean>([[undefined, true]]);
    const start: ScannedObject[] = [];
    for (const object of objects) {
      if (object.references.length === 0) continue;
      if (!isOpen.has(object.namespace)) {
        const isMarked = (await this.namespaces.of(object)).some(({ state }) => state !== "open");
        isOpen.set(object.namespace, !isMarked && protectedNamespaceOf(object, job.policy) === undefined);
      }
      const mayBeProtected =
        object.kept ||
        slips.rulesMissing(object.uid).length > 0 ||
        graph.sharerOf(object) !== undefined ||
        isOpen.get(object.namespace) === false ||
        kindsOf(object).some(isProtectedKind) ||
        object.ruleInputs.some((input) => this.#mayKeep(input));
      if (mayBeProtected) start.push(object);
    }
    await this.#chains.follow(start, verifier.round);
  }

  async #members(objects: readonly ScannedObject[], verifier: Verifier): Promise<Member[]> {
    const members: Member[] = [];
    for (const object of objects) {
      members.push({
        object,
        namespaces: await this.namespaces.of(object),
        keepIf: await this.#keepIf(object, verifier),
        sharer: this.#inventory.graph.sharerOf(object),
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
    return bound?.rule.keepIf !== undefined && isBinding(bound);
  }
}
