import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { decodeText } from "../model/decode.ts";
import { messageOf, UsageError } from "../model/errors.ts";

const CAUSES: Readonly<Record<string, string>> = {
  ENOENT: "there is no such file",
  EISDIR: "it is a folder",
  EACCES: "permission denied",
};

export async function readInputFile(path: string, what: string, maxBytes: number): Promise<string> {
  let bytes: Buffer | undefined;
  try {
    bytes = await readWithin(path, maxBytes);
  } catch (error) {
    const cause = CAUSES[(error as NodeJS.ErrnoException).code ?? ""] ?? messageOf(error);
    throw new UsageError(`cannot read the ${what} ${path}: ${cause}.`);
  }
  if (bytes === undefined)
    throw new UsageError(`${path} is over the limit of ${maxBytes / 2 ** 20} MiB for a ${what}.`);
  return decodeText(bytes, path);
}

/** Undefined past the limit. A regular file's size shows that, and a pipe or a device is read to one byte beyond it. */
async function readWithin(path: string, maxBytes: number): Promise<Buffer | undefined> {
  const stats = await stat(path);
  if (stats.isFile() && stats.size > maxBytes) return undefined;
  const stream = createReadStream(path, { end: maxBytes });
  const chunks = (await stream.toArray()) as Buffer[];
  return stream.bytesRead > maxBytes ? undefined : Buffer.concat(chunks);
}
