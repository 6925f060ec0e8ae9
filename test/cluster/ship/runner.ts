import { cpSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { kgc, tempDir, tempFile } from "../../support/index.ts";
import { inRepository, yamlOf } from "../../unit/ship/files.ts";
import { pathWithKgc } from "./pod.ts";

const bash = (script, options) => kgc([script], { ...options, command: ["bash", "-eo", "pipefail", "-c"] });
const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object ?? {}).map(([key, value]) => [key, change(value)]));

/** Fills in the expressions that are plain paths, which is all that the examples use. */
const expand = (values, context) =>
  mapValues(values, (text) =>
    text.replace(
      /\$\{\{ (\S+) \}\}/g,
      (_, path) => path.split(".").reduce((at, key) => at?.[key], context) ?? "",
    ),
  );

function workspaceWith(files) {
  const workspace = tempDir();
  for (const [name, text] of Object.entries(files)) tempFile(name, text, workspace);
  return workspace;
}

/**
 * Stands in for GitHub's runner: runs a job's scripts and kgc's action, and stops at a step that fails.
 * `standIns` holds a function to call in place of a script.
 */
export async function runGithubJob(job, { files = {}, secrets = {}, artifacts = new Map(), standIns = {} }) {
  const cwd = workspaceWith(files);
  const [summary, exported] = [tempFile("summary", ""), tempFile("env", "")];
  const runner = { RUNNER_TEMP: tempDir(), GITHUB_STEP_SUMMARY: summary, GITHUB_ENV: exported };
  const pairsIn = (file) =>
    Object.fromEntries([...readFileSync(file, "utf8").matchAll(/^(.*?)=(.*)$/gm)].map((m) => m.slice(1)));
  let [exitCode, log] = [0, ""];

  async function runSteps(steps, context, more = {}) {
    for (const step of steps) {
      if (exitCode !== 0) break;
      const given = expand(step.with, context);
      let outputs = {};
      if (step.run in standIns) await standIns[step.run]();
      else if (step.run) {
        const GITHUB_OUTPUT = tempFile("output", "");
        const env = {
          ...job.env,
          ...pairsIn(exported),
          ...expand(step.env, context),
          ...runner,
          ...more,
          GITHUB_OUTPUT,
        };
        const result = await bash(step.run, { cwd, env });
        [exitCode, log] = [result.exitCode, log + result.stdout + result.stderr];
        outputs = pairsIn(GITHUB_OUTPUT);
      } else if (step.uses === "./kgc") outputs = await runAction(given);
      else if (step.uses.startsWith("actions/upload-artifact@")) artifacts.set(given.name, given.path);
      else if (step.uses.startsWith("actions/download-artifact@"))
        cpSync(artifacts.get(given.name), join(cwd, basename(artifacts.get(given.name))));
      else if (!step.uses.startsWith("actions/checkout@")) throw new Error(`no stand-in for ${step.uses}`);
      context.steps[step.id] = { outputs };
    }
    return context;
  }

  async function runAction(given) {
    const { inputs, outputs, runs } = yamlOf("action.yml");
    const context = { inputs: { ...mapValues(inputs, (input) => input.default), ...given }, steps: {} };
    await runSteps(runs.steps, context, { GITHUB_ACTION_PATH: inRepository("") });
    return expand(
      mapValues(outputs, ({ value }) => value),
      context,
    );
  }

  const context = await runSteps(job.steps, { secrets, env: job.env, steps: {} });
  return {
    exitCode,
    log,
    steps: context.steps,
    outputs: expand(job.outputs, context),
    summary: readFileSync(summary, "utf8"),
  };
}

/** Stands in for GitLab's: runs a job's script where kgc is on the PATH, as in its image. */
export async function runGitlabJob(job, { files = {}, variables }) {
  const cwd = workspaceWith(files);
  const { exitCode, stderr } = await bash(job.script.join("\n"), {
    cwd,
    env: { ...variables, PATH: pathWithKgc() },
  });
  return { exitCode, stderr, read: (name) => readFileSync(join(cwd, name), "utf8") };
}
