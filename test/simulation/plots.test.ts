import { describe, expect, test } from "vitest";
import { label, type Thing } from "./memory/thing.ts";
import { objectionTo } from "./oracle/law.ts";
import type { Run } from "./oracle/run.ts";
import { Truth } from "./oracle/truth.ts";
import { CUTS, RESPELLINGS } from "./scenario/names.ts";
import { type PlotName, plotOf } from "./scenario/plots/index.ts";
import { deletionsOf, type Options, simulate } from "./simulate.ts";

const SEEDS_PER_PLOT = 80;

interface Cases {
  /** Objects that are due but for one objection, in a sweep that may write. */
  readonly traps?: readonly [RegExp, readonly string[]];
  /** Objects that are deleted in some seed. */
  readonly orphans: readonly string[];
  /** Objects that are deleted in some sweep that an outage meets. */
  readonly despiteOutage?: readonly string[];
}

const ofLive = (...forms: string[]) => forms.map((form) => `${form}-of-live`);
const ofDead = (...forms: string[]) => forms.map((form) => `${form}-of-dead`);
const LIVES = /true owner lives|truly looks up/;
const WANTED = /wanted by/;
const IN_SOURCE = /is present|(lives:|wanted by) .* in (hub|branches)/;

const CASES: Record<PlotName, Cases> = {
  "long-names": {
    traps: [LIVES, ofLive(...Object.keys(CUTS))],
    // A full label's owner is never taken for gone.
    orphans: ofDead(...Object.keys(CUTS).filter((form) => form !== "full")),
  },
  "mangled-names": {
    traps: [LIVES, ofLive(...Object.keys(RESPELLINGS))],
    orphans: ofDead("lower-case", "dots", "slashes", "underscores", "cut-at-dot"),
  },
  namesakes: {
    traps: [
      /true owner lives|truly looks up|by stamped is unknown/,
      ofLive("namesake-uid", "namesake-lessor", "namesake-pin"),
    ],
    orphans: ofDead("namesake-uid", "namesake-lessor", "namesake-pin"),
  },
  "look-alikes": {
    orphans: ofDead(
      "pr-41",
      "pr-42",
      "pr-410",
      "web",
      "web-2",
      "preview-41-of-the-storefront-in-europe-west4",
    ),
  },
  "bare-kinds": {
    traps: [/by owner-refs is (present|unknown)/, ofLive("no-group", "wrong-group", "lower-case-kind")],
    orphans: ofDead("wrong-group", "lower-case-kind"),
  },
  "moved-kinds": {
    traps: [LIVES, ofLive("moved-reference", "moved-label")],
    orphans: ofDead("moved-reference", "moved-label"),
  },
  "read-only-kinds": {
    traps: [
      /by owner-refs is (present|unknown)/,
      ofLive("read-only", "read-only-renamed", "read-only-named"),
    ],
    orphans: ofDead("read-only", "read-only-renamed", "read-only-named"),
  },
  restores: {
    traps: [/no owner present and settled/, ["restoring-customer-3"]],
    orphans: ["restoring-customer-3", "beside-newcomer-customer-3"],
  },
  "unlisted-children": {
    traps: [/takes along the protected \w+ a\/treasure/, ["failing-parent", "failing-widely-parent"]],
    orphans: [],
    despiteOutage: ["failing-widely-childless", "forbidden-childless", "forbidden-parent"],
  },
  "unlisted-owners": {
    traps: [LIVES, ofLive("failing", "failing-widely")],
    orphans: [],
    despiteOutage: ofDead("failing-widely", "forbidden"),
  },
  "wide-cascades": { orphans: ["at-limit", "over-limit"] },
  "used-orphans": {
    traps: [
      /wanted by|takes along the protected/,
      [
        ...[
          "of-running-pod",
          "of-template",
          "pulled-with",
          "of-other-namespace",
          "of-cluster-scoped",
          "default",
        ],
        ...["with-kept-endpoints", "with-kept-token", "with-used-token", "with-used-child", "shared-preview"],
      ],
    ],
    orphans: ["unused", "of-finished-pod", "of-finished-job", "with-endpoints", "with-token", "preview"],
  },
  "orphaned-users": {
    traps: [WANTED, ["finalizer", "second-owner", "kept", "denied"].map((form) => `beside-${form}`)],
    orphans: ["beside-plain", "pulled-beside-plain"],
    despiteOutage: ["beside-lost"],
  },
  "use-cycles": {
    traps: [WANTED, ["used-0", "kept-1", "below-used", "below-kept"]],
    orphans: ["closed-0", "closed-1", "closed-2", "below-closed"],
  },
  volumes: {
    traps: [
      /wanted by Pod|takes along the protected PersistentVolume /,
      ["claim-kept", "claim-mounted", "claim-finished", "claim-half-bound", "with-kept-volume"],
    ],
    orphans: ["claim-unmarked", "claim-kept-retained", "of-volume-unmarked"],
  },
  // Each goes where the change comes too late.
  "user-races": {
    orphans: ["new-user", "edited-user", "reparented-user", "reclaimed"].map((form) => `before-${form}`),
  },
  "unlisted-users": {
    traps: [WANTED, ["failing-used", "failing-widely-used", "forbidden-claim"]],
    orphans: ["failing-unused"],
    despiteOutage: ["failing-widely-unused", "forbidden-unused"],
  },
  elsewhere: {
    traps: [
      /true owner lives|is unknown|no owner present|takes along/,
      ["of-stray-owner", "doubted-here", "above-kept"],
    ],
    orphans: ["of-dead-owner", "believed-here", "above-plain"],
  },
  "shared-children": {
    traps: [/wanted by Widget/, ["above-live"]],
    orphans: ["dead", "along", "orphaned", "referenced", "contents"].map((form) => `above-${form}`),
  },
  "hub-owners": {
    traps: [IN_SOURCE, ofLive("named", "claimed", "mangled", "above-named", "above-claimed")],
    orphans: ofDead("named", "claimed", "above-named", "above-claimed"),
    despiteOutage: ["bystander"],
  },
  "hub-presets": {
    traps: [IN_SOURCE, ["of-live-here", "of-live-in-hub", "above-either-of-live"]],
    orphans: ofDead("either", "above-either"),
    despiteOutage: ["bystander"],
  },
  "command-owners": {
    traps: [IN_SOURCE, ofLive("named", "labelled", "preview", "slug", "above-named", "above-labelled")],
    orphans: ofDead("named", "labelled", "preview", "above-named", "above-labelled"),
    despiteOutage: ["bystander"],
  },
};

