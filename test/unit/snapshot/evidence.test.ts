import { expect, test } from "vitest";
import { kgc } from "../../support/index.ts";
import { folderOf, listOf, object, ownedBy } from "./fixtures.ts";

const REPLICA_SET = object("ReplicaSet", "b/web-1", ownedBy("Deployment", "web"));
const OTHERS = listOf("", object("Deployment", "a/api"));

async function judge(files) {
  const { report } = await kgc(`sweep --dry-run -o json --from ${folderOf(files)}`);
  return {
    decisions: report.findings.map(({ decision }) => decision),
    gaps: report.gaps.map(({ what }) => what),
  };
}

test.each([
  "Error from server (Forbidden): deployments.apps is forbidden\n",
  "Unable to connect to the server: EOF\n",
  "error: You must be logged in to the server (Unauthorized)\n",
  '{"kind":"Status","apiVersion":"v1","metadata":{},"status":"Failure","code":403}',
])("a file that holds %j in place of a list is a gap", async (text) => {
  const files = { "first.yaml": OTHERS, "second.yaml": text, "third.yaml": listOf("", REPLICA_SET) };
  expect(await judge(files)).toEqual({ decisions: ["unknown"], gaps: ["the file second.yaml"] });
});

test("beside a collector's lists, a kubectl List speaks only for the namespaces that it holds", async () => {
  const collected = { "must-gather/namespaces/b/apps/replicasets.yaml": listOf("ReplicaSet", REPLICA_SET) };
  const configMap = object("ConfigMap", "b/settings");
  const apart = { "must-gather/one.yaml": OTHERS, "must-gather/two.yaml": listOf("", configMap) };
  const together = { "must-gather/all.yaml": listOf("", object("Deployment", "a/api"), configMap) };
  expect((await judge({ ...collected, ...apart })).decisions).toEqual(["unknown"]);
  expect((await judge({ ...collected, ...together })).decisions).toEqual(["delete"]);
});

test("where a dump lacks Namespaces and Nodes, no object hangs from a Namespace, and no Node is in one", async () => {
  const lease = {
    ...object("ConfigMap", "kube-node-lease/n1"),
    apiVersion: "coordination.k8s.io/v1",
    kind: "Lease",
  };
  const dump = folderOf({ "all.yaml": listOf("", object("Deployment", "a/api"), lease) });
  const view = async (command) => JSON.parse((await kgc(`${command} -o json --from ${dump}`)).stdout);

  expect((await view("graph")).nodes.map(({ kind }) => kind)).not.toContain("Namespace");
  expect(await view("explain deployment/api -n a")).toMatchObject({ owners: [] });
  const { owners } = await view("explain lease/n1 -n kube-node-lease");
  expect(owners.map(({ kind, namespace }) => [kind, namespace])).toEqual([["Node", undefined]]);
});
