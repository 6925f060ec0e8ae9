import type { Kind } from "../../../src/model/kind.ts";
import { isReadOnly, ITEM, WIDGET } from "../memory/kinds.ts";
import type { Exchange } from "../memory/wire.ts";
import type { Settings } from "./settings.ts";

/** Whether a kind was a blind spot at some time: excluded, forbidden, or in an API that discovery reported down. */
export function isWithheld(kind: Kind, log: readonly Exchange[], { excludedKinds }: Settings): boolean {
  const withholds = ({ verb, fault, source, kind: asked }: Exchange) =>
    verb === "list"
      ? fault === "forbidden" && asked === kind
      : verb === "discover" && fault === "cut" && source === kind.source && kind.group === WIDGET.group;
  return excludedKinds.includes(kind.kind) || log.some(withholds);
}

/** Whether every scan of the run listed all of a kind. */
export function wasListed(kind: Kind, log: readonly Exchange[], settings: Settings): boolean {
  const failed = ({ verb, fault, kind: asked }: Exchange) =>
    verb === "list" && asked === kind && fault !== undefined;
  return kind !== ITEM && !isReadOnly(kind) && !isWithheld(kind, log, settings) && !log.some(failed);
}
