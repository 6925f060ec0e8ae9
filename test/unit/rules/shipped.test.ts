import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { parseConfig } from "../../../src/rules/config/load.ts";
import { presetRules } from "../../../src/rules/presets/index.ts";
import { Shape } from "../../../src/rules/shape.ts";
import { builtInUses } from "../../../src/rules/uses/built-in.ts";
import { kgc } from "../../support/index.ts";

const PRESETS = "src/rules/presets";

const checked = (path: string) => parseConfig(readFileSync(path, "utf8"), basename(path), "preset");

/** All that was compiled but its functions, so also what each expression reads and spells. */
const plain = (compiled: unknown): unknown =>
  JSON.parse(
    JSON.stringify(compiled, (key, value) => {
      if (key === "place") return value.describe("here");
      if (value instanceof Shape) return { ...value, fields: Object.fromEntries(value.fields) };
      return value instanceof Map ? Object.fromEntries(value) : value;
    }),
  );

test.each(readdirSync(PRESETS).filter((name) => name.endsWith(".yaml")))(
  "%s passes every check that a config gets, and compiles to the same without them",
  (name) => {
    const { rules } = checked(join(PRESETS, name));
    const shipped = presetRules().filter(({ id }) => rules.some((rule) => rule.id === id));
    expect(rules).not.toEqual([]);
    expect(plain(shipped)).toEqual(plain(rules));
  },
);

test("the built-in uses pass every check that a config gets, and compile to the same without them", () => {
  const { uses } = checked("src/rules/uses/built-in.yaml");
  expect(uses).not.toEqual([]);
  expect(plain(builtInUses())).toEqual(plain(uses));
});

test("the bundle's presets, which it reads as JSON, are those of the YAML files", async () => {
  const shown = async (id: string) => parse((await kgc(`rules show ${id}`)).stdout);
  // These have merge keys, aliases and folded text.
  for (const { id, source } of checked(join(PRESETS, "flux.yaml")).rules)
    expect(await shown(id)).toEqual(source);
});
