import type { V1Status, V1StatusDetails } from "@kubernetes/client-node";
import { STATUS_CODES } from "node:http";
import { type Address, isRecord, type KubeObject } from "../model/object.ts";
import { printable } from "../model/text.ts";
import type { ReadFailure } from "../ports/reader.ts";
import type { Outcome } from "./http/messages.ts";
import { parseJson, type Unchecked } from "./json.ts";

const MAX_MESSAGE_LENGTH = 600;

/** The API server's account of a failure. */
export interface Status extends Required<Pick<V1Status, "reason" | "message">> {
  readonly details: Unchecked<V1StatusDetails>;
}

export function statusOf(outcome: Outcome): Status | undefined {
  const body: Unchecked<V1Status> | undefined =
    outcome.code === undefined ? undefined : parseJson(outcome.body);
  if (body?.kind !== "Status") return undefined;
  return {
    reason: typeof body.reason === "string" ? body.reason : "",
    message: typeof body.message === "string" ? body.message : "",
    details: isRecord(body.details) ? body.details : {},
  };
}

/** An unserved version, a wrong scope, a removed CRD and a gateway all answer 404 too. */
export function provesAbsence(outcome: Outcome, { kind, name }: Address): boolean {
  const status = outcome.code === 404 ? statusOf(outcome) : undefined;
  return (
    status?.reason === "NotFound" &&
    status.details.name === name &&
    status.details.kind === kind.plural &&
    (status.details.group ?? "") === kind.group
  );
}

export function isObject(value: unknown): value is KubeObject {
  return isRecord(value) && isRecord(value.metadata) && typeof value.metadata.name === "string";
}

export function isObjectAt(value: unknown, { kind, namespace, name }: Address): value is KubeObject {
  return (
    isObject(value) &&
    value.metadata.name === name &&
    (value.metadata.namespace || undefined) === namespace &&
    (value.kind === undefined || value.kind === kind.kind || value.kind === "PartialObjectMetadata")
  );
}

/** `503 ServiceUnavailable`, and the message of a Status. Nothing else of a body is ever quoted. */
export function describe(outcome: Outcome): string {
  if (outcome.code === undefined) return printable(outcome.why);
  const status = statusOf(outcome);
  const reason = status?.reason || (STATUS_CODES[outcome.code] ?? "").replaceAll(" ", "");
  const headline = `${outcome.code} ${reason}`.trim();
  if (outcome.code >= 300 && outcome.code < 400) return `${outcome.code} redirect, which kgc doesn't follow`;
  const message = status?.message ?? "";
  const saysMore = message !== "" && message.toLowerCase().replaceAll(" ", "") !== reason.toLowerCase();
  const masked = outcome.secret ? message.replaceAll(outcome.secret, "[credential]") : message;
  const text = saysMore ? `${headline}: ${masked}` : headline;
  return printable(text.length > MAX_MESSAGE_LENGTH ? `${text.slice(0, MAX_MESSAGE_LENGTH)}…` : text);
}

export function readFailure(path: string, outcome: Outcome, why = describe(outcome)): ReadFailure {
  const forbidden = outcome.code === 403 && statusOf(outcome) !== undefined;
  return { status: "failed", forbidden, why, evidence: `GET ${path}: ${why}` };
}

export function notAsked(why: string): ReadFailure {
  return { status: "failed", forbidden: false, why, evidence: `not asked: ${why}` };
}
