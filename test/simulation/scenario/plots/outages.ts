import type { Kind } from "../../../../src/model/kind.ts";
import { BUNDLE, CLUSTER_ROLE, CONFIG_MAP, DEPLOYMENT, SECRET } from "../../memory/kinds.ts";
import { dangling, referenceTo } from "../../memory/thing.ts";
import { CUTS, mangle, RESPELLINGS } from "../names.ts";
import type { Outage } from "../play.ts";
import type { Random } from "../random.ts";
import type { Plot } from "./stage.ts";

/** Listings of a kind fail everywhere, or only cluster-wide, or are forbidden. A GET still answers. */
export function outageOf(failing: Kind, random: Random): { form: string; outage: Outage } {
  const form = random.pick(["failing", "failing", "failing-widely", "forbidden"]);
  const fault = form === "forbidden" ? form : random.pick(["throttled", "error", "stall", "cut"]);
  const outage: Outage = ({ verb, kind, namespace }) =>
    verb === "list" && kind === failing && (form !== "failing-widely" || namespace === undefined)
      ? fault
      : undefined;
  return { form, outage };
}

export const unlistedChildren: Plot = (stage) => {
  const { random } = stage;
  const kind = random.pick([SECRET, DEPLOYMENT, BUNDLE]);
  const { form, outage } = outageOf(kind, random);
  const orphan = (name: string) => {
    const own = random.pick([CONFIG_MAP, CONFIG_MAP, CLUSTER_ROLE]);
    return stage.add(own, name, { owners: [dangling(CLUSTER_ROLE, "gone")] });
  };
  orphan(`${form}-childless`);
  const root = orphan(`${form}-parent`);
  const parent = random.percent(30)
    ? stage.add(CONFIG_MAP, "between", { owners: [referenceTo(root)] })
    : root;
  stage.add(kind, "treasure", { owners: [referenceTo(parent)], labels: { "kgc/keep": "true" } });
  return { outage };
};

export const unlistedOwners: Plot = (stage) => {
  const { random } = stage;
  const tie = stage.establish(stage.anyTie());
  const { form, outage } = outageOf(tie.owner, random);
  const owner = random.pick(mangle(random.pick([CUTS, RESPELLINGS]), random));
  stage.add(tie.owner, owner.name);
  stage.dependent(tie, `${form}-of-live`, owner);
  stage.dependent(tie, `${form}-of-dead`, "departed");
  return { outage };
};
