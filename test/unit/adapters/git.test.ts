import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { doubtAbout, slugOf } from "../../../src/adapters/git/names.ts";
import { git, gitRepository } from "../../support/git.ts";
import { kgc, tempDir, tempFile } from "../../support/index.ts";
import { ask, errorOf, idsOf, replyOf } from "./ask.ts";

const on = (url: string): string[] => ["adapter", "git", url];

it.each([
  ["Feature/JIRA_12", "feature-jira-12"],
  ["-a//b-", "a--b"],
  ["größe", "gr--e"],
  ["a😀b", "a-b"],
  ["İx", "i-x"],
  ["日本語", ""],
  [`${"a".repeat(62)}/b`, "a".repeat(62)],
  [`#${"a".repeat(70)}`, "a".repeat(62)],
])("slugs %j as GitLab does", (branch, slug) => {
  expect(slugOf(branch)).toBe(slug);
});

it.each([
  ...[
    "*",
    "a?",
    "a[b",
    "a..b",
    "a b",
    "a\n",
    "a\tb",
    "a\x7f",
    "a~1",
    "a^",
    "a:b",
    "a\\b",
    "a@{1}",
    "/a",
    "a/",
    "a//b",
  ],
  ...[
    ".a",
    "a/.b",
    "a.",
    "a.lock",
    "a.lock/b",
    "-a",
    "#a",
    "@",
    "a@b",
    "a./b",
    "a.locks",
    "a]",
    "a{b}",
    "é",
    "a\u00a0b",
  ],
])("doubts the name %j just if git refuses it", (id) => {
  let isLegal = true;
  try {
    git(tempDir(), "check-ref-format", `refs/heads/${id}`);
  } catch {
    isLegal = false;
  }
  expect(doubtAbout(id, [])).toBe(isLegal ? undefined : "git allows no branch of that name");
});

describe("a branch", () => {
  it("is an item with a slug and no time, until it is deleted", async () => {
    const repository = gitRepository(["main", "feature/Login"]);
    const item = { id: "feature/Login", labels: { slug: "feature-login" } };
    expect(await replyOf(ask(on(repository.path)))).toEqual({
      items: [item, { id: "main", labels: { slug: "main" } }],
    });
    expect(await replyOf(ask(on(repository.path), item.id))).toEqual({ item });
    repository.deleteBranch(item.id);
    expect(await replyOf(ask(on(repository.path), item.id))).toEqual({ item: null });
  });

  it("is matched by its whole name, and is never a tag", async () => {
    const repository = gitRepository(["feature/login"]);
    repository.addTag("v1");
    repository.addTag("refs/heads/x");
    expect(await idsOf(ask(on(repository.path)))).toEqual(["feature/login"]);
    for (const id of ["login", "feature", "v1", "x"]) {
      expect(await replyOf(ask(on(repository.path), id))).toEqual({ item: null });
    }
  });

  it.each(["--heads", "#12", "a\u2028b"])("named %j gets true answers", async (id) => {
    const repository = gitRepository(["main", id]);
    expect((await replyOf(ask(on(repository.path), id))).item.id).toBe(id);
    repository.deleteBranch(id);
    expect(await replyOf(ask(on(repository.path), id))).toEqual({ item: null });
  });

  it.each(["*", "main\n", "HEAD", "refs/pull/4/merge"])(
    "that %j can never name is not called gone",
    async (id) => {
      expect(await errorOf(ask(on(gitRepository().path), id))).toMatch(/no branch/);
    },
  );

  it.each(["refs/heads/fix/Café", "origin/fix/Café", "refs/remotes/origin/fix/Café"])(
    "is not called gone under the spelling %j while it lives",
    async (id) => {
      const repository = gitRepository(["main", "fix/Café"]);
      expect(await errorOf(ask(on(repository.path), id))).toContain('may mean the branch "fix/Café"');
      repository.deleteBranch("fix/Café");
      expect(await replyOf(ask(on(repository.path), id))).toEqual({ item: null });
    },
  );

  it("that is really named origin/main is found", async () => {
    const { path } = gitRepository(["main", "origin/main"]);
    expect((await replyOf(ask(on(path), "origin/main"))).item.id).toBe("origin/main");
  });

  it("whose name is not UTF-8 is listed once, and is not called gone", async () => {
    const { path, commit } = gitRepository();
    writeFileSync(
      join(path, "packed-refs"),
      `${commit} refs/heads/caf\xe8\n${commit} refs/heads/caf\xe9\n`,
      "latin1",
    );
    expect(await idsOf(ask(on(path)))).toEqual(["caf\ufffd", "main"]);
    expect(await errorOf(ask(on(path), "café"))).toContain("not UTF-8");
    expect(await replyOf(ask(on(path), "other"))).toEqual({ item: null });
  });

  it("whose file is damaged is still there", async () => {
    const { path } = gitRepository();
    writeFileSync(join(path, "refs/heads/damaged"), "");
    expect((await replyOf(ask(on(path), "damaged", { env: { GIT_REF_PARANOIA: "0" } }))).item.id).toBe(
      "damaged",
    );
  });
});

