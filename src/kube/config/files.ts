import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { decodeText } from "../../model/decode.ts";
import { UsageError } from "../../model/errors.ts";
import { looksLikeKubeconfig } from "../../model/names.ts";
import { readYaml } from "../../model/yaml/read.ts";
import { errorCode, Fields } from "./fields.ts";

const MAX_FILE_BYTES = 16 * 1024 * 1024;
const SECTIONS = ["cluster", "user", "context"] as const;

export type Section = (typeof SECTIONS)[number];

export interface Kubeconfig extends Record<Section, Map<string, Fields>> {
  /** Where it was looked for, whether or not a file was there. */
  readonly files: readonly string[];
  currentContext: string | undefined;
}

/** Merges as kubectl does: the first file to name something supplies all of it. */
export function loadKubeconfig(explicit: string | undefined, env: NodeJS.ProcessEnv): Kubeconfig {
  if (looksLikeKubeconfig(explicit ?? env.KUBECONFIG ?? "")) {
    const source = explicit === undefined ? "KUBECONFIG" : "--kubeconfig";
    throw new UsageError(
      `${source} takes a path, but holds what looks like a file's content. Save it to a file.`,
    );
  }
  const files = (explicit === undefined ? searchPath(env) : [explicit]).map((file) => resolve(file));
  const merged: Kubeconfig = {
    files,
    currentContext: undefined,
    cluster: new Map(),
    user: new Map(),
    context: new Map(),
  };
  for (const file of files) {
    const bytes = read(file, explicit !== undefined);
    if (bytes === undefined) continue;
    const document = new Fields(parse(decodeText(bytes, file), file), file, "");
    if ((document.text("kind") ?? "Config") !== "Config") throw document.error(`"kind" must be Config.`);
    merged.currentContext ??= document.text("current-context");
    for (const section of SECTIONS) {
      for (const [name, entry] of entries(document, section)) {
        if (!merged[section].has(name)) merged[section].set(name, entry);
      }
    }
  }
  return merged;
}

function searchPath(env: NodeJS.ProcessEnv): string[] {
  if (env.KUBECONFIG) return env.KUBECONFIG.split(delimiter).filter(Boolean);
  const home = env.HOME || env.USERPROFILE;
  return home ? [join(home, ".kube", "config")] : [];
}

function read(file: string, mustExist: boolean): Buffer | undefined {
  try {
    const bytes = readWithinLimit(file);
    if (bytes !== undefined) return bytes;
  } catch (error) {
    const code = errorCode(error);
    if (code === "ENOENT" && !mustExist) return undefined;
    const why =
      { ENOENT: "no such file", EISDIR: "it is a folder", EACCES: "permission denied" }[code] ?? code;
    throw new UsageError(`cannot read kubeconfig ${file}: ${why}.`);
  }
  throw new UsageError(`kubeconfig ${file} is larger than 16 MiB. Is it the right file?`);
}

/** Undefined past the limit. A pipe has no size, so it is read to one byte beyond it. */
function readWithinLimit(file: string): Buffer | undefined {
  const descriptor = openSync(file, "r");
  try {
    if (fstatSync(descriptor).size > MAX_FILE_BYTES) return undefined;
    const buffer = Buffer.allocUnsafe(MAX_FILE_BYTES + 1);
    for (let size = 0; size < buffer.length;) {
      const count = readSync(descriptor, buffer, size, buffer.length - size, null);
      if (count === 0) return Buffer.from(buffer.subarray(0, size));
      size += count;
    }
    return undefined;
  } finally {
    closeSync(descriptor);
  }
}

function parse(text: string, file: string): unknown {
  const [document, second] = readYaml(text, "kubeconfig", ({ line, col, kind }) => {
    throw new UsageError(`kubeconfig ${file}:${line}:${col} is not valid YAML (${kind}).`);
  });
  if (second !== undefined)
    throw new UsageError(
      `kubeconfig ${file} holds several YAML documents. List separate files in KUBECONFIG.`,
    );
  try {
    return document?.value();
  } catch {
    throw new UsageError(`kubeconfig ${file} has a YAML alias that can't be resolved.`);
  }
}

function entries(document: Fields, section: Section): Map<string, Fields> {
  const named = new Map<string, Fields>();
  for (const entry of document.children(`${section}s`)) {
    const name = entry.text("name") ?? "";
    if (named.has(name)) throw document.error(`two ${section}s are named "${name}". Remove one.`);
    named.set(name, entry.child(section, `${section} "${name}"`));
  }
  return named;
}
