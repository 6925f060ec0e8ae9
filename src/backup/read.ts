import { readdir, readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { decodeText } from "../model/decode.ts";
import { messageOf, UsageError } from "../model/errors.ts";
import { compareText } from "../model/text.ts";
import { readYaml, type Position } from "../model/yaml/read.ts";
import { FORMAT_VERSION, HEADER, runTime, TRAILER, type BackupHeader } from "./format.ts";
import { toSaved, type Saved } from "./saved.ts";

export interface Backup {
  readonly headers: readonly BackupHeader[];
  /** Each object once, as it was last saved. */
  readonly objects: readonly Saved[];
}

const MAX_FILE_BYTES = 500_000_000;

const Header = z.object({
  version: z.number(),
  cluster: z.object({ server: z.string(), context: z.string(), uid: z.string().optional() }),
  savedAt: z.string(),
  missing: z.array(z.string()),
});

/** Reads a run folder, or one of its files. Throws a UsageError that names any damaged or foreign file. */
export async function readBackup(path: string): Promise<Backup> {
  const headers: BackupHeader[] = [];
  const objects = new Map<string, Saved>();
  try {
    for (const file of await backupFiles(path)) {
      if ((await stat(file)).size > MAX_FILE_BYTES)
        refuse(file, `is over ${MAX_FILE_BYTES / 1e6} MB, the limit`);
      const text = decodeText(await readFile(file), file);
      headers.push(headerOf(text, file));
      for (const saved of objectsOf(text, file)) {
        // An object that its finalizers hold may turn up again in a later cascade, by then terminating.
        const isLesser = objects.has(saved.uid) && saved.object.metadata.deletionTimestamp !== undefined;
        if (!isLesser) objects.set(saved.uid, saved);
      }
    }
  } catch (error) {
    if (error instanceof UsageError) throw error;
    throw new UsageError(`cannot read the backup ${path}: ${messageOf(error)}`);
  }
  return { headers, objects: [...objects.values()] };
}

async function backupFiles(path: string): Promise<string[]> {
  if (!(await stat(path)).isDirectory()) return [path];
  const names = (await readdir(path)).sort(compareText);
  const files = names.filter((name) => !name.startsWith(".") && /\.(ya?ml|json)$/i.test(name));
  if (files.length > 0) return files.map((name) => join(path, name));
  const newestRun = names.findLast((name) => !isNaN(runTime(name)));
  if (newestRun === undefined) refuse(path, "holds no backup. Name the folder that the sweep printed");
  return refuse(path, `holds runs, not objects. Name one, such as the newest: ${join(path, newestRun)}`);
}

function headerOf(text: string, file: string): BackupHeader {
  const lines = text.split(/\r\n?|\n/);
  const line = lines.find((each) => each.startsWith(HEADER)) ?? "";
  if (line === "" && !HEADER.startsWith(text.trim())) {
    refuse(file, `is not a kgc backup: it doesn't begin with "${HEADER.trim()}". Move it out of the folder`);
  }
  const header = parseJson(line.slice(HEADER.length));
  const version = Header.pick({ version: true }).safeParse(header).data?.version;
  if (version !== undefined && version !== FORMAT_VERSION) {
    refuse(file, `has format version ${version}, and this kgc reads ${FORMAT_VERSION}. Use a newer kgc`);
  }
  const lastContent = lines.findLastIndex((each) => !/^(---|\.\.\.)?\s*(#|$)/.test(each));
  const end = lines.findLastIndex((each) => each.trimEnd() === TRAILER);
  if (end < 0) {
    refuse(
      file,
      `was cut short: its last line is not "${TRAILER}". Copy it again, or move it away to restore the rest`,
    );
  }
  if (end < lastContent)
    refuse(file, `goes on after "${TRAILER}", at line ${lastContent + 1}. Remove that text`);
  return Header.safeParse(header).data ?? refuse(file, "has a damaged first line. Copy it again");
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** The parser's messages quote the file, which may hold Secrets, so only their positions are passed on. */
function objectsOf(text: string, file: string): Saved[] {
  const damaged = ({ line }: Position, what: string): never =>
    refuse(file, `is damaged at line ${line}: ${what}. Copy it again`);
  const documents = readYaml(text, "backup", (fault) => damaged(fault, "this is not YAML"));
  return Array.from(documents, (document) => {
    const start = document.locate([]);
    let value: unknown;
    try {
      value = document.value();
      JSON.stringify(value);
    } catch {
      damaged(start, "its aliases are undefined, circular or too many");
    }
    return toSaved(value) ?? damaged(start, "this is not a whole Kubernetes object");
  });
}

function refuse(file: string, problem: string): never {
  throw new UsageError(`${file} ${problem}.`);
}
