// The GitHub action's sweep: runs kgc, and writes the job summary and the step's outputs.
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { appendFileSync, existsSync, mkdtempSync, readFileSync } from "node:fs";
import { constants } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const KGC = fileURLToPath(new URL("../bin/kgc.js", import.meta.url));
const QUOTED = /"([^"]*)"|'([^']*)'/g;
const WORD = /(?:"[^"]*"|'[^']*'|[^\s"'])+/g;
const {
  INPUT_ARGS = "",
  INPUT_SUMMARY = "true",
  RUNNER_TEMP,
  GITHUB_OUTPUT,
  GITHUB_STEP_SUMMARY,
} = process.env;

async function sweep(text, reports) {
  if (!/^(true|false)$/i.test(INPUT_SUMMARY)) {
    console.error("kgc: the action's summary is neither true nor false.");
    return 2;
  }
  if (text.replace(WORD, "").trim() !== "") {
    console.error("kgc: the action's args have a quote that is never closed.");
    return 2;
  }
  const args = (text.match(WORD) ?? []).map((word) => word.replace(QUOTED, "$1$2"));
  // The user's flags come last, so that one whose value came out empty can't take ours for it.
  const child = spawn(process.execPath, [KGC, "sweep", ...reports, ...args], {
    stdio: ["ignore", "inherit", "inherit"],
  });
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => child.kill(signal));
  const [code, signal] = await once(child, "close");
  return code ?? 128 + constants.signals[signal];
}

const textOf = (path) => (existsSync(path) ? readFileSync(path, "utf8") : "");

const folder = mkdtempSync(join(RUNNER_TEMP, "kgc-"));
const [json, markdown] = [join(folder, "report.json"), join(folder, "report.md")];

// The report holds text from the cluster, which the runner must not take for its own commands.
const resume = randomUUID();
console.log(`::stop-commands::${resume}`);
const exitCode = await sweep(INPUT_ARGS, [`--report=json=${json}`, `--report=markdown=${markdown}`]);
console.log(`\n::${resume}::`);

const noReport = `## kgc made no report\n\nIt ended with exit code ${exitCode}. The step's log says why.\n`;
const summary = textOf(markdown);
if (!summary || /^true$/i.test(INPUT_SUMMARY)) appendFileSync(GITHUB_STEP_SUMMARY, summary || noReport);
appendFileSync(GITHUB_OUTPUT, `exit-code=${exitCode}\n`);
const report = textOf(json);
if (report) appendFileSync(GITHUB_OUTPUT, `report=${json}\ndue=${JSON.parse(report).summary.delete}\n`);
process.exitCode = exitCode;
