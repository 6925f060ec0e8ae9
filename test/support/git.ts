import { execaSync } from "execa";
import type { IncomingMessage, ServerResponse } from "node:http";
import { buffer } from "node:stream/consumers";
import { tempDir } from "./temp.ts";

/** Runs git, blind to the user's config, and returns its stdout. */
export function git(folder: string, ...args: string[]): string {
  const identity = ["-c", "user.name=kgc", "-c", "user.email=kgc@example.com"];
  return execaSync("git", [...identity, ...args], { cwd: folder, input: "", ...bareEnvironment() }).stdout;
}

function bareEnvironment(env: NodeJS.ProcessEnv = {}) {
  return { env: { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1", ...env }, extendEnv: false };
}

export interface GitRepository {
  /** A bare repository's folder, which is also its URL. */
  readonly path: string;
  /** The commit that every branch and tag points at. */
  readonly commit: string;
  addBranch(name: string): void;
  deleteBranch(name: string): void;
  addTag(name: string): void;
  deleteTag(name: string): void;
}

export function gitRepository(branches: readonly string[] = ["main"]): GitRepository {
  const path = tempDir();
  git(path, "init", "--bare", "--initial-branch=main");
  const commit = git(path, "commit-tree", git(path, "mktree"), "-m", "Start");
  const repository: GitRepository = {
    path,
    commit,
    addBranch: (name) => void git(path, "update-ref", `refs/heads/${name}`, commit),
    deleteBranch: (name) => void git(path, "update-ref", "-d", `refs/heads/${name}`),
    addTag: (name) => void git(path, "update-ref", `refs/tags/${name}`, commit),
    deleteTag: (name) => void git(path, "update-ref", "-d", `refs/tags/${name}`),
  };
  branches.forEach(repository.addBranch);
  return repository;
}

/** Answers a request of git's smart HTTP protocol with the real `git upload-pack`. `edit` may damage the reply. */
export async function answerGit(
  { path }: GitRepository,
  request: IncomingMessage,
  response: ServerResponse,
  edit = (reply: string): string => reply,
): Promise<void> {
  const isFirst = request.method === "GET";
  const { stdout } = execaSync(
    "git",
    ["upload-pack", "--stateless-rpc", ...(isFirst ? ["--advertise-refs"] : []), path],
    {
      input: await buffer(request),
      stripFinalNewline: false,
      ...bareEnvironment({ GIT_PROTOCOL: String(request.headers["git-protocol"] ?? "") }),
    },
  );
  response.setHeader("content-type", `application/x-git-upload-pack-${isFirst ? "advertisement" : "result"}`);
  response.end(edit((isFirst ? "001e# service=git-upload-pack\n0000" : "") + stdout));
}
