import { createHash } from "node:crypto";
import type { AdapterCommand, ExternalItem } from "../model/external.ts";
import type { KubeObject } from "../model/object.ts";
import { EXTERNAL_KIND } from "../model/scanned.ts";
import { compareText } from "../model/text.ts";
import type { ExternalReader } from "../ports/external.ts";
import type { ClusterReader, ListResult, ReadFailure } from "../ports/reader.ts";

/** A cluster, a dump or an adapter. Each holds objects by address, and their UIDs are attributes. */
export interface Source extends ClusterReader {
  /** False for a dump, which can show an orphan but never earn its deletion. */
  readonly isLive: boolean;
}

/** An item as rules see it, with the metadata that an object of the cluster would have. */
export type ItemObject = KubeObject & ExternalItem;

export interface AdapterSource extends Source {
  list(
    ...request: Parameters<Source["list"]>
  ): Promise<ListResult & { readonly offersKeep?: boolean; readonly isPartial?: boolean }>;
}

export const NOTHING_OUTSIDE_A_DUMP = "a dump says nothing of what is outside the cluster";

export function readFailure(why: string): ReadFailure {
  return { status: "failed", forbidden: false, why, evidence: why };
}

/** Without `external`, as under a dump, every read fails. */
export function adapterSource(adapter: AdapterCommand, external: ExternalReader | undefined): AdapterSource {
  const unavailable = { status: "failed", message: NOTHING_OUTSIDE_A_DUMP } as const;
  const evidence = "the adapter's reply";
  return {
    isLive: external !== undefined,
    discover: () => Promise.resolve({ kinds: [EXTERNAL_KIND], unavailable: [] }),
    async get({ name }) {
      const result = (await external?.get({ adapter, id: name })) ?? unavailable;
      if (result.status === "failed") return readFailure(result.message);
      return result.status === "absent"
        ? { status: "absent", evidence }
        : { status: "found", object: objectOf(result.item, adapter), evidence };
    },
    async list(_query, onPage) {
      const result = (await external?.list(adapter)) ?? unavailable;
      if (result.status === "failed") return readFailure(result.message);
      onPage(result.items.map((item) => objectOf(item, adapter)));
      const { offersKeep = false, isPartial } = result;
      return { status: "complete", evidence, offersKeep, ...(isPartial && { isPartial }) };
    },
  };
}

export function commandKey({ command }: AdapterCommand): string {
  return JSON.stringify(command);
}

/** An item has no UID, and a saved plan needs one that a recreated item doesn't share. */
export function itemUid(adapter: AdapterCommand, { id, createdAt = "" }: ExternalItem): string {
  return digestOf([commandKey(adapter), id, createdAt]);
}

/** Its version changes with its labels. */
function objectOf(item: ExternalItem, adapter: AdapterCommand): ItemObject {
  const { id, createdAt, labels } = item;
  const uid = itemUid(adapter, item);
  const resourceVersion = digestOf(Object.entries(labels).sort(([a], [b]) => compareText(a, b)));
  return {
    id,
    createdAt,
    labels,
    metadata: { name: id, uid, resourceVersion, labels, creationTimestamp: createdAt },
  };
}

function digestOf(value: unknown): string {
  return createHash("sha256").update(JSON.stringify(value)).digest("hex").slice(0, 32);
}
