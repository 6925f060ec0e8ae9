import { appendFileSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { parse } from "yaml";
import { kgc, KGC_BIN, tempDir, tool, waitFor } from "../../support/index.ts";
import { lacks } from "../../support/programs.ts";
import { codeBlock, inRepository, objectsIn, textOf } from "../../unit/ship/files.ts";

const PAGE = "docs/start.md";
const RUN = /backups\/\d{8}T\d{6}Z-[0-9a-f]{8}/;

let demo: ReturnType<typeof kgc>;
let kubeconfig: string;

beforeAll(async () => {
  const [, script = ""] = /`npm run script -- (\S+)`/.exec(textOf(PAGE)) ?? [];
  demo = kgc([], {
    command: [process.execPath, "--import", "tsx", script],
    cwd: inRepository(""),
    env: process.env,
    timeoutMs: 600_000,
  });
  let printed = "";
  demo.child.stdout.on("data", (text) => (printed += text));
  kubeconfig = await waitFor("the export line", () => /^export KUBECONFIG="(.*)"$/m.exec(printed)?.[1]);
});

afterAll(async () => {
  demo.child.kill("SIGINT");
  expect((await demo).exitCode).toBe(0);
});

/** A folder with the page's config, and a shell in it that has what a reader has installed. */
async function reader(...programs: Parameters<typeof tool>[0][]) {
  const cwd = tempDir();
  const bin = tempDir();
  writeFileSync(join(bin, "kgc"), `#!/bin/sh\nexec "${process.execPath}" "${KGC_BIN}" "$@"\n`, {
    mode: 0o755,
  });
  for (const program of programs) symlinkSync(await tool(program), join(bin, program));
  symlinkSync(inRepository("manifests"), join(cwd, "manifests"));
  writeFileSync(join(cwd, "kgc.yaml"), codeBlock(PAGE, "version: 1"));
  const env = { PATH: `${bin}:${process.env.PATH}`, NO_COLOR: "1", IMAGE: "registry.example.com/kgc" };

  /** With `answer`, the commands run on a terminal, where that is typed. */
  async function run(commands: string, answer?: string): Promise<string> {
    const terminal = answer !== undefined;
    const options = { command: ["sh", "-ec", commands], cwd, env, kubeconfig, terminal, input: answer ?? "" };
    const { exitCode, stdout, stderr } = await kgc([], options);
    expect(exitCode, stdout + stderr).toBe(0);
    return stdout;
  }
  return { cwd, run };
}

/** Without what differs between runs: ages, a backup's name and a terminal's layout. */
const timeless = (text: string): string =>
  text
    .replace(RUN, "RUN")
    .replace(/\b\d+[sm]\b/g, "AGE")
    .replace(/\s+/g, " ")
    .trim();

const deletingRulesIn = (roles: string) =>
  objectsIn(roles).flatMap(({ rules }) => rules.filter(({ verbs }) => verbs.includes("delete")));

test("the page's commands find a leak, delete it after a yes, and bring it back", async () => {
  const { run } = await reader("kubectl");
  const secrets = () => run("kubectl -n practice get secrets -o name");

  expect(await run("kgc sweep --dry-run")).toContain("Dry run of demo");
  const found = await run(codeBlock(PAGE, "kubectl create namespace"));
  expect(timeless(found)).toContain(timeless(codeBlock(PAGE, "Not enforced (report)")));
  expect(await run(codeBlock(PAGE, "kgc explain"))).toContain("404 NotFound");

  const sweep = await run(codeBlock(PAGE, "--backup-dir"), "y\n");
  expect(timeless(sweep)).toContain(timeless(codeBlock(PAGE, "To undo this sweep")));
  expect(await secrets()).not.toContain("old-tls");

  await run(codeBlock(PAGE, "get secret old-tls").replace(RUN, RUN.exec(sweep)![0]), "y\n");
  expect(await run(codeBlock(PAGE, "kgc explain"))).toContain("Reason: kept");
});

test("the page's config gets delete on its rule's kinds alone, and on over 50 without `only`", async () => {
  const { cwd, run } = await reader();
  const printRoles = async () => {
    await run(codeBlock(PAGE, "helm install").split("\n")[0]);
    return deletingRulesIn(readFileSync(join(cwd, "roles.yaml"), "utf8"));
  };

  expect(await printRoles()).toEqual(parse(codeBlock(PAGE, "apiGroups")));
  writeFileSync(join(cwd, "kgc.yaml"), codeBlock(PAGE, "version: 1").replace(/^only:.*/m, ""));
  expect((await printRoles()).flatMap(({ resources }) => resources).length).toBeGreaterThan(50);
});

test.skipIf(lacks("helm"))(
  "the page's CronJob can't write until it is armed, and then only those kinds",
  async () => {
    const { cwd, run } = await reader("kubectl", "helm");
    const allowed = async () => {
      const { rules } = JSON.parse(await run("kubectl get clusterrole kgc:kgc -o json"));
      return rules.filter(({ verbs }) => verbs.some((verb) => !["get", "list"].includes(verb)));
    };
    const [, grace = ""] = /Add `(grace: \w+)`/.exec(textOf(PAGE)) ?? [];
    appendFileSync(join(cwd, "kgc.yaml"), grace);

    await run(codeBlock(PAGE, "helm install"));
    expect(await allowed()).toEqual([]);
    await run(codeBlock(PAGE, "helm upgrade"));
    expect(await allowed()).toEqual([
      { apiGroups: [""], resources: ["configmaps", "secrets"], verbs: ["get", "list", "patch", "delete"] },
    ]);
  },
);
