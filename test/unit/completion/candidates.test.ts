import { execa } from "execa";
import { Command, Option } from "commander";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { stringify } from "yaml";
import { answerFor } from "../../../src/cli/completion/answer.ts";
import { configFileOf } from "../../../src/cli/completion/line.ts";
import { Invocation } from "../../../src/cli/invocation.ts";
import { programFor } from "../../../src/cli/program.ts";
import { loadSetup } from "../../../src/cli/setup.ts";
import { kgc, tempDir, tempFile } from "../../support/index.ts";
import { configWith } from "./configs.ts";

const KGC = programFor(new Invocation("0"));

/** The words that are offered at the end of this line, or "files" or "folders". */
async function offered(line, program = KGC) {
  const [kind, , ...rest] = (await answerFor(program, line, line)).split("\n").slice(0, -1);
  return kind === "words" ? rest.map((each) => each.split("\t")[0]) : kind;
}

const pathsOf = (command, path = "kgc") => [
  [path, command],
  ...command.commands.flatMap((each) =>
    each.name() === "__complete" ? [] : pathsOf(each, `${path} ${each.name()}`),
  ),
];

test.each(pathsOf(KGC))("%s offers each flag and subcommand that its help shows", async (path, command) => {
  const help = command.helpInformation();
  const flags = [...help.matchAll(/^ {2}(?:(-\w), )?(--[\w-]+)/gm)].flatMap((match) => match.slice(1));
  expect((await offered(`${path} -`)).sort()).toEqual(flags.filter(Boolean).sort());
  const names = help.split("Commands:")[1]?.match(/(?<=^ {2})\w+/gm);
  if (names) expect(await offered(`${path} `)).toEqual(names);
});

test("a new command, flag, choice and file argument are offered from their definitions alone", async () => {
  const program = new Command("kgc");
  program
    .command("audit")
    .argument("<files...>")
    .option("--since <file>")
    .addOption(new Option("--depth <depth>").choices(["deep", "flat"]));
  expect(await offered("kgc a", program)).toEqual(["audit"]);
  expect(await offered("kgc audit --d", program)).toEqual(["--depth"]);
  expect(await offered("kgc audit --depth ", program)).toEqual(["deep", "flat"]);
  expect(await offered("kgc audit --since ", program)).toBe("files");
  expect(await offered("kgc audit a b ", program)).toBe("files");
});

test.each([
  ["kgc _", []],
  ["kgc help sw", ["sweep"]],
  ["kgc completion ", ["bash", "zsh", "fish"]],
  ["kgc --context sweep -n shop ex", ["explain"]],
  ["kgc --config ", "files"],
  ["KGC_CONFIG=a/b.yaml kgc sw", ["sweep"]],
  ["kgc sweep \\\n  --dry", ["--dry-run"]],
  ["kgc sweep --dry-run ", expect.arrayContaining(["--yes"])],
  ["kgc sweep --dry-run=", ["client", "server", "none"]],
  ["kgc restore run --dry-run=", ["client", "none"]],
  ["kgc sweep -yo j", ["json", "junit"]],
  ["kgc sweep -ojson --ye", ["--yes"]],
  ["kgc rules list -o ", ["table", "json", "yaml"]],
  ["kgc sweep --fail-on orphans,unknown,", ["incomplete", "advisory", "stuck"]],
  ["kgc sweep --report=h", ["html="]],
  ["kgc sweep --from ", "files"],
  ["kgc sweep --baseline ", "files"],
  ["kgc sweep --kubeconfig=", "files"],
  ["kgc sweep --no-such-flag=", []],
  ["kgc sweep --dry-run > ", "files"],
  ["kgc rules show 2>log helm.r", ["helm.releases"]],
  ["kgc rules check ", "files"],
  ["kgc rules check -- -", "files"],
  ["kgc restore ", "files"],
  ["kgc restore run ", []],
  ["kgc release substrate", ["substrate", "substrate.golden-actors"]],
  ["kgc adapter git https://git.example.com/shop.git ", ["list", "get"]],
  ["kgc sweep --enable helm", ["helm", "helm.releases", "helm.hooks"]],
  ["kgc rules show helm", ["helm.releases", "helm.hooks"]],
  ["kgc rules show substrate", ["substrate", "substrate.golden-actors"]],
])("%j offers %j", async (line, expected) => {
  expect(await offered(line)).toEqual(expected);
});

