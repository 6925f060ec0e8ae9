import type { Gap } from "../model/report.ts";
import { counted } from "../model/text.ts";
import type { Clock } from "../ports/clock.ts";
import type { ClusterReader } from "../ports/reader.ts";
import type { ByteStream } from "./bytes.ts";
import { openInput } from "./files.ts";
import { Intake } from "./intake.ts";
import { dumpReader } from "./reader.ts";

export interface Dump {
  readonly reader: ClusterReader;
  /** Stands still at the moment the dump was made. */
  readonly clock: Clock;
  /** How long it took to read and parse. */
  readonly readMs: number;
  /** The first says what no dump can prove. */
  readonly warnings: string[];
  /** The files that may hold objects, but can't be read. */
  readonly gaps: readonly Gap[];
  /** The keys of the kinds that were dumped without `managedFields`. */
  readonly withoutManagedFields: ReadonlySet<string>;
}

const NO_PROOF =
  'A dump proves nothing by direct read, and does not record whether it was filtered: an owner that is "absent from the dump" may exist in the cluster.';
const DAY = 86_400_000;

/** Reads a file, an archive, a folder or `-` whole. Throws a UsageError if it is no dump. */
export async function openDump(path: string, stdin: ByteStream): Promise<Dump> {
  const startedAt = performance.now();
  const name = path === "-" ? "standard input" : path;
  const input = await openInput(path, name, stdin);
  const intake = new Intake(name);
  if ("bytes" in input) intake.addFile(input);
  else await intake.addTree(input);
  const { contents, extent, fileTimes, gaps, warnings: notes } = intake.finish();
  const warnings = [NO_PROOF, ...notes];
  const [replaced] = contents.replaced;
  if (replaced !== undefined) {
    warnings.push(
      `The dump mixes moments or clusters: it has two UIDs for ${counted(contents.replaced.size, "name")}, such as ${replaced}. The newer object counts.`,
    );
  }
  const madeAt = timeOfDump(fileTimes, contents.newestCreation);
  const clock = { now: () => madeAt, monotonic: () => 0, sleep: () => Promise.resolve() };
  const { withoutManagedFields } = contents;
  const reader = dumpReader(contents, extent);
  return { reader, clock, readMs: performance.now() - startedAt, warnings, gaps, withoutManagedFields };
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
