import { RunError, UsageError } from "../../model/errors.ts";
import type { ExternalItem } from "../../model/external.ts";
import { printable } from "../../model/text.ts";
import type { ReadOnlyAdapter } from "../protocol.ts";
import { readBranches } from "./branches.ts";
import { doubtAbout, slugOf } from "./names.ts";

export interface GitOptions {
  readonly url: string;
  readonly env: NodeJS.ProcessEnv;
}

/** Each branch is an item. It has no time, since git doesn't record when a branch was made. */
export function gitAdapter({ url, env }: GitOptions): ReadOnlyAdapter {
  if (url === "" || url.startsWith("-")) {
    throw new UsageError(
      "name the repository, like https://git.example.com/shop.git. Write a folder that begins with - as ./-name.",
    );
  }
  return {
    list: async () => (await readBranches(url, env)).map(itemOf),
    async get(id) {
      // git never sees the id: it would take it for a pattern, which `feature/login` matches for `login`.
      const branches = await readBranches(url, env);
      if (branches.includes(id)) return itemOf(id);
      const doubt = doubtAbout(id, branches);
      if (doubt === undefined) return null;
      throw new RunError(printable(`cannot tell whether "${id}" is gone: ${doubt}.`));
    },
  };
}

function itemOf(branch: string): ExternalItem {
  return { id: branch, labels: { slug: slugOf(branch) } };
}
