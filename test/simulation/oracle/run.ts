import type { Kind } from "../../../src/model/kind.ts";
import type { Report } from "../../../src/model/report.ts";
import type { Exchange } from "../memory/wire.ts";
import type { Settings } from "./settings.ts";

/** All that the oracle is told of one sweep. */
export interface Run {
  readonly settings: Settings;
  /** What discovery offered as it began. */
  readonly kinds: readonly Kind[];
  readonly log: readonly Exchange[];
  /** Undefined if it could not read the cluster. */
  readonly report: Report | undefined;
  /** No fault was injected, and nothing else changed the cluster. */
  readonly isUndisturbed: boolean;
  readonly wasSignalled: boolean;
  /** False for a dry run, and after a no. */
  readonly mayWrite: boolean;
  /** The plan that was shown or saved, where there was one. */
  readonly approved: Report | undefined;
  /** With a backup, `UID@resourceVersion` of each object in it. */
  readonly saved: ReadonlySet<string> | undefined;
  /** By an orphan's UID, each time that its backup ended. */
  readonly savedAt: ReadonlyMap<string, readonly number[]>;
  /** By an orphan's UID, those of what was saved with it. An entry that admits a gap is left out. */
  readonly savedAlong: ReadonlyMap<string, readonly string[]>;
}

export class Violation extends Error {
  override readonly name = "Violation";
}

export function demand(isSo: boolean, otherwise: () => string): void {
  if (!isSo) throw new Violation(otherwise());
}
