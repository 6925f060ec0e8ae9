import { execFileSync } from "node:child_process";
import { createReadStream, truncateSync } from "node:fs";
import { open } from "node:fs/promises";
import { join } from "node:path";
import { beforeEach, expect, test, vi } from "vitest";
import { readInputFile } from "../../../src/cli/input-file.ts";
import { readPlan } from "../../../src/cli/sweep/plan-file.ts";
import { tempDir, tempFile } from "../../support/temp.ts";

vi.mock("node:fs", async (original) => {
  const fs = await original<typeof import("node:fs")>();
  return { ...fs, createReadStream: vi.fn(fs.createReadStream) };
});
beforeEach(() => void vi.mocked(createReadStream).mockClear());

const MIB = 2 ** 20;

test("a plan over the limit is refused by its size, unread", async () => {
  const file = tempFile("plan.json", "{");
  truncateSync(file, 256 * MIB + 1);
  await expect(readPlan(file)).rejects.toThrow("is over the limit of 256 MiB for a plan.");
  expect(createReadStream).not.toHaveBeenCalled();
});

test("a file of exactly the limit is read", async () => {
  expect(await readInputFile(tempFile("kgc.yaml", "#".repeat(MIB)), "config", MIB)).toHaveLength(MIB);
  expect(createReadStream).toHaveBeenCalledOnce();
});

test("a pipe is refused at its first byte past the limit, while its writer still holds it open", async () => {
  const pipe = join(tempDir(), "pipe");
  execFileSync("mkfifo", [pipe]);
  const refusal = readInputFile(pipe, "plan", MIB).catch(String);
  const writer = await open(pipe, "w");
  try {
    await writer.writeFile(Buffer.alloc(MIB + 1));
    expect(await refusal).toContain("is over the limit of 1 MiB for a plan.");
  } finally {
    await writer.close();
  }
});
