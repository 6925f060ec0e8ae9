import type { Catalog } from "../model/catalog.ts";
import { kindKey, type Kind, type UnavailableApi } from "../model/kind.ts";
import { append } from "../proof/name-index.ts";
import { builtInUses } from "../rules/uses/built-in.ts";
import { POD_SPEC, type NamingUse, type PodSpecUse, type Use } from "../rules/uses/use.ts";
import { splitSpelling } from "./rules.ts";

/** One way in which a served kind uses another. */
export interface BoundUse {
  readonly user: Kind;
  readonly used: Kind;
  readonly use: NamingUse;
  /** For a use by a PodSpec: where this user has one. */
  readonly template: PodSpecUse | undefined;
  /** The user may be outside the used object's namespace. */
  readonly isAcross: boolean;
  readonly isBuiltIn: boolean;
  /** Kubernetes doesn't validate a config's field, which may hold `NAMESPACE/NAME`, a host, or `a,b`. */
  readonly hasFreeText: boolean;
}

/** The built-in uses and the config's, for one cluster. */
export class Uses {
  readonly all: BoundUse[] = [];
  /** The config's kinds that the cluster doesn't serve as they are spelled. */
  readonly warnings = new Set<string>();
  readonly #byUser = new Map<Kind, BoundUse[]>();
  readonly #byUsed = new Map<Kind, BoundUse[]>();
  readonly #down = new Map<Kind, { user: string; why: string }[]>();
  readonly #catalog: Catalog;
  readonly #own: ReadonlySet<Use>;

  constructor(own: readonly Use[], catalog: Catalog) {
    this.#catalog = catalog;
    this.#own = new Set(own);
    const entries = [...builtInUses(), ...own];
    const templates = entries.filter((use) => "podSpec" in use);
    for (const use of entries.filter((each) => "names" in each)) {
      for (const template of use.by === POD_SPEC ? templates : [undefined]) this.#bind(use, template);
    }
  }

  by(user: Kind): readonly BoundUse[] {
    return this.#byUser.get(user) ?? [];
  }

  of(used: Kind): readonly BoundUse[] {
    return this.#byUsed.get(used) ?? [];
  }

  /** Its users whose API discovery reports down. */
  downFor(used: Kind): readonly { readonly user: string; readonly why: string }[] {
    return this.#down.get(used) ?? [];
  }

  #bind(use: NamingUse, template: PodSpecUse | undefined): void {
    const origin = template ?? use;
    const users = this.#kindsMeant(origin, "by", origin.by);
    const outage = this.#outageHiding(origin, users);
    const isBuiltIn = !this.#own.has(use) && !this.#own.has(origin);
    for (const used of this.#kindsMeant(use, "kind", use.kind)) {
      if (outage !== undefined)
        append(this.#down, used, { user: origin.by, why: `its API is unavailable: ${outage.why}` });
      for (const user of users) {
        const isAcross = !user.namespaced || !used.namespaced || use.namespace !== undefined;
        const bound = { user, used, use, template, isAcross, isBuiltIn, hasFreeText: this.#own.has(use) };
        this.all.push(bound);
        append(this.#byUser, user, bound);
        append(this.#byUsed, used, bound);
      }
    }
  }

  /** A config's kind that is bare or misspelt may be of any API that is down. */
  #outageHiding(use: Use, served: readonly Kind[]): UnavailableApi | undefined {
    const catalog = this.#catalog;
    const { group } = splitSpelling(use.by);
    if (!this.#own.has(use)) return served.length > 0 ? undefined : catalog.outage(group);
    if (catalog.resolveSurely(use.by).status === "served") return undefined;
    const spelled = ({ group: own, version }: UnavailableApi): boolean =>
      [own, `${version}.${own}`].includes(group);
    return catalog.unavailable.find(spelled) ?? catalog.rivalOutage(group);
  }

  /** A use only ever keeps, so an ambiguous or misspelt kind of the config's stands for all that it may mean. */
  #kindsMeant(use: Use, key: "by" | "kind", spelling: string): Kind[] {
    const catalog = this.#catalog;
    if (!this.#own.has(use)) return [catalog.get(splitSpelling(spelling)) ?? []].flat();
    const resolution = catalog.resolve(spelling);
    if (resolution.status === "served") return [resolution.kind];
    const nearest = resolution.status === "unserved" ? resolution.nearest?.candidate : undefined;
    const kinds = catalog.candidates(nearest ?? spelling);
    const taken = kinds.length === 0 ? "" : ` It is taken for ${kinds.map(kindKey).join(" and ")}.`;
    this.warnings.add(use.place.at(key).describe(resolution.why + taken));
    return kinds;
  }
}
