import { describe, expect, test } from "vitest";
import { ANY, exactly, fillsLabel, mayBeSame, means } from "../../../src/proof/names.ts";
import { LONG, mangled } from "./fixtures.ts";

const cut = (length: number) => LONG.slice(0, length);
const UNDASHED = "abcdefghijklmnopqrstuvwxyz".repeat(3);
const SERIES = "checkout-service-preview-environment-pr";

test("an earlier part of a full label may be cut as short as the label may", () => {
  const label = `${cut(26)}--9f8e`.padStart(63, "x_");
  expect(means(mangled(cut(26), [label]), LONG)).toBe("maybe");
});

describe("a label", () => {
  test.each([
    ["in lower case", "shopadmin", "ShopAdmin"],
    ["in upper case", "SHOP", "shop"],
    ["with dashes for dots", "shop-example-com", "shop.example.com"],
    ["with underscores for dots", "shop_example_com", "shop.example.com"],
    ["with a dash for a slash", "team-shop", "team/shop"],
    ["with a dash for an underscore", "shop-admin", "shop_admin"],
    ["with one dash for a run of separators", "system-shop", "system:::shop"],
    ["with two underscores for a separator", "team__shop", "team/shop"],
    ["without its separators", "shopexamplecom", "shop.example.com"],
    ["without its dots, but with its dashes", "my-shopcom", "my-shop.com"],
    ["without the separators at its ends", "shop", "__shop__"],
    ["cut at its first dot", "shop", "shop.example.com"],
    ["cut at a later dot", "shop-example", "shop.example.com"],
    ["cut to 32 characters", cut(32), LONG],
    ["cut to 32 characters, less a dash", cut(31), `${cut(31)}-x`],
    ["cut to 63 characters", cut(63), LONG],
    ["cut, with a hash", `${cut(44)}-5d41402abc`, LONG],
    ["cut to 31 characters, with a hash of four", `${cut(31)}-5d41`, LONG],
    ["cut at a dash, with a hash", `${cut(40)}5d41402abc`, LONG],
    ["cut, with a hash and no dash", `${UNDASHED.slice(0, 31)}5d41`, UNDASHED],
    ["cut, with a hash that makes it longer", `${cut(36)}-5d41402abc`, cut(38)],
    ["cut, with a hash of three", `${cut(44)}-5d4`, LONG],
    ["cut, with a hash in two parts", `${cut(44)}-5d41-402a`, LONG],
    ["cut, with a hash that restores its length", `${UNDASHED.slice(0, 36)}5d41`, UNDASHED.slice(0, 40)],
    ["in full, with the start of a suffix", `${cut(61)}-e`, cut(61)],
    [
      "with two dashes for dots, cut",
      "eu--pr--shop--web--frontend--blu",
      "eu.pr.shop.web.frontend.blue.canary",
    ],
    ["cut to 20 characters, with a hash that fills it", cut(20).padEnd(63, "9f8e"), LONG],
    ["cut to its last 63 characters", LONG.slice(-63), LONG],
    ["cut among digits, with a hash of digits", `${SERIES}-1041`, `${SERIES}-10429999`],
    ["with dashes for dots, cut, with a hash", `eu-${cut(42)}-7f9c2ba4`, `eu.${LONG}`],
    ["with a run of dashes, cut", `eu--${cut(40)}`, `eu--${LONG}`],
    ["cut, without the separators at its start", `eu--${cut(40)}`, `__eu_.${LONG}`],
    ["cut to 31 characters, with a hash in two parts", `${UNDASHED.slice(0, 31)}5d41-402a`, UNDASHED],
    ["cut, with a hash that starts as it goes on", `${cut(31)}-5d41`, `${cut(31)}-5d4x`],
    ["cut, with such a hash and no dash", `${UNDASHED.slice(0, 33)}5`, UNDASHED],
    ["in full, with a hash of digits", `${UNDASHED.slice(0, 35)}1041`, UNDASHED.slice(0, 35)],
    [
      "cut before its digits, with a hash of digits",
      `${UNDASHED.slice(0, 31)}1041`,
      `${UNDASHED.slice(0, 31)}20429999`,
    ],
  ])("may be a live name %s", (_, label, live) => {
    expect(means(mangled(label), live)).toBe("maybe");
  });

  test.each([
    ["pr-41", "pr-42"],
    ["pr-41", "pr-410"],
    ["pr-410", "pr-41"],
    ["web", "web-2"],
    ["web-2", "web"],
    ["example", "shop.example.com"],
    ["shop-ex", "shop.example.com"],
    ["myshop", "my-shop"],
    [cut(30), LONG],
    [LONG.slice(-61), LONG],
    [cut(19).padEnd(63, "9f8e"), LONG],
    [cut(20).padEnd(61, "9f8e"), LONG],
    [`${cut(30)}-5d41402abc`, LONG],
    [`${cut(44)}-5`, LONG],
    [`${SERIES}-1041`, `${SERIES}-1042`],
    [`${SERIES}-10410`, `${SERIES}-1042`],
    [`${UNDASHED.slice(0, 31)}5d`, UNDASHED],
    [`${SERIES}-41-cache`, `${SERIES}-520-cache`],
    [`${UNDASHED.slice(0, 31)}-5d`, `${UNDASHED.slice(0, 31)}-5xyzw`],
  ])("%s is no form of %s", (label, live) => {
    expect(means(mangled(label), live)).toBe("no");
  });

  test("means the object of that very name", () => {
    expect(means(mangled("shop"), "shop")).toBe("yes");
  });

  test("is full at 63 characters, and at 62, where a dash was trimmed", () => {
    expect([61, 62, 63, 64].map((length) => fillsLabel(cut(length)))).toEqual([false, true, true, false]);
  });
});

