import { expect, test } from "vitest";
import { clusterWith } from "../unit/verify/fixtures.ts";
import { type Exchange, SECRET, WIDGET } from "./memory/index.ts";
import type { Link } from "./oracle/links.ts";
import type { Run } from "./oracle/run.ts";
import { faultOfListings } from "./oracle/shared-listings.ts";

const CLAIM: Link = {
  rule: "claimed",
  kind: WIDGET,
  namespace: "default",
  search: { key: "", finds: () => false },
};

/** What the oracle says of each DELETE. Every request takes 10 ms, and the backups end at `savedAt`. */
function faultsOf(listedAt: number[], deletedAt: number[], savedAt = 0): (string | undefined)[] {
  const cluster = clusterWith(WIDGET);
  const victim = cluster.add(SECRET, "db");
  const sent = (request: object) => (sentAt: number) =>
    ({ ...request, namespace: "default", sentAt, servedAt: sentAt + 10, world: cluster.world }) as Exchange;
  const deletions = deletedAt.map(sent({ verb: "delete", kind: SECRET }));
  const log = [...listedAt.map(sent({ verb: "list", kind: WIDGET })), ...deletions];
  const run = { log, savedAt: new Map([[victim.uid, [savedAt]]]) } as unknown as Run;
  const taken = new Map<Exchange, Exchange>();
  return deletions.map((deletion) => faultOfListings(run, deletion, victim, CLAIM, taken));
}

test("the oracle lets deletions share a listing for a second, and no longer", () => {
  expect(faultsOf([0], [10, 500, 1010])).toEqual([undefined, undefined, undefined]);
  expect(faultsOf([0], [2000, 2010])).toEqual([undefined, expect.stringContaining("over a second old")]);
  expect(faultsOf([0, 5], [2000, 2010])).toEqual([undefined, undefined]);
});

test("the oracle refuses a listing that started before the backup ended", () => {
  expect(faultsOf([0], [100], 5)).toEqual([expect.stringContaining("after its backup")]);
  expect(faultsOf([5], [100], 5)).toEqual([undefined]);
});
