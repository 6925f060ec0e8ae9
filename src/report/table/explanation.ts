import type { Decision, OwnerState } from "../../model/report.ts";
import { counted } from "../../model/text.ts";
import type { Explanation } from "../../model/views.ts";
import { lossNote } from "../losses.ts";
import { whatIsWrong } from "../leaks.ts";
import { finalizersOf } from "../sections.ts";
import { statusOf, type Tone } from "../status.ts";
import { sizeText } from "../storage.ts";
import { stuckCause } from "../stuck.ts";
import type { Style } from "../style.ts";
import { userLines } from "../users.ts";
import { blindSpotsOf } from "../verdict.ts";
import { capitalized, cascadeText, fullName, ownerSentence, sourceName, terse } from "../wording.ts";
import { printGaps, printOthers, printWarnings } from "./notes.ts";
import { Screen } from "./screen.ts";

const LISTED = 30;
const STATE_TONES: Readonly<Record<OwnerState, Tone>> = {
  present: "good",
  absent: "danger",
  unknown: "doubt",
};
const DECISION_TONES: Readonly<Record<Decision, Tone>> = {
  delete: "danger",
  report: "warning",
  protected: "notice",
  unknown: "doubt",
};

export function renderExplanationTable(explanation: Explanation, style: Style): string {
  const screen = new Screen(style);
  screen.heading(fullName(explanation.object));
  screen.text(`From ${sourceName(explanation)}`, { ink: "faint" });
  printProblem(screen, explanation);
  printOwners(screen, explanation);
  printUsers(screen, explanation);
  printGuards(screen, explanation);
  printCascade(screen, explanation);
  printGaps(screen, explanation.gaps);
  printWarnings(screen, explanation.warnings);
  printVerdict(screen, explanation);
  return screen.toString();
}

function printProblem(screen: Screen, { finding, stuck, source }: Explanation): void {
  if (finding !== undefined) {
    screen.heading(`Finding: ${whatIsWrong([finding], source)}`, DECISION_TONES[finding.decision]);
    const { storageBytes, volumeHandle } = finding;
    if (storageBytes !== undefined) screen.text(`Storage: ${sizeText(storageBytes)}`, { indent: 2 });
    if (volumeHandle !== undefined) screen.text(`volumeHandle: ${volumeHandle}`, { indent: 2 });
    if (finding.remedy && statusOf(finding) === "advisory")
      screen.text(`Next step: ${finding.remedy}`, { indent: 2 });
  }
  if (stuck === undefined) return;
  screen.heading(`Stuck in deletion since ${stuck.since}`, "warning");
  screen.text(stuckCause(stuck), { indent: 2 });
  if (stuck.finalizers.length > 0)
    screen.text(`finalizers: ${stuck.finalizers.join(", ")}`, { indent: 2, ink: "faint" });
}

function printOwners(screen: Screen, { owners, source }: Explanation): void {
  screen.heading(owners.length === 0 ? "Owners: none" : "Owners");
  for (const owner of owners) {
    const sentence = ownerSentence(owner, source);
    screen.text(`${sentence} (rule ${owner.rule})`, {
      indent: 2,
      ink: STATE_TONES[owner.state],
    });
    if (!sentence.includes(owner.evidence))
      screen.text(terse(owner.evidence), { indent: 4, bullet: "· ", ink: "faint" });
  }
}

function printUsers(screen: Screen, explanation: Explanation): void {
  const lines = userLines(explanation, LISTED);
  screen.heading(lines.length === 0 ? "Used by: nothing that kgc can see" : "Used by");
  for (const line of lines) screen.text(line, { indent: 2 });
}

function printGuards(screen: Screen, { guards, owners, wouldChange }: Explanation): void {
  if (guards.length === 0) return;
  const isOrphan = owners.length > 0 && owners.every(({ state }) => state === "absent");
  screen.heading(isOrphan ? "Guards" : "Guards, if it were an orphan");
  for (const { guard, message, remedy } of guards.filter(({ holds }) => holds)) {
    screen.text(message ? `${guard}: ${terse(message)}` : guard, {
      indent: 2,
      bullet: "HOLDS  ",
      ink: "notice",
    });
    if (remedy && !wouldChange.some((change) => change.includes(remedy)))
      screen.text(`To lift: ${remedy}`, { indent: 9 });
  }
  const passed = guards.filter(({ holds }) => !holds).map(({ guard }) => guard);
  if (passed.length > 0) screen.text(passed.join(", "), { indent: 2, bullet: "pass   ", ink: "faint" });
}

function printCascade(screen: Screen, { cascade }: Explanation): void {
  screen.heading(
    `Deleting it takes along: ${cascade.count === 0 ? "nothing that kgc can see" : counted(cascade.count, "object")}`,
  );
  if (cascade.count > LISTED || cascade.count > cascade.objects.length)
    screen.text(cascadeText(cascade), { indent: 2 });
  for (const object of cascade.objects.slice(0, LISTED)) screen.text(fullName(object), { indent: 2 });
  printOthers(screen, cascade.objects.length - LISTED, 2);
  const loss = lossNote(cascade);
  if (loss !== undefined) screen.text(`${capitalized(loss)}.`, { indent: 2, bullet: "! ", ink: "danger" });
}

function printVerdict(screen: Screen, explanation: Explanation): void {
  const { finding, stuck, verdict, wouldChange } = explanation;
  const caveats = blindSpotsOf(explanation);
  const healthy = caveats.length === 0 && stuck === undefined ? "good" : "plain";
  screen.heading(terse(verdict), finding === undefined ? healthy : DECISION_TONES[finding.decision]);
  if (finding !== undefined) {
    const { decision, reason, advisory, rule } = finding;
    const finalizers = finalizersOf(finding);
    if (finalizers.length > 0) screen.text(`Its finalizers: ${finalizers.join(", ")}.`);
    screen.text(`Decision: ${decision}. Reason: ${reason}. Rule: ${rule}${advisory ? " (advisory)" : ""}.`, {
      ink: "faint",
    });
  }
  for (const caveat of caveats) screen.text(caveat, { ink: "warning" });
  if (wouldChange.length === 0) return;
  screen.heading(
    finding?.decision === "delete" ? "Either of these would keep it" : "Before a sweep would delete it",
  );
  for (const change of wouldChange) screen.text(change, { indent: 2, bullet: "- " });
}
