import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { stringify } from "yaml";
import { kgc } from "../../support/kgc.ts";
import { tempDir, tempFile } from "../../support/temp.ts";

/** It refuses everything, and tells whether kgc got as far as a request. */
const server = createServer((request, response) => {
  requests.push(request.url);
  response.writeHead(403).end();
});
let requests = [];
let kubeconfigText = "";

beforeAll(async () => {
  await once(server.listen(0, "127.0.0.1"), "listening");
  const context = (name) => ({ name, context: { cluster: name } });
  const cluster = (name) => ({
    name,
    cluster: { server: `http://127.0.0.1:${server.address().port}/${name}` },
  });
  const names = ["production", "staging"];
  kubeconfigText = stringify({
    "current-context": "production",
    contexts: names.map(context),
    clusters: names.map(cluster),
  });
});
afterAll(() => server.close());
beforeEach(() => void (requests = []));

const run = (args, options = {}) => kgc(args, { kubeconfig: tempFile("config", kubeconfigText), ...options });

async function expectRefusal(args, message, options?) {
  const { exitCode, stderr, stdout } = await run(args, options);
  expect({ exitCode, stdout, requests }).toEqual({ exitCode: 2, stdout: "", requests: [] });
  expect(stderr).toMatch(message);
}

test.each([
  ["sweep --yes --dryrun", /unknown option '--dryrun'.*--dry-run/s],
  ["sweep --yes --dry-run=false", /'false' is invalid.*client, server, none/],
  ["sweep --yes --dry-run=", /--dry-run.*is invalid/],
  ["sweep --yes --dry-run none", /too many arguments/],
  ["sweep --yes --dry-run --dry-run=none", /already given as "client"/],
  ["sweep --yes shop", /too many arguments/],
  ["sweep --yes -n --dry-run", /--namespace.*value is missing/],
  ["sweep --yes -n", /--namespace.*missing/],
  ["sweep --yes -n shop,", /--namespace.*empty/],
  ["sweep --yes -n Shop_1", /--namespace: "Shop_1" is not a namespace/],
  ["sweep --yes -n shop -A", /cannot be used with/],
  ["sweep --yes --min-age 5", /--min-age: "5" is not a duration/],
  ["sweep --yes --grace 1w", /--grace: "1w" is not a duration/],
  ["sweep --yes --max-deletes -1", /--max-deletes: "-1" is not a whole number/],
  ["sweep --yes --max-cascade 1e3", /--max-cascade: "1e3"/],
  ["sweep --yes --concurrency 0", /--concurrency: "0"/],
  ["sweep --yes --qps fast", /--qps: "fast"/],
  ["sweep --yes --request-timeout soon", /--request-timeout: "soon"/],
  ["sweep --yes -l app=a=b", /--selector: "app=a=b" is not a label selector/],
  ["sweep --yes --allow-kinds Secret", /--allow-kinds: "Secret" is not a protected kind/],
  ["sweep --yes --enforce svelto", /--enforce: no rule or preset is named "svelto".*"sveltos"/],
  ["sweep --yes --enforce helm", /helm is advisory/],
  ["sweep --yes --fail-on orphan", /--fail-on: "orphan".*"orphans"/],
  ["sweep --yes -o xml", /'xml' is invalid/],
  ["sweep --yes --context stagin", /stagin/],
  ["sweep --yes --config a.yaml --config b.yaml", /already given as "a.yaml"/],
  ["sweep --yes --config missing.yaml", /cannot read the config missing.yaml: there is no such file/],
  ["sweep --yes --config /dev/zero", /over the limit of 1 MiB/],
  ["sweep --yes --kubeconfig /dev/zero", /larger than 16 MiB/],
  ["sweep --yes --exclude-kinds *", /"\*" is not a kind, nor \*\.GROUP/],
  ["sweep --yes --from dump.json", /--from needs a plain --dry-run/],
  ["sweep --yes --wait 1m --fail-on orphans", /--wait.*needs --dry-run/],
  ["sweep --dry-run --wait 1m", /--wait needs --fail-on/],
  ["sweep --yes --backup-retention 7d", /needs --backup-dir/],
  ["sweep --yes --report out.json", /is not FORMAT=FILE/],
  ["sweep --yes --report json=no/such/folder.json", /cannot write no\/such\/folder.json/],
  ["sweep", /no terminal.*--dry-run.*--yes/],
  ["sweep --dry-run=none", /no terminal/],
  ["release exports", /no terminal/],
  ["explain secret", /Write KIND\/NAME/],
  ["rbac --service-account kgc", /is not NAMESPACE\/NAME/],
  ["swep", /unknown command 'swep'.*sweep/s],
])("refuses %s before any request", (args, message) => expectRefusal(args, message));

