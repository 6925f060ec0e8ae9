import { REASONS } from "../../model/reasons.ts";
import { EXPECT, EXPECTATIONS, isWrong, type Check, type RuleTest } from "../../model/rule-test.ts";
import { counted, listed } from "../../model/text.ts";
import { groupBy } from "../grouping.ts";
import type { Style } from "../style.ts";
import { figure, fullName } from "../wording.ts";
import { renderExplanationTable } from "./explanation.ts";
import { printGaps, printWarnings } from "./notes.ts";
import { Screen } from "./screen.ts";

const NAMED = 3;

export function renderRuleTest({ checks, alsoDeleted, gaps, warnings }: RuleTest, style: Style): string {
  const screen = new Screen(style);
  const wrong = checks.filter(isWrong);
  for (const check of wrong) printFailure(screen, check, style);
  printGaps(screen, gaps);
  printWarnings(screen, warnings);
  const total = counted(checks.length, "expectation");
  if (wrong.length === 0) screen.heading(`Passed: ${total}.`, "good");
  else screen.heading(`Failed: ${figure(wrong.length)} of ${total}.`, "danger");
  for (const { object, place, expected } of wrong)
    screen.text(`${fullName(object)} should ${VERBS[expected]} (${place})`, {
      indent: 2,
      bullet: "WRONG   ",
      ink: "danger",
    });
  for (const expectation of EXPECTATIONS) {
    const right = checks.filter((check) => !isWrong(check) && check.actual === expectation);
    for (const [why, alike] of groupBy(right, causeOf))
      screen.text(`${names(alike.map(({ object }) => fullName(object)))}: ${why}`, {
        indent: 2,
        bullet: expectation.padEnd(8),
      });
  }
  if (alsoDeleted.length > 0)
    screen.text(`Also deleted, with no ${EXPECT}: ${names(alsoDeleted.map(fullName))}`, {
      indent: 2,
      ink: "warning",
    });
  return screen.toString();
}

const VERBS = { delete: "be deleted", keep: "be kept" };

function printFailure(screen: Screen, check: Check, style: Style): void {
  const { object, place, expected, explanation } = check;
  screen.heading(`${place}: ${fullName(object)} has ${EXPECT}: ${expected}, but ${fateOf(check)}.`, "danger");
  if (explanation === undefined) return;
  // The gaps and the warnings are the same for all, and come once at the end.
  const inner = { ...style, width: style.width && style.width - 2 };
  const text = renderExplanationTable({ ...explanation, complete: true, gaps: [], warnings: [] }, inner);
  screen.blank();
  for (const line of text.trimEnd().split("\n")) screen.raw(line && `  ${line}`);
}

function fateOf({ sweep, goesWith }: Check): string {
  if (sweep === undefined) return "it would stay";
  const when = sweep === 1 ? "a sweep" : "a later sweep, after other deletions,";
  return `${when} would delete it${goesWith === undefined ? "" : ` along with ${fullName(goesWith)}`}`;
}

/** A `keep` may hold for another reason than its author thinks, so a pass gives the reasons. */
function causeOf({ finding, explanation, sweep = 0, goesWith }: Check): string {
  if (finding === undefined) {
    const owners = explanation?.owners ?? [];
    if (owners.length === 0) return "no rule or reference names an owner";
    return owners.some(({ state }) => state === "present") ? "an owner is present" : "left out of the sweep";
  }
  const { decision, reason, rule, advisory, outcome, outcomeMessage, message } = finding;
  const later = sweep > 1 ? ", in a later sweep" : "";
  if (goesWith !== undefined) return `in the cascade of ${fullName(goesWith)}${later}`;
  const ofRule = `(${advisory ? "advisory " : ""}rule ${rule})`;
  if (decision === "unknown") return `unknown: ${message}`;
  return `${outcome === "waiting" ? (outcomeMessage ?? outcome) : REASONS[reason] + later} ${ofRule}`;
}

function names(all: readonly string[]): string {
  return listed(
    all.length > NAMED + 1 ? [...all.slice(0, NAMED), `${figure(all.length - NAMED)} more`] : all,
    "and",
  );
}