describe("a repository", () => {
  it("that is empty has no items, and one that is missing fails", async () => {
    expect(await replyOf(ask(on(gitRepository([]).path)))).toEqual({ items: [] });
    const missing = on(join(tempDir(), "none"));
    expect(await errorOf(ask(missing))).toContain("does not appear to be a git repository");
    expect(await errorOf(ask(missing, "main"))).toContain("does not appear to be a git repository");
  });

  it.each([[[]], [["--single-branch"]], [["--mirror"]]])(
    "that is a clone %j proves nothing",
    async (flags) => {
      const repository = gitRepository();
      const clone = tempDir();
      git(clone, "clone", ...flags, repository.path, ".");
      repository.addBranch("new");
      expect(await errorOf(ask(on(clone), "new"))).toContain("is a clone");
      expect(await errorOf(ask(on(`file://${clone}`)))).toContain("is a clone");
      expect(await idsOf(ask(on("origin"), undefined, { cwd: clone }))).toEqual(["main", "new"]);
    },
  );

  it("that was set up with clone --bare, as a server's is, is no copy", async () => {
    const server = tempDir();
    git(server, "clone", "--bare", gitRepository().path, ".");
    expect(await idsOf(ask(on(server)))).toEqual(["main"]);
  });

  it("that tracks branches without a remote proves nothing", async () => {
    const { path, commit } = gitRepository();
    git(path, "update-ref", "refs/remotes/origin/new", commit);
    expect(await errorOf(ask(on(path), "new"))).toContain("is a clone");
  });

  it("that is a bundle proves nothing", async () => {
    const bundle = join(tempDir(), "shop.bundle");
    git(gitRepository(["main", "new"]).path, "bundle", "create", bundle, "main");
    expect(await errorOf(ask(on(bundle), "new"))).toContain("smart protocol");
  });

  it("is not narrowed by GIT_NAMESPACE, or swapped by GIT_DIR", async () => {
    const { path } = gitRepository(["main", "new"]);
    expect(await errorOf(ask(on(path), "new", { env: { GIT_NAMESPACE: "a" } }))).toContain("GIT_NAMESPACE");
    const env = { GIT_DIR: gitRepository().path };
    expect(await idsOf(ask(on(path), undefined, { env }))).toEqual(["main", "new"]);
  });

  it.each(["", "--heads"])("is not named by %j", async (url) => {
    expect(await errorOf(ask(["adapter", "git", "--", url]))).toContain("name the repository");
  });
});

it("says how to get git when it is missing", async () => {
  expect(await errorOf(ask(on(gitRepository().path), undefined, { env: { PATH: tempDir() } }))).toContain(
    "git was not found. Install it",
  );
});

it.each([
  ["printf '%s\\trefs/heads/ma'", "cut short"],
  ["printf 'warning %s\\n'", "describes no ref"],
])("fails on a git that runs %s", async (print, cause) => {
  const folder = tempDir();
  tempFile("git", `#!/bin/sh\necho 'packet: git< 0000' >&2\n${print} ${"1".repeat(40)}\n`, folder);
  expect(await errorOf(ask(on("shop"), "main", { env: { PATH: folder } }))).toContain(cause);
});

it.each(["delete", "keep"])("refuses to %s a branch", async (verb) => {
  const { path } = gitRepository();
  expect(await errorOf(kgc([...on(path), verb], { input: '{"version":1,"id":"main"}' }))).toContain(
    "only reads",
  );
  expect(await idsOf(ask(on(path)))).toEqual(["main"]);
});
