import { type Address, isRecord, type KubeObject } from "../model/object.ts";
import { printable } from "../model/text.ts";
import type { CreateResult, DeleteResult, PatchResult, WriteFailure } from "../ports/writer.ts";
import type { Outcome, Reply } from "./http/messages.ts";
import { isTransient, retryAfterOf } from "./http/retry.ts";
import { parseJson } from "./json.ts";
import { describe, isObjectAt, provesAbsence, statusOf } from "./status.ts";

/** A webhook chooses its own status code, and a policy's default is 422, so only the message tells. */
const ADMISSION_DENIAL = /^admission webhook "|ValidatingAdmissionPolicy '.*denied request/;
/**
 * When Background strips an object's last finalizer, the server blanks the resourceVersion precondition
 * and then fails it. Nothing has changed, and every later attempt would end the same way.
 */
const BLANKED_PRECONDITION = "ResourceVersion in precondition: ,";
const ONLY_COLLECTOR_FINALIZER =
  "the API server refuses a conditional deletion while its only finalizer is foregroundDeletion or orphan. Delete it with kubectl";

export function deleteResult(outcome: Outcome, address: Address): DeleteResult {
  if (isSuccess(outcome)) {
    const body = parseJson(outcome.body);
    if (body?.kind === "Status" && body.status === "Success") return { status: "deleted" };
    if (!isObjectAt(body, address)) return { status: "retry", message: unconfirmed(outcome) };
    if (!remains(body, address)) return { status: "deleted" };
    return { status: "terminating", finalizers: body.metadata.finalizers ?? [] };
  }
  if (isDenied(outcome)) return failure(outcome);
  if (provesAbsence(outcome, address)) return { status: "gone" };
  if (outcome.code === 409 && statusOf(outcome)?.message.includes(BLANKED_PRECONDITION)) {
    return { status: "blocked", message: ONLY_COLLECTOR_FINALIZER };
  }
  if (outcome.code === 409) return { status: "conflict", message: describe(outcome) };
  const mayPass =
    outcome.code === undefined ? outcome.cause !== "refused" : isTransient(outcome) || outcome.renewed;
  if (!mayPass) return failure(outcome);
  const hadNoEffect = wasNotActedOn(outcome) || undefined;
  return { status: "retry", message: describe(outcome), afterMs: retryAfterOf(outcome), hadNoEffect };
}

function wasNotActedOn(outcome: Outcome): boolean {
  return outcome.code === undefined
    ? outcome.cause === "stopped" || outcome.cause === "late"
    : outcome.code === 429 || outcome.code === 401;
}

export function patchResult(outcome: Outcome, address: Address): PatchResult {
  if (isSuccess(outcome)) {
    const isPatched = isObjectAt(parseJson(outcome.body), address);
    return isPatched ? { status: "patched" } : { status: "failed", message: unconfirmed(outcome) };
  }
  if (isDenied(outcome)) return failure(outcome);
  if (provesAbsence(outcome, address)) return { status: "gone" };
  if (outcome.code === 409) return { status: "conflict", message: describe(outcome) };
  if (outcome.code !== 422) return failure(outcome);
  // The server's message is left out here: it can quote the whole patched object.
  const fields = invalidFields(outcome);
  if (fields.length === 0) return { status: "conflict", message: "422 Invalid: the object has changed" };
  return { status: "failed", message: printable(`422 Invalid: the server refused ${fields.join(", ")}`) };
}

export function createResult(outcome: Outcome, address: Address): CreateResult {
  if (isSuccess(outcome)) {
    const object = parseJson(outcome.body);
    if (isObjectAt(object, address)) return { status: "created", object };
    return { status: "failed", message: unconfirmed(outcome) };
  }
  if (isDenied(outcome)) return failure(outcome);
  if (outcome.code === 409 && statusOf(outcome)?.reason === "AlreadyExists") return { status: "exists" };
  if (outcome.code !== 422) return failure(outcome);
  return { status: "invalid", message: describe(outcome), fields: invalidFields(outcome) };
}

/** A refusal before the handler: throttling, or the API server's own 503 for a shutdown or a CRD's change. */
export function wasTurnedAway(outcome: Outcome): boolean {
  if (outcome.code !== 503) return outcome.code === 429;
  return outcome.retryAfterMs !== undefined && statusOf(outcome) !== undefined;
}

export function isDenied(outcome: Outcome): boolean {
  const status = statusOf(outcome);
  return status !== undefined && (outcome.code === 403 || ADMISSION_DENIAL.test(status.message));
}

function isSuccess(outcome: Outcome): outcome is Reply & { code: 200 | 201 | 202 } {
  return outcome.code === 200 || outcome.code === 201 || outcome.code === 202;
}

/** Some kinds answer with the object that was removed. A Namespace's own finalizers are in its spec. */
function remains({ metadata }: KubeObject, { kind }: Address): boolean {
  if (metadata.deletionTimestamp === undefined) return false;
  const isNamespace = kind.group === "" && kind.kind === "Namespace";
  return (
    isNamespace || Boolean(metadata.finalizers?.length) || Number(metadata.deletionGracePeriodSeconds) > 0
  );
}

function failure(outcome: Outcome): WriteFailure {
  return { status: isDenied(outcome) ? "blocked" : "failed", message: describe(outcome) };
}

function unconfirmed({ code }: Reply): string {
  return `${code}, but the reply is not about this object`;
}

function invalidFields(outcome: Outcome): string[] {
  const causes = statusOf(outcome)?.details.causes;
  const fields = (Array.isArray(causes) ? causes : []).map((cause) =>
    isRecord(cause) ? cause.field : undefined,
  );
  return [...new Set(fields.filter((field) => typeof field === "string"))];
}
