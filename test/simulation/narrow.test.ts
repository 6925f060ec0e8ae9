import { afterEach, beforeAll, expect, test, vi } from "vitest";
import { Inventory } from "../../src/engine/scan/inventory.ts";
import { Reach } from "../../src/read/reach.ts";
import type { Compared } from "./narrow/compare.ts";
import { type TwistName, twistOf } from "./narrow/twists.ts";
import { compareNarrow } from "./simulate.ts";

const SEEDS = 200;

const compared: Compared[] = [];
const failures: string[] = [];

beforeAll(async () => {
  for (let seed = 1; seed <= SEEDS; seed++) {
    await compareNarrow(seed).then(
      (each) => compared.push(each),
      (error: Error) => failures.push(error.message),
    );
  }
});

afterEach(() => void vi.restoreAllMocks());

test("a narrow sweep and a narrow explain give the answers of a scan of every namespace", () => {
  expect(failures.slice(0, 5)).toEqual([]);
});

test("the comparison has findings to compare, in scans that stay narrow, and seldom needs an exception", () => {
  const sum = (count: (each: Compared) => number | boolean) =>
    compared.reduce((total, each) => total + Number(count(each)), 0);
  expect(sum(({ findings }) => findings)).toBeGreaterThan(3 * SEEDS);
  expect(sum(({ findingsWithoutScope }) => findingsWithoutScope)).toBeGreaterThan(2 * SEEDS);
  expect(sum(({ stayedNarrow }) => stayedNarrow)).toBeGreaterThan(SEEDS / 2);
  expect(sum(({ linksRemoved }) => linksRemoved > 0)).toBeLessThan(SEEDS / 3);
});

/** No port can tell one widening from another, so these bugs go by the function that asks. */
function dropWidening(asker: RegExp): void {
  const isAsker = () => {
    const frames = (new Error().stack ?? "").split("\n").filter((frame) => frame.includes("/src/"));
    return asker.test(frames.find((frame) => !/\/(reach|inventory)\.ts/.test(frame)) ?? "");
  };
  for (const method of ["widen", "widenAll"] as const) {
    const real = Reflect.get(Reach.prototype, method) as (...args: unknown[]) => Promise<void>;
    vi.spyOn(Reach.prototype, method).mockImplementation(function (this: Reach, ...args: unknown[]) {
      return isAsker() ? Promise.resolve() : real.apply(this, args);
    });
  }
}

function dropOwnersElsewhere(): void {
  const real = Reflect.get(Inventory.prototype, "list");
  vi.spyOn(Inventory.prototype, "list").mockImplementation(function (this: Inventory, ...args) {
    const isSearch = args[3] !== undefined;
    return isSearch ? Promise.resolve({ status: "complete", evidence: "" }) : real.apply(this, args);
  });
}

const without = (asker: RegExp) => () => dropWidening(asker);

test.each<[string, () => void, TwistName, RegExp]>([
  ["seeks a UID in no other namespace", without(/every-kind\.ts/), "strayOwner", /of-stray-owner/],
  [
    "counts a rule's owners in its own namespaces",
    without(/ownerless\.ts/),
    "ownersCountedElsewhere",
    /(believed|doubted)-here/,
  ],
  ["seeks a rule's words in its own namespaces", without(/seekEverywhere/), "slipInLabel", /crewed/],
  ["seeks a name in no other namespace of a computed kind", without(/Slips\.in /), "slipInName", /hubbed/],
  [
    "waits for no remnant in another namespace",
    without(/ordering\.ts|remnants\.ts/),
    "remnantElsewhere",
    /ConfigMap second/,
  ],
  [
    "ends a cascade at the cluster scope",
    without(/volumes\.ts/),
    "cascadeThroughVolume",
    /above-(kept|plain)/,
  ],
  ["lists no owner in another namespace", dropOwnersElsewhere, "releasingOwner", /bundled-|rules\/dropped/],
  [
    "seeks an owner of any kind in its own namespaces",
    without(/owners-elsewhere\.ts/),
    "ownerOfAnyKind",
    /Secret (a\/)?part/,
  ],
  [
    "checks --owner-kinds against its own namespaces",
    without(/lookBeyond/),
    "ownerKindElsewhere",
    /--owner-kinds/,
  ],
  [
    "tells nobody of what a widening finds",
    () => vi.spyOn(Reach.prototype, "watch").mockReturnValue(),
    "userElsewhere",
    /used-from-away/,
  ],
])("the comparison catches a narrow scan that %s", async (_, plant, twist, charge) => {
  plant();
  let caught = "";
  for (let seed = 1; seed <= 1000 && !charge.test(caught); seed++)
    if (twistOf(seed) === twist) await compareNarrow(seed).catch(({ message }: Error) => (caught = message));
  expect(caught).toMatch(charge);
  expect(caught).toContain("differs in");
});
