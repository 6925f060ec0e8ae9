import * as z from "zod";
import { UsageError } from "../model/errors.ts";
import type { ExternalItem } from "../model/external.ts";

export type Verb = "list" | "get" | "delete" | "keep";

export interface DeleteReply {
  readonly result: "deleted" | "absent" | "retry" | "blocked";
  readonly message?: string;
}

/** Items outside the cluster, to read only. Whatever it can't answer for certain, it throws. */
export interface ReadOnlyAdapter {
  /** False if an item that `list` lacks may still be there, so that only `get` proves it gone. */
  readonly complete?: false;
  list(): Promise<ExternalItem[]>;
  get(id: string): Promise<ExternalItem | null>;
}

/** A store of dependents. */
export interface Adapter extends ReadOnlyAdapter {
  delete(id: string): Promise<DeleteReply>;
  /** Gives the item the label `kgc/keep`, for good. */
  keep?(id: string): Promise<void>;
}

const listRequest = z.object({ version: z.literal(1) });
const itemRequest = listRequest.extend({ id: z.string().min(1) });

/** The reply to one request of the public protocol. */
export async function answer(
  adapter: ReadOnlyAdapter & Partial<Adapter>,
  verb: Verb,
  request: string,
): Promise<object> {
  if (verb === "list") {
    parse(listRequest, request, '{"version":1}');
    return {
      items: await adapter.list(),
      ...(adapter.complete === false && { complete: false }),
      ...(adapter.keep && { verbs: ["keep"] }),
    };
  }
  const { id } = parse(itemRequest, request, '{"version":1,"id":"ID"}');
  if (verb === "get") return { item: await adapter.get(id) };
  if (verb === "delete") {
    if (adapter.delete === undefined) throw new UsageError("this adapter doesn't offer delete.");
    return adapter.delete(id);
  }
  if (adapter.keep === undefined) throw new UsageError("this adapter doesn't offer keep.");
  await adapter.keep(id);
  return { result: "kept" };
}

function parse<Request>(schema: z.ZodType<Request>, request: string, example: string): Request {
  try {
    return schema.parse(JSON.parse(request));
  } catch {
    throw new UsageError(`the request on stdin must be JSON like ${example}.`);
  }
}
