import { execa } from "execa";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempDir, waitFor } from "../../support/index.ts";
import { runDemo } from "../../unit/demo/run.ts";

/** The control plane's folder is the only thing of the demo's there. */
const folders = (TMPDIR) => readdirSync(TMPDIR).filter((name) => name.startsWith("kgc-cluster-"));

/** Without ages, and without the line breaks of a terminal. */
const timeless = (text) =>
  text
    .replace(/\b\d+[sm]\b/g, "AGE")
    .replace(/\s+/g, " ")
    .trim();

test("the demo looks, sweeps, finds nothing more and cleans up, blind to the user's own set-up", async () => {
  const TMPDIR = tempDir();
  const { exitCode, stdout, stderr } = await runDemo({ ...process.env, TMPDIR });

  expect(exitCode, stderr).toBe(0);
  const [, dryRun, , sweep, second] = stdout.split(/^\$ /m);
  expect(stdout.replace(/\n# /g, " ")).toContain("garbage collector is running");
  expect(dryRun).toMatch(/^kgc sweep --dry-run /);
  expect(dryRun.match(/^ {2}\S.*(?= \(rule )/gm).slice(0, 2)).toEqual([
    "  Webhooks whose Services are all gone: 1",
    "  Claims of a deleted StatefulSet: 2, 200 GiB",
  ]);
  const readme = readFileSync(new URL("../../../README.md", import.meta.url), "utf8");
  for (const passage of /```text\n(.*?)```/s.exec(readme)[1].split("\n\n"))
    expect(timeless(dryRun), "the README's sample").toContain(timeless(passage));
  expect(sweep).toContain("Deleted 5 objects, and 2 more with them.");
  expect(second).toContain("Nothing to delete");
  expect(second).toContain("4 advisory, 1 held, 1 unknown.");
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
