import type { ReportFormat } from "../../report/formats.ts";
import type { DryRun } from "../flags/groups.ts";
import type { SettingFlags } from "../setup.ts";
import type { LogFormat } from "../terminal/log.ts";

export interface SweepFlags extends SettingFlags {
  readonly dryRun?: DryRun;
  readonly yes?: true;
  readonly plan?: string;
  readonly baseline?: string;
  readonly wait?: string;
  readonly output: ReportFormat;
  readonly report?: string[];
  readonly logFormat: LogFormat;
  readonly metricsFile?: string;
  readonly pushgateway?: string;
  readonly notify?: string;
}
