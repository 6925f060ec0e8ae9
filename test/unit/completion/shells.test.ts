import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { kgc, KGC_BIN, tempDir, tempFile, tool } from "../../support/index.ts";
import { lacks } from "../../support/programs.ts";
import { configWith } from "./configs.ts";

const [TO_START, LEFT, CLEAR] = ["\x01", "\x02", "\x15"];
const HOSTILE = "$(touch ran) `touch ran` (touch ran); touch ran \\ ' \" %F{red} a:b\n\x1b]0;title\x07";

const BASH = { shell: "bash", rc: ".bashrc", flags: ["--rcfile", ".bashrc", "-i"] };
const ZSH = { shell: "zsh", rc: ".zshrc", flags: ["--no-globalrcs", "-i"] };
const FISH = { shell: "fish", rc: ".config/fish/config.fish", flags: ["-i"] };
const COMPINIT = "bindkey -e; PS1='ready> '; autoload -U compinit; compinit -u -D";
const FISH_PROMPT = "function fish_prompt; echo 'ready> '; end";

/** Each way to install a script: the start-up file's text, and where the script is saved if it isn't sourced. */
const INSTALLS = {
  bash: { ...BASH, text: "PS1='ready> '; source <(kgc completion bash)" },
  zsh: { ...ZSH, text: `${COMPINIT}; source <(kgc completion zsh)` },
  fish: { ...FISH, text: FISH_PROMPT, saved: ".config/fish/completions/kgc.fish" },
  "zsh, from its fpath": { ...ZSH, text: `fpath=(~/.zfunc $fpath); ${COMPINIT}`, saved: ".zfunc/_kgc" },
};

/** Presses `keys` in an interactive shell, and `more` when it has shown `once`. Returns its command line's words. */
async function press(
  { shell, rc, flags, text, saved = undefined },
  keys,
  { env = {}, once = "", more = "" } = {},
) {
  const [home, bin] = [tempDir(), tempDir()];
  symlinkSync(KGC_BIN, join(bin, "kgc"));
  tempFile("record", '#!/bin/sh\nprintf "%s\\n" "$@" > .words\n', bin);
  tempFile(rc, text, home);
  // Otherwise fish starts to make completions from every man page.
  for (const folder of [".cache", ".local/share"])
    tempFile(`${folder}/fish/generated_completions/.keep`, "", home);
  if (saved) tempFile(saved, (await kgc(["completion", shell])).stdout, home);
  tempFile("team rules.yaml", stringify(configWith({ "tenant-exports": "" })), home);
  tempFile("hostile.yaml", stringify(configWith({ "odd-one": HOSTILE, "odd-two": HOSTILE })), home);
  for (const name of ["plan.json", "backups.txt", "backups/plans/first.json"]) tempFile(name, "", home);

  const run = kgc(flags, {
    command: [await tool(shell)],
    terminal: { columns: 200 },
    cwd: home,
    timeoutMs: 50_000,
    // On any other terminal fish waits for answers to its queries.
    env: { HOME: home, PATH: bin + delimiter + process.env.PATH, TERM: "dumb", ...env },
  });
  await run.waitForOutput("ready>");
  run.child.stdin.write(keys);
  await run.waitForOutput(once);
  run.child.stdin.write(`${more}${TO_START}exec record \r`);
  const { stdout } = await run;
  const words = readFileSync(join(home, ".words"), "utf8").trimEnd().split("\n");
  return { words, line: words.join(" "), screen: stdout, ran: existsSync(join(home, "ran")) };
}

describe.each(["bash", "zsh", "fish"] as const)("%s", (shell) => {
  const install = INSTALLS[shell];
  const inShell = test.skipIf(shell !== "bash" && lacks(shell));

  inShell.each([
    ["a command, a flag and a rule id", "sw\t--enf\tsveltos.co\t", "sweep --enforce sveltos.config"],
    ["a subcommand and its rule", "ru\tsh\thelm.r\t", "rules show helm.releases"],
    [
      "choices",
      "sweep -o ju\t--log-format=j\t--dry-run=s\t",
      "sweep -o junit --log-format=json --dry-run=server",
    ],
    [
      "comma lists",
      "sweep --only eno,sveltos.co\t--disable=eno,helm.r\t",
      "sweep --only eno,sveltos.config --disable=eno,helm.releases",
    ],
    [
      "the rule of a proof",
      "sweep --enforce replaced-owners:sveltos.co\t",
      "sweep --enforce replaced-owners:sveltos.config",
    ],
    ["a quoted word", 'sweep --enforce "sveltos.co\t', "sweep --enforce sveltos.config"],
    ["files", "sweep --plan pl\t--config=ho\t", "sweep --plan plan.json --config=hostile.yaml"],
    ["a format and its file", "sweep --report js\tpl\t", "sweep --report json=plan.json"],
    ["a folder, and no file", "sweep --backup-dir ba\tpl\tx", "sweep --backup-dir backups/plans/x"],
    ["no file where none belongs", "sweep -n pl\t", "sweep -n pl"],
  ])("completes %s", async (_, keys, line) => {
    expect((await press(install, `kgc ${keys}`)).line).toBe(`kgc ${line}`);
  });

  inShell("completes a file with a space, and then a rule of that config", async () => {
    const { words } = await press(install, "kgc sweep --config te\t--enforce te\t");
    expect(words).toEqual(["kgc", "sweep", "--config", "team rules.yaml", "--enforce", "tenant-exports"]);
  });

  inShell("completes a rule of $KGC_CONFIG", async () => {
    const { line } = await press(install, "kgc rules show te\t", { env: { KGC_CONFIG: "team rules.yaml" } });
    expect(line).toBe("kgc rules show tenant-exports");
  });

  inShell("lists a config's rules, and runs none of its text", async () => {
    const line = "kgc sweep --config hostile.yaml --only odd-";
    // Fish draws no menu on a dumb terminal, so it is asked to print one.
    const keys = { bash: `${line}\t\t`, zsh: `${line}\t`, fish: `complete -C '${line}'\r${line}` }[shell];
    const listed = shell === "bash" ? "odd-one" : "$(touch ran) `touch ran`";
    const { words, screen, ran } = await press(install, keys, { once: listed, more: "t\t" });
    expect(words.at(-1)).toBe("odd-two");
    expect(screen).not.toContain("\x1b]0;title");
    expect(ran).toBe(false);
  });

  inShell("runs nothing of the line that it completes", async () => {
    const keys = 'kgc sweep --config "$(touch ran)" --only sveltos.co\t';
    const { line, ran } = await press(install, `${keys}${CLEAR}kgc sw\t`);
    expect({ line, ran }).toEqual({ line: "kgc sweep", ran: false });
  });
});

// Fish shows a completion nothing of the line beyond the cursor's word.
describe.each(["bash", "zsh"] as const)("%s", (shell) => {
  test.skipIf(shell === "zsh" && lacks(shell))("reads a config that is named after the cursor", async () => {
    const rest = " --config ~/'team rules.yaml'";
    const { words } = await press(INSTALLS[shell], `kgc sweep --only te${rest}${LEFT.repeat(rest.length)}\t`);
    expect(words.slice(2, 5)).toEqual(["--only", "tenant-exports", "--config"]);
  });
});

test.skipIf(lacks("zsh"))("zsh completes at the first Tab with the script in its fpath", async () => {
  expect((await press(INSTALLS["zsh, from its fpath"], "kgc sw\t--enf\t")).line).toBe("kgc sweep --enforce");
});
