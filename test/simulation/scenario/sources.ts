import type { Kind } from "../../../src/model/kind.ts";
import type { WrittenSource } from "../../../src/rules/config/schema.ts";
import { MemoryCluster } from "../memory/cluster.ts";
import { CONFIG_MAP, CRD, definitionName, ITEM, JOB, NAMESPACE, SECRET, WIDGET } from "../memory/kinds.ts";
import { dangling, type Fields, referenceTo } from "../memory/thing.ts";
import { DAY } from "../memory/timeline.ts";
import { isMalformed } from "../oracle/intent.ts";
import { linksUnder } from "../oracle/links.ts";
import type { Rule } from "../oracle/rules.ts";
import * as rules from "../oracle/source-rules.ts";
import { HOME, SPEC, type Stage } from "./plots/stage.ts";
import type { Random } from "./random.ts";

const { ANCHOR, BRANCHES, HUB } = rules;
/** The swept cluster's Widgets have these names too. */
const NAMES = ["n0", "n1", "n2", "n3"];
const DEPENDENT_KINDS = [SECRET, CONFIG_MAP];

/** How a rule ties a dependent to an owner in a source. */
export interface Bond {
  readonly rule: Rule;
  /** Of its owners, and the clusters or stores in which they may live. */
  readonly kind: Kind;
  readonly homes: readonly MemoryCluster[];
  /** What makes an object a dependent of the owner with that name. A claim goes by the object's own name. */
  fields(owner: string): Fields;
}

/** The sources of one cluster: their config, their owners and their impostors. */
export class Sources {
  readonly cluster: MemoryCluster;
  readonly random: Random;
  readonly #bonds: Bond[] = [];
  #added = 0;

  constructor(private readonly stage: Stage) {
    ({ cluster: this.cluster, random: this.random } = stage);
  }

  get names(): string[] {
    return Object.keys(this.stage.settings.sources ?? {});
  }

  /** Owners in the hub, by name and by claim. */
  withHubOwners(): Record<"named" | "claimed", Bond> {
    const owners = { kind: WIDGET, homes: [this.#openHub()] };
    return {
      named: this.#bind({ ...owners, rule: rules.HUB_NAMED, fields: (fleet) => ({ labels: { fleet } }) }),
      claimed: this.#bind({
        ...owners,
        rule: rules.HUB_CLAIMED,
        fields: () => ({ labels: { synced: "true" } }),
      }),
    };
  }

