import type { Decision, OwnerState } from "../../model/report.ts";
import { printable } from "../../model/text.ts";
import type { GraphEdge, GraphNode, OwnershipGraph } from "../../model/views.ts";
import { gapCause, groupGaps } from "../gaps.ts";
import { groupBy } from "../grouping.ts";
import { fieldsText } from "../users.ts";
import { blindSpotsOf } from "../verdict.ts";
import { clipped, placeText, shortName, someOf, type Source, sourceName, stateName } from "../wording.ts";

/** A graph as boxes and arrows, with ids that are safe in any language and labels that are printable. */
export interface Diagram {
  readonly caption: readonly string[];
  readonly boxes: readonly { id: string; lines: string[]; state: OwnerState; focus: boolean }[];
  readonly arrows: readonly { from: string; to: string; label: string; state: OwnerState }[];
  /** From the user to what it uses. */
  readonly uses: readonly { from: string; to: string; label: string }[];
}

/** One user of one node, through however many fields. */
export interface NodeUse {
  readonly user: GraphNode;
  readonly used: GraphNode;
  readonly through: string;
}

const DECISION_TAGS: Readonly<Record<Decision, string>> = {
  delete: "orphan, to delete",
  report: "orphan, to report",
  protected: "held (protected)",
  unknown: "unknown, so kept",
};

/** Longer than any Kubernetes kind and name. Graphviz refuses a box that is far wider. */
const LONGEST_LINE = 400;
/** A longer name goes on over further lines. */
const PIECES = new RegExp(`.{1,${LONGEST_LINE}}`, "gsu");
const MOST_NOTES = 5;

/** A node's state and decision in words. None for a healthy object. */
export function nodeTags({ state, decision }: GraphNode, source: Source): string[] {
  return [
    ...(state === "present" ? [] : [stateName(state, source)]),
    ...(decision ? [DECISION_TAGS[decision]] : []),
  ];
}

/** What an edge says beyond being an ownerReference to an owner in that state. */
export function edgeTags({ rule, state }: GraphEdge, owner: GraphNode): string[] {
  return [
    ...(rule === "owner-refs" ? [] : [`rule ${rule}`]),
    ...(state === owner.state ? [] : [`owner counts as ${state}`]),
  ];
}

export function nodeUses(graph: OwnershipGraph): NodeUse[] {
  const nodes = new Map(graph.nodes.map((node) => [node.id, node]));
  const pairs = groupBy(graph.uses, ({ user, used }) => JSON.stringify([user, used]));
  return [...pairs.values()].flatMap((same) => {
    const [user, used] = [nodes.get(same[0].user), nodes.get(same[0].used)];
    return user && used ? { user, used, through: fieldsText(same.map(({ field }) => field)) } : [];
  });
}

export function graphTitle(graph: OwnershipGraph): string {
  return `Ownership in ${sourceName(graph)}`;
}

export function diagramOf(graph: OwnershipGraph): Diagram {
  const line = (text: string): string => printable(clipped(text, LONGEST_LINE));
  const known = new Map(graph.nodes.map((node, index) => [node.id, { node, id: `n${index}` }]));
  const gaps = groupGaps(graph.gaps).map(
    (group) => `Not seen: ${someOf(group.whats, 3)}: ${gapCause(group)}`,
  );
  const notes = [...graph.warnings, ...gaps];
  const others = notes.length > MOST_NOTES ? ["-o json has further notes."] : [];
  return {
    caption: [graphTitle(graph), ...blindSpotsOf(graph), ...notes.slice(0, MOST_NOTES), ...others].map(line),
    boxes: [...known.values()].map(({ node, id }) => ({
      id,
      lines: [
        ...(shortName(node).match(PIECES) ?? []),
        ...(placeText(node) ? [clipped(placeText(node).trimStart(), LONGEST_LINE)] : []),
        ...(node.selector ? [clipped(`matching ${node.selector}`, LONGEST_LINE)] : []),
        ...nodeTags(node, graph.source).map((tag) => `(${tag})`),
      ].map(printable),
      state: node.state,
      focus: node.id === graph.focus,
    })),
    arrows: graph.edges.flatMap((edge) => {
      const [owner, dependent] = [known.get(edge.owner), known.get(edge.dependent)];
      if (owner === undefined || dependent === undefined) return [];
      return {
        from: owner.id,
        to: dependent.id,
        label: line(edgeTags(edge, owner.node).join(", ")),
        state: edge.state,
      };
    }),
    uses: nodeUses(graph).flatMap(({ user, used, through }) => {
      const [from, to] = [known.get(user.id)?.id, known.get(used.id)?.id];
      return from && to ? { from, to, label: line(`uses, ${through}`) } : [];
    }),
  };
}
