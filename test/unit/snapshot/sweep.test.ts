import { expect, test } from "vitest";
import { kgc } from "../../support/index.ts";
import { folderOf, gathered, listOf, MUST_GATHER, object, ownedBy } from "./fixtures.ts";

const sweep = (files) => kgc(`sweep --dry-run --only owner-refs -o json --from ${folderOf(files)}`);

test("a must-gather is judged in the namespaces whose lists it has, and the others are no gap", async () => {
  const result = await sweep(MUST_GATHER);
  expect(result.finding("left").decision).toBe("delete");
  expect(result.finding("lone").decision).toBe("unknown");
  expect(result.report.gaps).toEqual([]);
});

test("a must-gather with no cluster-wide list at all is still judged", async () => {
  const paths = ["namespaces/a/apps/replicasets.yaml", "namespaces/a/core/pods.yaml"].map(gathered);
  const result = await sweep(Object.fromEntries(paths.map((path) => [path, MUST_GATHER[path]])));
  expect(result.finding("left").decision).toBe("delete");
});

test("a file that can't be read is the report's gap, and the owner that it may hold is unknown", async () => {
  const pod = object("Pod", "a/left", ownedBy("ReplicaSet", "old"));
  const result = await sweep({
    "all.yaml": listOf("", pod, object("ReplicaSet", "a/web")),
    "more.json": '{"items": [{"data": "hunter2',
  });
  expect(result.exitCode).toBe(0);
  expect(result.finding("left").decision).toBe("unknown");
  expect(result.report).toMatchObject({ complete: false, gaps: [{ what: "the file more.json" }] });
  expect(result.stdout + result.stderr).not.toContain("hunter2");
});

test("a finding's Node has no namespace where the dump lacks Nodes", async () => {
  const result = await sweep({ "pods.yaml": listOf("", object("Pod", "a/etcd", ownedBy("Node", "one"))) });
  expect(result.finding("etcd").owners.map(({ kind, namespace }) => [kind, namespace])).toEqual([
    ["Node", undefined],
  ]);
});
