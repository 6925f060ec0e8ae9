import { describe, objectKey, type ScannedObject } from "../model/scanned.ts";
import { counted } from "../model/text.ts";
import type { Deletion, Guard, Hold } from "./deletion.ts";

const LIFT = "--allow-in-use";

/** An absent owner shows that an object is an orphan, not that nobody wants it. */
export const inUse: Guard = (deletion) => {
  const users = deletion.surroundings.keepers.filter(({ field }) => field !== undefined);
  const use = users.find(({ doubt }) => doubt === undefined) ?? users[0];
  if (use === undefined || allowsUse(deletion)) return undefined;
  const { by, of, field = "", doubt } = use;
  const others = new Set(users.map((each) => objectKey(each.by))).size - 1;
  const rest = others === 0 ? "" : `, and it has ${counted(others, "more user")}`;
  const message =
    doubt === undefined
      ? `${describe(by)} uses ${nameWithin(of, deletion)}, through ${field}${rest}`
      : `${describe(by)} may use ${nameWithin(of, deletion)}: ${doubt}`;
  return { reason: "in-use", message, remedy: doubt === undefined ? LIFT : `correct the use, or ${LIFT}` };
};

/** A kind that can't be listed may hold a user. */
export function usersUnreadable(deletion: Deletion): Hold | undefined {
  const unseen = deletion.surroundings.unseenUsers.find(({ holds }) => holds);
  if (unseen === undefined || allowsUse(deletion)) return undefined;
  const { what, object, why, remedy } = unseen;
  const message = `${what} may use ${nameWithin(object, deletion)}, and they can't be listed: ${why}`;
  return { reason: "cascade-unreadable", message, remedy };
}

export function allowsUse({ policy, status }: Deletion): boolean {
  return policy.allowInUse || status.rule?.allowInUse === true;
}

function nameWithin(object: ScannedObject, deletion: Deletion): string {
  return objectKey(object) === objectKey(deletion.object)
    ? "it"
    : `${describe(object)}, which would go with it`;
}
