import { elsewhere } from "./elsewhere.ts";
import { bareKinds, movedKinds, readOnlyKinds } from "./kinds.ts";
import { longNames, lookAlikes, mangledNames, namesakes } from "./labels.ts";
import { wideCascades } from "./limits.ts";
import { unlistedChildren, unlistedOwners } from "./outages.ts";
import { restores } from "./restores.ts";
import type { Plot } from "./stage.ts";
import * as users from "./users.ts";

export const PLOTS = {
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

export type PlotName = keyof typeof PLOTS;

const NAMES = Object.keys(PLOTS) as PlotName[];
/** Two seeds in five have no plot. */
const SEEDS_PER_ROUND = 32;

export const NO_PLOT = "no-plot";

export const plotOf = (seed: number): PlotName | undefined => NAMES[seed % SEEDS_PER_ROUND];
