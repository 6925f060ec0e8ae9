import { randomBytes } from "node:crypto";
import type { KubeObject } from "../model/object.ts";
import type { ClusterId } from "../model/report.ts";
import { inlineJson, writeYaml } from "../model/yaml/write.ts";

// Every later kgc must read what this file writes. docs/backups.md describes the format.

export const FORMAT_VERSION = 1;
/** The first and last lines are comments, which kubectl skips. */
export const HEADER = "# kgc-backup ";
export const TRAILER = "# kgc-backup-end";

export interface BackupHeader {
  readonly version: number;
  readonly cluster: ClusterId;
  readonly savedAt: string;
  /** What went along with this deletion but is not in the backup, in words. */
  readonly missing: readonly string[];
}

export function fileText(header: BackupHeader, objects: readonly KubeObject[]): string {
  const documents = objects.map((object) => writeYaml(object));
  return `${HEADER}${inlineJson(header)}\n${documents.join("---\n")}${TRAILER}\n`;
}

const RUN_NAME = /^(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)Z-[0-9a-f]{8}$/;

/** `20260301T120000Z-1f2e3d4c` */
export function runName(now: Date): string {
  return `${now.toISOString().replace(/[-:]|\.\d+/g, "")}-${randomBytes(4).toString("hex")}`;
}

/** When the run began, or NaN if kgc would not name a folder so. */
export function runTime(name: string): number {
  return RUN_NAME.test(name) ? Date.parse(name.replace(RUN_NAME, "$1-$2-$3T$4:$5:$6Z")) : NaN;
}

export const FILE_NAME = /^\d{6,}-[a-z0-9_.-]*\.yaml$/;
/** A file that was still being written. kubectl skips it, and its DELETE was never sent. */
export const PARTIAL_NAME = /^\.\d{6,}-[a-z0-9_.-]*\.yaml\.partial$/;

/** `000001-secret_shop_db.yaml`. The number alone makes it unique, and the rest is for people. */
export function fileName(sequence: number, { kind, metadata }: KubeObject): string {
  const hint = [kind, metadata.namespace, metadata.name]
    .filter((part) => typeof part === "string")
    .map((part) => part.toLowerCase().replace(/[^a-z0-9.-]+/g, "-"))
    .join("_");
  return `${String(sequence).padStart(6, "0")}-${hint.slice(0, 100)}.yaml`;
}

export function partialName(name: string): string {
  return `.${name}.partial`;
}
