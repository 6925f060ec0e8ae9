import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { gitRepository } from "../../support/git.ts";
import { fault, tempDir, useCluster } from "../../support/index.ts";
import { serveOnLoopback } from "../../support/loopback.ts";
import { DRY_RUN, isDeleted, previewsIn, SWEEP } from "./stage.ts";

const cluster = useCluster();
const branchesOf = (url, more = {}) => ({ command: ["kgc", "adapter", "git", url], anchor: "main", ...more });

test("a deleted branch's Namespace goes, with a backup, and an open one's stays", async () => {
  const repository = gitRepository(["main", "feature/login", "fix/typo"]);
  const previews = previewsIn(cluster, "annotation");
  const [open, closed, tagged, part] = await Promise.all(
    ["feature/login", "fix/typo", "v1", "login"].map(previews.add),
  );
  repository.deleteBranch("fix/typo");
  repository.addTag("v1");

  // With the default --min-age, three absent owners need a settled one, and a branch has no time.
  const config = previews.config(branchesOf(repository.path), { minAge: "0s" });
  const result = await cluster.kgc(`sweep --yes -o json --backup-dir ${tempDir()}`, { config });

  expect(result.finding(closed)).toMatchObject({
    message: "its owner item fix/typo in the source store is gone",
    owners: [{ source: "store", kind: "External", name: "fix/typo", state: "absent" }],
  });
  expect(await Promise.all([open, closed, tagged, part].map((each) => isDeleted(cluster, each)))).toEqual([
    false,
    true,
    true,
    true,
  ]);
  expect(readdirSync(result.report.backup, { recursive: true }).join()).toContain(closed.metadata.name);
});

test.each([
  ["empty", () => gitRepository([]).path, "lacks its anchor"],
  ["missing", () => join(tempDir(), "none"), "does not appear to be a git repository"],
  ["without the anchor", () => gitRepository(["master"]).path, 'lacks its anchor "main"'],
])("a repository that is %s deletes nothing", async (_, url, cause) => {
  const previews = previewsIn(cluster, "annotation");
  const preview = await previews.add("feature/login");

  const result = await cluster.kgc(SWEEP, { config: previews.config(branchesOf(url())) });

  expect(result.finding(preview)).toMatchObject({ decision: "unknown", reason: "owner-unreadable" });
  expect(result.report.gaps).toEqual([
    { what: "the source store", why: expect.stringContaining(cause), rule: "previews" },
  ]);
});

test("without an anchor it reports, and offers one", async () => {
  const previews = previewsIn(cluster, "annotation");
  const preview = await previews.add("gone");

  const config = previews.config(branchesOf(gitRepository().path, { anchor: undefined }));

  const result = await cluster.kgc(SWEEP, { config });
  const explained = await cluster.kgc(`explain ns/${preview.metadata.name} --min-age 0 -o json`, { config });

  expect(JSON.parse(explained.stdout).wouldChange).toEqual([
    expect.stringContaining("would have to be pinned"),
  ]);
  expect(result.finding(preview)).toMatchObject({
    reason: "not-enforced",
    remedy: 'add "anchor: main" under sources.store',
  });
});

test.each([
  ["the branch is pushed again", (repository) => repository.addBranch("gone"), "skipped"],
  ["the repository is emptied", (repository) => repository.deleteBranch("main"), "waiting"],
])("nothing goes if %s after the plan", async (_, change, outcome) => {
  const [repository, previews, proxy] = [
    gitRepository(),
    previewsIn(cluster, "annotation"),
    await cluster.proxy(),
  ];
  const preview = await previews.add("gone");
  proxy.on(
    `/namespaces/${preview.metadata.name}/secrets`,
    fault.before(() => change(repository)),
    { times: 1 },
  );

  const result = await proxy.kgc(SWEEP, { config: previews.config(branchesOf(repository.path)) });

  expect(result.finding(preview).outcome).toBe(outcome);
  expect(proxy.writes()).toEqual([]);
});

test("a label finds its branch by slug, and another spelling of a live slug proves nothing", async () => {
  const repository = gitRepository(["main", "Feature/Login#3"]);
  const previews = previewsIn(cluster, "label");
  const all = await Promise.all(["feature-login-3", "feature_login_3", "feature-login-4"].map(previews.add));
  const run = async (key) => {
    const owner = { source: "store", labels: { [key]: { label: previews.key } } };
    const result = await cluster.kgc(DRY_RUN, {
      config: previews.config(branchesOf(repository.path), { owner }),
    });
    return all.map((each) => result.finding(each)?.decision);
  };

  expect(await run("slug")).toEqual([undefined, "unknown", "delete"]);
  expect(await run("branch")).toEqual(["unknown", "unknown", "unknown"]);
});

test.each([
  ["label", "fix-cafe"],
  ["label", "Fix_Cafe"],
  ["annotation", "fix-cafe"],
  ["annotation", "FIX/cafe"],
  ["annotation", "refs/heads/fix/Cafe"],
  ["annotation", "fix/Cafe\n"],
] as const)("the %s %j is not called gone while fix/Cafe lives", async (map, name) => {
  const previews = previewsIn(cluster, map);
  const preview = await previews.add(name);

  const result = await cluster.kgc(SWEEP, {
    config: previews.config(branchesOf(gitRepository(["main", "fix/Cafe"]).path)),
  });

  expect(result.finding(preview).decision).toBe("unknown");
});

test("a name with a leading dash, a star, a hash or two dots stays data", async () => {
  const trace = join(tempDir(), "ran");
  const repository = gitRepository(["main", "-live", "#7", "feature"]);
  const previews = previewsIn(cluster, "annotation");
  const names = ["-live", "#7", "-gone", "#8", "*", "feat*", "main..feature", `--upload-pack=touch ${trace}`];
  const all = await Promise.all(names.map(previews.add));

  const result = await cluster.kgc(SWEEP, { config: previews.config(branchesOf(repository.path)) });

  expect(all.map((each) => result.finding(each)?.decision)).toEqual([
    ...[undefined, undefined, "delete", "delete"],
    ...["unknown", "unknown", "unknown", "unknown"],
  ]);
  expect(existsSync(trace)).toBe(false);
});

test("a password in the URL reaches no output, also where another adapter prints it", async () => {
  const server = await serveOnLoopback((_, response) => response.writeHead(500).end());
  onTestFinished(server.stop);
  const url = `${server.url.replace("//", "//ci:hunter2secret@")}/shop.git`;
  const previews = previewsIn(cluster, "annotation");
  const { name } = (await previews.add("gone")).metadata;
  const echoing = { command: ["sh", "-c", 'echo "cannot reach $0" >&2; exit 1', url], anchor: "main" };

  for (const source of [branchesOf(url), echoing]) {
    for (const args of [SWEEP, "sweep --dry-run -o html", `explain namespace/${name}`, "graph -o json"]) {
      const { stdout, stderr } = await cluster.kgc(args, { config: previews.config(source) });
      expect(stdout).toContain("the source store");
      expect(stdout + stderr).not.toContain("hunter2secret");
    }
  }
});
