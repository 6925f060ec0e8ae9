import { isDeepStrictEqual } from "node:util";
import type { Job } from "../../../src/engine/job.ts";
import { RunError, UsageError } from "../../../src/model/errors.ts";
import { Violation } from "../oracle/run.ts";

/** They tell of the requests and of the time, which are meant to differ. */
const OF_THE_READS = new Set(["evidence", "scanned", "startedAt", "durationSeconds"]);

/** Of several members, remnants, users, near misses or bearers of a UID, a message names the one that was listed first. Two whole scans differ in that too. */
const FIRST_OF_SEVERAL =
  /(?<=take along |goes after |go after |Did you mean |its UID is that of |cascade-protected would have to pass).*|.*(?=, and it has \d+ more user)|(?<= uses ).*, which would go with it.*/;

/** The same flags, on a scan of every namespace. */
export const widely = (job: Job): Job => ({ ...job, scansEveryNamespace: true });

/** A refusal is an answer too. */
export function orRefusal<T>(answer: Promise<T>): Promise<T | string> {
  return answer.catch((error: unknown) => {
    if (error instanceof RunError || error instanceof UsageError) return error.message;
    throw error;
  });
}

/** A report or an explanation, less what it says of its own reads. */
export function gistOf(answer: unknown): unknown {
  function replacer(this: { message?: string }, key: string, value: unknown): unknown {
    const isOfFirst = key === "remedy" && FIRST_OF_SEVERAL.test(this.message ?? "");
    if (OF_THE_READS.has(key) || isOfFirst) return undefined;
    return typeof value === "string" ? value.replace(FIRST_OF_SEVERAL, "something") : value;
  }
  return JSON.parse(JSON.stringify(answer, replacer));
}

export function demandAlike(question: string, narrow: unknown, whole: unknown): void {
  const difference = differenceBetween(gistOf(narrow), gistOf(whole), "");
  if (difference !== undefined) throw new Violation(`${question} differs in ${difference}`);
}

function differenceBetween(narrow: unknown, whole: unknown, path: string): string | undefined {
  if (isDeepStrictEqual(narrow, whole)) return undefined;
  const [ours, theirs] = [partsOf(narrow), partsOf(whole)];
  if (ours === undefined || theirs === undefined)
    return `${path}: ${JSON.stringify(narrow)}, where the whole scan has ${JSON.stringify(whole)}`;
  // A finding says more than the sum that it changes.
  const keys = [...new Set([...ours.keys(), ...theirs.keys()])].sort(
    (a, b) => Number(a === "summary") - Number(b === "summary"),
  );
  const differences = keys.flatMap(
    (key) => differenceBetween(ours.get(key), theirs.get(key), `${path}/${key}`) ?? [],
  );
  return differences[0] ?? `the order of ${path}`;
}

/** A list's findings and changes go by their objects' names, and its rules by their ids. */
function partsOf(value: unknown): Map<string, unknown> | undefined {
  if (typeof value !== "object" || value === null) return undefined;
  if (!Array.isArray(value)) return new Map(Object.entries(value));
  const parts = new Map<string, unknown>();
  for (const [index, part] of (
    value as { id?: string; object?: { kind: string; name: string } }[]
  ).entries()) {
    const name = part.id ?? (part.object && `${part.object.kind} ${part.object.name}`);
    parts.set(name === undefined || parts.has(name) ? String(index) : name, part);
  }
  return parts;
}
