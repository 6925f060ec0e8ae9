import { ITEM, WIDGET } from "../memory/kinds.ts";
import type { World } from "../memory/cluster.ts";
import { label, type Thing, versionIn } from "../memory/thing.ts";
import { isMalformed, mayMean } from "./intent.ts";
import { isNamedBy, linksOf } from "./links.ts";
import { isInScope } from "./protection.ts";
import { demand, type Run } from "./run.ts";
import { isEnforced } from "./settings.ts";
import { type Marks, Truth } from "./truth.ts";

/**
 * Throws a Violation if a calm sweep left an orphan that only other due orphans wanted, or did otherwise with one
 * than its dry run said. `marks` are those from before the sweep.
 */
export function checkOneSweepWillDo(run: Run, dry: Run | undefined, marks: Marks, after: World): void {
  const {
    settings,
    log: [first],
    report,
  } = run;
  if (first === undefined || !run.isUndisturbed || report?.limitsExceeded.length !== 0) return;
  if (settings.batch !== undefined) return;
  // A sweep that deletes a CRD can't list that kind's users afterwards, and a failed listing holds.
  if (run.log.some(({ verb, fault }) => verb === "list" && fault !== undefined)) return;
  const truth = new Truth(first.world, settings, first.servedAt, marks);
  const wanted = truth.world.filter(
    (thing) =>
      report.findings.some(({ object }) => object.uid === thing.uid) && truth.wantersOf(thing).length > 0,
  );
  if (wanted.length === 0) return;
  // What `after` puts first can't wait for a user that it puts later.
  const earlyRules = settings.rules.flatMap(({ source }) => source.after ?? []);
  const isEarly = (thing: Thing) =>
    wanted.includes(thing) && linksOf(thing, settings).some(({ rule }) => earlyRules.includes(rule));
  const due = truth.due(isEarly);
  const isUnmarked = settings.graceMs > 0 && marks.size === 0;
  const toMark = isUnmarked
    ? new Truth(first.world, { ...settings, graceMs: 0 }, truth.now, marks).due(isEarly)
    : [];
  for (const thing of wanted) {
    const left = versionIn(after, thing);
    if (left === undefined || left.terminating) continue;
    const planned = dry?.report?.findings.find(
      ({ object, outcome }) => object.uid === thing.uid && outcome === "planned",
    );
    demand(planned === undefined, () => `it left ${label(thing)}, which its dry run planned to delete`);
    demand(
      !due.includes(thing),
      () => `it left ${label(thing)} for another sweep, although its users were due`,
    );
    const isMarked = left.annotations["kgc/orphaned-since"] !== undefined;
    demand(isMarked || !toMark.includes(thing), () => `it did not mark ${label(thing)} with its users`);
  }
}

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
