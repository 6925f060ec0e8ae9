import fc from "fast-check";
import { expect, it } from "vitest";
import { forestOf } from "../../../src/report/graph/forest.ts";
import { GRAPH_FORMATS, renderGraph } from "../../../src/report/graph/formats.ts";
import { GAP, graph, PLAIN } from "./fixtures.ts";

const STATES = graph(["a>d", "b>d", "c>d"], { b: { state: "absent" }, c: { state: "unknown" } });
const chain = (length) => Array.from({ length }, (_, n) => `${n}>${n + 1}`);
const trees = async (data, style = PLAIN) =>
  (await renderGraph("tree", data, style)).split("\n\n").slice(1, -1);

it("draws a shared dependent's own dependents once", async () => {
  const data = graph(
    ["a>c", "a>e", "b>c", "c>d"],
    { b: { state: "absent" }, c: { decision: "protected" } },
    { focus: "d" },
  );
  expect(await trees(data)).toEqual([
    "Job/a\n├─ Job/c [held (protected)]\n│  └─ Job/d <- this one\n└─ Job/e",
    "Job/b [absent]\n└─ Job/c [held (protected)] (shared)",
  ]);
});

it("starts a cycle from one of its members, not from what hangs from it", async () => {
  const data = graph(["leaf>end", "a>b", "b>a", "b>leaf", "self>self"]);
  expect(await trees(data)).toEqual([
    "Job/b\n├─ Job/a\n│  └─ Job/b (cycle)\n└─ Job/leaf\n   └─ Job/end",
    "Job/self\n└─ Job/self (cycle)",
  ]);
});

it.each(["tree", "dot", "mermaid"])(
  "%s names a rule's edge, and an owner that has let go",
  async (format) => {
    const edges = [{ owner: "a", dependent: "b", rule: "leases", state: "absent" }];
    expect(await renderGraph(format, graph(["a>b"], {}, { edges }), PLAIN)).toMatch(
      /rule leases. owner counts as absent/,
    );
  },
);

it("draws every node, and every edge exactly once, in any graph", () => {
  const links = fc.array(
    fc.tuple(fc.nat(9), fc.nat(9)).map((pair) => pair.join(">")),
    { maxLength: 25, size: "max" },
  );
  const holds = (pairs) => {
    const branches = forestOf(graph(pairs), 2).flat();
    const drawn = branches.flatMap(({ via, node }) => (via ? `${via.owner.id}>${node.id}` : []));
    expect(drawn.sort()).toEqual([...pairs].sort());
    expect(new Set(branches.map(({ node }) => node.id)).size).toBe(graph(pairs).nodes.length);
  };
  fc.assert(fc.property(links, holds), { seed: 1 });
});

it.each(GRAPH_FORMATS)("%s draws a chain of 100,000 in space that grows with it", async (format) => {
  const text = await renderGraph(format, graph([...chain(100_000), "100000>0"]), PLAIN);
  expect(text).toContain("100000");
  expect(text.length).toBeLessThan(100_000 * 300);
});

it("fits a deep tree with long names in the terminal", async () => {
  const data = graph(chain(40), { 9: { name: "x".repeat(253) } });
  const lines = (await renderGraph("tree", data, { width: 60, color: false })).split("\n");
  expect(lines.filter((line) => line.length > 60)).toEqual([]);
});

it("tells the states apart by word, shape and line", async () => {
  expect((await trees(STATES)).map((tree) => tree.split("\n")[0])).toEqual([
    "Job/a",
    "Job/b [absent]",
    "Job/c [unknown]",
  ]);
  const dot = await renderGraph("dot", STATES, PLAIN);
  expect(dot).toMatch(/Job\/a", shape=box, style=solid/);
  expect(dot).toMatch(/\(absent\)", shape=octagon, style=dashed/);
  expect(dot).toMatch(/\(unknown\)", shape=ellipse, style=dotted/);
  const mermaid = await renderGraph("mermaid", STATES, PLAIN);
  for (const part of [
    'n0["Job/a"]',
    'n2{{"Job/b<br>(absent)"}}',
    'n3(["Job/c<br>(unknown)"])',
    "n0 --> n1",
    "n2 -.-x n1",
    "n3 -.-o n1",
  ]) {
    expect(mermaid).toContain(part);
  }
});

it.each(["tree", "dot", "mermaid"])("%s shows a gap and a dump in the drawing itself", async (format) => {
  const text = await renderGraph(format, { ...STATES, complete: false, gaps: [GAP], source: "dump" }, PLAIN);
  for (const phrase of ["Incomplete", GAP.what, "Judged from a dump"]) expect(text).toContain(phrase);
});

it.each([
  ["dot", 'a"]; b\\N &lt;', String.raw`"Job/a\"]; b\\N &amp;lt;"`],
  ["mermaid", '"] <b>`#1;', '"Job/#34;#93; #60;b#62;#96;#35;1#59;"'],
  ["mermaid", "$$x$$", '"Job/#36;#92;x24x#36;#92;x24"'],
  ["mermaid", "a\\nb", '"Job/a#92;x5cnb"'],
  ["mermaid", "\ufb02°lt¶ß", '"Job/\ufb02#92;xb0lt#92;xb6ß"'],
  ["mermaid", "direction TB www.a fa:fa-b", '"Job/direction#32;TB www#46;a fa#92;x3afa-b"'],
])("%s escapes %s", async (format, name, label) => {
  expect(await renderGraph(format, graph(["a>b"], { a: { name } }), PLAIN)).toContain(label);
});

it.each(["dot", "mermaid"])("%s folds a very long name, and loses none of it", async (format) => {
  const text = await renderGraph(format, graph(["a>b"], { b: { name: "Q".repeat(1000) } }), PLAIN);
  expect(text.match(/Q+/g).map((piece) => piece.length)).toEqual([396, 400, 204]);
});
