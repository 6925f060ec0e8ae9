import { counted, printable } from "../../model/text.ts";
import type { GraphNode, OwnershipGraph } from "../../model/views.ts";
import { groupBy } from "../grouping.ts";
import type { Style } from "../style.ts";
import { printGaps, printWarnings } from "../table/notes.ts";
import { type Ink, Screen, wrap } from "../table/screen.ts";
import { firstUses } from "../users.ts";
import { blindSpotsOf } from "../verdict.ts";
import { fullName, shortName } from "../wording.ts";
import { edgeTags, graphTitle, nodeTags, type NodeUse, nodeUses } from "./diagram.ts";
import { type Branch, forestOf } from "./forest.ts";

const DEEPEST = 12;
const MOST_USERS = 10;
/** A level takes three columns, and the lines may take half of the screen. */
const COLUMNS_PER_LEVEL = 6;
const MARKS = {
  cycle: "cycle",
  repeated: "shared",
  continues: "continues below",
  continued: "continued",
} as const;

export function renderTree(graph: OwnershipGraph, style: Style): string {
  const screen = new Screen(style);
  screen.heading(graphTitle(graph));
  const usesByNode = groupBy(nodeUses(graph), ({ used }) => used.id);
  const users = new Set(graph.uses.map(({ user }) => user));
  // A user with no ownership is drawn beneath what it uses, and needs no tree of its own.
  const isMereUser = ({ node }: Branch): boolean =>
    users.has(node.id) && !usesByNode.has(node.id) && node.id !== graph.focus && node.decision === undefined;
  for (const tree of forestOf(graph, Math.min(DEEPEST, Math.floor(screen.width / COLUMNS_PER_LEVEL)))) {
    if (tree.length === 1 && tree.every(isMereUser)) continue;
    screen.blank();
    tree.forEach((branch, index) => {
      printLine(screen, branchText(branch, graph), branch, inkOf(branch.node, graph));
      if (branch.mark !== undefined && branch.mark !== "continued") return;
      const hasDependents = tree[index + 1]?.via?.owner === branch.node;
      printUsers(
        screen,
        usesByNode.get(branch.node.id) ?? [],
        branch.trunk + (hasDependents ? "│  " : "   "),
      );
    });
  }
  printGaps(screen, graph.gaps);
  printWarnings(screen, graph.warnings);
  screen.blank();
  const count = (state: string): number => graph.nodes.filter((node) => node.state === state).length;
  const owners = ["absent", "unknown"].filter(count).map((state) => counted(count(state), `${state} owner`));
  if (graph.nodes.length === 0) screen.text("Nothing that was seen has an owner.");
  else screen.text(`${[`${counted(count("present"), "object")} present`, ...owners].join(", ")}.`);
  for (const caveat of blindSpotsOf(graph)) screen.text(caveat, { ink: "warning" });
  return screen.toString();
}

function printLine(
  screen: Screen,
  text: string,
  { lead, trunk }: Pick<Branch, "lead" | "trunk">,
  ink: Ink,
): void {
  wrap(printable(text), screen.width - lead.length).forEach((line, index) => {
    screen.raw(screen.paint("faint", index === 0 ? lead : trunk) + screen.paint(ink, line));
  });
}

function printUsers(screen: Screen, uses: readonly NodeUse[], trunk: string): void {
  const { shown, others } = firstUses(uses, MOST_USERS);
  const lines = shown.map(
    ({ user, used, through }) =>
      `${user.namespace === used.namespace ? shortName(user) : fullName(user)}, ${through}`,
  );
  for (const line of others === undefined ? lines : [...lines, others])
    printLine(screen, `used by ${line}`, { lead: `${trunk}<= `, trunk: `${trunk}   ` }, "notice");
}

function branchText({ node, via, mark }: Branch, { source, focus }: OwnershipGraph): string {
  const name =
    via !== undefined && via.owner.namespace === node.namespace && node.source === undefined
      ? shortName(node)
      : fullName(node);
  const tags = nodeTags(node, source).map((tag) => `[${tag}]`);
  const asides = [...(via ? edgeTags(via.edge, via.owner) : []), ...(mark ? [MARKS[mark]] : [])];
  const aside = asides.length > 0 ? [`(${asides.join("; ")})`] : [];
  const selector = node.selector ? [`matching ${node.selector}`] : [];
  return [name, ...selector, ...tags, ...aside, ...(node.id === focus ? ["<- this one"] : [])].join(" ");
}

function inkOf({ id, state, decision }: GraphNode, { focus }: OwnershipGraph): Ink {
  if (state !== "present") return state === "absent" ? "danger" : "doubt";
  if (decision !== undefined) return "warning";
  return id === focus ? "strong" : "plain";
}
