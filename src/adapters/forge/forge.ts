import type * as z from "zod";

/** A pull or merge request, as the forge describes it. */
export interface ForgeRequest {
  readonly number: number;
  readonly state: string;
  readonly createdAt: string | undefined;
  /** The repository that the reply puts it in, spelled as `Forge.repository` is, if the reply says. */
  readonly repository: string | undefined;
}

/** One repository on a forge, and all that differs between the forges' APIs. */
export interface Forge {
  readonly repository: string;
  readonly noun: "pull request" | "merge request";
  readonly tokenVariable: string;
  /** Below the API's URL. */
  readonly repositoryPath: string;
  readonly requestsPath: string;
  /** Asks for the open requests, in the largest pages. */
  readonly listQuery: string;
  readonly request: z.ZodType<ForgeRequest>;
  readonly openStates: readonly string[];
  readonly closedStates: readonly string[];
}

/** Names with slashes between them. A level of `.` or `..` would lead to another URL. */
export function isRepositoryPath(text: string): boolean {
  return text.split("/").every((level) => /^[\w.-]+$/.test(level) && !/^\.\.?$/.test(level));
}
