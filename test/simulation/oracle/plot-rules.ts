import { CONFIG_MAP, DEPLOYMENT, SECRET, WIDGET } from "../memory/kinds.ts";
import type { Thing } from "../memory/thing.ts";
import { byLabel, pinOf, type Rule } from "./rules.ts";

const hasClaims = ({ spec }: Thing): boolean => Array.isArray(spec.claims) && spec.claims.length > 0;

/** Rules that a namesake can mislead. Only a plot's objects have their labels. */
export const PLOT_RULES: readonly Rule[] = [
  {
    source: {
      id: "stamped",
      dependents: { kinds: ["Secret"] },
      owner: { kind: "Deployment", name: { label: "release" }, uid: { label: "release-uid" } },
    },
    links: (thing) =>
      thing.kind === SECRET
        ? byLabel(thing, "release", { kind: DEPLOYMENT, uid: thing.labels["release-uid"] ?? "" })
        : [],
  },
  {
    source: {
      id: "reserved",
      dependents: { kinds: ["Secret"] },
      owner: { kind: "Widget.example.com", name: { label: "site" } },
      lookups: { pin: { kind: "ConfigMap", name: { label: "site" } } },
      keepIf: "lookups.pin != null && size(lookups.pin.spec.claims) > 0",
    },
    links: (thing) => (thing.kind === SECRET ? byLabel(thing, "site", { kind: WIDGET }) : []),
    keepIf: ({ namespace, labels }, world) =>
      world.some(
        (pin) =>
          pin.kind === CONFIG_MAP &&
          pin.namespace === namespace &&
          pin.name === labels.site &&
          hasClaims(pin),
      ),
    lookup: (thing) => ({ ...pinOf(thing, "site"), counts: hasClaims }),
  },
];