describe("a name that is computed from a label", () => {
  test.each([
    ["a suffix", "shop-env", "shop", "shop.example.com-env"],
    ["a prefix and a suffix", "env-shop-db", "shop", "env-shop.example.com-db"],
    ["a label of two letters", "eu-env", "eu", "eu.example.com-env"],
    ["a label that is in it twice", "shop-shop-db", "shop", "shop-shop.example.com-db"],
    ["a cut label", `${cut(44)}-env`, cut(44), `${LONG}-env`],
    ["a cut label and its hash", `env-${cut(44)}-5d41402abc-db`, `${cut(44)}-5d41402abc`, `env-${LONG}-db`],
    ["the end of a cut label", "che-env", `${UNDASHED.slice(0, 59)}_che`, "checkout-env"],
    ["the end of the shortest cut label", "che-env", `${UNDASHED.slice(0, 27)}_che`, "checkout-env"],
    ["a full label that can't be traced in it", "0123", cut(63), "anything"],
    ["two letters of a full label, which may be chance", `0${cut(63).slice(-2)}`, cut(63), "anything"],
    ["a label without its dots, and a suffix", "shopeu_env", "shopeu", "shop.eu_env"],
    [
      "the end of a cut label, and its hash",
      "che-5d41402a-env",
      `${UNDASHED.slice(0, 50)}_che-5d41402a`,
      "checkout-env",
    ],
  ])("may be a live name, with %s", (_, name, label, live) => {
    expect(means(mangled(name, [label]), live)).toBe("maybe");
  });

  test.each([
    ["another prefix", "env-shop", "shop", "app-shop.example.com"],
    ["another suffix", "shop-env", "shop", "shop.example.com-app"],
    ["another of a series", "pr-41-env", "pr-41", "pr-410-env"],
    ["the end of a label that is too short to be cut", "che-env", "team_che", "checkout-env"],
    ["a short label that can't be traced in it", "0123", "shop", "anything"],
    ["the start of a full label", "checkout", cut(63), "anything"],
    ["the end of a full label", "che-env", `${UNDASHED.slice(0, 59)}_che`, "billing-env"],
    ["the end of a label of 30 characters", "check-env", `${UNDASHED.slice(0, 24)}_check`, "checkout-env"],
    [
      "only the first word of a long label",
      `shop-${UNDASHED.slice(0, 31)}-env`,
      `shop-${UNDASHED.slice(0, 31)}`,
      "shop-other-env",
    ],
    [
      "only the start of a cut label's end",
      "checkout-env",
      `${UNDASHED.slice(0, 50)}_checkout`,
      "cherry-env",
    ],
  ])("is no live name, with %s", (_, name, label, live) => {
    expect(means(mangled(name, [label]), live)).toBe("no");
  });
});

test("a name that came through no label means only itself", () => {
  expect(["shop", "Shop", "shop.example.com"].map((live) => means(exactly("shop"), live))).toEqual([
    "yes",
    "no",
    "no",
  ]);
});

test.each([
  [true, ANY, exactly("shop")],
  [true, ANY, mangled("shop")],
  [true, exactly("shop"), exactly("shop")],
  [true, mangled("shop"), exactly("shop.example.com")],
  [true, mangled(cut(40)), mangled(cut(63))],
  [false, exactly("shop"), exactly("shop.example.com")],
  [true, mangled("myshop-eu"), mangled("my-shopeu")],
  [false, mangled("myshop"), exactly("my-shop")],
  [false, exactly("myshop"), exactly("my-shop")],
  [false, mangled("pr-41"), mangled("pr-410")],
])("two links may name one object, in either order: %s for %j and %j", (expected, a, b) => {
  expect([mayBeSame(a, b), mayBeSame(b, a)]).toEqual([expected, expected]);
});
