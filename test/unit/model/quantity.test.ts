import { expect, test } from "vitest";
import { parseBytes } from "../../../src/model/quantity.ts";

test.each([
  ["0", 0],
  ["1024", 1024],
  [1e9, 1e9],
  ["1Ki", 1024],
  ["1.5Gi", 1.5 * 2 ** 30],
  ["2Ti", 2 ** 41],
  [".5Mi", 2 ** 19],
  ["+5.k", 5000],
  ["500M", 5e8],
  ["1.1G", 1_100_000_000],
  ["1E", 1e18],
  ["1e9", 1e9],
  ["12E+3", 12_000],
  ["15e-1", 2],
  ["100m", 1],
  ["1288490188800m", 1_288_490_189],
  ["2000000u", 2],
  ["3000000000n", 3],
  ["16Ei", 2 ** 63],
])("%s is %d bytes, rounded up", (quantity, bytes) => {
  expect(parseBytes(quantity)).toBe(bytes);
});

test.each([
  "",
  ".",
  "Gi",
  "1GB",
  "1gi",
  "1K",
  "1 Gi",
  "-1Gi",
  "1e",
  "1e999999999",
  "9".repeat(65),
  null,
  {},
  NaN,
])("%j is no size", (quantity) => {
  expect(parseBytes(quantity)).toBeUndefined();
});
