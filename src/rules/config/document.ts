import { messageOf, UsageError } from "../../model/errors.ts";
import { readYaml, type Position } from "../../model/yaml/read.ts";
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
  const at = ({ line, col }: Position): string => `${file}:${line}:${col}`;
  const [document, second] = readYaml(text, "config", (fault) => {
    throw new UsageError(`${at(fault)}: ${fault.message}`);
  });
  if (document === undefined) throw new UsageError(`${file} is empty. The least config is "version: 1".`);
  if (second !== undefined) throw new UsageError(`${at(second.start)}: a config is one YAML document.`);
  try {
    return { data: document.value(), locate: (path) => at(document.locate(path)) };
  } catch (error) {
    throw new UsageError(`${file}: its aliases can't be expanded: ${messageOf(error)}.`);
  }
}
