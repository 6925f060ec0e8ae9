import { pipeline, Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { messageOf, UsageError } from "../model/errors.ts";
import { MAX_BYTES, tooLarge } from "./limits.ts";

export type ByteStream = AsyncIterable<Uint8Array | string>;

export interface Unpacked {
  readonly isArchive: boolean;
  readonly chunks: AsyncIterable<Buffer>;
}

const TAR_BLOCK = 512;
const GZIP = /^1f8b/;

/** By their first bytes in hex: the formats that Node can't unpack, and what to do about each. */
const FOREIGN: readonly (readonly [RegExp, string])[] = [
  [/^fd377a585a00/, 'is compressed with xz. Unpack it, or pipe "xz -dc" into "--from -"'],
  [/^28b52ffd/, 'is compressed with zstd. Unpack it, or pipe "zstd -dc" into "--from -"'],
  [
    /^425a683[1-9](314159|177245)/,
    'is compressed with bzip2. Unpack it, or pipe "bzip2 -dc" into "--from -"',
  ],
  [/^04224d18/, 'is compressed with lz4. Unpack it, or pipe "lz4 -dc" into "--from -"'],
  [/^504b(0304|0506)/, 'is a zip archive. Unpack it with "unzip", and give --from the folder'],
  [/^377abcaf271c/, "is a 7z archive. Unpack it, and give --from the folder"],
  [/^526172211a07/, "is a RAR archive. Unpack it, and give --from the folder"],
  [GZIP, 'is compressed with gzip twice. Pipe "gzip -dc" into "--from -"'],
];

/** Undoes gzip, and tells the format by the content, since a pipe has no name. */
export async function unpack(stream: ByteStream, name: string): Promise<Unpacked> {
  let { head, chunks } = await peek(explained(stream, name));
  if (GZIP.test(head.toString("hex"))) {
    // A failure of either stream is thrown to the reader of the last.
    const inflated = pipeline(Readable.from(chunks), createGunzip(), () => undefined);
    ({ head, chunks } = await peek(explained(inflated, name)));
  }
  const refusal = FOREIGN.find(([magic]) => magic.test(head.toString("hex")))?.[1];
  if (refusal !== undefined) throw new UsageError(`${name} ${refusal}.`);
  return { isArchive: /^ustar(\0| {2}\0)/.test(head.toString("latin1", 257, 265)), chunks };
}

export async function readWhole(chunks: AsyncIterable<Buffer>, name: string): Promise<Buffer> {
  const parts: Buffer[] = [];
  let size = 0;
  for await (const chunk of chunks) {
    parts.push(chunk);
    if ((size += chunk.length) > MAX_BYTES) throw tooLarge(name);
  }
  return Buffer.concat(parts);
}

export function unreadable(name: string, error: unknown): UsageError {
  if (error instanceof UsageError) return error;
  const { code = "" } = error as NodeJS.ErrnoException;
  const cause = code.startsWith("Z_")
    ? `its gzip data is ${code === "Z_BUF_ERROR" ? "cut short" : "damaged"}. Fetch or make it again.`
    : messageOf(error);
  return new UsageError(`cannot read the dump ${name}: ${cause}`);
}

async function* explained(stream: ByteStream, name: string): AsyncGenerator<Buffer, void> {
  try {
    for await (const chunk of stream) yield Buffer.isBuffer(chunk) ? chunk : Buffer.from(chunk);
  } catch (error) {
    throw unreadable(name, error);
  }
}

async function peek(
  stream: AsyncGenerator<Buffer, void>,
): Promise<{ head: Buffer; chunks: AsyncIterable<Buffer> }> {
  let start: Buffer = Buffer.alloc(0);
  while (start.length < TAR_BLOCK) {
    const next = await stream.next();
    if (next.done === true) break;
    start = Buffer.concat([start, next.value]);
  }
  async function* whole(): AsyncIterable<Buffer> {
    try {
      yield start;
      yield* stream;
    } finally {
      await stream.return();
    }
  }
  return { head: start.subarray(0, TAR_BLOCK), chunks: whole() };
}
