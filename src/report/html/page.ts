import { createHash } from "node:crypto";
import type { Report } from "../../model/report.ts";
import { counted } from "../../model/text.ts";
import { gapCause, gapNames, groupGaps } from "../gaps.ts";
import { type Leak, leaksOf, leakTitle } from "../leaks.ts";
import { LOSS_TITLE, lostVolumes, lostVolumeText, undoOf } from "../losses.ts";
import { Markup, markup } from "../markup.ts";
import { RULES_OFF, rulesOffText } from "../rules-off.ts";
import { FEW, type Section, listedSections, sectionTitle } from "../sections.ts";
import { adviceFor, byStatus, STATUSES, type Tone } from "../status.ts";
import { stuckGroups, stuckName, stuckTitle } from "../stuck.ts";
import { verdictOf } from "../verdict.ts";
import {
  breakdownText,
  capitalized,
  CHANGE_NAMES,
  figure,
  fullName,
  limitText,
  reportTitle,
} from "../wording.ts";
import { COLUMN_TITLES, findingElement } from "./finding.ts";
import { SCRIPT } from "./script.ts";
import { STYLES } from "./styles.ts";

/** The browser lays out only the batches that are in view. */
const BATCH = 50;
/** A longer list of notes starts folded, so that the findings stay in sight. */
const UNFOLDED = 5;

function allow(source: string): string {
  return `'sha256-${createHash("sha256").update(source).digest("base64")}'`;
}

export function renderHtml(report: Report): string {
  const sections = listedSections(report);
  const { headline, tone, counts, caveats } = verdictOf(report);
  const policy = `default-src 'none'; style-src ${allow(STYLES)}; script-src ${allow(SCRIPT)}; base-uri 'none'; form-action 'none'`;
  const scope = report.scope.length > 0 && markup`, within <code>${report.scope.join(" ")}</code>`;
  const off = rulesOffText(report);
  return markup`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${new Markup(policy)}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>kgc: ${reportTitle(report)}</title>
<style>${new Markup(STYLES)}</style>
</head>
<body>
<header><h1>kgc: ${reportTitle(report)}</h1><p class="faint">Started at ${report.startedAt}${scope}</p></header>
<main>
<div id="summary" class="card ${tone}"><h2>${headline}</h2><p>${counts}</p>${caveats.map((caveat) => markup`<p class="caveat">${caveat}</p>`)}${off && markup`<p class="faint">${RULES_OFF}: ${off}</p>`}</div>
${notes(report)}
${sections.length > 0 && filter(sections)}
${sections.map((section) => sectionElement(section, report))}
</main>
<script>${new Markup(SCRIPT)}</script>
</body>
</html>
`.source;
}

function card(title: string, tone: Tone, items: readonly Markup[]): Markup | false {
  const list = markup`<ul>${items.map((item) => markup`<li>${item}</li>`)}</ul>`;
  const body =
    items.length > UNFOLDED
      ? markup`<details><summary>Show all ${figure(items.length)}</summary>${list}</details>`
      : list;
  return items.length > 0 && markup`<div class="card ${tone}"><h2>${title}</h2>${body}</div>\n`;
}

/** What was not saved is never folded away from the command. */
function undoCard(report: Report): Markup | false {
  if (!report.restoreCommand) return false;
  const { title, unsaved } = undoOf(report);
  const caveats = unsaved.map((text) => markup`<p class="caveat">Not saved: ${text}.</p>`);
  return markup`<div id="undo" class="card notice"><h2>${title}</h2><p><code class="command">${report.restoreCommand}</code></p>${caveats}</div>\n`;
}

function stuckItems(report: Report): Markup[] {
  return stuckGroups(report).map(({ cause, members }) => {
    const names = markup`<code>${members.map((member) => stuckName(member, report)).join("; ")}</code>`;
    return members.length > UNFOLDED
      ? markup`${breakdownText(members)}: ${cause}<details><summary>Show all ${figure(members.length)}</summary>${names}</details>`
      : markup`${names}: ${cause}`;
  });
}

function notes(report: Report): (Markup | false)[] {
  const { limitsExceeded, gaps, warnings, changes } = report;
  const unseen = groupGaps(gaps).map((group) => {
    const names = markup`<code>${group.whats.join(", ")}</code>`;
    const cause = markup`${gapCause(group)}${group.remedy && `. What to do: ${group.remedy}`}`;
    return group.whats.length > UNFOLDED
      ? markup`<code>${gapNames(group, 3)}</code>: ${cause}<details><summary>Show all ${figure(group.whats.length)}</summary>${names}</details>`
      : markup`${names}: ${cause}`;
  });
  const changed = changes.map(
    ({ action, object, outcome, message }) =>
      markup`${CHANGE_NAMES[action]}, ${outcome}: <code>${fullName(object)}</code> ${message}`,
  );
  return [
    card(
      "Over the limit",
      "danger",
      limitsExceeded.map((limit) => markup`${limitText(limit)} ${limit.remedy}`),
    ),
    card(
      LOSS_TITLE,
      "danger",
      lostVolumes(report).map((volume) => markup`<code>${lostVolumeText(volume)}</code>`),
    ),
    undoCard(report),
    card(stuckTitle(report), "warning", stuckItems(report)),
    card(`Could not be seen: ${counted(gaps.length, "gap")}`, "warning", unseen),
    card(
      "Warnings",
      "warning",
      warnings.map((warning) => markup`${warning}`),
    ),
    card("Other changes", "notice", changed),
  ];
}

function filter(sections: readonly Section[]): Markup {
  const options = byStatus(sections.flatMap(({ findings }) => findings)).map(
    ([status, { length }]) =>
      markup`<option value="${status}">${capitalized(STATUSES[status].label)} (${figure(length)})</option>`,
  );
  return markup`<div id="filter" role="search" hidden>
<input id="words" type="search" aria-label="Filter" placeholder="Filter by name, namespace, kind, owner, rule or reason">
<select id="status" aria-label="Status"><option value="">All findings</option>${options}</select>
<output id="shown" class="faint"></output>
</div>`;
}

function sectionElement(section: Section, report: Report): Markup {
  const leaks = leaksOf(section, report).map((leak) => leakElement(leak, section, report));
  return markup`<section class="${section.tone}"><h2>${sectionTitle(section, report)} <small class="matching"></small></h2>\n${leaks}</section>\n`;
}

function leakElement(leak: Leak, section: Section, report: Report): Markup {
  const { findings, rule, isAdvisory } = leak;
  const batches: Markup[] = [];
  for (let start = 0; start < findings.length; start += BATCH) {
    const elements = findings.slice(start, start + BATCH).map((finding) => findingElement(finding, report));
    batches.push(markup`<div class="batch">${elements}</div>`);
  }
  const breakdown = findings.length > FEW && markup`<p class="faint">${breakdownText(findings)}</p>`;
  const advice = adviceFor(findings, section.status === "review")
    .slice(0, UNFOLDED)
    .map(({ lead, remedy }) => markup`<p>${lead}${remedy && markup`<code>${remedy}</code>`}</p>`);
  return markup`<div class="leak"><h3>${leakTitle(leak)} <small>${isAdvisory && "advisory "}rule ${rule}</small></h3>${breakdown}${advice}${COLUMN_TITLES}\n${batches}</div>\n`;
}
