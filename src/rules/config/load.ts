import { compileRule } from "../compile.ts";
import type { Rule } from "../rule.ts";
import { compileSources, type Sources } from "../sources.ts";
import { compileUse, type Use } from "../uses/use.ts";
import { readDocument } from "./document.ts";
import { Place } from "./place.ts";
import { settingsOf, type Settings } from "./settings.ts";
import { validateConfig } from "./validate.ts";

export interface Config {
  readonly settings: Settings;
  readonly rules: readonly Rule[];
  readonly uses: readonly Use[];
  readonly sources: Sources;
  readonly root: Place;
}

/** Reads a user's config, or a preset: they share one format. */
export function parseConfig(text: string, file: string, origin: Rule["origin"] = "config"): Config {
  const { data, locate } = readDocument(text, file);
  const root = new Place(locate);
  const source = validateConfig(data, root);
  const sources = compileSources(source.sources ?? {}, root.at("sources"), file);
  const rules = (source.rules ?? []).map((rule, index) =>
    compileRule(rule, root.at("rules", index), origin, sources),
  );
  const uses = (source.uses ?? []).flatMap((use, index) => compileUse(use, root.at("uses", index)));
  return { settings: settingsOf(source, root), rules, uses, sources, root };
}