test("an empty value is refused by every flag of sweep that takes one", async () => {
  const help = (await run("sweep --help")).stdout;
  const flags = [...help.matchAll(/^ {2}(?:-\w, )?(--[\w-]+) </gm)].map(([, flag]) => flag);
  expect(flags).toEqual(
    expect.arrayContaining(["--namespace", "--selector", "--only", "--plan", "--context"]),
  );
  for (const flag of flags) await expectRefusal(["sweep", "--yes", flag, ""], flag);
});

test("an empty KGC_CONFIG is refused, and a set one is read", async () => {
  await expectRefusal("sweep --yes", /KGC_CONFIG is set, but empty/, { env: { KGC_CONFIG: "" } });
  const KGC_CONFIG = tempFile("kgc.yaml", "version: 1\nmaxDelete: 5\n");
  await expectRefusal("sweep --yes", /kgc.yaml:2:1: .*maxDelete/, { env: { KGC_CONFIG } });
});

test("a mistyped rule name or CEL expression in a config is refused with its place", async () => {
  await expectRefusal("sweep --yes", /kgc.yaml:2:\d+: enforce: no rule or preset is named "svelto"/, {
    config: "version: 1\nenforce: [svelto]\n",
  });
  const rule = { id: "r", dependents: { kinds: ["Secret"] }, owner: { kind: "Pod", name: "p" } };
  await expectRefusal("sweep --yes", /kgc.yaml:\d+:\d+: rules\[0\].keepIf/, {
    config: { rules: [{ ...rule, keepIf: "objekt.metadata.name == 'a'" }] },
  });
});

test("never reads a config from the working directory by itself", async () => {
  const file = tempFile("kgc.yaml", "not: a config");
  const { exitCode } = await run("rules list", { cwd: file.slice(0, -"kgc.yaml".length) });
  expect(exitCode).toBe(0);
});

test("with no kubeconfig it says so, and guesses no cluster", async () => {
  await expectRefusal("sweep --dry-run", /no cluster is configured/, { kubeconfig: undefined });
});

test("takes kubectl's flags before the command, and exits with 1 when it can read nothing", async () => {
  const { exitCode, stdout, stderr } = await run("--context staging -n shop sweep --dry-run");
  expect({ exitCode, stdout }).toEqual({ exitCode: 1, stdout: "" });
  expect(stderr).toContain('context "staging"');
  expect(new Set(requests.map((path) => path.split("/")[1]))).toEqual(new Set(["staging"]));
});

test("what was typed stays text in an error", async () => {
  for (const args of [
    ["sweep", "--\x1b[2J"],
    ["sweep", "--yes", "--config", `${tempDir()}/\x1b[2J`],
  ]) {
    const { stderr } = await run(args);
    expect(stderr).toContain("\\x1b[2J");
    expect(stderr).not.toContain("\x1b");
  }
});

test("--version is the package's, and --help has examples", async () => {
  const { version } = JSON.parse(readFileSync(new URL("../../../package.json", import.meta.url), "utf8"));
  expect(await run("--version")).toMatchObject({ exitCode: 0, stdout: `${version}\n` });
  for (const command of ["", "sweep", "explain", "graph", "rules", "rbac", "restore", "release"]) {
    const { exitCode, stdout } = await run(`${command} --help`);
    expect(exitCode).toBe(0);
    expect(stdout).toMatch(new RegExp(`Examples:\\n  kgc ${command}`));
  }
});

test("rules list shows what the flags and the config make of each rule", async () => {
  const config = { enforce: ["sveltos", "eno"] };
  const { stdout } = await run("rules list -o json --disable eno --enforce hnc", { config });
  const states = Object.fromEntries(
    JSON.parse(stdout).rules.map((rule) => [rule.id, `${rule.action} ${rule.state}`]),
  );
  expect(states).toMatchObject({
    "owner-refs": "delete on",
    "removed-kinds": "report on",
    "sveltos.config": "delete on",
    "hnc.copies": "delete on",
    "eno.slices": "delete disabled",
    "helm.releases": "advisory on",
    "substrate.golden-actors": "report waiting",
  });
  expect(requests).toEqual([]);
});

test("sweep --help starts with the five flags that a newcomer needs", async () => {
  const { stdout } = await kgc("sweep --help");
  const first = stdout.split("\n\n").find((block) => /^ {2}-/m.test(block));
  expect(first.match(/(?<=^ {2}(-\w, )?)--[a-z-]+/gm)).toEqual([
    "--dry-run",
    "--namespace",
    "--enforce",
    "--backup-dir",
    "--yes",
  ]);
});
