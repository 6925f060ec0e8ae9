import { expect, test } from "vitest";
import { kgc, tempDir, tempFile } from "../../support/index.ts";

test.each([
  ["rclone :s3,secret_access_key=hunter2:bucket --layout {name}"],
  ["git https://user:hunter2@git.invalid/shop.git"],
])("NODE_DEBUG=execa prints no credential of kgc adapter %s", async (adapter) => {
  // With an empty PATH no program starts, and execa logs a call before it tries.
  const { exitCode, stderr } = await kgc(`adapter ${adapter} list`, {
    env: { NODE_DEBUG: "execa", PATH: tempDir() },
  });
  expect({ exitCode, stderr }).toEqual({ exitCode: 1, stderr: expect.stringContaining("not found") });
  expect(stderr).not.toContain("hunter2");
});

test("an uncaught error is printed without its fields", async () => {
  const error = 'Object.assign(new Error("spawn EMFILE"), { spawnargs: ["hunter2"] })';
  const preload = tempFile("fault.cjs", `process.once("beforeExit", () => { throw ${error}; });`);
  const { exitCode, stderr } = await kgc("rules list", { env: { NODE_OPTIONS: `--require ${preload}` } });
  expect({ exitCode, stderr }).toEqual({ exitCode: 1, stderr: expect.stringContaining("spawn EMFILE") });
  expect(stderr).not.toContain("hunter2");
});
