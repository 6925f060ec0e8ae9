import { goneOwner } from "../../../scripts/bench/objects.ts";
import type { ClusterShape } from "../../../scripts/bench/shapes.ts";
import type { Job } from "../../../src/engine/job.ts";
import type { Kind } from "../../../src/model/kind.ts";
import { DEFAULT_POLICY } from "../../../src/model/policy.ts";
import type { ClusterReader } from "../../../src/ports/reader.ts";
import { presetRules } from "../../../src/rules/presets/index.ts";
import { buildRuleSet } from "../../../src/rules/rule-set.ts";

const PAGE = 2000;
const RULES = buildRuleSet(presetRules(), [], {});

const kindOf = (kind: string): Kind => ({
  group: "",
  kind,
  plural: `${kind.toLowerCase()}s`,
  aliases: [],
  versions: ["v1"],
  namespaced: kind !== "Namespace",
  verbs: ["get", "list", "delete"],
});

/** A job with every default rule and no limit, and the names that it asks for one by one. */
export function jobOn({ collections }: ClusterShape): { job: Job; asked: string[] } {
  const served = new Map(collections.map((collection) => [kindOf(collection.kind), collection]));
  const asked: string[] = [];
  const reader: ClusterReader = {
    discover: async () => ({ kinds: [...served.keys()], unavailable: [] }),
    async get({ kind, name }) {
      asked.push(name);
      if (name === goneOwner(0).name) return { status: "absent", evidence: "404 NotFound" };
      if (kind.namespaced) throw new Error(`the listing has shown ${name} already`);
      return { status: "found", object: { metadata: { name } }, evidence: "200 OK" };
    },
    async list({ kind }, onPage) {
      const { count, metadataAt } = served.get(kind)!;
      for (let start = 0; start < count; start += PAGE) {
        const length = Math.min(PAGE, count - start);
        onPage(Array.from({ length }, (_, offset) => ({ metadata: metadataAt(start + offset) })));
      }
      return { status: "complete", evidence: "200 OK" };
    },
  };
  const clock = { now: () => Date.UTC(2030, 0), monotonic: () => 0, sleep: async () => undefined };
  const cluster = { server: "memory", context: "memory" };
  const job: Job = {
    source: { type: "cluster", cluster, reader, clock, external: undefined, warnings: [] },
    rules: RULES,
    policy: { ...DEFAULT_POLICY, maxDeletes: Infinity, maxCascade: Infinity },
    concurrency: 8,
    signal: new AbortController().signal,
  };
  return { job, asked };
}
