import { UsageError } from "../model/errors.ts";
import { counted } from "../model/text.ts";
import type { Clock } from "../ports/clock.ts";
import type { ClusterReader } from "../ports/reader.ts";
import { Contents } from "./contents.ts";
import { parseDocuments } from "./documents.ts";
import { dumpFiles, type ByteStream } from "./files.ts";
import { collectObjects } from "./objects.ts";
import { dumpReader } from "./reader.ts";

export interface Dump {
  readonly reader: ClusterReader;
  /** Stands still at the moment the dump was made. */
  readonly clock: Clock;
  /** The first says what no dump can prove. */
  readonly warnings: string[];
}

const NO_PROOF =
  'A dump proves nothing by direct read, and does not record whether it was filtered: an owner that is "absent from the dump" may exist in the cluster.';
const DAY = 86_400_000;

/** Reads a file, a folder or `-` whole. Throws a UsageError if it is not a `kubectl get` dump. */
export async function openDump(path: string, stdin: ByteStream): Promise<Dump> {
  const warnings = [NO_PROOF];
  const contents = new Contents();
  const fileTimes: number[] = [];
  for await (const { name, text, modifiedAt } of dumpFiles(path, stdin, warnings)) {
    const documents = parseDocuments(text, name);
    collectObjects(documents, name, contents);
    if (documents.every((document) => document === null)) {
      warnings.push(`${name} is empty, as when kubectl fails.`);
    }
    if (modifiedAt !== undefined) fileTimes.push(modifiedAt);
  }
  if (![...contents.shelves.values()].some(({ objects }) => objects.size > 0)) {
    throw new UsageError(
      `${path === "-" ? "standard input" : path} holds no objects. Make a dump with "kubectl get KINDS -A -o yaml".`,
    );
  }
  const [replaced] = contents.replaced;
  if (replaced !== undefined) {
    warnings.push(
      `The dump mixes moments or clusters: it has two UIDs for ${counted(contents.replaced.size, "name")}, such as ${replaced}. The newer object counts.`,
    );
  }
  const madeAt = timeOfDump(fileTimes, contents.newestCreation);
  const clock = { now: () => madeAt, monotonic: () => 0, sleep: () => Promise.resolve() };
  return { reader: dumpReader(contents), clock, warnings };
}

/**
 * An object dumped a moment before its owner was created must stay too young, however late it is judged.
 * A file far older than the dump's objects has had its time reset, as some archives do.
 */
function timeOfDump(fileTimes: readonly number[], newestCreation: number): number {
  return fileTimes
    .filter((time) => time > newestCreation - DAY)
    .reduce((earliest, time) => Math.min(earliest, Math.floor(time)), Date.now());
}
