import type { CascadeReport, Finding, Report } from "../model/report.ts";
import { counted } from "../model/text.ts";
import { fullName, isExternal, someOf } from "./wording.ts";

// What a sweep takes that no restore brings back.

const MOST_NAMES = 3;
/** The engine's warning of the kinds that could go along unseen. */
const UNSEEN = /^Not seen: (.+?)\. .*backed up/s;

export const LOSS_TITLE = "Data that can't come back";

export interface LostVolume {
  readonly name: string;
  /** The deletion that takes it along. */
  readonly finding: Finding;
}

function isDeleted({ outcome }: Finding): boolean {
  return outcome === "deleted" || outcome === "terminating";
}

/** Two cascades can hold one volume. */
export function volumesOf(findings: readonly Finding[]): LostVolume[] {
  const all = findings.flatMap(
    (finding) => finding.cascade?.volumes?.map((name) => ({ name, finding })) ?? [],
  );
  return [...new Map(all.map((volume) => [volume.name, volume])).values()];
}

/** Of the deletions that are planned or made. `summary.volumes` also counts those that were skipped. */
export function lostVolumes({ findings }: Report): LostVolume[] {
  return volumesOf(findings.filter((finding) => finding.outcome === "planned" || isDeleted(finding)));
}

export function lostVolumeText({ name, finding }: LostVolume): string {
  return `PersistentVolume/${name}, with ${fullName(finding.object)}`;
}

/** Such as `the data of 2 volumes`. */
export function dataOf(volumes: readonly unknown[]): string {
  return `the data of ${counted(volumes.length, "volume")}`;
}

/** For a headline, so it holds no text from the cluster. */
export function lossSentence(report: Report): string | undefined {
  const volumes = lostVolumes(report);
  if (volumes.length === 0) return undefined;
  const verb = report.dryRun ? "A sweep would destroy" : "This destroys";
  return `${verb} ${dataOf(volumes)}, which no backup can bring back.`;
}

/** What deleting one object costs, whether or not that is due. */
export function lossNote(cascade: CascadeReport | undefined): string | undefined {
  const volumes = cascade?.volumes ?? [];
  if (volumes.length === 0) return undefined;
  return `deleting it destroys ${dataOf(volumes)} for good: ${someOf(volumes, MOST_NAMES)}`;
}

/** In a finding and its cascade. */
function countOf(kind: RegExp, { object, cascade }: Finding): number {
  const counts = [[object.kind, 1] as const, ...Object.entries(cascade?.kinds ?? {})];
  return counts.reduce((sum, [name, count]) => sum + (kind.test(name) ? count : 0), 0);
}

/** The words around the restore command, which promise no more than the backup holds. */
export function undoOf(report: Report): { title: string; unsaved: string[] } {
  const deleted = report.findings.filter(isDeleted);
  const volumes = volumesOf(deleted).map(({ name }) => name);
  const items = deleted.filter(({ object }) => isExternal(object)).length;
  const hasSnapshots = deleted.some((finding) => countOf(/^Volume(Group)?Snapshot$/, finding) > 0);
  const hasOtherVolumes = deleted.some(
    (finding) => countOf(/^PersistentVolume$/, finding) > volumesOf([finding]).length,
  );
  const unseen = report.warnings.flatMap((warning) => UNSEEN.exec(warning)?.[1] ?? []);
  const unsaved = [
    volumes.length > 0 && `${dataOf(volumes)} (${someOf(volumes, MOST_NAMES)}), which can't come back`,
    hasOtherVolumes && "the data of a volume that went without its claim, if its reclaim policy was Delete",
    hasSnapshots && "volume snapshots, which a restore skips",
    items > 0 && `${counted(items, "item")} outside the cluster, which can't come back`,
    ...unseen.map((kinds) => `whatever went along of the kinds that kgc could not see: ${kinds}`),
  ].flatMap((text) => text || []);
  return { title: unsaved.length === 0 ? "To undo this sweep" : "To undo part of this sweep", unsaved };
}
