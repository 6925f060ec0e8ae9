import * as z from "zod";
import { UsageError } from "../../model/errors.ts";
import { type Forge, isRepositoryPath } from "./forge.ts";

const pullRequest = z
  .object({
    number: z.int().positive(),
    state: z.string(),
    created_at: z.iso.datetime({ offset: true }).optional(),
    base: z.object({ repo: z.object({ full_name: z.string() }).nullish() }).nullish(),
  })
  .transform(({ number, state, created_at, base }) => ({
    number,
    state,
    createdAt: created_at,
    repository: base?.repo?.full_name,
  }));

/** GitHub, GitHub Enterprise and Gitea. */
export function github(repository: string): Forge {
  if (!isRepositoryPath(repository) || repository.split("/").length !== 2) {
    throw new UsageError("name the repository as OWNER/REPO. Another server than github.com goes in --api.");
  }
  return {
    repository,
    noun: "pull request",
    tokenVariable: "GITHUB_TOKEN",
    repositoryPath: `/repos/${repository}`,
    requestsPath: `/repos/${repository}/pulls`,
    // GitHub reads `per_page`, and Gitea `limit`.
    listQuery: "state=open&per_page=100&limit=100",
    request: pullRequest,
    openStates: ["open"],
    // A merged one is `closed` too.
    closedStates: ["closed"],
  };
}
