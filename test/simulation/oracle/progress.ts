import { ITEM, WIDGET } from "../memory/kinds.ts";
import { label } from "../memory/thing.ts";
import { isMalformed, mayMean } from "./intent.ts";
import { isNamedBy, linksOf } from "./links.ts";
import { isInScope } from "./protection.ts";
import { demand } from "./run.ts";
import { isEnforced } from "./settings.ts";
import type { Truth } from "./truth.ts";

/** Throws a Violation if work is left, once sweeps have ceased to write. */
export function checkNothingIsLeft(truth: Truth): void {
  const { settings, world } = truth;
  const [due] = truth.due();
  demand(due === undefined, () => `it never deleted ${due && label(due)}, which is due`);

  for (const thing of world.filter((each) => truth.markedAt(each) !== undefined)) {
    const links = linksOf(thing, settings);
    const isOwned =
      links.some((link) => truth.stateOf(link).is === "present" && !isMalformed(link)) &&
      isInScope(thing, links, settings);
    demand(!isOwned, () => `it left its mark on ${label(thing)}, whose owner is back`);
  }

  const { namespaces, excludedNamespaces, kinds, ownerKinds } = settings.scope;
  const isNarrowed = [namespaces, excludedNamespaces, kinds, ownerKinds].some(({ length }) => length > 0);
  if (isNarrowed || !settings.rules.some(({ source }) => source.id === "exports")) return;
  for (const owner of world.filter(({ kind, terminating }) => kind === WIDGET && terminating)) {
    const mayHaveItems = world.some(
      (item) =>
        item.kind === ITEM &&
        linksOf(item, settings).some(
          (link) => isMalformed(link) || isNamedBy(link, owner) || mayMean(link, owner),
        ),
    );
    const isStuck =
      owner.finalizers.includes("kgc/exports") && isEnforced(settings, "exports") && !mayHaveItems;
    demand(!isStuck, () => `it never released ${label(owner)}`);
  }
}
