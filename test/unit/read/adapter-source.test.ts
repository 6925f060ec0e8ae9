import { describe, expect, test } from "vitest";
import type { ExternalItem } from "../../../src/model/external.ts";
import type { KubeObject } from "../../../src/model/object.ts";
import { EXTERNAL_KIND } from "../../../src/model/scanned.ts";
import { adapterSource, itemUid } from "../../../src/read/source.ts";

const ADAPTER = { command: ["exports"], timeoutMs: 1000 } as Parameters<typeof itemUid>[0];
const EXPORT: ExternalItem = { id: "export", labels: { app: "web", tier: "db" } };
const ALL = { kind: EXTERNAL_KIND, detail: "full" } as const;

const sourceOf = (item: ExternalItem) =>
  adapterSource(ADAPTER, {
    list: async () => ({ status: "complete", items: [item] }),
    get: async () => ({ status: "found", item }),
  });

describe("an adapter as a source", () => {
  test("is live, and serves one kind", async () => {
    const source = sourceOf(EXPORT);
    expect(source.isLive).toBe(true);
    expect(await source.discover()).toEqual({ kinds: [EXTERNAL_KIND], unavailable: [] });
  });

  test("gives the same object by list and by get, in whatever order the labels come", async () => {
    const listed: KubeObject[] = [];
    const result = await sourceOf(EXPORT).list(ALL, (page) => void listed.push(...page));
    const reordered = sourceOf({ ...EXPORT, labels: { tier: "db", app: "web" } });
    expect(result.status).toBe("complete");
    expect(await reordered.get({ ...ALL, name: "export" })).toMatchObject({
      status: "found",
      object: listed[0],
    });
  });

  test("is not live beside a dump, and every read fails in a way that no role would mend", async () => {
    const source = adapterSource(ADAPTER, undefined);
    const failure = { status: "failed", forbidden: false, why: expect.stringContaining("a dump") };
    expect(source.isLive).toBe(false);
    expect(await source.get({ ...ALL, name: "export" })).toMatchObject(failure);
    expect(await source.list(ALL, () => undefined)).toMatchObject(failure);
  });
});

describe("an item's UID", () => {
  test("differs from that of another adapter's item with its id", () => {
    expect(itemUid({ ...ADAPTER, command: ["imports"] }, EXPORT)).not.toBe(itemUid(ADAPTER, EXPORT));
  });

  test("is the same in every version of kgc, so that a saved plan still names it", () => {
    expect(itemUid(ADAPTER, EXPORT)).toBe("e08866d1c9a0b284a2e6213c76012d0b");
  });
});
