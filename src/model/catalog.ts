import { UsageError } from "./errors.ts";
import { kindKey, type Discovery, type GroupKind, type Kind, type UnavailableApi } from "./kind.ts";
import { nearest, type NearMiss } from "./nearest.ts";
import type { SourceName } from "./source.ts";
import { isSurelyKubernetesGroup } from "./well-known.ts";

export type Resolution =
  | { readonly status: "served"; readonly kind: Kind; readonly version?: string | undefined }
  /** `unavailable`: it may well exist, in an API that is down. */
  | { readonly status: "ambiguous" | "unavailable"; readonly why: string }
  | { readonly status: "unserved"; readonly why: string; readonly nearest: NearMiss | undefined };

interface Origin {
  /** For the catalog of one of the config's sources. */
  readonly source?: string;
  readonly isPinned?: boolean;
  readonly whyDown?: string;
  /** For the swept cluster's: those of the sources. */
  readonly sources?: readonly Catalog[];
}

/** The kinds that a cluster serves, by every spelling that kubectl takes. */
export class Catalog {
  readonly kinds: readonly Kind[];
  readonly unavailable: readonly UnavailableApi[];
  readonly source: SourceName;
  /** False for a source that may be another cluster than the config means. */
  readonly isPinned: boolean;
  /** Set for a source that can't be asked. It may serve any kind. */
  readonly whyDown: string | undefined;
  readonly #sources: readonly Catalog[];
  readonly #byKey: ReadonlyMap<string, Kind>;
  readonly #resolved = new Map<string, Resolution>();

  constructor({ kinds, unavailable }: Discovery, origin: Origin = {}) {
    this.source = origin.source;
    this.isPinned = origin.isPinned ?? origin.source === undefined;
    this.whyDown = origin.whyDown;
    this.#sources = origin.sources ?? [];
    this.kinds = kinds;
    this.unavailable = unavailable;
    this.#byKey = new Map(kinds.map((kind) => [kindKey(kind), kind]));
  }

  static ofSourceDown(source: string, whyDown: string): Catalog {
    return new Catalog({ kinds: [], unavailable: [] }, { source, whyDown });
  }

  /** The catalog of the place where a link's owner lives. */
  of(source: SourceName): Catalog {
    if (source === undefined || source === this.source) return this;
    return (
      this.#sources.find((each) => each.source === source) ?? Catalog.ofSourceDown(source, "it was not asked")
    );
  }

  /** For a flag that names an owners' kind, which only a source may serve. */
  resolveAnywhere(spelling: string): Resolution {
    const own = this.resolve(spelling);
    const others = own.status === "unserved" ? this.#sources.map((each) => each.resolve(spelling)) : [];
    return others.find(({ status }) => status === "served") ?? own;
  }

  /** Whether a source serves a kind of this spelling, or is down and may. */
  mayBeOfSource(spelling: string): boolean {
    return this.#sources.some((each) => each.resolve(spelling).status !== "unserved");
  }

  get(groupKind: GroupKind): Kind | undefined {
    const kind = this.#byKey.get(kindKey(groupKind));
    return kind?.group === groupKind.group ? kind : undefined;
  }

  outage(group: string): UnavailableApi | undefined {
    return this.unavailable.find((api) => api.group === group);
  }

  /** A custom API that is down, and so may serve a kind of the same name as one of this group. */
  rivalOutage(own: string): UnavailableApi | undefined {
    return this.unavailable.find(({ group }) => group !== own && !isSurelyKubernetesGroup(group));
  }

  /** `Secret`, `secrets`, `deploy`, `Cluster.cluster.x-k8s.io` or `deployments.v1.apps`. */
  resolve(spelling: string): Resolution {
    let resolution = this.#resolved.get(spelling);
    if (resolution === undefined) this.#resolved.set(spelling, (resolution = this.#resolve(spelling)));
    return resolution;
  }

  /** For a rule. Outside the core group, a bare name is no longer sure while an API that may share it is down. */
  resolveSurely(spelling: string): Resolution {
    const resolution = this.resolve(spelling);
    if (resolution.status !== "served" || this.unavailable.length === 0) return resolution;
    const { kind } = resolution;
    if (spelling.includes(".") || kind.group === "") return resolution;
    const outage = this.rivalOutage(kind.group);
    if (outage === undefined) return resolution;
    const why = `${JSON.stringify(spelling)} may be a kind of ${outage.group}, which is unavailable. If it means ${kindKey(kind)}, write that.`;
    return { status: "unavailable", why };
  }

