import { RunError } from "../../model/errors.ts";
import { counted } from "../../model/text.ts";
import type { DeleteReply } from "../protocol.ts";
import { foldersAbove, isKeepFile, keepFileIn } from "./keep-file.ts";
import { runRclone } from "./program.ts";

/** Without the server's time, S3 gives the age of the file that was uploaded, not of the blob. */
const LIST = ["lsjson", "--recursive", "--files-only", "--no-mimetype", "--use-server-modtime"];
/** What rclone shows in place of other characters. Two different folders can be shown under one such name. */
const REWRITTEN = /[\p{Cc}\u2400-\u2421‛／\ufffd]/u;
/** A level that is empty, `.` or `..`, also as rclone shows those. A server may resolve it to another prefix. */
const DOT_LEVEL = /(^|\/)[.．]{0,2}(\/|$)/;
const UNCLEAR_PREFIX = "rclone rewrites this prefix's name, so it could stand for another";

export interface Blob {
  /** From the store's root. */
  readonly path: string;
  readonly modifiedAt: number;
}

/**
 * The blobs under one rclone location. Every listing starts at that root and a deletion names each blob,
 * so no prefix can lead through a symlink, or be taken for a file, a pattern or a flag.
 */
export class BlobStore {
  readonly #root: string;
  readonly #env: NodeJS.ProcessEnv;

  constructor(root: string, env: NodeJS.ProcessEnv) {
    this.#root = root;
    this.#env = env;
  }

  /** Visits the blobs under `prefix` and the keep files above it, or else all blobs. */
  async forEach(prefix: string | undefined, visit: (blob: Blob) => void): Promise<void> {
    const above = prefix === undefined ? [] : foldersAbove(prefix).map(keepFileIn);
    // The filter only spares rclone the other folders. `startsWith` decides.
    const patterns = prefix === undefined ? [] : [`${escaped(prefix)}/**`, ...above.map(escaped)];
    const filter = patterns.map((pattern) => `--include=/${pattern}`);
    let lastLine = "";
    const onLine = (line: string): void => {
      lastLine = line;
      if (line === "[" || line === "]") return;
      const blob = parseBlob(line);
      if (prefix === undefined || blob.path.startsWith(`${prefix}/`) || above.includes(blob.path))
        visit(blob);
    };
    await runRclone({ args: [...LIST, ...filter], location: this.#root, onLine }, this.#env);
    if (lastLine !== "]") throw new RunError("rclone lsjson printed no whole listing.");
  }

  async deleteUnder(prefix: string): Promise<DeleteReply> {
    if (isUnclear(prefix)) return blocked(UNCLEAR_PREFIX);
    const paths = await this.#pathsUnder(prefix);
    if (paths.every(isKeepFile)) return { result: "absent" };
    const keepFile = paths.find(isKeepFile);
    if (keepFile !== undefined) return { result: "blocked", message: `it is kept by ${keepFile}` };
    if (paths.some((path) => DOT_LEVEL.test(path) || /[\r\n]/.test(path))) {
      return blocked('a blob\'s name has a level like "..", which could lead outside the prefix');
    }
    const args = ["delete", "--files-from-raw=-"];
    await runRclone({ args, location: this.#root, input: `${paths.join("\n")}\n` }, this.#env);

    const left = await this.#pathsUnder(prefix);
    if (left.length === 0) {
      await this.#removeEmptyFolders(prefix);
      return { result: "deleted" };
    }
    // Something still writes here, so its owner and its age have to be judged again.
    return { result: "retry", message: `${counted(left.length, "blob")} still there after the deletion` };
  }

  /** Only a prefix that a listing reaches is written to, so that none leads through a symlink. */
  async keep(prefix: string): Promise<void> {
    if (isUnclear(prefix)) throw new RunError(`${UNCLEAR_PREFIX}.`);
    const paths = await this.#pathsUnder(prefix);
    if (paths.every(isKeepFile)) throw new RunError("there is no blob under this prefix.");
    const keepFile = keepFileIn(prefix);
    if (paths.includes(keepFile)) return;
    await runRclone({ args: ["touch"], location: joinLocation(this.#root, keepFile) }, this.#env);
    if (!(await this.#pathsUnder(prefix)).includes(keepFile))
      throw new RunError(`${keepFile} is not there after rclone wrote it.`);
  }

  async #pathsUnder(prefix: string): Promise<string[]> {
    const paths: string[] = [];
    await this.forEach(prefix, ({ path }) => paths.push(path));
    return paths;
  }

  /** Tidiness only: a folder without blobs is no item, and a bucket has no folders. */
  async #removeEmptyFolders(prefix: string): Promise<void> {
    const call = { args: ["rmdirs"], location: joinLocation(this.#root, prefix) };
    await runRclone(call, this.#env).catch(() => undefined);
  }
}

export function joinLocation(location: string, path: string): string {
  return /[:/]$/.test(location) ? location + path : `${location}/${path}`;
}

function escaped(path: string): string {
  return path.replace(/[\\*?[\]{}]/g, "\\$&");
}

function isUnclear(prefix: string): boolean {
  return REWRITTEN.test(prefix) || DOT_LEVEL.test(prefix);
}

function blocked(cause: string): DeleteReply {
  return { result: "blocked", message: `${cause}. Delete it by hand.` };
}

function parseBlob(line: string): Blob {
  try {
    const { Path, ModTime } = JSON.parse(line.replace(/,$/, "")) as Record<string, unknown>;
    if (typeof Path === "string") return { path: Path, modifiedAt: Date.parse(String(ModTime)) };
  } catch {
    // Reported below, without the parser's quotation.
  }
  throw new RunError("rclone lsjson printed a line that describes no blob.");
}
