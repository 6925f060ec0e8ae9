import type {
  CascadeReport,
  ClusterId,
  Decision,
  Finding,
  Gap,
  ObjectId,
  OwnerReport,
  OwnerState,
  StuckReport,
  UserReport,
} from "./report.ts";

/** What `kgc explain` and `kgc graph` say about their source. */
interface View {
  readonly schemaVersion: 1;
  readonly complete: boolean;
  readonly source: "cluster" | "dump";
  readonly cluster: ClusterId;
  readonly gaps: readonly Gap[];
  readonly warnings: readonly string[];
}

export interface GuardReport {
  readonly guard: string;
  readonly holds: boolean;
  readonly message?: string | undefined;
  readonly remedy?: string | undefined;
}

export interface Explanation extends View {
  readonly object: ObjectId;
  /** What a sweep with the same flags reports. Absent for a healthy object. */
  readonly finding?: Finding | undefined;
  /** The verdict, in a sentence. */
  readonly verdict: string;
  readonly owners: readonly OwnerReport[];
  /** For a healthy object: what each guard would say if it lost its owners. */
  readonly guards: readonly GuardReport[];
  readonly cascade: CascadeReport & { readonly objects: readonly ObjectId[] };
  /** For a healthy object too. */
  readonly usedBy: readonly UserReport[];
  /** Set where it is stuck in deletion. */
  readonly stuck?: StuckReport | undefined;
  /** Everything that would have to change for the verdict to change. */
  readonly wouldChange: readonly string[];
}

export interface GraphNode {
  /** Unique within the graph, and otherwise meaningless. */
  readonly id: string;
  readonly kind: string;
  readonly namespace?: string | undefined;
  /** Empty where the link records no name: a claim, or an owner found by `selector`. */
  readonly name: string;
  readonly selector?: string | undefined;
  /** Set for an owner in one of the config's `sources`. */
  readonly source?: string | undefined;
  readonly state: OwnerState;
  /** Set when the object is a finding. */
  readonly decision?: Decision | undefined;
}

export interface GraphEdge {
  readonly owner: string;
  readonly dependent: string;
  readonly rule: string;
  /** The owner's state for this dependent. A present owner that has released it counts as absent. */
  readonly state: OwnerState;
}

/** `user` and `used` are nodes. */
export interface GraphUse {
  readonly user: string;
  readonly used: string;
  readonly field: string;
}

export interface OwnershipGraph extends View {
  /** The node that was asked about, if any. */
  readonly focus?: string | undefined;
  readonly nodes: readonly GraphNode[];
  readonly edges: readonly GraphEdge[];
  /** The uses of the findings, of the object that was asked about, and of what goes along with those. */
  readonly uses: readonly GraphUse[];
}
