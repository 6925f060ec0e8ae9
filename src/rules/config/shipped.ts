import { readDocument } from "./document.ts";
import { Place } from "./place.ts";
import type { ConfigSource } from "./schema.ts";

/** The build ends each YAML file with this comment, since JSON is many times faster to read. */
const AS_JSON = "\n#json ";

/** Reads a preset or the built-in uses, as every run must. The checks that a config gets are left to the tests. */
export function readShipped(text: string, file: string): { source: ConfigSource; root: Place } {
  const [, json] = text.split(AS_JSON);
  const data: unknown = json === undefined ? readDocument(text, file).data : JSON.parse(json);
  const root = new Place((path) => readDocument(text, file).locate(path), [], true);
  return { source: data as ConfigSource, root };
}
