import { setImmediate as nextTurn } from "node:timers/promises";
import type { KubeObject } from "../model/object.ts";
import { counted } from "../model/text.ts";
import type { ListQuery, ListResult } from "../ports/reader.ts";
import type { Outcome, Request, Sender } from "./http/messages.ts";
import { isTransient, sendWithRetries } from "./http/retry.ts";
import { decodePage, PAGE_TYPES, peekToken } from "./page.ts";
import { firstLimit, isBulky, maxPageBytes, nextLimit, smallerLimit } from "./page-size.ts";
import { pagePath, selectionPath } from "./paths.ts";
import { notAsked, readFailure } from "./status.ts";
import { isWorthRepeating, timedOut, type Versions } from "./versions.ts";

const MAX_RESTARTS = 2;
/** Ends a listing that a faulty server would continue for ever with ever new tokens. */
const MAX_PAGES = 100_000;

type OnPage = (objects: readonly KubeObject[]) => void;

/** One version to list, and the failures after which a page of it is asked for again. */
interface Via {
  readonly version: string;
  readonly shouldRetry: (outcome: Outcome) => boolean;
}

interface Attempt {
  readonly result: ListResult;
  /** Set where a request failed. */
  readonly outcome?: Outcome;
}

/** Metadata is the same in every version, so any may give it. A failure is the preferred version's. */
export async function listObjects(
  sender: Sender,
  query: ListQuery,
  onPage: OnPage,
  versions: Versions,
): Promise<ListResult> {
  const { kind, detail } = query;
  const [preferred] = kind.versions;
  const order = detail === "full" ? [preferred] : versions.toRead(kind);
  let failure: ListResult | undefined;
  let wasThrottled = false;
  for (const version of order) {
    const shouldRetry = version === order.at(-1) ? isTransient : isWorthRepeating;
    const { result, outcome } = await listVersion(sender, query, { version, shouldRetry }, onPage);
    if (result.status === "complete") {
      if (version !== order[0] && !wasThrottled) versions.answered(kind, version);
      return result;
    }
    if (outcome !== undefined) versions.observe(kind, outcome);
    // A busy server is no reason to avoid this version next time.
    wasThrottled ||= outcome?.code === 429 && isWorthRepeating(outcome);
    if (version !== preferred) continue;
    failure = result;
    if (outcome === undefined || !(isTransient(outcome) || timedOut(outcome))) break;
  }
  return failure ?? notAsked("no version serves it");
}

async function listVersion(sender: Sender, query: ListQuery, via: Via, onPage: OnPage): Promise<Attempt> {
  for (let restarts = 0; ; restarts++) {
    const attempt = await walkPages(sender, query, via, onPage);
    // The token that comes with a 410 would skip objects, so the listing starts again.
    if (attempt.outcome?.code !== 410 || restarts === MAX_RESTARTS) return attempt;
  }
}

async function walkPages(
  sender: Sender,
  query: ListQuery,
  { version, shouldRetry }: Via,
  onPage: OnPage,
): Promise<Attempt> {
  const path = selectionPath(query, version);
  if (typeof path !== "string") return { result: notAsked(path.illegal) };
  const fetch = pageFetcher(sender, path, query, shouldRetry);
  const tokens = new Set<string>();
  let count = 0;
  for (let pending = fetch(undefined); ;) {
    const outcome = await pending;
    if (outcome.code !== 200) return { result: readFailure(path, outcome), outcome };
    const failure = (why: string): Attempt => ({ result: readFailure(path, outcome, why) });

    const peeked = peekToken(outcome.body);
    const early = peeked === undefined || tokens.has(peeked) ? undefined : fetch(peeked);
    // A request leaves only when the event loop turns.
    if (early !== undefined) await nextTurn();
    const page = decodePage(outcome.body, query, version);
    if (page === undefined) return failure("200 OK, but the reply is not a list of these objects");
    if (page.token !== undefined) {
      if (tokens.has(page.token) || tokens.size === MAX_PAGES) return failure("the server's pages never end");
      tokens.add(page.token);
      pending = early !== undefined && peeked === page.token ? early : fetch(page.token);
      if (pending !== early) await nextTurn();
    }
    count += page.objects.length;
    onPage(page.objects);
    if (page.token === undefined) {
      return { result: { status: "complete", evidence: `GET ${path}: 200 OK, ${counted(count, "object")}` } };
    }
  }
}

/** Fetches pages of a bounded number of bytes, whatever the objects' size. */
function pageFetcher(
  sender: Sender,
  path: string,
  query: ListQuery,
  shouldRetry: Via["shouldRetry"],
): (token?: string) => Promise<Outcome> {
  let limit = firstLimit(query);
  return async (token) => {
    for (;;) {
      const request: Request = {
        method: "GET",
        path: pagePath(path, limit, token),
        accept: PAGE_TYPES[query.detail],
        maxBytes: maxPageBytes(limit),
        lane: token !== undefined ? "next-page" : isBulky(query) ? "bulky" : "read",
      };
      const outcome = await sendWithRetries(sender, request, shouldRetry);
      if (outcome.code === 200) limit = nextLimit(query, limit, outcome.body.length);
      if (outcome.code !== undefined || outcome.cause !== "too-large" || limit === 1) return outcome;
      limit = smallerLimit(limit);
    }
  };
}
