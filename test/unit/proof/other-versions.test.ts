import { describe, expect, test } from "vitest";
import { getObject } from "../../../src/kube/get.ts";
import type { Outcome } from "../../../src/kube/http/messages.ts";
import { Versions } from "../../../src/kube/versions.ts";
import type { Kind } from "../../../src/model/kind.ts";
import type { GetQuery } from "../../../src/ports/reader.ts";
import { WIDGET } from "../../simulation/memory/index.ts";
import { reply } from "../verify/sender.ts";

const KIND: Kind = { ...WIDGET, versions: ["v3", "v2", "v1"] };
const metadata = { namespace: "shop", name: "web" };
const FOUND = reply(200, { metadata });
const GONE = reply(404, {
  kind: "Status",
  reason: "NotFound",
  details: { name: "web", group: WIDGET.group, kind: WIDGET.plural },
});
const UNCONVERTED = reply(500, { kind: "Status", message: "conversion webhook for example.com/v1 failed" });
const BROKEN = reply(500, { kind: "Status", message: "etcd is down" });
const METADATA = { detail: "metadata" } as const;
const FULL = { detail: "full" } as const;
const ANY_VERSION = { ...FULL, anyVersion: true } as const;

type More = Pick<GetQuery, "detail"> & Partial<GetQuery>;

/** Gives these replies in turn. Unless it `retries`, nothing waits to ask a version again. */
async function get(more: More, replies: Outcome[], { versions = new Versions(), retries = false } = {}) {
  const asked: string[] = [];
  const send = async ({ path }: { path: string }) => replies[asked.push(path.split("/")[3]) - 1] ?? GONE;
  const signal = retries ? new AbortController().signal : AbortSignal.abort();
  const result = await getObject({ send, signal }, { kind: KIND, ...metadata, ...more }, versions);
  return { ...result, asked };
}

test.each<[string, string, More, Outcome[], string[]]>([
  ["found", "metadata, in another version", METADATA, [BROKEN, FOUND], ["v3", "v2"]],
  ["failed", "metadata, which only other versions lack", METADATA, [BROKEN, GONE], ["v3", "v2"]],
  ["failed", "fields, which another version may lack", FULL, [UNCONVERTED, FOUND], ["v3"]],
  ["found", "a backup, after a failed conversion", ANY_VERSION, [UNCONVERTED, FOUND], ["v3", "v2"]],
  ["failed", "a backup, after any other error", ANY_VERSION, [BROKEN, FOUND], ["v3"]],
  ["failed", "a name that has no path", { ...METADATA, name: "a/b" }, [], []],
])("a GET gives %s for %s", async (status, _, more, replies, asked) => {
  expect(await get(more, replies)).toMatchObject({ status, asked });
});

test("a whole object says which version it was read in, and metadata is left as it came", async () => {
  expect(await get(ANY_VERSION, [UNCONVERTED, FOUND])).toMatchObject({
    status: "found",
    object: { apiVersion: "example.com/v2", metadata },
  });
  expect(await get(METADATA, [FOUND])).toEqual(expect.objectContaining({ object: { metadata } }));
});

test("a failed conversion is repeated only in the last version", async () => {
  const replies = [UNCONVERTED, UNCONVERTED, UNCONVERTED, FOUND];
  expect(await get(METADATA, replies, { retries: true })).toMatchObject({
    status: "found",
    asked: ["v3", "v2", "v1", "v1"],
  });
});

describe("once another version has stood in", () => {
  async function after(failure: Outcome) {
    const versions = new Versions();
    await get(METADATA, [failure, FOUND], { versions });
    return { versions };
  }

  test.each<[string, string, string, More, Outcome]>([
    ["metadata", "v2", "any error", METADATA, BROKEN],
    ["a backup", "v3", "any error", ANY_VERSION, BROKEN],
    ["a backup", "v2", "a failed conversion", ANY_VERSION, UNCONVERTED],
  ])("%s is read in %s after %s", async (_, version, __, more, failure) => {
    expect((await get(more, [FOUND], await after(failure))).asked).toEqual([version]);
  });

  test("its 404 proves nothing until the wanted version agrees", async () => {
    const asked = ["v2", "v3"];
    expect(await get(METADATA, [GONE, FOUND], await after(BROKEN))).toMatchObject({ status: "found", asked });
    expect(await get(METADATA, [GONE, GONE], await after(BROKEN))).toMatchObject({ status: "absent", asked });
  });
});

test("a version that was only asked for doesn't become the one to ask", async () => {
  const versions = new Versions();
  await get({ ...METADATA, version: "v1" }, [FOUND], { versions });
  expect((await get(METADATA, [FOUND], { versions })).asked).toEqual(["v3"]);
});
