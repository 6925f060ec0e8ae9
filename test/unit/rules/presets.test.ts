import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parseConfig } from "../../../src/rules/config/load.ts";
import { readsOnlyNamespace } from "../../../src/rules/input.ts";
import { presetRules } from "../../../src/rules/presets/index.ts";

const FOLDER = new URL("../../../src/rules/presets/", import.meta.url);
const rules = presetRules();
const ids = (some: typeof rules) => some.map(({ id }) => id).sort();

test("every preset's file is shipped, and its rules are named after it", () => {
  const files = readdirSync(FOLDER).filter((file) => file.endsWith(".yaml"));
  const found = files.flatMap((file) => {
    const own = parseConfig(readFileSync(new URL(file, FOLDER), "utf8"), file).rules;
    for (const { id } of own) expect(file).toMatch(new RegExp(`^${id.split(".")[0]}(-\\w+)?\\.yaml$`));
    return own;
  });

  expect(ids(found)).toEqual(ids(rules));
});

test("no preset deletes by itself, or lifts a guard on an object of the cluster", () => {
  for (const { id, action, allowedKinds, allowNoOwners, minAgeMs, adapter } of rules) {
    expect(action, id).not.toBe("delete");
    expect([allowedKinds, allowNoOwners], id).toEqual([[], false]);
    if (adapter === undefined) expect(minAgeMs, id).toBeUndefined();
  }
});

test("every advisory rule gives a next step", () => {
  const advisory = rules.filter(({ action }) => action === "advisory");
  expect(ids(advisory.filter(({ source }) => source.nextStep === undefined))).toEqual([]);
});

test("a rule that covers Secrets has a cheap filter, and reads only metadata", () => {
  const covering = rules.filter(({ kinds }) => kinds === "*" || kinds.includes("Secret"));
  expect(ids(covering)).toEqual(expect.arrayContaining(["external-secrets.owned", "helm.releases"]));

  for (const rule of covering) {
    const { id, selector, hasAnnotation, generations, reads, owners, lookups } = rule;
    const needsLabel = selector?.requirements.some(({ operator }) => ["exists", "in"].includes(operator));
    expect(needsLabel || (hasAnnotation ?? generations) !== undefined || readsOnlyNamespace(rule), id).toBe(
      true,
    );
    expect(reads.needsFullObject, id).toBe(false);
    for (const read of [...owners, ...lookups]) {
      const mayBeSecret = (read.kind.literal ?? "Secret") === "Secret";
      if (mayBeSecret) expect(read.reads?.needsFullObject ?? false, id).toBe(false);
    }
  }
});

test("no preset remembers last-applied-configuration, which is large and can hold a Secret's data", () => {
  const path = ["metadata", "annotations", "kubectl.kubernetes.io/last-applied-configuration"];
  const remembering = rules.filter(({ reads, owners, lookups, claims }) =>
    [{ reads }, ...claims, ...owners, ...lookups].some((part) => part?.reads?.reads(...path)),
  );

  expect(ids(remembering)).toEqual([]);
});

test("the docs list each rule under what it may do", () => {
  const listedIn = (heading: string) => {
    const text = readFileSync(new URL("../../../docs/presets.md", import.meta.url), "utf8");
    const section = text.split(/^## /m).find((part) => part.startsWith(heading)) ?? "";
    return [...section.matchAll(/^\| `(\S+)`/gm)].map(([, id]) => id);
  };
  const listed = ["Rules that can delete", "Advisory rules"].map((heading) => listedIn(heading).sort());

  expect(listed).toEqual(
    ["report", "advisory"].map((action) => ids(rules.filter((rule) => rule.action === action))),
  );
});
