import type { ClusterId, Finding } from "../model/report.ts";
import { renderJson } from "./json.ts";
import type { Style } from "./style.ts";
import type { Tone } from "./status.ts";
import { Screen } from "./table/screen.ts";
import { capitalized, figure, fullName, sourceName } from "./wording.ts";

type Outcome = "restored" | "linked" | "exists" | "skipped" | "failed";

export interface RestoredObject {
  /** With the UID that it had when it was saved. */
  readonly object: Finding["object"];
  readonly outcome: Outcome;
  readonly notes: readonly string[];
}

export interface RestoreReport {
  readonly schemaVersion: number;
  /** If so, `restored` and `linked` are what would happen. */
  readonly dryRun: boolean;
  readonly backup: string;
  readonly cluster: ClusterId;
  /** Where the backup was made, if that is not `cluster`. */
  readonly otherCluster: ClusterId | undefined;
  readonly stopped: "signal" | "declined" | undefined;
  readonly summary: Readonly<Record<Outcome, number>>;
  readonly objects: readonly RestoredObject[];
  /** What the sweep knew that it could not save. */
  readonly missing: readonly string[];
}

const SECTIONS: readonly { outcome: Outcome; planned: string; done: string; tone: Tone }[] = [
  { outcome: "restored", planned: "to restore", done: "restored", tone: "good" },
  {
    outcome: "linked",
    planned: "to link to a restored owner",
    done: "linked to a restored owner",
    tone: "good",
  },
  { outcome: "exists", planned: "already there", done: "already there", tone: "plain" },
  { outcome: "skipped", planned: "to skip", done: "skipped", tone: "notice" },
  { outcome: "failed", planned: "would fail", done: "failed", tone: "danger" },
];

/** `question` is the table that stands above the prompt. */
export function renderRestore(
  format: "table" | "question" | "json",
  report: RestoreReport,
  style: Style,
): string {
  if (format === "json") return renderJson(report);
  if (report.stopped === "declined") return "Declined. Nothing was changed.\n";
  const { backup, cluster, otherCluster, dryRun, summary } = report;
  const screen = new Screen(style);
  screen.heading(`Restore of ${backup} in ${sourceName({ source: "cluster", cluster })}`);
  const counts: string[] = [];
  for (const { outcome, planned, done, tone } of SECTIONS.filter((each) => summary[each.outcome] > 0)) {
    const title = dryRun ? planned : done;
    counts.push(`${figure(summary[outcome])} ${title}`);
    screen.heading(`${capitalized(title)}: ${figure(summary[outcome])}`, tone);
    for (const { object, notes } of report.objects.filter((each) => each.outcome === outcome)) {
      screen.text(fullName(object), { indent: 2 });
      for (const note of notes) {
        // A command that is wrapped can't be pasted.
        if (note.startsWith("kubectl ")) screen.command(note);
        else screen.text(note, { indent: 4, bullet: "· ", ink: "faint" });
      }
    }
  }
  screen.heading("A backup can't bring back", "warning");
  for (const what of ["a volume's data, or anything else outside the cluster", ...report.missing]) {
    screen.text(what, { indent: 2, bullet: "· " });
  }
  const unchanged = dryRun && format === "table" ? " Nothing was changed." : "";
  screen.heading(`${counts.join(", ") || "Nothing to restore"}.${unchanged}`);
  if (otherCluster !== undefined) {
    const origin = sourceName({ source: "cluster", cluster: otherCluster });
    screen.text(`The backup is from another cluster: ${origin}.`, { ink: "warning" });
  }
  if (!dryRun) printNextSteps(screen, report);
  return screen.toString();
}

function printNextSteps(screen: Screen, { summary, stopped }: RestoreReport): void {
  if (summary.restored > 0) {
    screen.text('What came back is kept from sweeps. "kubectl annotate KIND/NAME kgc/keep-" ends that.');
  }
  if (summary.failed > 0 || stopped !== undefined) {
    screen.text("It is not finished. Running it again is safe, and does the rest.", { ink: "warning" });
  }
}
