export interface GroupKind {
  /** Empty for the core group. */
  readonly group: string;
  readonly kind: string;
  /** Set for a kind of one of the config's `sources`. Every read of it goes there. */
  readonly source?: string | undefined;
}

/** A kind as discovery describes it. */
export interface Kind extends GroupKind {
  readonly plural: string;
  /** The singular and the short names. */
  readonly aliases: readonly string[];
  /** The versions that serve it, the preferred one first. */
  readonly versions: readonly [string, ...string[]];
  readonly namespaced: boolean;
  readonly verbs: readonly string[];
}

/** A group version that is registered but did not answer. */
export interface UnavailableApi {
  readonly group: string;
  readonly version: string;
  readonly why: string;
}

export interface Discovery {
  readonly kinds: readonly Kind[];
  readonly unavailable: readonly UnavailableApi[];
}

/** `Secret` or `Deployment.apps`. It identifies a kind across versions. */
export function kindKey({ group, kind }: GroupKind): string {
  return group === "" ? kind : `${kind}.${group}`;
}

/** `secrets` or `deployments.apps`, as RBAC errors spell it. */
export function resourceName({ group, plural }: Pick<Kind, "group" | "plural">): string {
  return group === "" ? plural : `${plural}.${group}`;
}

export function joinApiVersion(group: string, version: string): string {
  return group === "" ? version : `${group}/${version}`;
}

export function apiVersionOf(kind: Kind): string {
  return joinApiVersion(kind.group, kind.versions[0]);
}

/** Undefined for text that is no apiVersion. The server doesn't validate those of ownerReferences. */
export function splitApiVersion(apiVersion: string): { group: string; version: string } | undefined {
  const match = /^(?:([a-z0-9][a-z0-9.-]*)\/)?([a-z0-9][a-z0-9-]*)$/.exec(apiVersion);
  return match?.[2] === undefined ? undefined : { group: match[1] ?? "", version: match[2] };
}
