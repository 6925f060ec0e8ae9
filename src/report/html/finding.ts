import type { Finding, Report } from "../../model/report.ts";
import { counted } from "../../model/text.ts";
import { evidenceText } from "../evidence.ts";
import { dataOf, lossNote } from "../losses.ts";
import { type Markup, markup } from "../markup.ts";
import { notesOf } from "../sections.ts";
import { remedyLabel, stateLabel, STATUSES, stateText, statusOf } from "../status.ts";
import { sizeText } from "../storage.ts";
import { fieldsText, firstUses, type Use, userCount, userLines, usesOf } from "../users.ts";
import {
  ageText,
  capitalized,
  cascadeKinds,
  clipped,
  figure,
  fullName,
  ownerName,
  shortName,
  someOf,
  stateName,
} from "../wording.ts";

const LONGEST_IN_A_ROW = 120;
const DRAWN = 3;
const LISTED_USERS = 20;

export const COLUMN_TITLES = markup`<div class="titles faint" aria-hidden="true"><span></span><span>Namespace</span><span>Object</span><span>Size</span><span>Evidence</span><span>State</span></div>`;

export function findingElement(finding: Finding, report: Report): Markup {
  const { object, cascade, outcomeMessage } = finding;
  const status = statusOf(finding);
  const why = clipped(outcomeMessage || stateLabel(finding), LONGEST_IN_A_ROW);
  const along =
    cascade !== undefined && cascade.count > 0 && markup` <small>+${figure(cascade.count)} with it</small>`;
  const users = userCount(finding.usedBy);
  const used = users > 0 && markup` <small class="tag notice">${counted(users, "user")}</small>`;
  const loss =
    lossNote(cascade) !== undefined && markup` <small class="tag danger">data can't come back</small>`;
  return markup`<details class="finding ${STATUSES[status].tone}" data-status="${status}"><summary><span class="faint">${object.namespace ?? "-"}</span><span><span class="name">${shortName(object)}</span>${along}${used}${loss}</span><span>${sizeText(finding.storageBytes)}</span><span class="owner faint">${evidenceText(finding, report.source)}</span><span>${capitalized(why)}</span></summary>
<div>${picture(finding, report)}${facts(finding, report)}</div></details>
`;
}

function node(kind: string, caption: string, name: string, detail?: string): Markup {
  return markup`<div class="node ${kind}"><b>${caption}</b><span class="name">${name}</span>${detail !== undefined && markup`<small>${detail}</small>`}</div>`;
}

/**
 * Owners, then the object, then its cascade, with users beneath what they use. A state has its own
 * border and word as well as a colour.
 */
function picture(finding: Finding, { source }: Report): Markup {
  const { label, goes } = STATUSES[statusOf(finding)];
  const { owners, object, cascade } = finding;
  const arrow = markup`<span class="arrow" role="img" aria-label="owns"></span>`;
  const above = owners.map((owner) =>
    node(owner.state, `owner, ${stateName(owner.state, source)}`, ownerName(owner)),
  );
  const below = cascadeKinds(cascade).map((kinds) =>
    node("plain", goes ? "goes with it" : "would go with it", kinds),
  );
  const volumes = cascade?.volumes ?? [];
  if (volumes.length > 0)
    below.push(node("danger", "can't come back", dataOf(volumes), someOf(volumes, DRAWN)));
  const uses = usesOf(finding.usedBy);
  const users = [
    userNodes(
      "of-object",
      uses.filter(({ member }) => member === undefined),
    ),
    userNodes(
      "of-cascade",
      uses.filter(({ member }) => member !== undefined),
    ),
  ];
  return markup`<figure>${above.length > 0 && markup`<div>${above}</div>${arrow}`}${node("object", label, fullName(object))}${below.length > 0 && markup`${arrow}<div>${below}</div>`}${users}</figure>`;
}

function userNodes(place: string, uses: readonly Use[]): Markup | false {
  const { shown, others } = firstUses(uses, DRAWN);
  const nodes = shown.map(({ user, fields, member }) =>
    node("user", `uses ${member ? shortName(member) : "it"}`, fullName(user), fieldsText(fields)),
  );
  const rest = others !== undefined && node("user", "other users", others);
  return (
    uses.length > 0 &&
    markup`<div class="users ${place}"><span class="arrow" role="img" aria-label="is used by"></span>${nodes}${rest}</div>`
  );
}

function facts(finding: Finding, report: Report): Markup {
  const { owners, remedy, reason, object, createdAt, volumeHandle } = finding;
  const age = ageText(finding, report);
  const loss = lossNote(finding.cascade);
  const code = (text: string): Markup => markup`<code>${text}</code>`;
  const entries: [string, (string | Markup)[]][] = [
    ["State", [stateText(finding)]],
    ["Why", notesOf(finding)],
    ["volumeHandle", volumeHandle ? [code(volumeHandle)] : []],
    ["Used by", userLines(finding, LISTED_USERS).map(code)],
    ["Data", loss ? [capitalized(loss)] : []],
    ["Evidence", owners.map(({ evidence, rule }) => markup`${code(evidence)} <small>rule ${rule}</small>`)],
    [remedyLabel(finding), remedy ? [code(remedy)] : []],
    ["Reason code", [code(reason)]],
    ["Created", createdAt ? [age ? `${createdAt}, ${age} before this run` : createdAt] : []],
    ["Identity", [code(`${object.apiVersion} ${object.uid}`)]],
  ];
  const listed = entries.filter(([, values]) => values.length > 0);
  return markup`<dl>${listed.map(([term, values]) => markup`<dt>${term}</dt>${values.map((value) => markup`<dd>${value}</dd>`)}`)}</dl>`;
}