  /** The kind that a reference misspells, as in `configmap`. Kubernetes' collector follows that one. */
  alike({ group, kind }: GroupKind): Kind | undefined {
    const resolution = this.resolve(`${kind}.${group}`);
    return resolution.status === "served" ? resolution.kind : undefined;
  }

  /** The kinds of that name in any group, of those that hold objects. */
  namesakes({ kind }: GroupKind): Kind[] {
    return this.candidates(kind).filter(({ verbs }) => verbs.includes("get") || verbs.includes("list"));
  }

  /** For a kind that the user typed after `where`, such as `--kinds`. */
  require(spelling: string, where: string): Kind {
    const resolution = this.resolve(spelling);
    if (resolution.status !== "served") throw new UsageError(`${where}: ${resolution.why}`);
    return resolution.kind;
  }

  /** The served kinds that a spelling may mean, although it is ambiguous or its version is not served. */
  candidates(spelling: string): Kind[] {
    const [name = "", version, ...group] = spelling.toLowerCase().split(".");
    if (version === undefined) return this.#named(name, undefined);
    const named = this.#named(name, [version, ...group].join("."));
    return named.length === 0 && /^v\d/.test(version) ? this.#named(name, group.join(".")) : named;
  }

  #resolve(spelling: string): Resolution {
    if (this.whyDown !== undefined) return { status: "unavailable", why: this.whyDown };
    const [name = "", ...rest] = spelling.toLowerCase().split(".");
    // `App` is written as a Kind. Once that kind is gone, it must not come to mean another's short name.
    const isKindName = /^[A-Z][^.]*[a-z]/.test(spelling);
    const named = this.#named(name, rest.length === 0 ? undefined : rest.join("."), isKindName);
    // The core group has no suffix to tell it apart by, so the bare name means it.
    const [only, rival] = named.length === 1 ? named : named.filter((kind) => kind.group === "");
    if (only !== undefined && rival === undefined) return { status: "served", kind: only };
    const quoted = JSON.stringify(spelling);
    if (named.length > 1) {
      const why = `the kind ${quoted} is ambiguous. Write one of ${named.map(kindKey).join(", ")}.`;
      return { status: "ambiguous", why };
    }
    const [version, ...group] = rest;
    const versioned = this.#named(name, group.join("."), isKindName)[0];
    if (version !== undefined && versioned?.versions.includes(version)) {
      return { status: "served", kind: versioned, version };
    }
    const outage = this.unavailable.find(
      (api) => rest.length > 0 && [api.group, `${api.version}.${api.group}`].includes(rest.join(".")),
    );
    if (outage !== undefined) {
      return { status: "unavailable", why: `the API of ${quoted} is unavailable: ${outage.why}` };
    }
    const server = this.source === undefined ? "the cluster" : `the source ${this.source}`;
    return unserved(`${server} serves no kind ${quoted}.`, () => this.#nearest(name, rest.join(".")));
  }

  #named(name: string, group: string | undefined, isKindName = false): Kind[] {
    const inGroup = this.kinds.filter((kind) => group === undefined || kind.group === group);
    const byFullName = inGroup.filter((kind) => kind.kind.toLowerCase() === name || kind.plural === name);
    return byFullName.length > 0 || isKindName
      ? byFullName
      : inGroup.filter((kind) => kind.aliases.includes(name));
  }

  #nearest(name: string, group: string): NearMiss | undefined {
    const spellings = (kind: Kind, qualified: boolean): string[] =>
      [kind.kind, kind.plural].map((word) => (qualified ? kindKey({ group: kind.group, kind: word }) : word));
    if (group === "")
      return nearest(
        name,
        this.kinds.flatMap((kind) => spellings(kind, false)),
      );
    // A long group that is spelled right would make any kind in it look close.
    const alike = this.kinds.filter((kind) => nearest(name, spellings(kind, false)) !== undefined);
    const miss = nearest(
      `${name}.${group}`,
      alike.flatMap((kind) => spellings(kind, true)),
    );
    const namesake = this.#named(name, undefined)[0];
    return miss ?? (namesake && { candidate: kindKey(namesake), edits: group.length });
  }
}

/** The presets name dozens of kinds that a cluster lacks, so the search for a near miss waits until it is read. */
function unserved(lack: string, findNearest: () => NearMiss | undefined): Resolution {
  let found: { miss: NearMiss | undefined } | undefined;
  return {
    status: "unserved",
    get nearest(): NearMiss | undefined {
      return (found ??= { miss: findNearest() }).miss;
    },
    get why(): string {
      const hint =
        this.nearest === undefined ? "" : ` Did you mean ${JSON.stringify(this.nearest.candidate)}?`;
      return lack + hint;
    },
  };
}
