import type { ByteStream } from "./bytes.ts";

/** A file in a folder or an archive. */
export interface Member {
  /** For messages. */
  readonly name: string;
  /** Below the folder or in the archive, with forward slashes. */
  readonly path: string;
  readonly modifiedAt?: number | undefined;
  /** Left out where its name says that it holds no objects. */
  readonly open?: (() => ByteStream) | undefined;
}

export function mayHoldObjects(path: string): boolean {
  return /\.(ya?ml|json)(\.(gz|xz|zst|bz2))?$/i.test(path);
}

/** Such as `.git`, or the `._NAME` that macOS packs beside each file. */
export function isHidden(path: string): boolean {
  return path.split("/").some((part) => part.startsWith(".") && part !== "." && part !== "..");
}
