import { elsewhere } from "./elsewhere.ts";
import { bareKinds, movedKinds, readOnlyKinds } from "./kinds.ts";
import { longNames, lookAlikes, mangledNames, namesakes } from "./labels.ts";
import { wideCascades } from "./limits.ts";
import { unlistedChildren, unlistedOwners } from "./outages.ts";
import { restores } from "./restores.ts";
import { commandOwners, hubOwners, hubPresets } from "./sources.ts";
import type { Plot } from "./stage.ts";
import * as users from "./users.ts";

const CLUSTER_PLOTS = {
  "long-names": longNames,
  "mangled-names": mangledNames,
  namesakes,
  "look-alikes": lookAlikes,
  "bare-kinds": bareKinds,
  "moved-kinds": movedKinds,
  "read-only-kinds": readOnlyKinds,
  restores,
  "unlisted-children": unlistedChildren,
  "unlisted-owners": unlistedOwners,
  "wide-cascades": wideCascades,
  "used-orphans": users.usedOrphans,
  "orphaned-users": users.orphanedUsers,
  "use-cycles": users.useCycles,
  volumes: users.volumes,
  "user-races": users.userRaces,
  "unlisted-users": users.unlistedUsers,
  "shared-children": users.sharedChildren,
  elsewhere,
} satisfies Record<string, Plot>;

const SOURCE_PLOTS = {
  "hub-owners": hubOwners,
  "hub-presets": hubPresets,
  "command-owners": commandOwners,
} satisfies Record<string, Plot>;

export const PLOTS = { ...CLUSTER_PLOTS, ...SOURCE_PLOTS };

export type PlotName = keyof typeof PLOTS;

/** The seeds that `batch.test.ts` names have no plot, and would lose their meaning to one. */
const GAP = Array.from({ length: 4 }, () => undefined);
const NAMES = [...Object.keys(CLUSTER_PLOTS), ...GAP, ...Object.keys(SOURCE_PLOTS)] as (
  PlotName | undefined
)[];
/** About a third of the seeds have no plot. */
const SEEDS_PER_ROUND = 32;

export const NO_PLOT = "no-plot";

export const plotOf = (seed: number): PlotName | undefined => NAMES[seed % SEEDS_PER_ROUND];
