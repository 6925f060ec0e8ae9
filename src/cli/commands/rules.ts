import { Command } from "commander";
import { UsageError } from "../../model/errors.ts";
import { didYouMean } from "../../model/nearest.ts";
import { counted, printable } from "../../model/text.ts";
import type { RuleSet, RuleStatus } from "../../rules/rule-set.ts";
import {
  judgingOptions,
  ruleOptions,
  withOptions,
  type JudgingFlags,
  type RuleFlags,
} from "../flags/groups.ts";
import { checked, output } from "../flags/option.ts";
import type { Invocation } from "../invocation.ts";
import type { Setup } from "../setup.ts";
import { print, styleOf } from "../terminal/output.ts";

const EXAMPLES = `
None of these needs a cluster.

Examples:
  kgc rules list --enforce sveltos
  kgc rules show helm.releases
  kgc rules check --config kgc.yaml
  kgc rules test --config kgc.yaml cases.yaml`;

const TEST_HELP = `
The manifests together are the whole cluster. Annotate each object to check with
"kgc/expect: delete" or "kgc/expect: keep". The exit code is 3 if one is wrong.

Your own rules are taken as enforced, and so is what --only or --enforce names.
With none of those, every preset is. Grace periods, the limits and the guard
no-owner-present are waived, and an object without a creationTimestamp is old.
As for kubectl apply, a lone -n is also the namespace of objects that give none.

Examples:
  kgc rules test --config kgc.yaml cases.yaml
  kgc rules test --only sveltos cases/
  helm template ./chart | kgc rules test --config kgc.yaml - leftovers.yaml`;

/** The others are for a connection, or set what a test waives. */
const TEST_FLAGS = [
  "config",
  "enforce",
  "enable",
  "disable",
  "only",
  "finalize",
  "namespace",
  "all-namespaces",
  "min-age",
  "allow-kinds",
  "allow-no-owners",
  "allow-in-use",
];

export function rulesCommand(invocation: Invocation): Command {
  const command = new Command("rules").description("list the rules, show one, check a config, or test it");
  withOptions(command.command("list"), [output(["table", "json", "yaml"])], ruleOptions())
    .description("list the rules, and what each may do under these flags")
    .action(list);
  withOptions(command.command("show"), ruleOptions())
    .description("print one rule as YAML, to copy into a config")
    .argument("<id>")
    .action(show);
  withOptions(command.command("check"), ruleOptions())
    .description("check a config")
    .argument("[file]", "the same as --config", checked)
    .action(check);
  withOptions(
    command.command("test"),
    judgingOptions().filter((option) => TEST_FLAGS.includes(option.name())),
  )
    .description("check what the rules delete and keep among plain manifests")
    .argument("<file...>", "YAML or JSON files, folders of them, or - for standard input")
    .addHelpText("after", TEST_HELP)
    .action(async (paths: string[], flags: JudgingFlags) => {
      const { runRuleTest } = await import("../rules/run.ts");
      await runRuleTest(invocation, paths, flags);
    });
  return command.addHelpText("after", EXAMPLES);
}

async function setupOf(flags: RuleFlags): Promise<Setup> {
  return (await import("../setup.ts")).loadSetup(flags);
}

async function list(flags: RuleFlags & { output: "table" | "json" | "yaml" }): Promise<void> {
  const { renderRules } = await import("../../report/rules.ts");
  const rules = [...(await setupOf(flags)).rules.values()].map(
    ({ id, action, state, selected, rule, description }) => ({
      id,
      action,
      state: state === "on" && !selected ? ("protecting" as const) : state,
      origin: rule?.origin ?? ("built-in" as const),
      description,
    }),
  );
  await print(renderRules(flags.output, rules, styleOf(process.stdout)));
}

async function show(name: string, flags: RuleFlags): Promise<void> {
  const { renderYaml } = await import("../../report/yaml.ts");
  const { ruleSchema } = await import("../../rules/config/schema.ts");
  const { id, action, description, rule } = findRule((await setupOf(flags)).rules, name);
  const builtIn = "# Built in. It follows ownerReferences, and can't be copied into a config.\n";
  // The schema puts a preset's keys in order.
  await print(
    rule ? renderYaml(ruleSchema.parse(rule.source)) : builtIn + renderYaml({ id, description, action }),
  );
}

function findRule(rules: RuleSet, name: string): RuleStatus {
  const named = [...rules.values()].filter(({ id, preset }) => id === name || preset === name);
  const [only, other] = named;
  if (only === undefined) {
    const hint = didYouMean(name, rules.keys());
    throw new UsageError(`no rule has the id ${JSON.stringify(name)}.${hint} See "kgc rules list".`);
  }
  if (other === undefined) return only;
  throw new UsageError(`${name} is a preset. Its rules are ${named.map(({ id }) => id).join(", ")}.`);
}

async function check(file: string | undefined, flags: RuleFlags): Promise<void> {
  if (file !== undefined && flags.config !== undefined && file !== flags.config)
    throw new UsageError("rules check takes one file at a time.");
  const { configFile, rules, uses } = await setupOf(file === undefined ? flags : { ...flags, config: file });
  if (configFile === undefined) throw new UsageError("name the config to check: --config FILE.");
  const own = [...rules.values()].filter(({ rule }) => rule?.origin === "config");
  const andUses = uses.length === 0 ? "" : ` and ${counted(uses.length, "use")}`;
  await print(
    `${printable(configFile)} is valid, with ${counted(own.length, "rule")}${andUses} of its own.\n`,
  );
}
