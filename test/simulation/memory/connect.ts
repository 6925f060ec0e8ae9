import type { Writers } from "../../../src/engine/execute/delete.ts";
import type { Job } from "../../../src/engine/job.ts";
import { DEFAULT_POLICY, type Policy, type Scope } from "../../../src/model/policy.ts";
import { parseSelector } from "../../../src/model/selector.ts";
import type { ClusterWriter } from "../../../src/ports/writer.ts";
import { type Config, parseConfig } from "../../../src/rules/config/load.ts";
import type { RuleSource, WrittenSource } from "../../../src/rules/config/schema.ts";
import { buildRuleSet, type RuleSwitches } from "../../../src/rules/rule-set.ts";
import type { Rule } from "../../../src/rules/rule.ts";
import { adapterOn } from "./adapter.ts";
import type { MemoryCluster } from "./cluster.ts";
import { readerOn } from "./reader.ts";
import { type Exchange, Wire, type WireOptions } from "./wire.ts";
import { writerOn } from "./writer.ts";

export interface ConnectOptions extends WireOptions, RuleSwitches, Partial<Omit<Policy, "scope">> {
  readonly presets?: readonly Rule[];
  /** As in a config file. */
  readonly rules?: readonly RuleSource[];
  /** As in a config file. */
  readonly uses?: readonly object[];
  /** As in a config file. `cluster.source(NAME)` answers for each. */
  readonly sources?: Readonly<Record<string, WrittenSource>> | undefined;
  readonly scope?: Partial<Omit<Scope, "selector">> & { readonly selector?: string | undefined };
  readonly concurrency?: number;
}

export interface Connection {
  readonly job: Job;
  readonly writers: Writers;
  readonly rehearser: ClusterWriter;
  readonly log: readonly Exchange[];
}

const compiled = new Map<string, Config>();

/** Compiling a rule costs more than a whole sweep. */
function compile(keys: Pick<ConnectOptions, "rules" | "uses" | "sources">): Config {
  const text = JSON.stringify({ version: 1, ...keys });
  const config = compiled.get(text) ?? parseConfig(text, "kgc.yaml");
  compiled.set(text, config);
  return config;
}

const namesSource = ({ owner, claimedBy }: RuleSource): boolean =>
  [owner, claimedBy].flat().some((link) => link?.source !== undefined);

/** All that the engine needs to run on a cluster in memory: `sweep(job, { writers })`. */
export function connect(cluster: MemoryCluster, options: ConnectOptions = {}): Connection {
  const { rules = [], scope = {}, concurrency = 8, signal = new AbortController().signal } = options;
  const wire = new Wire(cluster, options);
  // The engine tells sources apart by identity, so the rules that name them are compiled with them.
  const config = compile({ sources: options.sources, rules: rules.filter(namesSource) });
  const adapter = adapterOn(wire, [...config.sources.values()]);
  const selector = scope.selector === undefined ? undefined : parseSelector(scope.selector);
  const job: Job = {
    source: {
      type: "cluster",
      cluster: { server: "memory", context: "memory" },
      reader: readerOn(wire),
      clock: cluster.clock,
      external: adapter,
      connectTo: ({ name }) => Promise.resolve(readerOn(wire, name)),
      warnings: [],
    },
    rules: buildRuleSet(
      options.presets ?? [],
      rules.flatMap((rule) =>
        namesSource(rule)
          ? config.rules.filter(({ id }) => id === rule.id)
          : compile({ rules: [rule] }).rules,
      ),
      options,
      undefined,
      config,
    ),
    uses: compile({ uses: options.uses ?? [] }).uses,
    policy: { ...DEFAULT_POLICY, ...options, scope: { ...DEFAULT_POLICY.scope, ...scope, selector } },
    concurrency,
    signal,
  };
  const writers = { cluster: writerOn(wire), external: adapter };
  return { job, writers, rehearser: writerOn(wire, { isDryRun: true }), log: wire.log };
}
