import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { startForge } from "../../support/forges.ts";
import { startGitea } from "../../support/gitea.ts";
import { useCluster, waitFor } from "../../support/index.ts";
import { lacks } from "../../support/programs.ts";
import { isDeleted, previewsIn, SWEEP } from "./stage.ts";

const cluster = useCluster();
const markOf = async (preview) => (await cluster.get(preview)).metadata.annotations?.["kgc/orphaned-since"];

describe.skipIf(lacks("gitea"))("on a real Gitea", () => {
  let gitea;
  beforeAll(async () => {
    gitea = await startGitea();
  });
  afterAll(() => gitea?.stop());

  async function scene() {
    const [repository, token, previews] = [
      await gitea.repository(),
      await gitea.token(),
      previewsIn(cluster, "label"),
    ];
    const numbers = [await repository.open(), await repository.open()];
    const [open, closed] = await Promise.all(numbers.map(previews.add));
    await repository.close(numbers[1]);
    const source = { command: ["kgc", ...repository.args], anchor: `repository-${repository.id}` };
    const sweep = (more = {}, value = token.value) =>
      cluster.kgc(SWEEP, { config: previews.config(source, more), env: { GITHUB_TOKEN: value } });
    return { repository, token, previews, open, closed, number: numbers[1], sweep };
  }

  test("closing a pull request removes its Namespace, and a number that was never one does not", async () => {
    const { previews, open, closed, sweep } = await scene();
    const stray = await previews.add(999);

    const result = await sweep();

    expect(result.finding(stray)).toMatchObject({
      decision: "unknown",
      message: expect.stringContaining("404"),
    });
    expect(await Promise.all([open, closed, stray].map((each) => isDeleted(cluster, each)))).toEqual([
      false,
      true,
      false,
    ]);
  });

  test("a revoked token removes none, and nor does a missing one", async () => {
    const { token, open, closed, sweep } = await scene();
    await token.revoke();

    for (const value of [token.value, ""]) {
      const result = await sweep({}, value);
      expect([open, closed].map((each) => result.finding(each).decision)).toEqual(["unknown", "unknown"]);
      expect(result.report.gaps).toMatchObject([{ what: "the source store" }]);
      expect(result.stdout + result.stderr).not.toContain(token.value);
    }
  });

  test("reopening clears the grace mark, and closing again starts a new period", async () => {
    const { repository, closed, number, sweep } = await scene();
    await sweep({ grace: "1h" });
    expect(await markOf(closed)).toBeDefined();

    await repository.reopen(number);
    await sweep({ grace: "1h" });
    expect(await markOf(closed)).toBeUndefined();

    await repository.close(number);
    expect((await sweep({ grace: "1s" })).finding(closed).reason).toBe("grace");
    await waitFor("the end of the grace period", () =>
      sweep({ grace: "1s" }).then(() => isDeleted(cluster, closed)),
    );
  });
});

describe.each(["github", "gitlab"] as const)("on a stand-in for %s", (name) => {
  async function scene() {
    const forge = await startForge(name, { token: "the-token-itself" });
    onTestFinished(forge.stop);
    const previews = previewsIn(cluster, "label");
    const all = await Promise.all([1, 2, 3].map(previews.add));
    (["open", "closed", "merged"] as const).forEach((state, at) => forge.set(at + 1, state));
    const source = { command: ["kgc", ...forge.args], anchor: `repository-${forge.repositoryId}` };
    async function sweep(more = {}) {
      const result = await cluster.kgc(SWEEP, {
        config: previews.config({ ...source, ...more }),
        env: forge.env,
      });
      expect(result.stdout + result.stderr).not.toContain("the-token-itself");
      return Object.assign(result, { decisions: all.map((each) => result.finding(each)?.decision) });
    }
    return { forge, sweep };
  }

  test("a closed and a merged request's Namespaces go", async () => {
    expect((await (await scene()).sweep()).decisions).toEqual([undefined, "delete", "delete"]);
  });

  test("a repository that was made again under its name removes none", async () => {
    const { forge, sweep } = await scene();
    forge.repositoryId++;
    expect((await sweep()).decisions).toEqual(["unknown", "unknown", "unknown"]);
  });

  test("a rate limit on one request removes only the other's", async () => {
    const { forge, sweep } = await scene();
    forge.on(/\/2$/, (response) => response.writeHead(429).end());
    expect((await sweep()).decisions).toEqual([undefined, "unknown", "delete"]);
  });

  test("without an anchor the report offers the repository's", async () => {
    const { report, decisions } = await (await scene()).sweep({ anchor: undefined });
    expect(decisions).toEqual([undefined, "report", "report"]);
    expect(report.warnings).toEqual([expect.stringContaining('add "anchor: repository-1296"')]);
  });
});
