import type { ClusterId, Finding, Report, Summary } from "../model/report.ts";
import { printable } from "../model/text.ts";
import { deedsOf, deedText } from "./deeds.ts";
import { undoOf } from "./losses.ts";
import { verdictOf } from "./verdict.ts";
import { CHANGE_NAMES, clipped, figure, fullName, limitText, sourceName } from "./wording.ts";

/** Slack splits a longer text into several messages, and cuts one of over 40,000. */
const MOST_CHARACTERS = 4000;
const MOST_IN_A_LINE = 300;
const MOST_IN_THE_UNDO = 1000;
const FENCE = "```";

/** How a real sweep ended. */
export interface SweepEnd {
  /** Undefined if it failed before it had one. */
  readonly report: Report | undefined;
  /** Undefined if the kubeconfig gave none. */
  readonly cluster: ClusterId | undefined;
  readonly exitCode: number;
  readonly errors: readonly string[];
}

export interface Notification {
  /** In Slack's markup. */
  readonly text: string;
  readonly unfurl_links: false;
  readonly unfurl_media: false;
  readonly cluster: ClusterId | undefined;
  readonly exitCode: number;
  readonly summary: Summary | undefined;
}

type List = readonly [title: string, lines: readonly string[]];

/** Undefined for a run that deleted and marked nothing, and neither failed nor was refused. */
export function notificationOf(end: SweepEnd): Notification | undefined {
  const { report, exitCode, errors } = end;
  const all: List[] = [["Errors", errors], ...(report === undefined ? [] : listsOf(report))];
  const lists = all.filter(([, lines]) => lines.length > 0);
  if (lists.length === 0) return undefined;
  const cluster = report?.cluster ?? end.cluster;
  const opening = [
    `*kgc: ${report === undefined ? "The sweep failed." : verdictOf(report).headline}*`,
    cluster && `Cluster: ${clusterText(cluster)}`,
  ];
  const closing = report === undefined ? [] : undoLines(report);
  const room = MOST_CHARACTERS - [...opening, ...closing].join("\n").length;
  const text = [...opening, ...fitted(lists, room), ...closing].filter(Boolean).join("\n");
  return { text, unfurl_links: false, unfurl_media: false, cluster, exitCode, summary: report?.summary };
}

function listsOf(report: Report): List[] {
  const { deleted, marked } = deedsOf(report);
  const hasFailed = ({ outcome }: { outcome: Finding["outcome"] | "done" }): boolean =>
    outcome === "failed" || outcome === "blocked";
  const failures = [
    ...report.findings
      .filter(hasFailed)
      .map(({ object, outcomeMessage = "" }) => `${fullName(object)}: ${outcomeMessage}`),
    ...report.changes
      .filter(hasFailed)
      .map(({ action, object, message = "" }) => `${CHANGE_NAMES[action]}, ${fullName(object)}: ${message}`),
  ];
  return [
    ["Over the limit", report.limitsExceeded.map(limitText)],
    ["Failed", failures],
    ["Marked, to be deleted after the grace period", marked.map(deedText)],
    ["Deleted", deleted.map(deedText)],
  ];
}

/** Inside a Pod every cluster has the same name and address, and only the UID tells them apart. */
function clusterText(cluster: ClusterId): string {
  const uid = cluster.uid === undefined ? "" : `, kube-system UID ${cluster.uid}`;
  return `\`${line(sourceName({ source: "cluster", cluster }) + uid)}\``;
}

function undoLines(report: Report): string[] {
  if (report.restoreCommand === undefined)
    return deedsOf(report).deleted.length === 0 ? [] : ["No backup was made, so kgc can't undo this."];
  const { title, unsaved } = undoOf(report);
  const command = inert(report.restoreCommand);
  return [
    // Half a command could be another command.
    command.length > MOST_IN_THE_UNDO ? `${title}, see its report.` : `${title}:\n${FENCE}${command}${FENCE}`,
    ...(unsaved.length === 0 ? [] : [`Not saved: \`${line(unsaved.join("; "))}\``]),
  ];
}

/** Each list gets an equal share of the room that those before it left. */
function fitted(lists: readonly List[], room: number): string[] {
  return lists.map(([title, lines], index) => {
    const textOf = (shown: readonly string[]): string => {
      const others = lines.length - shown.length;
      const rest = others === 0 ? [] : [`… and ${figure(others)} more, which the report lists`];
      return `${title}: ${figure(lines.length)}\n${FENCE}\n${[...shown, ...rest].join("\n")}\n${FENCE}`;
    };
    const share = room / (lists.length - index) - 1;
    const shown: string[] = [];
    for (const each of lines) {
      if (textOf([...shown, line(each)]).length > share) break;
      shown.push(line(each));
    }
    room -= textOf(shown).length + 1;
    return textOf(shown);
  });
}

function line(text: string): string {
  return clipped(inert(text), MOST_IN_A_LINE).replace(/&\w*…$/, "…");
}

/**
 * For code in a chat message. Slack pings and links through `<…>`. Mattermost and Discord ping on a plain
 * `@here`, which a zero-width space breaks. The `@` of a context such as `admin@prod` stays, to be pasted.
 */
function inert(text: string): string {
  return printable(text)
    .replaceAll("`", "'")
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll(">", "&gt;")
    .replace(/(?<![a-z\d])@|@(?=everyone|here|channel\b|all\b)/gi, "@\u200b");
}
