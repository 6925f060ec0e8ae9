import fc from "fast-check";
import { expect, test } from "vitest";
import { mayDepend } from "../../../src/rules/input.ts";
import { RuleSieve } from "../../../src/rules/sieve.ts";
import { ruleOf } from "./fixtures.ts";

const ruleWith = (dependents: object) =>
  ruleOf({ dependents: { kinds: ["Secret"], ...dependents }, owner: { kind: "ConfigMap", name: "one" } });

const RULES = [
  ...["a", "!a", "a=1", "a!=1", "!a,b in (1,2)", "a notin (1),b", "c>1"].map((selector) => ({ selector })),
  { hasAnnotation: "a" },
  { hasAnnotation: "b", selector: "c" },
  {},
].map(ruleWith);

const marks = fc.option(fc.dictionary(fc.constantFrom("a", "b", "c"), fc.constantFrom("", "1", "2")), {
  nil: undefined,
});

test("the sieve drops no rule that an object may depend under, and keeps their order", () => {
  fc.assert(
    fc.property(fc.shuffledSubarray(RULES), marks, marks, (rules, labels, annotations) => {
      const metadata = { name: "db", labels, annotations };
      const applying = (some: Readonly<typeof rules>) =>
        some.filter((rule) => mayDepend(rule, { metadata })).map((rule) => RULES.indexOf(rule));
      expect(applying(new RuleSieve(rules).rulesFor(metadata))).toEqual(applying(rules));
    }),
    { numRuns: 2000 },
  );
});

test("an object with no rule's mark is left with the rules that need none", () => {
  const rules = [{ selector: "a" }, { hasAnnotation: "b" }, { selector: "!a" }].map(ruleWith);
  const left = new RuleSieve(rules).rulesFor({ name: "db", labels: { b: "" }, annotations: { a: "" } });
  expect(left.map((rule) => rules.indexOf(rule))).toEqual([2]);
});
