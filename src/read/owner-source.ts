import type { ExternalItem } from "../model/external.ts";
import type { Kind } from "../model/kind.ts";
import { parseSelector } from "../model/selector.ts";
import { ITEM_KIND, type ClusterSource, type CommandSource } from "../model/source.ts";
import { listed } from "../model/text.ts";
import { NAMESPACE } from "../model/well-known.ts";
import type { ExternalReader } from "../ports/external.ts";
import type { ClusterReader, GetQuery } from "../ports/reader.ts";
import { adapterSource, readFailure, type Source } from "./source.ts";

/** One of the config's sources, with the reads that tell which cluster or store it is. */
export interface SourceReader extends Source {
  /** Why the pin doesn't hold, by a new read. */
  checkPin(pin: string): Promise<string | undefined>;
  /** The line that would pin it as it is now. */
  suggestPin(): Promise<string>;
}

const NAMESPACE_KIND: Kind = {
  ...NAMESPACE,
  plural: "namespaces",
  aliases: [],
  versions: ["v1"],
  namespaced: false,
  verbs: ["get"],
};

/** The read of a cluster's pin. */
export const KUBE_SYSTEM: GetQuery = { kind: NAMESPACE_KIND, name: "kube-system", detail: "metadata" };

const LIKELY_ANCHOR = /^(repository-\d+|main|master|trunk)$/;

export function clusterSource({ name }: ClusterSource, reader: ClusterReader): SourceReader {
  return {
    ...reader,
    isLive: true,
    async discover() {
      const { kinds, unavailable } = await reader.discover();
      return { kinds: kinds.map((kind) => ({ ...kind, source: name })), unavailable };
    },
    async checkPin(pin) {
      const result = await reader.get(KUBE_SYSTEM);
      if (result.status !== "found") return `its pin can't be checked: ${result.evidence}`;
      const { uid = "" } = result.object.metadata;
      return uid.toLowerCase() === pin.toLowerCase()
        ? undefined
        : `it is not the pinned cluster: its kube-system has the UID ${uid}, and the config says ${pin}`;
    },
    async suggestPin() {
      const result = await reader.get(KUBE_SYSTEM);
      return `uid: ${(result.status === "found" && result.object.metadata.uid) || "UID-OF-ITS-KUBE-SYSTEM"}`;
    },
  };
}

export function commandSource(source: CommandSource, external: ExternalReader | undefined): SourceReader {
  const { name, adapter } = source;
  const kind = { ...ITEM_KIND, source: name };
  const items = adapterSource(adapter, external);
  let hasMissedAnchor = false;
  return {
    ...items,
    discover: () => Promise.resolve({ kinds: [kind], unavailable: [] }),
    async get(query) {
      const result = await items.get(query);
      return result.status === "absent"
        ? { ...result, evidence: `${result.evidence} to get: no such item` }
        : result;
    },
    // It hands over every item, since one whose labels are only alike may be the owner too.
    async list(query, onPage) {
      const all: ExternalItem[] = [];
      const result = await items.list(query, (page) => {
        for (const { metadata } of page) all.push({ id: metadata.name, labels: metadata.labels ?? {} });
        onPage(page);
      });
      if (result.status === "failed") return result;
      if (source.pin !== undefined && !all.some(({ id }) => id === source.pin)) {
        hasMissedAnchor = true;
        return readFailure(lacksAnchor(source.pin));
      }
      const flaw = flawIn(all, query.labelSelector, result.isPartial === true);
      return flaw === undefined ? result : readFailure(flaw);
    },
    async checkPin(pin) {
      if (hasMissedAnchor) return lacksAnchor(pin);
      const result = await items.get({ kind, name: pin, detail: "metadata" });
      if (result.status === "failed") return `its pin can't be checked: ${result.why}`;
      return result.status === "found" ? undefined : lacksAnchor(pin);
    },
    async suggestPin() {
      let id: string | undefined;
      await items.list({ kind, detail: "metadata" }, (page) => {
        id ??= page.find(({ metadata }) => LIKELY_ANCHOR.test(metadata.name))?.metadata.name;
      });
      return `anchor: ${id ?? "ID-OF-AN-ITEM-THAT-IS-ALWAYS-THERE"}`;
    },
  };
}

function lacksAnchor(pin: string): string {
  return `it lacks its anchor ${JSON.stringify(pin)}, so it may be empty or the wrong one`;
}

/** Why a listing can't show that no item is the one sought. */
function flawIn(
  items: readonly ExternalItem[],
  selector: string | undefined,
  isPartial: boolean,
): string | undefined {
  if (selector === undefined) return undefined;
  if (isPartial) return "its listing proves no item gone, so the rule must find the owner by name";
  const keys = [...new Set(items.flatMap(({ labels }) => Object.keys(labels)))];
  const unknown = parseSelector(selector).requirements.find(({ key }) => !keys.includes(key));
  // An anchor need not have the labels of the real items.
  if (unknown === undefined || (keys.length === 0 && items.length <= 1)) return undefined;
  return `no item has the label ${unknown.key}${keys.length === 0 ? "" : `, only ${listed(keys.slice(0, 5), "and")}`}`;
}
