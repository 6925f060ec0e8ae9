import type { Passage } from "./proxy.ts";
import { pathOnly } from "./traffic.ts";

/** Seconds before a DELETE. A read that was never made is infinitely old. */
export interface GuardAges {
  /** Since the round ended, with its last read. The law bounds this. */
  readonly round: number;
  /** Since the first of its reads ended. */
  readonly oldest: number;
}

/**
 * For the DELETE of a Namespace. Its round is the newest read of the Namespace itself, and the newest
 * unfiltered listing, there or in all namespaces, of each of `collections`, such as `/api/v1/pods`.
 */
export function guardAges(
  deletion: Passage,
  passages: readonly Passage[],
  collections: readonly string[],
): GuardAges {
  const own = pathOnly(deletion);
  const inNamespace = own.replace("/api/v1", "");
  const reads = passages.filter(
    ({ method, status, path, endedAt }) =>
      method === "GET" &&
      status === 200 &&
      endedAt <= deletion.at &&
      !/(label|field)Selector=[^&]/.test(path),
  );
  const ageOf = (...paths: string[]): number => {
    const endings = reads.filter((read) => paths.includes(pathOnly(read))).map(({ endedAt }) => endedAt);
    return (deletion.at - Math.max(...endings)) / 1000;
  };
  const ages = [
    ageOf(own, "/api/v1/namespaces"),
    ...collections.map((path) => ageOf(path, path.replace(/\/[^/]+$/, `${inNamespace}$&`))),
  ];
  const oldest = Math.max(...ages);
  return { round: oldest === Infinity ? oldest : Math.min(...ages), oldest };
}
