import { UsageError } from "../model/errors.ts";
import { counted } from "../model/text.ts";

/** Of all YAML and JSON files together. Node can't hold a text much longer than this. */
export const MAX_BYTES = 500_000_000;
export const MAX_FILES = 200_000;
/** The deepest real objects, CRDs that embed a Pod template, nest about 40 levels. */
export const MAX_DEPTH = 200;
/** How many values aliases and merge keys may add to a file, beyond one for each of its characters. */
export const MAX_ALIASED_VALUES = 5_000_000;
/** An archive once unpacked. Its logs count, since they must be inflated to be passed over. */
export const MAX_ARCHIVE_BYTES = 10_000_000_000;

export function tooLarge(name: string): UsageError {
  return new UsageError(
    `${name} is larger than ${MAX_BYTES / 1e6} MB, the limit for a dump. Dump fewer kinds: Events are never needed.`,
  );
}

export function tooManyFiles(name: string): UsageError {
  return new UsageError(`${name} holds more than ${counted(MAX_FILES, "file")}, the limit for a dump.`);
}
