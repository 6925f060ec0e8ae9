import type { Job } from "../../engine/job.ts";
import { RunError } from "../../model/errors.ts";
import { groupOfPattern, isWithinGroup } from "../../model/group-pattern.ts";
import type { ExternalReader } from "../../ports/external.ts";
import { commandKey } from "../../read/source.ts";
import type { RuleSet } from "../../rules/rule-set.ts";
import type { ServedKinds } from "../../snapshot/manifests-kinds.ts";
import { manifestReader } from "../../snapshot/manifests-reader.ts";
import type { Manifest } from "../../snapshot/manifests.ts";
import type { Setup } from "../setup.ts";

const NO_SOURCE = "a test of manifests reads no source";
const CONCURRENCY = 8;

/** The engine takes the manifests for a cluster, so that each guard acts as in a sweep. No writer exists for it. */
export function jobOn(applied: readonly Manifest[], kinds: ServedKinds, rules: RuleSet, setup: Setup): Job {
  const { policy, uses } = setup;
  const now = Date.now();
  return {
    source: {
      type: "cluster",
      cluster: { server: "the manifests", context: "" },
      reader: manifestReader(applied, kinds.all),
      clock: { now: () => now, monotonic: () => 0, sleep: () => Promise.resolve() },
      external: withoutItems(rules),
      connectTo: () => Promise.reject(new RunError(NO_SOURCE)),
      warnings: [],
    },
    rules,
    uses,
    policy: {
      ...policy,
      excludedKinds: policy.excludedKinds.filter((spelling) => excludesAny(spelling, kinds)),
      graceMs: 0,
      maxDeletes: Infinity,
      maxCascade: Infinity,
      batch: Infinity,
    },
    needsNoPresentOwner: true,
    scansEveryNamespace: true,
    concurrency: CONCURRENCY,
    signal: new AbortController().signal,
  };
}

/** Runs no adapter. An external rule has no items, so nothing waits for them under `after`. */
function withoutItems(rules: RuleSet): ExternalReader {
  const ofRules = new Set(
    [...rules.values()].flatMap(({ rule }) => (rule?.adapter ? commandKey(rule.adapter) : [])),
  );
  const failure = { status: "failed", message: NO_SOURCE } as const;
  return {
    list: (adapter) =>
      Promise.resolve(ofRules.has(commandKey(adapter)) ? { status: "complete", items: [] } : failure),
    get: () => Promise.resolve(failure),
  };
}

/** A sweep refuses an exclusion of what the cluster lacks, and the manifests lack most kinds. */
function excludesAny(spelling: string, { catalog }: ServedKinds): boolean {
  const parent = groupOfPattern(spelling);
  return parent === undefined
    ? catalog.resolve(spelling).status !== "unserved"
    : catalog.kinds.some(({ group }) => isWithinGroup(group, parent));
}
