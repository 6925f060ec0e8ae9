import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import { createAdapterRunner } from "../../../src/external/adapter-runner.ts";
import { filesIn, scratchFolder, writeFiles } from "../../fixtures/adapters/files.ts";
import { permitFor } from "../../support/permits.ts";

vi.setConfig({ testTimeout: 60_000 });

const EXAMPLE = "examples/adapter/exports.mjs";

function open(folder) {
  const runner = createAdapterRunner({ kubeconfig: () => "", self: ["false"], concurrency: 1, env: {} });
  onTestFinished(runner.close);
  return { ...runner, adapter: { command: [process.execPath, EXAMPLE, folder], timeoutMs: 30_000 } };
}

it("speaks the whole protocol", async () => {
  const folder = scratchFolder();
  writeFiles(folder, ["shop_acme.csv", "README", "sub/shop_x.csv"]);
  const { reader, writer, adapter } = open(folder);
  const id = "shop_acme.csv";
  const item = { id, createdAt: "2024-01-01T00:00:00.000Z", labels: { namespace: "shop", tenant: "acme" } };
  expect(await reader.list(adapter)).toEqual({ status: "complete", items: [item], offersKeep: true });
  expect(await reader.get({ adapter, id })).toEqual({ status: "found", item });
  expect(await writer.delete(permitFor({ adapter, id }))).toEqual({ status: "deleted" });
  expect(await reader.get({ adapter, id })).toEqual({ status: "absent" });
  for (const other of [id, "README", "sub/shop_x.csv"]) {
    expect(await writer.delete(permitFor({ adapter, id: other }))).toEqual({ status: "absent" });
  }
  expect(filesIn(folder)).toEqual(["README", "sub/shop_x.csv"]);
});

it("keeps an item, and no other file", async () => {
  const folder = scratchFolder();
  writeFiles(folder, ["shop_acme.csv", "README"]);
  const { reader, writer, adapter } = open(folder);
  expect(await writer.keep({ adapter, id: "shop_acme.csv" })).toEqual({ status: "kept" });
  expect(await writer.keep({ adapter, id: "README" })).toMatchObject({ status: "failed" });
  expect((await reader.list(adapter)).items).toMatchObject([
    { id: "shop_acme.csv", labels: { "kgc/keep": "true" } },
  ]);
});

it("fails on a folder that it can't read", async () => {
  const { reader, adapter } = open(join(scratchFolder(), "missing"));
  expect(await reader.list(adapter)).toMatchObject({
    status: "failed",
    message: expect.stringContaining("ENOENT"),
  });
});

it.each([EXAMPLE, "examples/adapter/kgc.yaml"])("is shown in the docs exactly as %s has it", (file) => {
  expect(readFileSync("docs/outside.md", "utf8")).toContain(readFileSync(file, "utf8"));
});
