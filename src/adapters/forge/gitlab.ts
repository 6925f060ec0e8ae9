import * as z from "zod";
import { UsageError } from "../../model/errors.ts";
import { type Forge, isRepositoryPath } from "./forge.ts";

const mergeRequest = z.object({
  // The number that people see. `id` counts across all projects.
  iid: z.int().positive(),
  state: z.string(),
  created_at: z.iso.datetime({ offset: true }).optional(),
  project_id: z.int().optional(),
  references: z.object({ full: z.string() }).nullish(),
});

export function gitlab(project: string): Forge {
  const isId = /^[1-9]\d*$/.test(project);
  if (!isId && !(isRepositoryPath(project) && project.includes("/"))) {
    throw new UsageError(
      "name the project as GROUP/PROJECT, or by its numeric id. Another server than gitlab.com goes in --api.",
    );
  }
  const repositoryPath = `/projects/${encodeURIComponent(project)}`;
  return {
    repository: project,
    noun: "merge request",
    tokenVariable: "GITLAB_TOKEN",
    repositoryPath,
    requestsPath: `${repositoryPath}/merge_requests`,
    listQuery: "state=opened&per_page=100",
    request: mergeRequest.transform(({ iid, state, created_at, project_id, references }) => ({
      number: iid,
      state,
      createdAt: created_at,
      repository: isId ? project_id?.toString() : references?.full.replace(/!\d+$/, ""),
    })),
    // It is `locked` while a merge is under way, and opens again if that fails.
    openStates: ["opened", "locked"],
    closedStates: ["closed", "merged"],
  };
}
