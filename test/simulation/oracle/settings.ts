import type { ConnectOptions } from "../memory/connect.ts";
import type { Rule } from "./rules.ts";
import type { Way } from "./uses.ts";

export const BUILT_IN = ["owner-refs", "replaced-owners", "removed-kinds", "misscoped-owners"] as const;

type Flags = Pick<
  ConnectOptions,
  | "minAgeMs"
  | "graceMs"
  | "maxDeletes"
  | "maxCascade"
  | "allowedKinds"
  | "allowNoOwners"
  | "allowInUse"
  | "excludedKinds"
>;

/** The flags and the config of a sweep. Kinds are spelled by their bare Kind. */
export interface Settings extends Required<Flags> {
  readonly batch?: number;
  readonly sources?: ConnectOptions["sources"];
  /** Not kgc's to know: the sources that are down or swapped throughout, in a cluster that is otherwise calm. */
  readonly unreachable?: readonly string[];
  readonly rules: readonly Rule[];
  readonly uses: readonly Way[];
  readonly enforce: readonly string[];
  readonly disable: readonly string[];
  readonly only: readonly string[];
  readonly scope: {
    readonly namespaces: readonly string[];
    readonly excludedNamespaces: readonly string[];
    readonly selector: string | undefined;
    readonly kinds: readonly string[];
    readonly ownerKinds: readonly string[];
  };
}

export const ruleNamed = ({ rules }: Settings, id: string): Rule | undefined =>
  rules.find(({ source }) => source.id === id);

export function isEnforced(settings: Settings, id: string): boolean {
  const { enforce, disable, only } = settings;
  if (disable.includes(id) || (only.length > 0 && !only.includes(id))) return false;
  return id === "owner-refs" || enforce.includes(id) || ruleNamed(settings, id)?.source.action === "delete";
}

export function lacksPin({ sources }: Settings, source: string | undefined): boolean {
  return source !== undefined && (sources?.[source]?.uid ?? sources?.[source]?.anchor) === undefined;
}

/** Those that have a say in a deletion. */
export const bindingRules = ({ rules, disable }: Settings): Rule[] =>
  rules.filter(({ source }) => source.action !== "advisory" && !disable.includes(source.id));
