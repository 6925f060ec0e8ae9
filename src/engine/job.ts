import type { Policy } from "../model/policy.ts";
import type { ClusterId, Gap } from "../model/report.ts";
import type { ClusterSource } from "../model/source.ts";
import type { Clock } from "../ports/clock.ts";
import type { ExternalReader } from "../ports/external.ts";
import type { ClusterReader } from "../ports/reader.ts";
import type { RuleSet } from "../rules/rule-set.ts";
import type { Use } from "../rules/uses/use.ts";

/** A cluster, or a dump of one. There is no writer in it. */
export interface SweptCluster {
  readonly type: "cluster" | "dump";
  readonly cluster: ClusterId;
  readonly reader: ClusterReader;
  readonly clock: Clock;
  /** A dump has none. */
  readonly external: ExternalReader | undefined;
  /** Opens one of the config's sources. A dump has none. It throws on a wrong kubeconfig. */
  readonly connectTo?: ((source: ClusterSource) => Promise<ClusterReader>) | undefined;
  /** Where to look when a cluster-wide listing is forbidden and no namespace was named. */
  readonly homeNamespace?: string | undefined;
  readonly warnings: readonly string[];
  /** A dump's files that can't be read. */
  readonly gaps?: readonly Gap[];
  /** How long a dump took to read. */
  readonly readMs?: number;
}

export interface Progress {
  readonly step: "scanning" | "verifying" | "deleting";
  readonly done: number;
  /** Not known while scanning. */
  readonly total?: number;
}

export interface Job {
  readonly source: SweptCluster;
  readonly rules: RuleSet;
  /** Beside the built-in ones. */
  readonly uses?: readonly Use[];
  readonly policy: Policy;
  readonly concurrency: number;
  /** How many reads the engine starts at once, where the reader itself bounds those in flight. Default: `concurrency`. */
  readonly readConcurrency?: number | undefined;
  /** Set where the answer shows what is outside the namespaces named, so that the scan can't be narrow. */
  readonly scansEveryNamespace?: boolean | undefined;
  /** Some of the scope's namespaces, to which a plan keeps. Unlike `-n`, it lifts no protection. */
  readonly judgesOnlyIn?: readonly string[] | undefined;
  /** Set for manifests alone, where many absent owners beside no present one are no sign of the wrong cluster. */
  readonly needsNoPresentOwner?: boolean | undefined;
  readonly signal: AbortSignal;
  readonly onProgress?: ((progress: Progress) => void) | undefined;
}