test.each(["enforce", "enable", "disable", "only", "finalize"])(
  "--%s offers just the names that it accepts",
  async (flag) => {
    const { rules } = await loadSetup({});
    const accepted = [];
    for (const name of new Set([...rules.values()].flatMap(({ id, preset }) => [id, preset ?? id])))
      if (await loadSetup({ enable: [name], [flag]: [name] }).catch(() => false)) accepted.push(name);
    expect(accepted).toContain("substrate");
    expect((await offered(`kgc sweep --${flag} `)).sort()).toEqual(accepted.sort());
  },
);

describe("the config", () => {
  const text = stringify(configWith({ "tenant-exports": "" }));
  const rulesWith = (file) => offered(`kgc sweep --config ${file} --only `);

  test.each([
    ["kgc sweep", "from-env"],
    ["kgc --config a.yaml sweep", "a.yaml"],
    ['kgc sweep --config="a b"\\ c', "a b c"],
    ["kgc sweep --config $DIR/${DIR}.yaml", "ops/ops.yaml"],
    ["KGC_CONFIG=a.yaml kgc sweep", "a.yaml"],
    ["KGC_CONFIG=a.yaml kgc sweep --config b.yaml", "b.yaml"],
  ])("of %j is %j", (line, file) => {
    expect(configFileOf(line, { KGC_CONFIG: "from-env", DIR: "ops" })).toBe(file);
  });

  test("is read as PowerShell saves it", async () => {
    const bytes = Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`, "utf16le");
    expect(await rulesWith(tempFile("kgc.yaml", bytes))).toContain("tenant-exports");
  });

  test("leaves the shipped rules if it is missing, broken, a folder or a pipe", async () => {
    const pipe = join(tempDir(), "pipe");
    await execa("mkfifo", [pipe]);
    const shipped = await offered("kgc sweep --only ");
    for (const file of ["missing.yaml", tempFile("kgc.yaml", "rules: ["), tempDir(), pipe])
      expect(await rulesWith(file)).toEqual(shipped);
  });

  test.each(["$(id)", "a;b", "a b", "a\nb", "a*", "-a"])("never gives a shell the id %j", async (id) => {
    const file = tempFile("kgc.yaml", stringify(configWith({ [id]: "" })));
    expect((await rulesWith(file)).filter((word) => !/^\w[\w.-]*$/.test(word))).toEqual([]);
  });

  test("gives a description as one printable line", async () => {
    const line = `kgc rules show --config ${tempFile("kgc.yaml", stringify(configWith({ odd: "a\n\tb\x1b[2J" })))} od`;
    expect(await answerFor(KGC, line, line)).toBe("words\n\nodd\ta b\\x1b[2J\n");
  });
});

test("contacts no cluster, and starts no adapter, source or credential plugin", async () => {
  let connections = 0;
  const server = createServer((_, response) => response.writeHead(403).end());
  await once(server.on("connection", () => connections++).listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const ran = join(tempDir(), "ran");
  const program = tempFile("program", `#!/bin/sh\ntouch ${ran}\n`);
  const kubeconfig = stringify({
    "current-context": "a",
    contexts: [{ name: "a", context: { cluster: "a", user: "a" } }],
    clusters: [{ name: "a", cluster: { server: `http://127.0.0.1:${server.address().port}` } }],
    users: [
      { name: "a", user: { exec: { apiVersion: "client.authentication.k8s.io/v1", command: program } } },
    ],
  });
  const config = stringify({
    version: 1,
    sources: { branches: { command: [program], anchor: "main" }, hub: { context: "a" } },
    rules: [
      {
        id: "tenant-exports",
        dependents: { external: { command: [program] } },
        owner: { kind: "Namespace", name: { label: "tenant" } },
      },
    ],
  });
  const line = "kgc sweep --yes --finalize te";
  const { exitCode, stdout, stderr } = await kgc(["__complete", "--", line, line], {
    kubeconfig: tempFile("config", kubeconfig),
    env: { KGC_CONFIG: tempFile("kgc.yaml", config) },
  });
  expect({ exitCode, stdout, stderr }).toEqual({
    exitCode: 0,
    stdout: "words\n\ntenant-exports\t\n",
    stderr: "",
  });
  expect({ connections, ran: existsSync(ran) }).toEqual({ connections: 0, ran: false });
});

test.each([
  ["completion", /missing required argument 'shell'/],
  ["completion tcsh", /'tcsh' is invalid.*bash, zsh, fish/],
])("kgc %s is refused", async (args, message) => {
  expect(await kgc(args)).toMatchObject({ exitCode: 2, stdout: "", stderr: expect.stringMatching(message) });
});
