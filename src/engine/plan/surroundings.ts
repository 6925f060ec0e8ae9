import type { Member, Surroundings } from "../../decide/deletion.ts";
import { isProtectedKind, protectedNamespaceOf } from "../../decide/protection.ts";
import { isBinding } from "../../decide/ownership.ts";
import type { GroupKind } from "../../model/kind.ts";
import { kindsOf, type ScannedObject, type RuleInput } from "../../model/scanned.ts";
import { isKubernetesGroup, PROTECTED_KINDS } from "../../model/well-known.ts";
import type { Inventory } from "../scan/inventory.ts";
import type { Verifier } from "../verify/verifier.ts";
import { Chains } from "./chains.ts";
import { Namespaces } from "./namespaces.ts";

/** Gathers what the guards need to know around an orphan: its Namespace, and all that would go with it. */
export class SurroundingsReader {
  readonly namespaces: Namespaces;
  readonly #inventory: Inventory;
  readonly #chains: Chains;
  #following: Promise<void> | undefined;

  constructor(inventory: Inventory) {
    this.#inventory = inventory;
    this.namespaces = new Namespaces(inventory);
    this.#chains = new Chains(inventory);
  }

  async around(root: ScannedObject, verifier: Verifier): Promise<Surroundings> {
    const namespaces = await this.namespaces.of(root);
    if (root.external !== undefined) return { namespaces, cascade: [], unreadable: [], brokenChains: [] };
    const { graph } = this.#inventory;
    await (this.#following ??= this.followChains(graph.objects(), verifier));
    const brokenChains = this.#chains.looseEndsNear(root).map(async ({ object, why }) => ({
      why,
      members: await verifier.reads.once(object, "members", () =>
        this.#members([object, ...graph.descendants([object])], verifier),
      ),
    }));
    return {
      namespaces,
      cascade: await this.#members(graph.descendants([root]), verifier),
      sharer: graph.sharerOf(root),
      unreadable: this.#unreadableKinds(root),
      brokenChains: await Promise.all(brokenChains),
    };
  }

  /** Completes the graph above those of these objects that something protects. */
  async followChains(objects: Iterable<ScannedObject>, verifier: Verifier): Promise<void> {
    const { graph, job } = this.#inventory;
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
        graph.sharerOf(object) !== undefined ||
        isOpen.get(object.namespace) === false ||
        kindsOf(object).some(isProtectedKind) ||
        object.ruleInputs.some((input) => this.#mayKeep(input));
      if (mayBeProtected) start.push(object);
    }
    await this.#chains.follow(start, verifier.reads);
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
    return undefined;
  }

  #mayKeep({ ruleId }: RuleInput): boolean {
    const bound = this.#inventory.rules.get(ruleId);
    return bound?.rule.keepIf !== undefined && isBinding(bound);
  }

  #unreadableKinds(root: ScannedObject): Surroundings["unreadable"] {
    return reachableProtectedKinds(root).flatMap((kind) => {
      const why = this.#whyUnreadable(kind, root.namespace);
      return why === undefined ? [] : { kind, why };
    });
  }

  #whyUnreadable(kind: GroupKind, namespace: string | undefined): string | undefined {
    const { catalog, coverage, job } = this.#inventory;
    const served = catalog.get(kind);
    const listing = served && coverage.resultFor(served, namespace);
    if (listing !== undefined) return listing.status === "failed" ? listing.why : undefined;
    // Every cluster has Kubernetes' own kinds, so a discovery without one is filtered.
    const isHidden = job.source.type === "cluster" && isKubernetesGroup(kind.group);
    return catalog.outage(kind.group)?.why ?? (isHidden ? "discovery doesn't offer them" : undefined);
  }
}

/** A namespaced object can own nothing outside its namespace. */
export function reachableProtectedKinds({ namespace }: ScannedObject): GroupKind[] {
  return PROTECTED_KINDS.filter(({ namespaced }) => namespaced || namespace === undefined);
}
