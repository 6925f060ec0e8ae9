import { UsageError } from "../../model/errors.ts";
import type { ExternalItem } from "../../model/external.ts";
import { KEEP } from "../../model/marks.ts";
import { compareText } from "../../model/text.ts";
import type { Adapter } from "../protocol.ts";
import { BlobStore } from "./blob-store.ts";
import { foldersAbove, isKeepFile } from "./keep-file.ts";
import { labelsOf, parseLayout } from "./layout.ts";

export interface RcloneOptions {
  readonly location: string;
  readonly layout: string;
  readonly env: NodeJS.ProcessEnv;
}

/** Each prefix that fits the layout and holds a blob is an item, as old as its newest blob. */
export function rcloneAdapter(options: RcloneOptions): Adapter {
  if (/(^|:)[/.]*$/.test(options.location)) {
    throw new UsageError("name the bucket or folder that holds the items, like s3:bucket/path or /srv/data.");
  }
  const layout = parseLayout(options.layout);
  const store = new BlobStore(options.location, options.env);

  async function itemsUnder(prefix?: string): Promise<ExternalItem[]> {
    const newest = new Map<string, number>();
    const keptFolders = new Set<string>();
    await store.forEach(prefix, ({ path, modifiedAt }) => {
      const levels = path.split("/");
      // Its time is left out, since a plan knows an item by its time.
      if (isKeepFile(path)) keptFolders.add(levels.slice(0, -1).slice(0, layout.length).join("/"));
      if (isKeepFile(path) || levels.length <= layout.length) return;
      const id = levels.slice(0, layout.length).join("/");
      // One blob without a time makes this NaN, and so leaves the item without an age.
      newest.set(id, Math.max(newest.get(id) ?? 0, modifiedAt));
    });
    return [...newest]
      .sort(([a], [b]) => compareText(a, b))
      .flatMap(([id, time]) => {
        const ofLayout = labelsOf(layout, id);
        if (ofLayout === undefined) return [];
        const isKept = [...foldersAbove(id), id].some((folder) => keptFolders.has(folder));
        const labels = isKept ? { ...ofLayout, [KEEP]: "true" } : ofLayout;
        return [{ id, labels, ...(time > 0 ? { createdAt: new Date(time).toISOString() } : {}) }];
      });
  }

  function checked(id: string): string {
    if (labelsOf(layout, id)) return id;
    throw new UsageError(`the id ${JSON.stringify(id)} does not fit the layout ${options.layout}.`);
  }

  return {
    list: () => itemsUnder(),
    get: async (id) => (await itemsUnder(checked(id)))[0] ?? null,
    delete: async (id) => store.deleteUnder(checked(id)),
    keep: async (id) => store.keep(checked(id)),
  };
}
