import { decodeText } from "../model/decode.ts";
import { UsageError } from "../model/errors.ts";
import { lineAt } from "./lines.ts";
import type { Batch } from "./objects.ts";

const START = "==== START logs";
/** A log that lacks its last newline has the END marker on its last line. */
const MARKER = /(?:^==== START|==== END) logs( [^\n=]{0,700})?====(?=\r?$)/gm;
/** Older kubectl ends with this. */
const SIGN_OFF = /^Cluster info dumped to .*\s*$(?![^])/m;
/** What `kubectl cluster-info dump` lists in each namespace, in its order, after the Nodes. */
const KINDS = ["Event", "ReplicationController", "Service", "DaemonSet", "Deployment", "ReplicaSet", "Pod"];

/** A file's text, with blank lines where `kubectl cluster-info dump` put logs, so that each line keeps its number. */
export function textWithoutLogs(bytes: Buffer, file: string): string {
  // A log may hold any bytes, so it goes before the text is decoded. Only UTF-16 must be decoded first.
  const text = bytes.includes(START)
    ? decodeText(Buffer.from(blankLogs(bytes.toString("latin1"), file), "latin1"), file)
    : blankLogs(decodeText(bytes, file), file);
  return text.replace(SIGN_OFF, "");
}

interface Marker {
  readonly isStart: boolean;
  readonly container: string;
  readonly from: number;
  readonly to: number;
}

function blankLogs(text: string, file: string): string {
  if (!text.includes(START)) return text;
  const markers = [...text.matchAll(MARKER)].map(({ 0: line, 1: container = "", index }): Marker => {
    return { isStart: line.startsWith(START), container, from: index, to: index + line.length };
  });
  const ends = endsOf(markers);
  const parts: string[] = [];
  let done = 0;
  for (const start of markers) {
    if (!start.isStart || start.from < done) continue;
    const end = ends.get(start);
    if (end === undefined) {
      throw new UsageError(
        `cannot read the dump ${file}: at line ${lineAt(text, start.from)}, a log starts and never ends, so it was cut short. Make it again.`,
      );
    }
    const log = text.slice(start.from, end);
    parts.push(text.slice(done, start.from), "\n".repeat(lineAt(log, log.length) - 1));
    done = end;
  }
  return parts.join("") + text.slice(done);
}

/** A container may print markers, its own too. Its log runs to the last END that no later START accounts for. */
function endsOf(markers: readonly Marker[]): Map<Marker, number> {
  const ends = new Map<Marker, number>();
  const logs = new Map<string, { start: Marker; depth: number }>();
  for (const marker of markers) {
    const log = logs.get(marker.container);
    if (marker.isStart && (log === undefined || log.depth <= 0)) {
      logs.set(marker.container, { start: marker, depth: 1 });
    } else if (log !== undefined && (log.depth += marker.isStart ? 1 : -1) <= 0) {
      ends.set(log.start, marker.to);
    }
  }
  return ends;
}

/**
 * The namespace that each list of a `kubectl cluster-info dump` is of, or undefined if the file is none.
 * An empty list doesn't say, but the others of its namespace do.
 */
export function namespacesOfLists(batches: readonly Batch[]): (string | undefined)[] | undefined {
  const kinds = batches.map(({ form, type }) => (form === "typed" ? type?.kind : undefined));
  if (kinds[0] !== "Node" || kinds[1] !== KINDS[0] || (kinds[2] ?? KINDS[1]) !== KINDS[1]) return undefined;
  const namespaces: (string | undefined)[] = [];
  while (namespaces.length < batches.length) {
    const start = namespaces.length;
    const mismatch = KINDS.findIndex((kind, offset) => kinds[start + offset] !== kind);
    const group = batches.slice(start, start + (mismatch < 0 ? KINDS.length : Math.max(mismatch, 1)));
    const [only, other] = new Set(
      group.flatMap(({ items }) => items.map(({ object }) => object.metadata.namespace)),
    );
    namespaces.push(...group.map(() => (other === undefined ? only : undefined)));
  }
  return namespaces;
}
