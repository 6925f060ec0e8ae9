import { createReadStream } from "node:fs";
import { readdir, realpath, stat } from "node:fs/promises";
import { join, posix } from "node:path";
import { MAX_BYTES, MAX_FILES, tooLarge, tooManyFiles } from "./limits.ts";
import { isHidden, mayHoldObjects, type Member } from "./member.ts";

/** Every file below a folder. A folder past a limit is refused before any file is read. */
export async function folderMembers(root: string): Promise<Member[]> {
  const members: Member[] = [];
  const visited = new Set<string>();
  let size = 0;
  const visit = async (path: string): Promise<void> => {
    const name = join(root, path);
    // A dangling link fails again when it is opened, if its name makes it matter.
    const stats = await stat(name).catch(() => undefined);
    if (stats?.isDirectory() === true) {
      const real = await realpath(name);
      if (visited.has(real)) return;
      visited.add(real);
      for (const child of (await readdir(name)).sort()) {
        if (!isHidden(child)) await visit(posix.join(path, child));
      }
      return;
    }
    const isRead = mayHoldObjects(path) && stats?.isFile() !== false;
    const open = isRead ? () => createReadStream(name) : undefined;
    if (members.push({ name, path, modifiedAt: stats?.mtimeMs, open }) > MAX_FILES) throw tooManyFiles(root);
    if (isRead && (size += stats?.size ?? 0) > MAX_BYTES) throw tooLarge(root);
  };
  await visit("");
  return members;
}
