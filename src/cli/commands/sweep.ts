import { Command, Option } from "commander";
import { REPORT_FORMATS } from "../../report/formats.ts";
import {
  BESIDE_A_CONFIG,
  dryRunOption,
  fromOption,
  judgingOptions,
  withOptions,
  yesOption,
} from "../flags/groups.ts";
import { list, once, output, repeated, single, titled } from "../flags/option.ts";
import type { Invocation } from "../invocation.ts";
import type { SweepFlags } from "../sweep/flags.ts";
import { LOG_FORMATS } from "../terminal/log.ts";

const FIRST_FLAGS = ["--dry-run", "--namespace", "--enforce", "--backup-dir", "--yes"];

const EXAMPLES = `
Examples:
  kgc sweep --dry-run                           what would go, what stays, and why
  kgc sweep -n shop                             show the plan, ask, delete
  kgc sweep --yes --enforce sveltos --backup-dir backups
  kgc sweep --dry-run -o json > plan.json       then: kgc sweep --plan plan.json
  kgc sweep --dry-run --fail-on orphans,advisory --baseline before.json

Exit codes:
  0 done as planned    1 unreadable cluster, or a deletion failed    2 bad usage
  3 a --fail-on condition holds    4 over a limit    130, 143 a signal`;

export function sweepCommand(invocation: Invocation): Command {
  const command = new Command("sweep").description("find orphans, and delete those that a rule enforces");
  return withOptions(command, newcomersFirst(sweepOptions()))
    .addHelpText("after", BESIDE_A_CONFIG)
    .addHelpText("after", EXAMPLES)
    .action(async (flags: SweepFlags) => {
      invocation.log.format = flags.logFormat;
      const { runSweep } = await import("../sweep/run.ts");
      await runSweep(invocation, flags);
    });
}

function newcomersFirst(options: readonly Option[]): Option[] {
  const first = FIRST_FLAGS.flatMap((flag) => options.filter(({ long }) => long === flag));
  return [...titled("Start with these", first), ...options.filter((option) => !first.includes(option))];
}

export function sweepOptions(): Option[] {
  return [
    ...titled("Run", [
      dryRunOption("change nothing; --dry-run=server also has the server check each DELETE"),
      yesOption(),
      once("--plan <file>", "delete only what this JSON report planned, if it is still due"),
      fromOption(),
      single("--backup-dir <dir>", "save each object there before deleting it"),
      single("--backup-retention <duration>", "remove older backups from --backup-dir"),
      list("--fail-on <conditions>", "exit with 3 on: orphans, unknown, incomplete, advisory, stuck"),
      once("--baseline <file>", "an earlier JSON report, whose findings fail no --fail-on"),
      single("--wait <duration>", "repeat a dry run until --fail-on is clear, at most this long"),
    ]),
    ...judgingOptions(),
    ...titled("Output", [
      output(REPORT_FORMATS),
      repeated("--report <format=file>", "also write the report to a file"),
      new Option("--log-format <format>", "of stderr").choices(LOG_FORMATS).default("text"),
      single("--metrics-file <file>", "write Prometheus metrics there"),
      single("--pushgateway <url>", "push them there"),
      new Option("--events", "record a Kubernetes Event for each deletion and each grace mark"),
      single(
        "--notify <url>",
        "tell this webhook of a run that deleted, marked, failed or was refused (default: $KGC_NOTIFY_URL)",
      ),
    ]),
  ];
}
