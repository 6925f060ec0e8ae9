import type { IncomingMessage } from "node:http";
import type { Readable } from "node:stream";
import { constants, gunzip } from "node:zlib";
import { errorCode } from "../config/fields.ts";
import { MIB, type NoReply, type Outcome } from "./messages.ts";

const DEFAULT_MAX_BYTES = 32 * MIB;

export const CUT_SHORT: NoReply = { cause: "dropped", why: "the reply was cut short" };

export type Head = Pick<IncomingMessage, "statusCode" | "headers">;

export function readReply(
  { statusCode = 0, headers }: Head,
  source: Readable,
  maxBytes: number | undefined,
  done: (outcome: Outcome) => void,
): void {
  const retryAfter = headers["retry-after"];
  const retryAfterMs =
    retryAfter !== undefined && /^\d+$/.test(retryAfter) ? Number(retryAfter) * 1000 : undefined;
  readBody(source, headers["content-encoding"] === "gzip", maxBytes ?? DEFAULT_MAX_BYTES, (body) => {
    done(Buffer.isBuffer(body) ? { code: statusCode, body, retryAfterMs, warning: headers.warning } : body);
  });
}

/** Reads and decompresses a reply, holding no more than `maxBytes` of either form. */
function readBody(
  response: Readable,
  isGzip: boolean,
  maxBytes: number,
  done: (body: Buffer | NoReply) => void,
): void {
  const chunks: Buffer[] = [];
  let size = 0;
  response.on("data", (chunk: Buffer) => {
    size += chunk.length;
    if (size > maxBytes) done(tooLarge(maxBytes));
    else chunks.push(chunk);
  });
  response.on("error", () => done(CUT_SHORT));
  response.on("end", () => {
    if (size > maxBytes) return;
    const body = Buffer.concat(chunks.splice(0), size);
    if (isGzip) inflate(body, maxBytes, done);
    else done(body);
  });
}

function inflate(compressed: Buffer, maxBytes: number, done: (body: Buffer | NoReply) => void): void {
  // gzip ends with the plain size. A buffer that fits makes it one trip to the thread pool, with no copy.
  const claimed = compressed.length < 4 ? 0 : compressed.readUInt32LE(compressed.length - 4);
  const chunkSize = claimed < maxBytes ? Math.max(claimed + 1, constants.Z_MIN_CHUNK) : MIB;
  gunzip(compressed, { chunkSize, maxOutputLength: maxBytes }, (error, plain) => {
    if (error === null) done(plain);
    else done(errorCode(error) === "ERR_BUFFER_TOO_LARGE" ? tooLarge(maxBytes) : CUT_SHORT);
  });
}

function tooLarge(maxBytes: number): NoReply {
  return { cause: "too-large", why: `the reply is larger than ${maxBytes / MIB} MiB` };
}