  /** Owners of a kind that the hub serves, or the swept cluster, or both. */
  withHubPreset(): Bond {
    const hub = this.#openHub([rules.IN_EITHER]);
    const sources = this.random.pick([[undefined, HUB], [undefined, HUB], [HUB], [undefined]]);
    const homes = sources.map((source) => (source === undefined ? this.cluster : hub));
    for (const home of homes) home.serveWorkloads();
    return this.#bind({
      kind: JOB,
      homes,
      rule: rules.inEither(sources),
      fields: (pipeline) => ({ labels: { pipeline } }),
    });
  }

  /** Owners in a command, by name and by labels. */
  withBranches(): Record<"named" | "labelled", Bond> {
    const store = this.cluster.source(BRANCHES);
    store.add(ITEM, ANCHOR, { labels: { slug: ANCHOR } });
    // An emptied store, or another repository.
    store.impostor = this.#stranger();
    if (this.random.percent(50)) store.impostor.add(ITEM, "trunk", { labels: { slug: "trunk" } });
    this.#configure(BRANCHES, { command: ["branches"] }, { anchor: ANCHOR });
    const owners = { kind: ITEM, homes: [store] };
    return {
      named: this.#bind({
        ...owners,
        rule: rules.BRANCH_NAMED,
        fields: (branch) => ({ annotations: { branch } }),
      }),
      labelled: this.#bind({
        ...owners,
        rule: rules.BRANCH_LABELLED,
        fields: (review) => ({ labels: { review } }),
      }),
    };
  }

  /** It claims the dependent of its own name, and an item has that name as its slug. */
  addOwner({ kind, homes }: Bond, name: string, home = this.random.pick(homes), age = DAY): void {
    const isTimeless = kind === ITEM && this.random.percent(50);
    home.add(kind, name, {
      namespace: HOME,
      createdAt: isTimeless ? NaN : home.clock.now() - age,
      ...(kind === ITEM ? { labels: { slug: name } } : { spec: { ...SPEC, claims: [name] } }),
    });
  }

  /** Its owner has the same name. */
  addDependent(bond: Bond, name: string, fields: Fields = {}): void {
    this.stage.add(this.random.pick(DEPENDENT_KINDS), name, { ...bond.fields(name), ...fields });
  }

  /** An orphan of the swept cluster, with a child that has an owner in a source too. */
  addCascade(bond: Bond, name: string, child: string): void {
    const root = this.stage.add(CONFIG_MAP, name, { owners: [dangling(CONFIG_MAP, "gone")] });
    this.addDependent(bond, child, { owners: [referenceTo(root)] });
  }

  /** Gives some of the objects so far, with all their other owners and guards, an owner in a source too. */
  entangle(): void {
    const { cluster, random } = this;
    for (const bond of this.#bonds) {
      for (const name of random.some(50, NAMES)) this.addOwner(bond, name);
      const objects = cluster.world.filter(
        (thing) => DEPENDENT_KINDS.includes(thing.kind) && bond.rule.links(thing).length === 0,
      );
      for (const thing of random.some(15, objects)) {
        const { labels, annotations } = bond.fields(random.pick(NAMES));
        cluster.update(thing, {
          labels: { ...thing.labels, ...labels },
          annotations: { ...thing.annotations, ...annotations },
        });
      }
    }
  }

  /** Someone else's change. `asked` is the name of an owner that is being read. */
  change(asked?: string): void {
    const { cluster, random } = this;
    const bond = random.pick(this.#bonds);
    const home = random.pick(bond.homes);
    if (!home.serves(bond.kind)) return void home.install(bond.kind);
    const dice = random.below(100);
    const definition = home.find(CRD, undefined, definitionName(bond.kind));
    if (dice < 3 && definition !== undefined) return home.delete(definition);
    if (dice < 25) {
      const name = `newcomer-${this.#added++}-of-a-source`;
      if (random.percent(50)) this.addOwner(bond, name, home, 0);
      return this.addDependent(bond, name);
    }
    const links = cluster.world
      .flatMap((thing) => linksUnder(bond.rule, thing))
      .filter((link) => !isMalformed(link));
    const name = asked ?? random.pick(links.map((link) => link.name ?? link.search?.key.split("/").at(-1)));
    if (name === undefined) return;
    const owner = home.world.find((each) => each.kind === bond.kind && each.name === name);
    if (owner === undefined) this.addOwner(bond, name, home, random.pick([0, DAY]));
    else home.delete(owner);
  }

  #openHub(presets?: string[]): MemoryCluster {
    const { cluster, random } = this;
    const hub = cluster.source(HUB);
    const { uid } = hub.add(NAMESPACE, "kube-system");
    hub.install(WIDGET);
    // The swept cluster itself, a hub that was built anew, or a cluster that serves none of the owners' kinds.
    const stranger = this.#stranger();
    stranger.add(NAMESPACE, "kube-system");
    if (random.percent(70)) {
      stranger.install(WIDGET);
      stranger.serveWorkloads();
    }
    hub.impostor = random.percent(25) ? cluster : stranger;
    this.#configure(HUB, { context: HUB, presets }, { uid });
    return hub;
  }

  #stranger(): MemoryCluster {
    return new MemoryCluster({ clock: this.cluster.clock, uidPrefix: "stranger" });
  }

  #configure(name: string, source: WrittenSource, pin: WrittenSource): void {
    const { settings } = this.stage;
    const written = this.random.percent(12) ? source : { ...source, ...pin };
    this.stage.settings = { ...settings, sources: { ...settings.sources, [name]: written } };
  }

  /** Enforces the rule, and mostly gives it a settled owner, so that it is believed. */
  #bind(bond: Bond): Bond {
    const { stage } = this;
    const { id } = bond.rule.source;
    stage.settings = { ...stage.settings, rules: [...stage.settings.rules, bond.rule] };
    stage.enforce(id);
    this.#bonds.push(bond);
    if (this.random.percent(10)) return bond;
    this.addOwner(bond, `witness-of-${id}`);
    this.addDependent(bond, `witness-of-${id}`);
    return bond;
  }
}
