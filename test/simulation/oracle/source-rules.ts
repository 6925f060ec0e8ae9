import { CONFIG_MAP, ITEM, JOB, kindIn, NAMESPACE, SECRET, WIDGET } from "../memory/kinds.ts";
import type { Thing } from "../memory/thing.ts";
import { byLabel, isIn, type Rule } from "./rules.ts";

/** The names of the two sources: a cluster and a command. */
export const HUB = "hub";
export const BRANCHES = "branches";
export const ANCHOR = "main";

export const HUB_WIDGET = kindIn(HUB, WIDGET);
export const BRANCH = kindIn(BRANCHES, ITEM);

const kinds = ["Secret", "ConfigMap"];
const isCovered = ({ kind }: Thing): boolean => kind === SECRET || kind === CONFIG_MAP;

export const HUB_NAMED: Rule = {
  source: {
    id: "hub-named",
    dependents: { kinds },
    owner: { source: HUB, kind: "Widget.example.com", name: { label: "fleet" } },
  },
  links: (thing) => (isCovered(thing) ? byLabel(thing, "fleet", { kind: HUB_WIDGET }) : []),
};

export const HUB_CLAIMED: Rule = {
  source: {
    id: "hub-claimed",
    dependents: { kinds, selector: "synced=true" },
    claimedBy: { source: HUB, kind: "Widget.example.com", names: { field: "spec.claims" } },
  },
  links(thing) {
    const { labels, namespace, name } = thing;
    const search = { key: `${namespace}/${name}`, finds: ({ spec }: Thing) => isIn(spec.claims, name) };
    return isCovered(thing) && labels.synced === "true" ? [{ kind: HUB_WIDGET, namespace, search }] : [];
  },
};

export const IN_EITHER = "in-either";

/** The rule that the hub names under `presets`. `homes` are the clusters that serve Jobs. */
export function inEither(homes: readonly (string | undefined)[]): Rule {
  const unservedIn = homes.includes(HUB) ? undefined : HUB;
  return {
    source: {
      id: IN_EITHER,
      requires: ["Job.batch"],
      dependents: { kinds },
      owner: { kind: "Job.batch", name: { label: "pipeline" } },
    },
    links: (thing) =>
      isCovered(thing)
        ? homes.flatMap((home) => byLabel(thing, "pipeline", { kind: kindIn(home, JOB), unservedIn }))
        : [],
  };
}

export const BRANCH_NAMED: Rule = {
  source: {
    id: "branch-named",
    dependents: { kinds: [...kinds, "Namespace"], hasAnnotation: "branch" },
    owner: { source: BRANCHES, name: { annotation: "branch" } },
    allowKinds: ["Namespace"],
  },
  links(thing) {
    const name = thing.annotations.branch;
    const applies = name !== undefined && (isCovered(thing) || thing.kind === NAMESPACE);
    return applies ? [{ kind: BRANCH, name, meant: thing.meant.branch }] : [];
  },
};

export const BRANCH_LABELLED: Rule = {
  source: {
    id: "branch-labelled",
    dependents: { kinds },
    owner: { source: BRANCHES, labels: { slug: { label: "review" } } },
  },
  links(thing) {
    const key = thing.labels.review;
    if (!isCovered(thing) || key === undefined) return [];
    return [{ kind: BRANCH, search: { key, finds: ({ labels }) => labels.slug === key } }];
  },
};
