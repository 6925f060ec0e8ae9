import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { resolve, sep } from "node:path";
import { archiveMembers } from "./archive.ts";
import { readWhole, unpack, unreadable, type ByteStream } from "./bytes.ts";
import { folderMembers } from "./folder.ts";
import { MAX_BYTES, tooLarge } from "./limits.ts";
import type { Member } from "./member.ts";

export interface LoneFile {
  readonly bytes: Buffer;
  /** Unknown for a pipe. */
  readonly modifiedAt: number | undefined;
}

export interface Tree {
  /** The folder's own path, which may be a part of a collector's layout. Empty for an archive. */
  readonly root: string;
  readonly members: Iterable<Member> | AsyncIterable<Member>;
}

/** What `--from` names: one file, or the files of a folder or an archive. */
export async function openInput(path: string, name: string, stdin: ByteStream): Promise<LoneFile | Tree> {
  try {
    const stats = path === "-" ? undefined : await stat(path);
    if (stats?.isDirectory() === true)
      return { root: resolve(path).replaceAll(sep, "/"), members: await folderMembers(path) };
    const { isArchive, chunks } = await unpack(stats === undefined ? stdin : createReadStream(path), name);
    if (isArchive) return { root: "", members: archiveMembers(chunks, name) };
    if ((stats?.size ?? 0) > MAX_BYTES) throw tooLarge(name);
    return { bytes: await readWhole(chunks, name), modifiedAt: stats?.isFile() ? stats.mtimeMs : undefined };
  } catch (error) {
    throw unreadable(name, error);
  }
}
