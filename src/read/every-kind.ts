import pMap from "p-map";
import { kindKey, type Kind } from "../model/kind.ts";
import type { ListResult } from "../ports/reader.ts";
import type { EveryKindRead, ListRead, Observation } from "../proof/observation.ts";
import { isListable, isSweepable } from "../rules/bind.ts";
import type { ReadCache } from "./cache.ts";
import type { Candidates } from "./candidates.ts";

type Outcome = Pick<Observation, "status" | "evidence"> & { readonly found?: Candidates };

interface Round {
  readonly cache: ReadCache;
  list(read: ListRead): Promise<Outcome>;
  outcomeOf(result: ListResult): Outcome;
}

/** The scan's listings, and those of the kinds that it leaves out because they can't be deleted. */
export async function listEveryKind(
  { named }: EveryKindRead,
  round: Round,
): Promise<Omit<Observation, "key">> {
  const { cache } = round;
  const { source, graph, coverage, kinds, reach, concurrency } = cache.options;
  const isReadOnly = (kind: Kind): boolean => isListable(kind) && !isSweepable(kind);
  const list = async (kind: Kind, namespace: string | undefined): Promise<Outcome> => {
    const read = { verb: "list", freshness: "scan", kind, namespace } as const;
    const key = `read-only ${kindKey(kind)}/${namespace ?? ""}`;
    return (await cache.share(key, Infinity, () => round.list(read))).value;
  };
  const [{ value: inReach }, beyond] = await Promise.all([
    cache.share("read-only kinds", Infinity, () =>
      pMap(
        kinds.filter(isReadOnly).flatMap((kind) => reach.placesOf(kind).map((place) => ({ kind, place }))),
        ({ kind, place }) => list(kind, place),
        { concurrency },
      ),
    ),
    named !== undefined && isReadOnly(named) ? list(named, undefined) : [],
    named && reach.widen([named]),
  ]);
  const unscanned = inReach.concat(beyond);
  const outcomes = [...unscanned, ...coverage.failuresOf().map((failure) => round.outcomeOf(failure))];
  const worst =
    outcomes.find(({ status }) => status === "failed") ??
    outcomes.find(({ status }) => status === "withheld");
  return {
    status: worst?.status ?? "complete",
    evidence: "seen in the scan",
    why: worst?.evidence,
    isLive: source.isLive,
    startedAt: -Infinity,
    endedAt: -Infinity,
    candidatesFor: ({ uid = "" }) => [
      ...graph.bearers(uid),
      ...unscanned.flatMap(({ found }) => found?.bearing(uid) ?? []),
    ],
  };
}
