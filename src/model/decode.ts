import { getBOMEncoding, TextDecoder } from "@exodus/bytes/encoding-lite.js";
import { UsageError } from "./errors.ts";

/** A file's text, from UTF-8 or UTF-16. Invalid bytes are refused: `legacyHookDecode` would change a name or a value. */
export function decodeText(bytes: Uint8Array, file: string): string {
  // Version 0.1 read UTF-16 without a BOM too, by YAML's rule: the first character is ASCII.
  const encoding =
    getBOMEncoding(bytes) ?? (bytes[0] === 0 ? "utf-16be" : bytes[1] === 0 ? "utf-16le" : "utf-8");
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw new UsageError(`${file} is not valid ${encoding.toUpperCase()} text. Save it as UTF-8.`);
  }
}
