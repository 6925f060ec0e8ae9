import { isMap, isNode, isScalar, isSeq, type Document } from "yaml";
import { messageOf, UsageError } from "../../model/errors.ts";
import { MAX_ALIASES, parseYaml } from "./parse-yaml.ts";
import type { Path } from "./place.ts";

export const MAX_CONFIG_BYTES = 1024 * 1024;

export interface ConfigDocument {
  readonly data: unknown;
  /** `file:line:column` */
  readonly locate: (path: Path) => string;
}

/** The one YAML document of a config file. Empty documents around it are passed over. */
export function readDocument(text: string, file: string): ConfigDocument {
  if (text.length > MAX_CONFIG_BYTES)
    throw new UsageError(`${file} is over the limit of 1 MiB for a config.`);
  const { documents, position } = parseYaml(text, file);
  const [document, second] = documents.filter(
    ({ contents }) => !isScalar(contents) || contents.value !== null,
  );
  if (document === undefined) throw new UsageError(`${file} is empty. The least config is "version: 1".`);
  if (second !== undefined)
    throw new UsageError(`${position(second.range[0])}: a config is one YAML document.`);
  try {
    const data: unknown = document.toJS({ maxAliasCount: MAX_ALIASES });
    return { data, locate: (path) => position(offsetOf(document, path)) };
  } catch (error) {
    throw new UsageError(`${file}: its aliases can't be expanded: ${messageOf(error)}.`);
  }
}

/** Where the last key of the path is, or else the nearest thing around it. */
function offsetOf(document: Document, path: Path): number {
  let node: unknown = document.contents;
  let offset = document.contents?.range?.[0] ?? 0;
  for (const step of path) {
    const pair = isMap(node)
      ? node.items.find(({ key }) => isScalar(key) && String(key.value) === step)
      : undefined;
    node = isSeq(node) && typeof step === "number" ? node.items[step] : pair?.value;
    const marker = pair?.key ?? node;
    if (!isNode(marker)) break;
    offset = marker.range?.[0] ?? offset;
  }
  return offset;
}
