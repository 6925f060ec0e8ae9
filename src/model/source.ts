import type { AdapterCommand } from "./external.ts";
import type { GroupKind, Kind } from "./kind.ts";

/** An entry of the config's `sources`. Undefined is the swept cluster. */
export type SourceName = string | undefined;

/** A place other than the swept cluster where owners live. kgc only reads it. */
export type OwnerSource = ClusterSource | CommandSource;

export interface ClusterSource {
  readonly type: "cluster";
  readonly name: string;
  readonly context: string | undefined;
  readonly kubeconfig: string | undefined;
  /** The UID of its kube-system. */
  readonly pin: string | undefined;
  /** The presets and rules that seek their owners here too. */
  readonly presets: readonly string[];
}

export interface CommandSource {
  readonly type: "command";
  readonly name: string;
  readonly adapter: AdapterCommand;
  /** The id of its anchor. */
  readonly pin: string | undefined;
}

/** The one kind of a command's items. */
export const ITEM_KIND: Kind = {
  group: "kgc",
  kind: "External",
  plural: "external",
  aliases: [],
  versions: ["v1"],
  namespaced: false,
  verbs: ["get", "list"],
};

/** Whether it is the kind of an adapter's items, as owners or as dependents. */
export function isItemKind({
  group,
  kind,
}: Pick<GroupKind, "kind"> & { readonly group?: string | undefined }): boolean {
  return group === ITEM_KIND.group && kind === ITEM_KIND.kind;
}

/** Ends the name of an object, for messages. */
export function inSource(source: SourceName): string {
  return source === undefined ? "" : ` in the source ${source}`;
}
