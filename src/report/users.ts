import type { Finding, ObjectId, UserReport } from "../model/report.ts";
import { groupBy, tally } from "./grouping.ts";
import { figure, fullName, kindCount, someOf } from "./wording.ts";

const MOST_FIELDS = 3;

/** One user of one object, through however many fields. */
export interface Use {
  readonly user: ObjectId;
  readonly fields: readonly string[];
  /** The member of the cascade that it uses, where that is not the object itself. */
  readonly member: ObjectId | undefined;
}

export function usesOf(usedBy: readonly UserReport[] = []): Use[] {
  const groups = groupBy(usedBy, (user) => JSON.stringify([user.uid, fullName(user), user.uses?.uid]));
  return [...groups.values()].map((same) => ({
    user: same[0],
    fields: same.map(({ field }) => field),
    member: same[0].uses,
  }));
}

export function userCount(usedBy: readonly UserReport[] = []): number {
  return new Set(usedBy.map(({ uid }) => uid)).size;
}

export function fieldsText(fields: readonly string[]): string {
  return `through ${someOf([...new Set(fields)], MOST_FIELDS)}`;
}

/** Such as `Pod/web-1 in shop, through spec.volumes[*].secret.secretName`. */
export function useText({ user, fields, member }: Use): string {
  const along = member === undefined ? "" : ` (it uses ${fullName(member)}, which would go along)`;
  return `${fullName(user)}, ${fieldsText(fields)}${along}`;
}

/** The first few, and the others as a count such as `297 more Pods` or `297 more: 296 Pods, 1 Job`. */
export function firstUses<T extends { readonly user: { readonly kind: string } }>(
  uses: readonly T[],
  limit: number,
): { shown: readonly T[]; others: string | undefined } {
  if (uses.length <= limit + 1) return { shown: uses, others: undefined };
  const kinds = tally(uses.slice(limit), ({ user }) => user.kind).map(([kind, n]) => kindCount(kind, n));
  const list = someOf(kinds, 3);
  const others =
    kinds.length === 1 ? list.replace(" ", " more ") : `${figure(uses.length - limit)} more: ${list}`;
  return { shown: uses.slice(0, limit), others };
}

/** A line for each of the first few users, and one for the others. */
export function userLines({ usedBy }: Pick<Finding, "usedBy">, limit: number): string[] {
  const { shown, others } = firstUses(usesOf(usedBy), limit);
  return [...shown.map(useText), ...(others === undefined ? [] : [others])];
}
