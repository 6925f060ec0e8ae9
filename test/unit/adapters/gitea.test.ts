import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { type Gitea, GITEA_PAGE_SIZE, startGitea } from "../../support/gitea.ts";
import { lacks } from "../../support/programs.ts";
import { ask, errorOf, idsOf, replyOf } from "./ask.ts";

describe.skipIf(lacks("gitea"))("on a real Gitea", () => {
  let gitea: Gitea;
  beforeAll(async () => {
    gitea = await startGitea();
  });
  afterAll(() => gitea?.stop());

  async function open() {
    const [repository, token] = [await gitea.repository(), await gitea.token()];
    const run = (id?: string | number, value = token.value) =>
      ask(repository.args, id?.toString(), { env: { GITHUB_TOKEN: value } });
    return { repository, token, run };
  }

  it("a pull request is gone while it is closed, and once it is merged", async () => {
    const { repository, run } = await open();
    const number = await repository.open();
    const { item } = await replyOf(run(number));
    expect(item).toEqual({ id: String(number), createdAt: expect.stringMatching(/^\d{4}-/), labels: {} });
    expect(await replyOf(run())).toEqual({
      items: [{ id: `repository-${repository.id}`, labels: {} }, item],
      complete: false,
    });
    await repository.close(number);
    expect(await replyOf(run(number))).toEqual({ item: null });
    expect(await idsOf(run())).toEqual([`repository-${repository.id}`]);
    await repository.reopen(number);
    expect(await replyOf(run(number))).toEqual({ item });
    await repository.merge(number);
    expect(await replyOf(run(number))).toEqual({ item: null });
  });

  it("the listing goes past the server's cap on a page", async () => {
    const { repository, run } = await open();
    const ids = [`repository-${repository.id}`];
    while (ids.length <= GITEA_PAGE_SIZE + 1) ids.push(String(await repository.open()));
    expect((await idsOf(run())).sort()).toEqual(ids.sort());
  });

  it("an issue's number, and a missing, narrow or revoked token, prove nothing", async () => {
    const { repository, token, run } = await open();
    const number = await repository.open();
    await repository.close(number);
    const issue = await gitea.request("POST", `/repos/${repository.name}/issues`, {
      title: "Bug",
      closed: true,
    });
    expect(await errorOf(run(issue.number))).toContain("HTTP 404");
    expect(await errorOf(run(number, ""))).toContain("HTTP 404");
    expect(await errorOf(run(number, (await gitea.token(["read:user"])).value))).toContain("HTTP 403");
    await token.revoke();
    const error = await errorOf(run(number));
    expect(error).toContain("HTTP 401");
    expect(error).not.toContain(token.value);
  });

  it("a repository that was renamed, or made again under its name, is not the anchor", async () => {
    const { repository, run } = await open();
    const anchor = `repository-${repository.id}`;
    expect((await replyOf(run(anchor))).item.id).toBe(anchor);
    await gitea.request("PATCH", `/repos/${repository.name}`, { name: "renamed" });
    expect(await errorOf(run(anchor))).toContain("a redirect to");
    const again = await gitea.repository(repository.name.split("/")[1]);
    expect(await errorOf(run(anchor))).toContain(`is repository-${again.id}, not ${anchor}`);
  });

  it("git reads the branches with a token in the URL, and fails once that is revoked", async () => {
    const { repository, token } = await open();
    await repository.open("feature/login");
    const args = ["adapter", "git", repository.cloneUrl.replace("//", `//acme:${token.value}@`)];
    expect(await idsOf(ask(args))).toEqual(["feature/login", "main"]);
    await token.revoke();
    const error = await errorOf(ask(args, "old"));
    expect(error).toContain("Authentication failed");
    expect(error).not.toContain(token.value);
  });
});
