import { expect, it, vi } from "vitest";
import { answer } from "../../../src/adapters/protocol.ts";
import { UsageError } from "../../../src/model/errors.ts";

it.each(["", "a", '{"id":"a"}', '{"version":2,"id":"a"}', '{"version":1}', '{"version":1,"id":""}'])(
  "deletes nothing on the request %j",
  async (request) => {
    const adapter = { delete: vi.fn() };
    await expect(answer(adapter, "delete", request)).rejects.toThrow(UsageError);
    expect(adapter.delete).not.toHaveBeenCalled();
  },
);

it("offers keep only for an adapter that has it", async () => {
  const plain = { list: async () => [] };
  const keeping = { ...plain, keep: vi.fn() };
  const request = '{"version":1,"id":"a"}';
  expect(await answer(plain, "list", request)).toEqual({ items: [] });
  await expect(answer(plain, "keep", request)).rejects.toThrow(UsageError);
  expect(await answer(keeping, "list", request)).toEqual({ items: [], verbs: ["keep"] });
  expect(await answer(keeping, "keep", request)).toEqual({ result: "kept" });
  expect(keeping.keep.mock.calls).toEqual([["a"]]);
});

it("says that a listing is incomplete, and refuses delete, for an adapter that only reads", async () => {
  const adapter = { complete: false, list: async () => [] };
  const request = '{"version":1,"id":"a"}';
  expect(await answer(adapter, "list", request)).toEqual({ items: [], complete: false });
  await expect(answer(adapter, "delete", request)).rejects.toThrow(UsageError);
});