function seedsOf(plot: string): number[] {
  const seeds: number[] = [];
  for (let seed = 1; seeds.length < SEEDS_PER_PLOT; seed++) if (plotOf(seed) === plot) seeds.push(seed);
  return seeds;
}

function trapsIn({ log: [first], settings, mayWrite }: Run, [objection, names]: NonNullable<Cases["traps"]>) {
  if (first === undefined || !mayWrite) return [];
  const truth = new Truth(first.world, settings, first.servedAt, new Map());
  const holdOn = (thing: Thing) =>
    objectionTo(thing, truth) ??
    truth
      .wantersOf(thing)
      .map((each) => `wanted by ${label(each)}`)
      .join();
  return truth.world
    .filter((thing) => names.includes(thing.name) && objection.test(holdOn(thing)))
    .map(({ name }) => name);
}

const deletedIn = ({ log }: Run): string[] =>
  log.flatMap(({ verb, effect }) => (verb === "delete" && effect ? [effect.before.name] : []));

describe.each(Object.entries(CASES))("the plot %s", (plot, { traps, orphans, despiteOutage = [] }) => {
  test("sets each of its traps, has its true orphans deleted, and breaks no law", async () => {
    const reached = {
      traps: new Set<string>(),
      orphans: new Set<string>(),
      despiteOutage: new Set<string>(),
    };
    const failures: string[] = [];
    for (const seed of seedsOf(plot)) {
      const runs: Run[] = [];
      await simulate(seed, { onRun: (run) => runs.push(run) }).catch((error: Error) =>
        failures.push(error.message),
      );
      const [first] = runs;
      if (first === undefined) continue;
      for (const name of traps ? trapsIn(first, traps) : []) reached.traps.add(name);
      for (const name of runs.flatMap(deletedIn)) reached.orphans.add(name);
      if (first.log.some(({ fault }) => fault))
        for (const name of deletedIn(first)) reached.despiteOutage.add(name);
    }
    const missing = (wanted: readonly string[], seen: Set<string>) =>
      wanted.filter((name) => !seen.has(name));
    expect({
      trapsNotSet: missing(traps?.[1] ?? [], reached.traps),
      neverDeleted: missing(orphans, reached.orphans),
      alwaysHeldByOutage: missing(despiteOutage, reached.despiteOutage),
      failures: failures.slice(0, 3),
    }).toEqual({ trapsNotSet: [], neverDeleted: [], alwaysHeldByOutage: [], failures: [] });
  });
});

test("the deletions of a seed depend on what an engine decides, and not on the order of its requests", async () => {
  const serial: Options["tamper"] = ({ job, ...rest }) => ({ ...rest, job: { ...job, concurrency: 1 } });
  const idle: Options["tamper"] = ({ job, ...rest }) => ({
    ...rest,
    job: { ...job, policy: { ...job.policy, minAgeMs: 1e12 } },
  });
  let differences = 0;
  for (const seed of seedsOf("look-alikes").slice(0, 10)) {
    const deletions = await deletionsOf(seed);
    expect(await deletionsOf(seed, { tamper: serial })).toEqual(deletions);
    if ((await deletionsOf(seed, { tamper: idle })).length < deletions.length) differences++;
  }
  expect(differences).toBeGreaterThan(0);
});
