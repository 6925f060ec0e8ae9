import * as z from "zod";
import { decodeText } from "../model/decode.ts";
import type { ExternalItem } from "../model/external.ts";
import { printable } from "../model/text.ts";
import type { ItemDeleteResult, ItemKeepResult, ItemResult, ItemsResult } from "../ports/external.ts";

const MAX_QUOTED_CHARACTERS = 1000;

/** The reply is outside the protocol. The message never quotes more of it than an id or a key. */
export class BadReply extends Error {}

const timestamp = z
  .string()
  .toUpperCase()
  .regex(/T\d\d:\d\d:\d\d/, "not an RFC 3339 time")
  .pipe(z.iso.datetime({ offset: true, error: "not an RFC 3339 time" }));

// Not z.record, which drops or trips over keys such as `__proto__`.
const labels = z.custom<Record<string, string>>(
  (value) =>
    typeof value === "object" &&
    value !== null &&
    !Array.isArray(value) &&
    Object.values(value).every((label) => typeof label === "string"),
  "not an object of strings",
);

const item = z
  .object({ id: z.string().min(1), createdAt: timestamp.nullish(), labels: labels.nullish() })
  .transform(({ id, createdAt, labels }): ExternalItem => ({
    id,
    labels: labels ?? {},
    // An unset time is often printed as year 1 or 1970, which would pass every minimum age.
    ...(createdAt && Date.parse(createdAt) > 0 ? { createdAt } : {}),
  }));

const listReply = z.object({
  items: z.custom<unknown[]>(Array.isArray, "not a list"),
  // An adapter that is older than this field may use it for something else.
  verbs: z.array(z.unknown()).catch([]),
  complete: z.unknown().optional(),
});
const getReply = z.object({ item: item.nullable() });
const deleteReply = z.object({
  result: z.enum(["deleted", "absent", "retry", "blocked"]),
  message: z.string().nullish(),
});
const keepReply = z.object({ result: z.literal("kept") });

export function parseListReply(bytes: Uint8Array): ItemsResult {
  const reply = check(listReply, parseJson(bytes));
  // One by one, so that a million bad items cost one error.
  const items = reply.items.map((each, at) => check(item, each, ["items", at]));
  const ids = new Set<string>();
  for (const { id } of items) {
    if (ids.has(id)) throw new BadReply(`it lists the id "${quoted(id)}" twice`);
    ids.add(id);
  }
  return {
    status: "complete",
    items,
    ...(reply.verbs.includes("keep") && { offersKeep: true }),
    ...((reply.complete ?? true) !== true && { isPartial: true }),
  };
}

export function parseGetReply(bytes: Uint8Array, id: string): ItemResult {
  const reply = check(getReply, parseJson(bytes));
  if (reply.item === null) return { status: "absent" };
  if (reply.item.id !== id) throw new BadReply(`it describes another id, "${quoted(reply.item.id)}"`);
  return { status: "found", item: reply.item };
}

export function parseDeleteReply(bytes: Uint8Array): ItemDeleteResult {
  const { result, message } = check(deleteReply, parseJson(bytes));
  return message ? { status: result, message: quoted(message) } : { status: result };
}

export function parseKeepReply(bytes: Uint8Array): ItemKeepResult {
  return { status: check(keepReply, parseJson(bytes)).result };
}

function parseJson(bytes: Uint8Array): unknown {
  if (bytes.length === 0) throw new BadReply("it is empty");
  try {
    return JSON.parse(decodeText(bytes, "the reply"));
  } catch {
    // The parser's own message quotes the text, which may hold anything.
    throw new BadReply("it is not one JSON value (logs belong on stderr)");
  }
}

function check<Reply>(schema: z.ZodType<Reply>, value: unknown, path: PropertyKey[] = []): Reply {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  const place = z.core.toDotPath([...path, ...(issue?.path ?? [])]) || "its top level";
  throw new BadReply(`${place}: ${issue?.message.replace(/^Invalid input: /, "") ?? "invalid"}`);
}

function quoted(text: string): string {
  return printable(text.slice(0, MAX_QUOTED_CHARACTERS)) + (text.length > MAX_QUOTED_CHARACTERS ? "…" : "");
}
