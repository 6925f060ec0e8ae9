import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { quote, secretsIn } from "../../../src/model/secrets.ts";
import { answerGit, gitRepository } from "../../support/git.ts";
import { kgc, tempDir, tempFile } from "../../support/index.ts";
import { serveOnLoopback } from "../../support/loopback.ts";
import { ask, errorOf, idsOf, replyOf } from "./ask.ts";

const SECRET = "s3cr3t";
const repository = gitRepository(["main", "new"]);
const on = (url: string): string[] => ["adapter", "git", url];
const withConfig = (text: string) => ({ env: { GIT_CONFIG_GLOBAL: tempFile("gitconfig", text) } });

/** It repeats wrong credentials in its refusal, which git prints. */
async function privateServer(): Promise<string> {
  const { url } = await serveOnLoopback((request, response) => {
    const given = request.headers.authorization?.slice("Basic ".length);
    if (given === undefined) response.writeHead(401, { "www-authenticate": "Basic" }).end();
    else if (atob(given) === `ci:${SECRET}`) void answerGit(repository, request, response);
    else
      response.writeHead(403, { "content-type": "text/plain" }).end(`${given} ${atob(given)} ${request.url}`);
  });
  return `${url}/shop.git`;
}

describe.each([0, 2])("over HTTP, in protocol version %i", (version) => {
  const options = withConfig(`[protocol]\nversion = ${version}`);

  it("reads the branches, also of an empty repository", async () => {
    const empty = gitRepository([]);
    const { url } = await serveOnLoopback((request, response) => {
      void answerGit(request.url?.startsWith("/empty") ? empty : repository, request, response);
    });
    expect(await idsOf(ask(on(`${url}/shop`), undefined, options))).toEqual(["main", "new"]);
    expect(await replyOf(ask(on(`${url}/shop`), "old", options))).toEqual({ item: null });
    expect(await idsOf(ask(on(`${url}/empty`), undefined, options))).toEqual([]);
  });

  it("fails on a reply that ends between two branches", async () => {
    const { url } = await serveOnLoopback((request, response) => {
      void answerGit(repository, request, response, (reply) =>
        reply.replace(/(?<=refs\/heads\/main\n).*/s, ""),
      );
    });
    expect(await errorOf(ask(on(url), "new", options))).toContain("git could not read");
  });

  it.each([
    ["an empty page", ""],
    ["a login page", "<html>Sign in</html>"],
    ["a static list of refs", `${repository.commit}\trefs/heads/main\n`],
  ])("fails on %s", async (_, body) => {
    const { url } = await serveOnLoopback((_request, response) => response.end(body));
    expect(await errorOf(ask(on(url), "new", options))).toMatch(/smart protocol|is this a git repository/);
  });
});

it("follows no redirect, even where the user's config does", async () => {
  const seen: unknown[] = [];
  const other = await serveOnLoopback((request, response) => {
    seen.push(request.headers);
    void answerGit(repository, request, response);
  });
  const { url } = await serveOnLoopback((request, response) => {
    response.writeHead(302, { location: other.url + request.url }).end();
  });
  const config = `[http]\nextraHeader = X-Token: ${SECRET}\n[http "${url}/shop"]\nfollowRedirects = true`;
  expect(await errorOf(ask(on(`${url}/shop`), "old", withConfig(config)))).toContain("follows no redirect");
  expect(seen).toEqual([]);
});

describe("credentials", () => {
  const traces = {
    GIT_TRACE: "1",
    GIT_TRACE_CURL: "1",
    GIT_CURL_VERBOSE: "1",
    GIT_TRACE2: "1",
    GIT_TRACE_REDACT: "0",
  };

  it("come from the URL or from the user's helper", async () => {
    const url = await privateServer();
    expect(await idsOf(ask(on(url.replace("//", `//ci:${SECRET}@`)), undefined, { env: traces }))).toEqual([
      "main",
      "new",
    ]);
    const helper = tempFile("helper", `#!/bin/sh\necho username=ci\necho password=${SECRET}\n`);
    expect(await idsOf(ask(on(url), undefined, withConfig(`[credential]\nhelper = ${helper}`)))).toEqual([
      "main",
      "new",
    ]);
  });

  it("are never asked for, on a terminal or through askpass", async () => {
    const asked = join(tempDir(), "asked");
    const askpass = tempFile("askpass", `#!/bin/sh\ntouch ${asked}\n`);
    const env = {
      ...withConfig(`[core]\naskPass = ${askpass}`).env,
      GIT_ASKPASS: askpass,
      SSH_ASKPASS: askpass,
      GIT_TERMINAL_PROMPT: "1",
    };
    const { exitCode, stdout } = await kgc([...on(await privateServer()), "list"], { env, terminal: true });
    expect([exitCode, existsSync(asked)]).toEqual([1, false]);
    expect(stdout).toContain("never prompts");
  });

  it.each([
    [`bot:${SECRET}@`, ""],
    [`${SECRET}@`, ""],
    [`${SECRET}:x-oauth-basic@`, ""],
    ["bot:%733cr3t%2Fmore@", ""],
    ["%733cr3t@", ""],
    ["bot:x@", `?private_token=${SECRET}`],
    ["", `?private_token=${SECRET}`],
  ])("in a URL with %j and %j stay out of the error", async (userInfo, query) => {
    const url = (await privateServer()).replace("//", `//${userInfo}`) + query;
    const env = { ...traces, ...withConfig("[trace2]\nnormalTarget = 2\neventTarget = 2").env };
    const error = await errorOf(ask(on(url), "main", { env }));
    expect(error).toContain("git could not read");
    expect(error).not.toContain("3cr3t");
    expect(error).not.toContain(btoa(decodeURIComponent(userInfo.slice(0, -1))).slice(0, 8) || SECRET);
  });

  it("are hidden piece by piece, since git splits a malformed URL its own way", () => {
    const secrets = secretsIn("https://bot:first/sec@ond#third@127.0.0.1/shop.git");
    expect(quote("fatal: no port 'first' in git's URL bot:first/sec@ond", secrets)).toBe(
      "fatal: no port '***' in git's URL ***:***/***@***",
    );
  });

  it("that insteadOf adds stay out of the error", async () => {
    const url = (await privateServer()).replace("//", `//${SECRET}@`);
    const error = await errorOf(ask(on("shop"), "main", withConfig(`[url "${url}"]\ninsteadOf = shop`)));
    expect(error).toContain("127.0.0.1");
    expect(error).not.toContain(SECRET);
  });

  it.each(["git list URL", "git --url=URL list", "URL list", "git URL", "git URL list URL", "git -URL list"])(
    "stay out of the usage error for %s",
    async (line) => {
      const error = await errorOf(
        kgc(`adapter ${line.replaceAll("URL", `http://ci:${SECRET}@127.0.0.1/shop`)}`),
      );
      expect(error).toMatch(/^kgc: /);
      expect(error).not.toContain(SECRET);
    },
  );
});

it("uses the user's ssh command, and tells ssh to ask nothing", async () => {
  const script = `#!/bin/sh\n[ "$SSH_ASKPASS_REQUIRE $SSH_ASKPASS" = "force false" ] && exec git upload-pack ${repository.path}\n`;
  const env = { GIT_SSH_COMMAND: tempFile("my-ssh", script), GIT_SSH_VARIANT: "simple" };
  expect(await idsOf(ask(on("git@127.0.0.1:shop.git"), undefined, { env }))).toEqual(["main", "new"]);
});
