import type { AdapterCommand, ExternalItem } from "../model/external.ts";
import type { Permit } from "../proof/permit.ts";

export interface ItemAddress {
  readonly adapter: AdapterCommand;
  readonly id: string;
}

/** A non-zero exit, a time-out or a reply outside the protocol. It proves nothing. */
export interface AdapterFailure {
  readonly status: "failed";
  readonly message: string;
}

export type ItemsResult =
  | {
      readonly status: "complete";
      readonly items: readonly ExternalItem[];
      readonly offersKeep?: boolean;
      /** The adapter says that an item which its listing lacks may still exist. */
      readonly isPartial?: boolean;
    }
  | AdapterFailure;

export type ItemResult =
  { readonly status: "found"; readonly item: ExternalItem } | { readonly status: "absent" } | AdapterFailure;

export type ItemDeleteResult =
  | { readonly status: "deleted" | "absent" | "retry" | "blocked"; readonly message?: string | undefined }
  /** The permit ran out before the adapter could start. */
  | { readonly status: "retry"; readonly message: string; readonly isLate: true }
  | AdapterFailure;

export type ItemKeepResult = { readonly status: "kept" } | AdapterFailure;

/** Neither of these rejects. */
export interface ExternalReader {
  list(adapter: AdapterCommand): Promise<ItemsResult>;
  get(address: ItemAddress): Promise<ItemResult>;
}

export interface ExternalWriter {
  delete(permit: Permit): Promise<ItemDeleteResult>;
  /** Only for an adapter whose listing `offersKeep`. */
  keep(address: ItemAddress): Promise<ItemKeepResult>;
}
