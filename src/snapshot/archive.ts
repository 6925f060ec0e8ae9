import { posix } from "node:path";
import { Readable } from "node:stream";
import { Parser, type ReadEntry } from "tar";
import { UsageError } from "../model/errors.ts";
import { MAX_ARCHIVE_BYTES, MAX_BYTES, MAX_FILES, tooLarge, tooManyFiles } from "./limits.ts";
import { isHidden, mayHoldObjects, type Member } from "./member.ts";

/** The files of a tar archive, as they pass. Nothing is written to disk, and logs are not kept. */
export async function* archiveMembers(chunks: AsyncIterable<Buffer>, archive: string): AsyncIterable<Member> {
  const tar = new Archive(archive);
  for await (const chunk of chunks) yield* tar.write(chunk);
  yield* tar.end();
}

class Archive {
  readonly #name: string;
  readonly #parser = new Parser({ strict: true, brotli: false, zstd: false });
  readonly #ready: Member[] = [];
  readonly #read = new Set<string>();
  /** Each link that is named like a dump's file, with its target. */
  readonly #links = new Map<string, string>();
  #entries = 0;
  #keptBytes = 0;
  #declaredBytes = 0;
  #passedBytes = 0;
  #hasEnded = false;
  #failure: UsageError | undefined;

  constructor(name: string) {
    this.#name = name;
    this.#parser.on("entry", (entry: ReadEntry) => this.#take(entry));
    // The parser passes over a type that it doesn't know, such as a sparse file.
    this.#parser.on("ignoredEntry", (entry: ReadEntry) => this.#take(entry));
    this.#parser.on("eof", () => (this.#hasEnded = true));
    this.#parser.on("error", () => (this.#failure ??= this.#refusal("is damaged")));
  }

  write(chunk: Buffer): Member[] {
    // What follows the end is still read, since gzip's checksum comes last.
    if (!this.#hasEnded) this.#parser.write(chunk);
    if (this.#failure !== undefined) throw this.#failure;
    if (this.#entries > MAX_FILES) throw tooManyFiles(this.#name);
    if (this.#keptBytes > MAX_BYTES) throw tooLarge(this.#name);
    if (Math.max(this.#declaredBytes, (this.#passedBytes += chunk.length)) > MAX_ARCHIVE_BYTES) {
      throw new UsageError(
        `${this.#name} unpacks to more than ${MAX_ARCHIVE_BYTES / 1e9} GB, the limit for an archive. Unpack it, and give --from the folder.`,
      );
    }
    return this.#ready.splice(0);
  }

  end(): Member[] {
    // A cut between two files would otherwise pass for a smaller dump.
    if (!this.#hasEnded) throw this.#refusal("is cut short");
    return [...this.#links].map(([path, target]) =>
      // A symbolic link's target may itself be packed as a hard link.
      this.#read.has(this.#links.get(target) ?? target)
        ? this.#member(path)
        : this.#lost(path, "it links to a file that was not read"),
    );
  }

  #take(entry: ReadEntry): void {
    const path = posix.normalize(entry.path);
    const { type, linkpath = "" } = entry;
    if (entry.meta) {
      this.#failure ??= this.#refusal("is damaged");
      return;
    }
    this.#declaredBytes += entry.size;
    if (type !== "Directory") this.#entries++;
    if (type === "Directory" || isHidden(path)) {
      // Neither is a file of the dump.
    } else if (!mayHoldObjects(path)) {
      this.#ready.push(this.#member(path));
    } else if (type === "Link" || type === "SymbolicLink") {
      this.#links.set(path, posix.join(type === "Link" ? "" : posix.dirname(path), linkpath));
    } else if (entry.ignore) {
      this.#ready.push(this.#lost(path, "it is not packed as a plain file"));
    } else {
      this.#keptBytes += entry.size;
      this.#read.add(path);
      const parts: Buffer[] = [];
      const modifiedAt = entry.mtime?.getTime();
      entry.on("end", () =>
        this.#ready.push({ ...this.#member(path), modifiedAt, open: () => Readable.from(parts) }),
      );
      entry.on("data", (part) => parts.push(part));
    }
    entry.resume();
  }

  #member(path: string): Member {
    return { name: `${path} in ${this.#name}`, path };
  }

  #lost(path: string, why: string): Member {
    const member = this.#member(path);
    const open = (): never => {
      throw new UsageError(`cannot read the dump ${member.name}: ${why}.`);
    };
    return { ...member, open };
  }

  #refusal(fault: string): UsageError {
    return new UsageError(
      `cannot read the dump ${this.#name}: the tar archive ${fault}. Fetch or make it again.`,
    );
  }
}
