import { createHash } from "node:crypto";
import type { Report } from "../../model/report.ts";
import { counted } from "../../model/text.ts";
import { gapCause, gapNames, groupGaps } from "../gaps.ts";
import { LOSS_TITLE, lostVolumes, lostVolumeText, undoOf } from "../losses.ts";
import { Markup, markup } from "../markup.ts";
import { FEW, type Section, sectionsOf, sectionTitle, type Tone } from "../sections.ts";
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
  const sections = sectionsOf(report);
  const { headline, tone, counts, caveats } = verdictOf(report, sections);
  const policy = `default-src 'none'; style-src ${allow(STYLES)}; script-src ${allow(SCRIPT)}; base-uri 'none'; form-action 'none'`;
  const scope = report.scope.length > 0 && markup`, within <code>${report.scope.join(" ")}</code>`;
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
<div id="summary" class="card ${tone}"><h2>${headline}</h2><p>${counts}</p>${caveats.map((caveat) => markup`<p class="caveat">${caveat}</p>`)}</div>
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
  const options = sections.map(
    ({ status, label, findings }) =>
      markup`<option value="${status}">${capitalized(label)} (${figure(findings.length)})</option>`,
  );
  return markup`<div id="filter" role="search" hidden>
<input id="words" type="search" aria-label="Filter" placeholder="Filter by name, namespace, kind, owner, rule or reason">
<select id="status" aria-label="Status"><option value="">All findings</option>${options}</select>
<output id="shown" class="faint"></output>
</div>`;
}

function sectionElement(section: Section, report: Report): Markup {
  const batches: Markup[] = [];
  for (let start = 0; start < section.findings.length; start += BATCH) {
    const findings = section.findings.slice(start, start + BATCH);
    batches.push(
      markup`<div class="batch">${findings.map((finding) => findingElement(finding, section, report))}</div>`,
    );
  }
  const breakdown =
    section.findings.length > FEW && markup`<p class="faint">${breakdownText(section.findings)}</p>`;
  return markup`<section class="${section.tone}" data-status="${section.status}"><h2>${sectionTitle(section)} <small class="matching"></small></h2>${breakdown}${COLUMN_TITLES}\n${batches}</section>\n`;
}
