import { joinApiVersion } from "../model/kind.ts";
import type { GetQuery, GetResult } from "../ports/reader.ts";
import { JSON_TYPE, METADATA_ONLY, type Outcome, type Sender } from "./http/messages.ts";
import { failedToConvert, isTransient, sendWithRetries } from "./http/retry.ts";
import { parseJson } from "./json.ts";
import { objectPath } from "./paths.ts";
import { describe, isObjectAt, notAsked, provesAbsence, readFailure } from "./status.ts";
import { isWorthRepeating, timedOut, Versions } from "./versions.ts";

export async function getObject(
  sender: Sender,
  query: GetQuery,
  versions = new Versions(),
): Promise<GetResult> {
  const { kind, detail, anyVersion = false } = query;
  const wanted = query.version ?? kind.versions[0];
  if (detail === "full" && !anyVersion) return (await ask(sender, query, wanted, isTransient)).result;

  const order = detail === "full" ? versions.toKeepFields(kind, wanted) : versions.toRead(kind, wanted);
  let answer: GetResult | undefined;
  for (const version of order) {
    const shouldRetry = version === order.at(-1) ? isTransient : isWorthRepeating;
    const { result, outcome } = await ask(sender, query, version, shouldRetry);
    if (outcome !== undefined) versions.observe(kind, outcome);
    if (result.status === "found") {
      if (version !== order[0]) versions.answered(kind, version);
      if (detail === "metadata") return result;
      return { ...result, object: { ...result.object, apiVersion: joinApiVersion(kind.group, version) } };
    }
    // A missing object needs no conversion, so another version is believed only about presence.
    if (version === wanted) answer = result;
    if (answer !== undefined && !mayBeThisVersion(outcome, query)) break;
  }
  return answer ?? notAsked("no version serves it");
}

function mayBeThisVersion(outcome: Outcome | undefined, { detail }: GetQuery): boolean {
  if (outcome === undefined) return false;
  return detail === "full" ? failedToConvert(outcome) : outcome.code === 500 || timedOut(outcome);
}

async function ask(
  sender: Sender,
  query: GetQuery,
  version: string,
  shouldRetry: (outcome: Outcome) => boolean,
): Promise<{ result: GetResult; outcome?: Outcome }> {
  const path = objectPath(query, version);
  if (typeof path !== "string") return { result: notAsked(path.illegal) };
  const accept = query.detail === "full" ? JSON_TYPE : METADATA_ONLY;
  const outcome = await sendWithRetries(sender, { method: "GET", path, accept }, shouldRetry);
  return { result: judge(outcome, query, path), outcome };
}

function judge(outcome: Outcome, query: GetQuery, path: string): GetResult {
  if (provesAbsence(outcome, query)) return { status: "absent", evidence: `GET ${path}: 404 NotFound` };
  if (outcome.code === 404) {
    return readFailure(path, outcome, `${describe(outcome)} (the reply is not about this object)`);
  }
  if (outcome.code !== 200) return readFailure(path, outcome);
  const object = parseJson(outcome.body);
  if (isObjectAt(object, query)) return { status: "found", object, evidence: `GET ${path}: 200 OK` };
  return readFailure(path, outcome, "200 OK, but the reply is not this object");
}
