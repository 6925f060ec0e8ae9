import * as z from "zod";
import { UsageError } from "../model/errors.ts";
import type { ExternalItem } from "../model/external.ts";

export type Verb = "list" | "get" | "delete" | "keep";

export interface DeleteReply {
  readonly result: "deleted" | "absent" | "retry" | "blocked";
  readonly message?: string;
}

/** A store outside the cluster. Whatever it can't answer for certain, it throws. */
export interface Adapter {
  list(): Promise<ExternalItem[]>;
  get(id: string): Promise<ExternalItem | null>;
  delete(id: string): Promise<DeleteReply>;
  /** Gives the item the label `kgc/keep`, for good. */
  keep?(id: string): Promise<void>;
}

const listRequest = z.object({ version: z.literal(1) });
const itemRequest = listRequest.extend({ id: z.string().min(1) });

/** The reply to one request of the public protocol. */
export async function answer(adapter: Adapter, verb: Verb, request: string): Promise<object> {
  if (verb === "list") {
    parse(listRequest, request, '{"version":1}');
    return { items: await adapter.list(), ...(adapter.keep && { verbs: ["keep"] }) };
  }
  const { id } = parse(itemRequest, request, '{"version":1,"id":"ID"}');
  if (verb === "get") return { item: await adapter.get(id) };
  if (verb === "delete") return adapter.delete(id);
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
