import { execa } from "execa";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempDir, waitFor } from "../../support/index.ts";
import { runDemo } from "../../unit/demo/run.ts";

/** The control plane's folder is the only thing of the demo's there. */
const folders = (TMPDIR) => readdirSync(TMPDIR).filter((name) => name.startsWith("kgc-cluster-"));

test("the demo looks, sweeps, finds nothing more and cleans up, blind to the user's own set-up", async () => {
  const TMPDIR = tempDir();
  const { exitCode, stdout, stderr } = await runDemo({ ...process.env, TMPDIR });

  expect(exitCode, stderr).toBe(0);
  const [, , dryRun, sweep, second] = stdout.split(/^\$ /m);
  expect(stdout.replace(/\n# /g, " ")).toContain("garbage collector is running");
  expect(dryRun).toMatch(/^kgc sweep --dry-run /);
  expect(dryRun).toContain("Dry run: would delete 2 objects, and 2 more with them.");
  expect(dryRun).toContain("Automatic mirrors whose source is gone: 1 (rule reflector.mirrors)");
  expect(sweep).toContain("Deleted 4 objects, and 2 more with them.");
  expect(second).toContain("Nothing to delete");
  expect(second).toContain("1 advisory, 2 held, 1 unknown.");
  expect(second).toContain("node bin/kgc.js sweep --dry-run");
  expect(folders(TMPDIR)).toEqual([]);
});

test.each([
  ["while it starts", (folder) => readdirSync(folder).includes("kube-apiserver.log")],
  ["once it is up", (folder) => readdirSync(folder).includes("kube-controller-manager.log")],
])("an interrupt %s ends the servers and removes their folder", async (_, isDue) => {
  const TMPDIR = tempDir();
  const demo = runDemo({ ...process.env, TMPDIR });
  const folder = join(TMPDIR, await waitFor("the folder", () => folders(TMPDIR)[0]));
  await waitFor("the moment", () => isDue(folder));
  const servers = async () =>
    (await execa("ps", ["-A", "-ww", "-o", "args"])).stdout
      .split("\n")
      .filter((line) => line.includes(`=${folder}`));
  expect(await servers()).not.toEqual([]);

  demo.child.kill("SIGINT");

  const { exitCode, stdout, stderr } = await demo;
  expect(exitCode).toBe(130);
  expect(stdout + stderr).not.toMatch(/failed|dump/);
  await waitFor("the servers to end", async () => (await servers()).length === 0);
  await waitFor("the folder to go", () => folders(TMPDIR).length === 0);
});
