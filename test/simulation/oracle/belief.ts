import type { Thing } from "../memory/thing.ts";
import { HOUR } from "../memory/timeline.ts";
import { isMalformed, isOpenToDoubt, mayMean } from "./intent.ts";
import type { Knowledge } from "./law.ts";
import { hasLetGo, isNamedBy, type Link, linksUnder, ownerKeyAnywhere } from "./links.ts";
import { ruleNamed } from "./settings.ts";

const SUSPICIOUS = 3;

type Belief = "believed" | "unclear" | "doubted";
type Cluster = Pick<Knowledge, "settings" | "now" | "stateOf"> & { readonly world: readonly Thing[] };

/**
 * A rule is doubted if it finds three owners absent, and none settled. That is `unclear` where it turns on
 * an owner that has let go or is open to doubt, or on which of several claimants is found. So it is where a
 * source, taken alone, would not be believed.
 */
export function beliefIn(id: string, cluster: Cluster): Belief {
  const belief = beliefAmong(id, cluster, () => true);
  const isInDoubt = (source: string) =>
    beliefAmong(id, cluster, ({ kind }) => kind?.source === source) !== "believed";
  return belief === "believed" && Object.keys(cluster.settings.sources ?? {}).some(isInDoubt)
    ? "unclear"
    : belief;
}

function beliefAmong(id: string, cluster: Cluster, counts: (link: Link) => boolean): Belief {
  const { settings, world, now } = cluster;
  const rule = ruleNamed(settings, id);
  if (rule === undefined || rule.source.allowNoOwners || settings.allowNoOwners) return "believed";
  const isOldEnough = ({ createdAt }: Thing, dependent: Thing) =>
    settings.minAgeMs === 0 ||
    Number.isNaN(createdAt) ||
    now - createdAt >= HOUR ||
    createdAt <= dependent.createdAt;

  const [absent, surelyAbsent] = [new Set<string>(), new Set<string>()];
  const [holding, old] = [new Set<Thing>(), new Set<Thing>()];
  for (const dependent of world) {
    for (const link of linksUnder(rule, dependent).filter(counts)) {
      const { is, owner } = cluster.stateOf(link);
      if (is === "absent") absent.add(ownerKeyAnywhere(link));
      // kgc may count an owner that has a look-alike, or lives under a name that it can't ask for, once for each UID.
      else if (world.some((each) => mayMean(link, each) || (isMalformed(link) && each.name === link.name)))
        absent.add(ownerKeyAnywhere(link) + link.uid);
      if (is === "absent" && owner === undefined && !isOpenToDoubt(link, world))
        surelyAbsent.add(ownerKeyAnywhere(link));
      if (owner === undefined) continue;
      const found = world.filter((each) => isNamedBy(link, each));
      if (is === "present" && !isMalformed(link) && found.every((each) => isOldEnough(each, dependent)))
        return "believed";
      for (const each of found) {
        if (each.terminating || !hasLetGo(link, each)) holding.add(each);
        if (isOldEnough(each, dependent)) old.add(each);
      }
    }
  }
  if (absent.size < SUSPICIOUS) return "believed";
  const mayBeSettled = [...holding].some((owner) => old.has(owner));
  return surelyAbsent.size < SUSPICIOUS || mayBeSettled ? "unclear" : "doubted";
}
