import { stat } from "node:fs/promises";
import { resolve } from "node:path";
import { decodeText } from "../../model/decode.ts";
import { UsageError } from "../../model/errors.ts";
import { EXPECT } from "../../model/rule-test.ts";
import { folderMembers } from "../../snapshot/folder.ts";
import { manifestsIn, type Manifest } from "../../snapshot/manifests.ts";
import { readInputFile } from "../input-file.ts";

const MAX_BYTES = 64 * 2 ** 20;
const STDIN = "standard input";

/** The config may lie among the manifests, as in `kgc rules test --config rules/kgc.yaml rules`. */
export async function readManifests(
  paths: readonly string[],
  configFile: string | undefined,
): Promise<Manifest[]> {
  const manifests: Manifest[][] = [];
  for (const path of paths) {
    for (const file of await filesAt(path)) {
      if (configFile !== undefined && resolve(file) === resolve(configFile)) continue;
      const text = file === "-" ? await readStdin() : await readInputFile(file, "manifest file", MAX_BYTES);
      manifests.push(manifestsIn(text, file === "-" ? STDIN : file));
    }
  }
  const all = manifests.flat();
  if (all.every(({ expected }) => expected === undefined))
    throw new UsageError(
      `there is nothing to check: no object has the annotation "${EXPECT}: delete" or "${EXPECT}: keep".`,
    );
  return all;
}

async function filesAt(path: string): Promise<string[]> {
  if (path === "") throw new UsageError("a file's name is empty. Is a shell variable unset?");
  // Reading it tells what is wrong with a path.
  const stats = path === "-" ? undefined : await stat(path).catch(() => undefined);
  if (stats?.isDirectory() !== true) return [path];
  const files = (await folderMembers(path)).flatMap(({ name, open }) => (open === undefined ? [] : name));
  if (files.length === 0) throw new UsageError(`${path} holds no .yaml, .yml or .json file.`);
  return files;
}

/** A command that fails before the pipe leaves it empty, and every owner that it would print absent. */
async function readStdin(): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    if ((size += chunk.length) > MAX_BYTES)
      throw new UsageError(`${STDIN} is over the limit of ${MAX_BYTES / 2 ** 20} MiB for manifests.`);
    chunks.push(chunk);
  }
  if (size === 0) throw new UsageError(`${STDIN} is empty.`);
  return decodeText(Buffer.concat(chunks), STDIN);
}
