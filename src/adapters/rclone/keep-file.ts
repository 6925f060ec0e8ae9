/** An empty blob of this name keeps all that is in its folder. Not every store has metadata to hold a label. */
const KEEP_FILE = ".kgc-keep";

export function isKeepFile(path: string): boolean {
  return path === KEEP_FILE || path.endsWith(`/${KEEP_FILE}`);
}

export function keepFileIn(folder: string): string {
  return folder === "" ? KEEP_FILE : `${folder}/${KEEP_FILE}`;
}

/** `a/b/c` gives the root, which is empty, `a` and `a/b`. */
export function foldersAbove(prefix: string): string[] {
  return prefix.split("/").map((_, depth, levels) => levels.slice(0, depth).join("/"));
}
