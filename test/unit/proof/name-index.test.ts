import fc from "fast-check";
import { expect, test } from "vitest";
import { NameIndex, type Named } from "../../../src/proof/name-index.ts";
import { ANY, exactly, mayBeSame, type Name } from "../../../src/proof/names.ts";
import { LONG, mangled } from "./fixtures.ts";

const word = fc.constantFrom("a", "b", "7", "41", "eu", "Shop", "checkout", "preview", "environment");
const separator = fc.constantFrom("-", "-", ".", "_", "/", "--", "");
const liveName = fc
  .array(fc.tuple(separator, word), { minLength: 1, maxLength: 16, size: "max" })
  .map((parts) => parts.flat().slice(1).join(""));

/** What a controller does to a name, and then a rule to the label. */
const recipe = fc.record({
  is: fc.constantFrom("exact", "label", "label", "computed", "computed"),
  dots: fc.option(fc.integer({ min: 1, max: 3 }), { nil: undefined, freq: 2 }),
  separator: fc.constantFrom("$&", "-", "_", ""),
  length: fc.integer({ min: 28, max: 63 }),
  hash: fc.constantFrom("", "", "-5d41402a", "5d41", "5d41402a".repeat(5)),
  keepsEnd: fc.constantFrom(false, false, true),
  dropped: fc.constantFrom(0, 0, 5, 30, 60),
});

function nameBy(how: typeof recipe extends fc.Arbitrary<infer T> ? T : never, live: string, around: string) {
  if (how.is === "exact") return exactly(around.replace("*", live.slice(how.dropped)));
  const spelt = live.split(".", how.dots).join(".").replace(/[._/]/g, how.separator);
  const cut = how.keepsEnd
    ? spelt.slice(-63)
    : spelt.slice(0, Math.max(1, how.length - how.hash.length)) + how.hash;
  const label = spelt.length > how.length ? cut : spelt;
  return how.is === "label"
    ? mangled(label)
    : mangled(around.replace("*", label.slice(how.dropped)), [label]);
}

const inShop = (name: Name): Named => ({ namespace: exactly("shop"), name });

test("a search by name leaves out nothing that may be the same, whichever of the two is indexed", () => {
  const around = fc.constantFrom("*", "*", "env-*", "*-db", "eu.*.svc", "a-long-prefix-of-many-letters-*-db");
  let lookalikes = 0;
  const property = fc.property(
    liveName,
    around,
    fc.array(recipe, { minLength: 4 }),
    (live, text, recipes) => {
      const names = [exactly(live), ANY, ...recipes.map((how) => nameBy(how, live, text))];
      const entries = names.map(inShop);
      const index = new NameIndex(entries);
      for (const sought of entries) {
        const near = index.near(sought);
        const same = entries.filter(({ name }) => mayBeSame(name, sought.name));
        const missed = same.find((entry) => !near.includes(entry));
        if (missed) throw new Error(`${JSON.stringify(sought.name)} misses ${JSON.stringify(missed.name)}`);
        if (sought.name.is === "mangled") lookalikes += same.length - 2;
      }
    },
  );
  fc.assert(property, { seed: 1, numRuns: 300, endOnFailure: true });
  expect(lookalikes).toBeGreaterThan(1000);
});

test.each([
  [mangled(LONG.slice(0, 40)), [LONG]],
  [mangled("pr-41"), []],
  [exactly("pr-42"), ["pr-42"]],
  [exactly(`${LONG}-2`), []],
])("a search for %j has only %j to compare", (name, expected) => {
  const index = new NameIndex([LONG, "billing", "pr-42"].map((live) => inShop(exactly(live))));
  expect(index.near(inShop(name))).toEqual(expected.map((live) => inShop(exactly(live))));
});

test.each([
  [exactly("shop"), [0, 2, 3]],
  [exactly("empty"), [2, 3]],
  [mangled("shop"), [0, 1, 2, 3]],
  [ANY, [0, 1, 2, 3]],
])("a search in the namespace %j leaves out only what is surely in another", (namespace, expected) => {
  const name = exactly("web");
  const places = [exactly("shop"), exactly("billing"), mangled("sh"), ANY];
  const index = new NameIndex(places.map((place, id) => ({ namespace: place, name, id })));
  expect(index.near({ namespace, name }).map(({ id }) => id)).toEqual(expected);
});
