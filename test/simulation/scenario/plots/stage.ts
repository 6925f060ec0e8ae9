import type { Kind } from "../../../../src/model/kind.ts";
import type { OwnerReference } from "../../../../src/model/object.ts";
import type { MemoryCluster } from "../../memory/cluster.ts";
import {
  CONFIG_MAP,
  CRD,
  definitionName,
  DEPLOYMENT,
  ITEM,
  SECRET,
  TENANT,
  WIDGET,
} from "../../memory/kinds.ts";
import type { Fields, Meant, Thing } from "../../memory/thing.ts";
import { PLOT_RULES } from "../../oracle/plot-rules.ts";
import { RULES } from "../../oracle/rules.ts";
import type { Settings } from "../../oracle/settings.ts";
import { CONFIGURED_WAYS } from "../../oracle/uses.ts";
import type { Mangled } from "../names.ts";
import type { Outage } from "../play.ts";
import type { Random } from "../random.ts";
import type { Sources } from "../sources.ts";
import type { Things } from "../things.ts";
import { Users } from "../users.ts";

/** A sweep that nothing else disturbs, before the storms. */
export interface Scene {
  readonly outage?: Outage;
  readonly backupMs?: number | undefined;
  readonly afterwards?: () => void;
}

/** Adds a situation that chance would not bring about. It names each dependent for its case. */
export type Plot = (stage: Stage) => Scene | void;

/** How a rule ties a dependent to its owner by a label. */
export interface Tie {
  readonly rule: string;
  readonly dependent: Kind;
  readonly key: string;
  readonly owner: Kind;
}

export const TIES = {
  labelled: { rule: "labelled", dependent: SECRET, key: "widget", owner: WIDGET },
  ordered: { rule: "ordered", dependent: DEPLOYMENT, key: "widget", owner: WIDGET },
  leased: { rule: "leased", dependent: CONFIG_MAP, key: "lessor", owner: WIDGET },
  tenancy: { rule: "tenancy", dependent: SECRET, key: "tenant", owner: TENANT },
  pinned: { rule: "pinned", dependent: SECRET, key: "app", owner: DEPLOYMENT },
  exports: { rule: "exports", dependent: ITEM, key: "widget", owner: WIDGET },
} satisfies Record<string, Tie>;

export const HOME = "a";
export const SPEC = { mode: "manual", tenants: [], claims: [], released: [] };

/** What a plot does to a random cluster and its settings. */
export class Stage {
  readonly cluster: MemoryCluster;
  readonly random: Random;
  /** Set by a plot with users. The storms then race them. */
  users: Users | undefined;
  /** Set by a plot with sources. The storms then reach them. */
  sources: Sources | undefined;

  constructor(
    private readonly things: Things,
    public settings: Settings,
  ) {
    ({ cluster: this.cluster, random: this.random } = things);
  }

  /** Adds workloads, random uses among the objects so far, and the settings that concern them. */
  withUsers(): Users {
    const { cluster, random, settings } = this;
    cluster.serveWorkloads();
    this.users = new Users(this.things);
    this.users.populate();
    this.settings = {
      ...settings,
      uses: random.percent(90) ? CONFIGURED_WAYS : [],
      allowInUse: random.percent(8),
      rules: settings.rules.map((rule) =>
        random.percent(8) ? { ...rule, source: { ...rule.source, allowInUse: true } } : rule,
      ),
    };
    return this.users;
  }

  /** As `-n` does. */
  narrowTo(namespaces: readonly string[]): void {
    this.settings = { ...this.settings, scope: { ...this.settings.scope, namespaces } };
  }

  allow({ kind }: Kind): void {
    this.settings = { ...this.settings, allowedKinds: [...new Set([...this.settings.allowedKinds, kind])] };
  }

  /** Turns on a rule, built in or not. The scope and the guards stay as chance set them. */
  enforce(id: string): void {
    const { rules, enforce, disable } = this.settings;
    const isOther = ({ source }: (typeof rules)[number]) => source.id !== id;
    const rule = [...rules, ...RULES, ...PLOT_RULES].find((each) => !isOther(each));
    this.settings = {
      ...this.settings,
      rules: rule
        ? [...rules.filter(isOther), { ...rule, source: { ...rule.source, action: "delete" } }]
        : rules,
      enforce: [...new Set([...enforce, id])],
      disable: disable.filter((each) => each !== id),
    };
    for (const earlier of [rule?.source.after ?? []].flat()) this.enforce(earlier);
  }

  /** Enforces the rule, and gives it a settled owner, so that it is believed. */
  establish(tie: Tie, fields: (owner: Thing) => Fields = () => ({})): Tie {
    this.enforce(tie.rule);
    this.dependent(tie, "witness", "veteran", fields(this.add(tie.owner, "veteran")));
    return tie;
  }

  anyTie(): Tie {
    return this.random.pick(Object.values(TIES));
  }

  install(kind: Kind): void {
    if (!this.cluster.serves(kind)) this.cluster.install(kind);
  }

  uninstall(kind: Kind): void {
    const definition = this.cluster.find(CRD, undefined, definitionName(kind));
    if (definition !== undefined) this.cluster.delete(definition);
  }

  add(kind: Kind, name: string, fields: Fields = {}): Thing {
    this.install(kind);
    return this.cluster.add(kind, name, { namespace: HOME, spec: SPEC, ...fields });
  }

  dependent(tie: Tie, name: string, owner: string | Mangled, fields: Fields = {}): Thing {
    const { name: meant, label } = typeof owner === "string" ? { name: owner, label: owner } : owner;
    const home = tie.dependent === ITEM ? { namespace: HOME } : undefined;
    return this.add(tie.dependent, name, {
      meant: { [tie.key]: { kind: tie.owner, name: meant } },
      ...fields,
      labels: { [tie.key]: label, ...home, ...fields.labels },
    });
  }

  /** A dependent by an ownerReference. */
  child(name: string, reference: OwnerReference, { kind, name: owner }: Meant): Thing {
    return this.add(SECRET, name, { owners: [reference], meant: { [reference.uid]: { kind, name: owner } } });
  }
}
