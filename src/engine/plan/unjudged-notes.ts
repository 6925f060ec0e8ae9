import type { RuleOwners } from "../../decide/ownership.ts";
import { kindKey } from "../../model/kind.ts";
import type { Owner } from "../../model/owner.ts";
import { EXCLUDED } from "../../model/policy.ts";
import { describe, type ScannedObject } from "../../model/scanned.ts";
import { inSource, isItemKind } from "../../model/source.ts";
import { compareText, counted, listed } from "../../model/text.ts";
import { append } from "../../proof/name-index.ts";
import type { Inventory } from "../scan/inventory.ts";
import { isUnread } from "./unjudged.ts";

const NAMED = 4;

export interface Unjudged {
  readonly object: ScannedObject;
  readonly rule: RuleOwners;
}

type Cause = "dump" | "excluded" | "forbidden" | "failed" | "unserved" | "doubt";

interface Doubt {
  readonly object: ScannedObject;
  readonly ruleId: string;
  readonly cause: Cause;
  /** The owner's. */
  readonly kind: string;
  readonly why: string;
}

/** One warning for each cause, however many rules and objects it concerns. */
export function noteUnjudged(all: readonly Unjudged[], inventory: Inventory): void {
  const byCause = new Map<string, Doubt[]>();
  for (const doubt of all.flatMap((each) => doubtsOf(each, inventory)))
    append(byCause, doubt.cause === "doubt" ? doubt.ruleId : doubt.cause, doubt);
  for (const [first, ...others] of byCause.values())
    if (first !== undefined) inventory.warn(noteOn([first, ...others], inventory));
}

function doubtsOf({ object, rule: { status, owners, keepIf } }: Unjudged, inventory: Inventory): Doubt[] {
  const doubts = owners.flatMap((owner): Doubt | [] => {
    const { id, verdict } = owner;
    if (verdict.state !== "unknown") return [];
    const kind =
      (isItemKind(id) ? "item" : kindKey({ group: id.group ?? "", kind: id.kind })) + inSource(id.source);
    const why = verdict.why ?? verdict.evidence;
    return { object, ruleId: status.id, cause: causeOf(owner, why, inventory), kind, why };
  });
  if (doubts.length > 0 || keepIf?.state !== "failed") return doubts;
  return [{ object, ruleId: status.id, cause: "doubt", kind: "", why: keepIf.why }];
}

function causeOf(owner: Owner, why: string, inventory: Inventory): Cause {
  if (!isUnread(owner, inventory)) return "doubt";
  if (!inventory.source.isLive) return "dump";
  if (why.endsWith(EXCLUDED)) return "excluded";
  const catalog = inventory.catalog.of(owner.id.source);
  if (owner.didFail === true || (catalog.whyDown ?? catalog.outage(owner.id.group ?? "")) !== undefined)
    return "failed";
  return owner.verdict.state === "unknown" && owner.verdict.doubt === "owner-unreadable"
    ? "forbidden"
    : "unserved";
}

function noteOn(doubts: readonly [Doubt, ...Doubt[]], { job }: Inventory): string {
  const [{ cause, why, object }] = doubts;
  const distinct = (texts: string[]): string[] => [...new Set(texts)].sort(compareText);
  const ids = distinct(doubts.map(({ ruleId }) => ruleId));
  const all = distinct(doubts.map(({ kind }) => kind));
  const named = all.length > NAMED + 1 ? [...all.slice(0, NAMED), `${all.length - NAMED} more kinds`] : all;
  const kinds = listed(named, "or");
  const objects = counted(new Set(doubts.map((each) => each.object)).size, "object");
  const subject = `The ${ids.length === 1 ? "rule" : "rules"} ${listed(ids, "and")} can't judge ${objects}`;
  const disable = `--disable ${ids.join(",")}`;
  const places = job.policy.scope.namespaces.map((name) => ` -n ${name}`).join("");
  const rbac = `kgc rbac${places && `${places} --enable ${ids.join(",")}`}`;
  const endings: Record<Cause, string> = {
    dump: `the dump may lack the ${kinds} that they name (${why}). Dump those too`,
    excluded: `--exclude-kinds leaves out every ${kinds}. Let kgc read those`,
    forbidden: `kgc may not read the ${kinds} that they name (${why}). Grant the roles that "${rbac}" prints`,
    failed: `the ${kinds} that they name could not be read (${why}). Try again`,
    unserved: `the kind that they name can't be resolved (${why}). Install or correct ${listed(named, "and")}`,
    doubt: `for ${describe(object)}, ${why.replace(/\.$/, "")}. Look at it with "kgc explain"`,
  };
  return `${subject}: ${endings[cause]}, or use ${disable}.`;
}
