import { expect, test } from "vitest";
import { matchesAnyGlob, parseNamespaceGlob } from "../../../src/model/namespace-glob.ts";

const NAMES = ["shop", "shop-2", "my-shop", "pr-1", "pr-12", "pr-x"];

test.each([
  ["shop", ["shop"]],
  ["shop*", ["shop", "shop-2"]],
  ["*shop", ["shop", "my-shop"]],
  ["*-*", NAMES.slice(1)],
  ["pr-?", ["pr-1", "pr-x"]],
  ["pr-[0-9]*", ["pr-1", "pr-12"]],
  ["pr-[!0-9]", ["pr-x"]],
  ["pr-[^1]", ["pr-x"]],
])("%s matches whole names, as a shell does", (glob, matching) => {
  expect(NAMES.filter((name) => matchesAnyGlob([parseNamespaceGlob(glob)], name))).toEqual(matching);
});

test.each([
  "Team-*",
  "team-.*",
  "^team",
  "team-{a",
  "pr-[0-9",
  "pr-[]",
  "pr-[9-0]",
  "'team-*'",
  "*a*a*a*a*b",
])("%s is refused, since it would protect nothing that was meant", (glob) => {
  expect(() => parseNamespaceGlob(glob)).toThrow(JSON.stringify(glob));
});
