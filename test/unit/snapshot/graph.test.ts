import { expect, test } from "vitest";
import { kgc } from "../../support/index.ts";
import { listOf, object, ownedBy } from "./fixtures.ts";

async function ownersIn(items, config?) {
  const input = JSON.stringify(listOf("", ...items));
  const { nodes, edges } = JSON.parse((await kgc("graph -o json --from -", { input, config })).stdout);
  return nodes
    .filter(({ id }) => edges.some(({ owner }) => owner === id))
    .map(({ kind, namespace, name }) => [kind, namespace, name].filter(Boolean).join(" "))
    .filter((owner) => !owner.startsWith("Namespace"));
}

const spec = { group: "example.com", scope: "Cluster", names: { kind: "Widget", plural: "widgets" } };
const WIDGETS = object("CustomResourceDefinition", "widgets.example.com", {}, { spec });
const podsOf = (kind, uids = ["one", "one"]) =>
  ["a", "b"].map((namespace, index) => object("Pod", `${namespace}/web`, ownedBy(kind, "one", uids[index])));

test.each(["Node", "ClusterRole", "Widget"])(
  "a %s that the dump lacks is one owner, in no namespace",
  async (kind) => {
    expect(await ownersIn(podsOf(kind))).toEqual([`${kind} one`]);
  },
);

test("an owner of a namespaced kind that the dump lacks stays in its namespace", async () => {
  expect(await ownersIn(podsOf("DaemonSet"))).toEqual(["DaemonSet a one", "DaemonSet b one"]);
});

test("namesakes with two UIDs stay two owners, each beside its dependent", async () => {
  expect(await ownersIn(podsOf("Widget", ["x", "y"]))).toEqual(["Widget a one", "Widget b one"]);
});

test("the dump's CRD shows an owner to be cluster-scoped, though it owns in one namespace", async () => {
  const [pod] = podsOf("Widget");
  expect(await ownersIn([pod, WIDGETS])).toEqual(["Widget one"]);
});

test("a Node that a rule names is in no namespace", async () => {
  const rule = { id: "nodes", dependents: { kinds: ["Pod"] }, owner: { kind: "Node", name: "one" } };
  expect(await ownersIn([object("Pod", "a/web"), object("Pod", "b/web")], { rules: [rule] })).toEqual([
    "Node one",
  ]);
});

test("a Node is in no namespace although its collector gave it one", async () => {
  expect(await ownersIn([...podsOf("Node"), object("Node", "a/one", { uid: "one" })])).toEqual(["Node one"]);
});
