import { expect, test } from "vitest";
import { stringify } from "yaml";
import { listOf, object, opened, refusalOf } from "./fixtures.ts";

const KINDS = ["Event", "ReplicationController", "Service", "DaemonSet", "Deployment", "ReplicaSet"];
const START = "==== START logs for container app of pod a/web ====\n";
const END = "==== END logs for container app of pod a/web ====\n";
const json = (value) => `${JSON.stringify(value, null, 4)}\n`;
const yaml = (value) => `---\n${stringify(value)}`;

const listsOf = (pod) => [...KINDS.map((kind) => listOf(kind)), listOf("Pod", object("Pod", pod))];
const before = (print) => [listOf("Node"), ...listsOf("a/web")].map(print).join("");
const after = (print) => listsOf("b/db").map(print).join("");
const dumpWith = (log, print = json) =>
  Buffer.concat([before(print), START, log, END, after(print)].map((part) => Buffer.from(part)));

test.each([
  ["objects", json(listOf("Pod", object("Pod", "a/logged")))],
  ["bytes that are no text", Buffer.from([0xff, 0, 0x1b, 0x0a])],
  ["no last newline", '{"level": "'],
  ["its own markers", `${START}${END}${json(object("Pod", "a/logged"))}`],
  ["its own END", `${END}${json(object("Pod", "a/logged"))}`],
  ["another container's START", START.replace("app", "other")],
])("a log with %s adds nothing and hides nothing", async (_, log) => {
  for (const print of [json, yaml])
    expect((await (await opened(dumpWith(log, print))).list("Pod")).names).toEqual(["web", "db"]);
});

test("reads it as PowerShell saves it, and with older kubectl's last line", async () => {
  const text = `${dumpWith("started\n")}Cluster info dumped to standard output\n`.replaceAll("\n", "\r\n");
  for (const bytes of [Buffer.from(text), Buffer.from(`\ufeff${text}`, "utf16le")])
    expect((await (await opened(bytes)).list("Pod")).names).toEqual(["web", "db"]);
});

test("an empty list is of the namespace of the lists around it", async () => {
  const dump = await opened(dumpWith(""));
  expect(await dump.ask("ReplicaSet", "b/old")).toBe("absent");
  expect(await dump.ask("Node", "old")).toBe("absent");
  expect(await dump.ask("ReplicaSet", "c/old")).toContain("no list");
  expect((await dump.list("ReplicaSet")).status).toBe("failed");
});

test("a dump that stopped within a namespace shows nothing of the kinds still to come", async () => {
  const last = [listOf("Event", object("Event", "b/pulled")), listOf(KINDS[1]), listOf("Service")];
  const dump = await opened(Buffer.from(before(json) + last.map(json).join("")));
  expect(await dump.ask("Service", "b/old")).toBe("absent");
  expect(await dump.ask("ReplicaSet", "b/old")).toContain("no list");
});

test("a refusal counts the logs' lines, and quotes none", async () => {
  for (const print of [json, yaml]) {
    const text = String(dumpWith("hunter2\n".repeat(40), print));
    const message = await refusalOf(Buffer.from(`${text}hunter2: x: y\n`));
    expect(message).toContain(`at line ${text.split("\n").length},`);
    expect(message).not.toContain("hunter2");
  }
});

test("a dump that ends within a log is refused", async () => {
  expect(await refusalOf(Buffer.from(`${before(json)}${START}started\n`))).toContain(
    `at line ${before(json).split("\n").length}, a log starts and never ends`,
  );
});
