import { describe, expect, it } from "vitest";
import { renderReport } from "../../../src/report/formats.ts";
import { renderGraph } from "../../../src/report/graph/formats.ts";
import {
  ADVISORY,
  finding,
  graph,
  HELD,
  IN_USE,
  many,
  MOUNT,
  object,
  PLAIN,
  report,
  user,
} from "./fixtures.ts";

const CROWD = [...Array.from({ length: 500 }, (_, n) => user("Pod", `web-${n}`)), user("Job", "migrate")];

describe.each(["table", "markdown", "html", "junit"])("%s", (format) => {
  const render = (...findings) => renderReport(format, report({ findings }), PLAIN);

  it.each([
    ["one that is held as in use", IN_USE],
    ["one that another guard holds", HELD],
    ["an advisory one", ADVISORY],
    ["a deletion", finding()],
  ])("names each user and its field, on %s", async (_, like) => {
    const text = await render({ ...like, usedBy: IN_USE.usedBy });
    expect(text).toContain(`Pod/web-1 in shop, through ${MOUNT}`);
    expect(text).toContain("Ingress/web in shop, through spec.tls[*].secretName");
  });

  it("gives the remedy, and no message that repeats a user", async () => {
    const text = await render(IN_USE);
    expect(text).toContain("--allow-in-use");
    expect(text).not.toContain(IN_USE.message);
  });

  it("keeps a message that says more than the users do", async () => {
    expect(await render({ ...IN_USE, message: "pods could not be listed" })).toContain(
      "pods could not be listed",
    );
  });

  it("names the member of the cascade that is used", async () => {
    const usedBy = [user("Pod", "web-1", MOUNT, { uses: object("Secret", "shop", "child") })];
    expect(await render({ ...IN_USE, usedBy })).toContain(
      "(it uses Secret/child in shop, which would go along)",
    );
  });

  it("names a user once, with its fields", async () => {
    const usedBy = [user("Pod", "web-1", "a"), user("Pod", "web-1", "b")];
    expect(await render({ ...IN_USE, usedBy })).toContain("Pod/web-1 in shop, through a, b");
  });

  it("counts the users that a long list leaves out", async () => {
    const text = await render({ ...IN_USE, usedBy: CROWD });
    const named = new Set(text.match(/Pod\/web-\d+/g)).size;
    expect(named).toBeLessThanOrEqual(20);
    expect(text).toContain(`${501 - named} more: ${500 - named} Pods, 1 Job`);
  });

  it("says in its headline that a deletion takes what is in use", async () => {
    expect(await render(finding({ usedBy: CROWD }), finding())).toContain(
      "1 deletion takes what is still in use.",
    );
    expect(await render(IN_USE, finding())).not.toContain("still in use");
  });
});

it("fits users in a terminal, and in a comment", async () => {
  const data = report({ findings: many(300, finding({ usedBy: CROWD.slice(0, 20) })) });
  const lines = (await renderReport("table", data, { width: 40, color: false })).split("\n");
  expect(lines.filter((line) => line.length > 40)).toEqual([]);
  expect(Buffer.byteLength(await renderReport("markdown", data, PLAIN))).toBeLessThanOrEqual(60_000);
});

describe("a graph", () => {
  const pod = (id) => ({ id, kind: "Pod", name: id, state: "present" });
  function used(links, uses, more = {}) {
    const owned = graph(links, {}, more);
    const others = [...new Set(uses.map(([id]) => id))].filter(
      (id) => !owned.nodes.some((node) => node.id === id),
    );
    return {
      ...owned,
      nodes: [...owned.nodes, ...others.map(pod)],
      uses: uses.map(([user, used, field = "f"]) => ({ user, used, field })),
    };
  }
  const trees = async (data) => (await renderGraph("tree", data, PLAIN)).split("\n\n").slice(1, -1);

  it("draws users beneath what they use, once, and gives a mere user no tree", async () => {
    const data = used(
      ["a>b", "b>c", "a>d", "e>b"],
      [
        ["p", "b", "f"],
        ["p", "b", "g"],
        ["e", "d"],
      ],
    );
    expect(await trees(data)).toEqual([
      [
        "Job/a",
        "├─ Job/b",
        "│  │  <= used by Pod/p, through f, g",
        "│  └─ Job/c",
        "└─ Job/d",
        "      <= used by Job/e, through f",
      ].join("\n"),
      "Job/e\n└─ Job/b (shared)",
    ]);
  });

  it("keeps the tree of a user that was asked about", async () => {
    expect(await trees(used(["a>b"], [["p", "b"]], { focus: "p" }))).toContain("Pod/p <- this one");
  });

  it("cuts a long list in the tree", async () => {
    const [tree, ...others] = await trees(
      used(
        ["a>b"],
        CROWD.map(({ name }) => [name, "b"]),
      ),
    );
    expect(tree).toMatch(/web-9, through f\n +<= used by 491 more Pods$/);
    expect(others).toEqual([]);
  });

  it.each([
    [
      "dot",
      /n0 -> n1 \[style=solid[^]*n2 -> n1 \[style=bold.*arrowhead=empty, label="uses, through a\[\*]"]/,
    ],
    ["mermaid", /n0 --> n1\n +n2 ==>\|"uses, through a#91;#42;#93;"\| n1/],
  ])("tells a use from ownership in %s", async (format, drawing) => {
    expect(await renderGraph(format, used(["a>b"], [["p", "b", "a[*]"]]), PLAIN)).toMatch(drawing);
  });
});
