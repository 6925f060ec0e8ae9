import { expect, test } from "vitest";
import { firstLimit, nextLimit } from "../../../src/kube/page-size.ts";
import { kindOf } from "./fixtures.ts";

const whole = (group: string, kind: string, namespace?: string) =>
  ({ kind: kindOf(group, kind), detail: "full", namespace }) as const;

test.each([
  ["Pods", [500], whole("", "Pod")],
  ["a namespace's Pods", [64, 1024], whole("", "Pod", "shop")],
  ["CRDs", [64, 1024], whole("apiextensions.k8s.io", "CustomResourceDefinition")],
  ["Secrets", [8, 32, 128, 512], whole("", "Secret")],
])("400 small %s are listed whole in pages of %j", (_name, expected, query) => {
  const limits = [];
  for (
    let [limit, left] = [firstLimit(query), 400];
    left > 0;
    limit = nextLimit(query, limit, limit * 1000)
  ) {
    limits.push(limit);
    left -= limit;
  }
  expect(limits).toEqual(expected);
});

test.each([whole("", "Secret"), whole("example.com", "Report")])(
  "after objects of 512 KiB, a page of $kind.kind has four",
  (query) => {
    const limit = firstLimit(query);
    expect(nextLimit(query, limit, limit * 512 * 1024)).toBe(4);
  },
);
