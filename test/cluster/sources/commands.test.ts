import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { sendJson, startForge } from "../../support/forges.ts";
import { gitRepository } from "../../support/git.ts";
import { fault, ownerRef, tempDir, uniqueName, useCluster } from "../../support/index.ts";
import { serveOnLoopback } from "../../support/loopback.ts";
import { DRY_RUN, isDeleted, previewsIn, SWEEP } from "./stage.ts";

const cluster = useCluster();
const branchesOf = (url) => ({ command: ["kgc", "adapter", "git", url], anchor: "main" });
const markOf = async (preview) => (await cluster.get(preview)).metadata.annotations?.["kgc/orphaned-since"];
const survives = async (preview) => !(await isDeleted(cluster, preview));

/** An adapter that answers from a file. `list` is added to its listing. */
function storeOf(items, { list = {}, delayMs = 0 } = {}) {
  const folder = tempDir();
  const [script, data, calls] = ["store.cjs", "data.json", "calls"].map((name) => join(folder, name));
  writeFileSync(data, JSON.stringify([{ id: "root" }, ...items]));
  writeFileSync(
    script,
    `const fs = require("fs"), items = require(${JSON.stringify(data)}), verb = process.argv[2];
     const { id } = JSON.parse(fs.readFileSync(0, "utf8"));
     fs.appendFileSync(${JSON.stringify(calls)}, verb + " " + (id ?? "") + "\\n");
     const reply = { list: { items, ...${JSON.stringify(list)} }, get: { item: items.find((each) => each.id === id) ?? null }, delete: { result: "deleted" } };
     setTimeout(() => console.log(JSON.stringify(reply[verb])), ${delayMs});`,
  );
  const calledWith = () => readFileSync(calls, "utf8").trim().split("\n");
  return { source: { command: [process.execPath, script], anchor: "root" }, calledWith };
}

const LONG = "feature/checkout-redesign-with-saved-cards-and-wallets-for-returning-customers";

describe("doubts and credentials", () => {
  test.each([
    ["cut, with a hash", LONG, "feature-checkout-redesign-with-saved-car-3f9a1c2e"],
    [
      "cut to a full label, with a hash",
      LONG,
      "feature-checkout-redesign-with-saved-cards-and-wallets-3f9a1c2e",
    ],
    ["cut at a dot", "release/1.2", "release-1"],
    [
      "cut after its dashes were collapsed",
      "feature/SHOP-12_-_checkout-redesign-with-saved-cards-and-wallets-for-all",
      "feature-shop-12-checkout-redesign-with-saved-cards-and-wallets",
    ],
  ])("by slug, a label that is %s keeps a live branch's preview, as by name", async (_, branch, label) => {
    const [source, previews] = [
      branchesOf(gitRepository(["main", branch]).path),
      previewsIn(cluster, "label"),
    ];
    const preview = await previews.add(label);
    const byName = await cluster.kgc(DRY_RUN, { config: previews.config(source) });
    expect(byName.finding(preview).decision).toBe("unknown");

    const owner = { source: "store", labels: { slug: { label: previews.key } } };
    await cluster.kgc(SWEEP, { config: previews.config(source, { owner }) });

    expect(await survives(preview), "the preview survives").toBe(true);
  });

  test.each([
    ["release-1.2", "release/1.2"],
    ["dependabot-npm_and_yarn-zod-4.1.0", "dependabot/npm_and_yarn/zod-4.1.0"],
    ["feature-checkout-redesign-with-saved-cards-and-wal", LONG],
    ["42/merge", "feature/login"],
  ])("the annotation %s keeps the preview of the live %s", async (name, branch) => {
    const previews = previewsIn(cluster, "annotation");
    const preview = await previews.add(name);

    await cluster.kgc(SWEEP, { config: previews.config(branchesOf(gitRepository(["main", branch]).path)) });

    expect(await survives(preview), "the preview survives").toBe(true);
  });

  test.each(["label", "annotation"] as const)(
    "a branch that is pushed again after the plan keeps the preview whose %s is its slug",
    async (map) => {
      const [repository, previews, proxy] = [
        gitRepository(),
        previewsIn(cluster, map),
        await cluster.proxy(),
      ];
      const preview = await previews.add("fix-cafe");
      const push = () => repository.addBranch("fix/cafe");
      proxy.on(`/namespaces/${preview.metadata.name}/secrets`, fault.before(push), { times: 1 });

      await proxy.kgc(SWEEP, { config: previews.config(branchesOf(repository.path)) });

      expect(await survives(preview), "the preview survives").toBe(true);
    },
  );

  test("a listing whose items all lack labels proves no owner by labels gone", async () => {
    const previews = previewsIn(cluster, "label");
    const preview = await previews.add("acme");
    const { source } = storeOf([{ id: "1", tags: { tenant: "acme" } }]);
    const owner = { source: "store", labels: { tenant: { label: previews.key } } };

    await cluster.kgc(SWEEP, { config: previews.config(source, { owner }) });

    expect(await survives(preview), "the preview survives").toBe(true);
  });

  test.each(["false", 0])('a listing with "complete": %j proves nothing', async (complete) => {
    const previews = previewsIn(cluster, "label");
    const preview = await previews.add("acme");
    const { source } = storeOf([{ id: "1", labels: { tenant: "other" } }], { list: { complete } });
    const owner = { source: "store", labels: { tenant: { label: previews.key } } };

    await cluster.kgc(SWEEP, { config: previews.config(source, { owner }) });

    expect(await survives(preview), "the preview survives").toBe(true);
  });

  test.each([
    ["releasedIf", "!has(owner.active)", undefined],
    ["keepIf", "owner.labels.state == 'closed'", "owner != null && has(owner.pinned)"],
  ])("a %s that reads a field which no item can have is refused", async (_, releasedIf, keepIf) => {
    const previews = previewsIn(cluster, "annotation");
    const preview = await previews.add("1");
    const { source } = storeOf([{ id: "1", active: true, pinned: true, labels: { state: "closed" } }]);
    const owner = { source: "store", name: { annotation: previews.key }, releasedIf };

    const result = await cluster.kgc(SWEEP, { config: previews.config(source, { owner, keepIf }) });

    expect([result.exitCode, result.stderr]).toEqual([
      2,
      expect.stringContaining("only id, createdAt and labels"),
    ]);
    expect(await survives(preview)).toBe(true);
  });

  test.each([
    ["a comma is missing", (url) => ["kgc", "adapter", `git ${url}`]],
    ["the word git is missing", (url) => ["kgc", "adapter", url]],
    ["the word adapter is missing", (url) => ["kgc", "git", url]],
    ["it is one string", (url) => [`kgc adapter git ${url}`]],
  ])("a URL's password stays out of the report where in the command %s", async (_, commandOf) => {
    const server = await serveOnLoopback((_, response) => response.writeHead(500).end());
    onTestFinished(server.stop);
    const url = `${server.url.replace("//", "//ci:hunter2secret@")}/shop.git`;
    const previews = previewsIn(cluster, "annotation");
    await previews.add("gone");

    const result = await cluster.kgc(DRY_RUN, {
      config: previews.config({ command: commandOf(url), anchor: "main" }),
    });

    expect(
      (result.stdout + result.stderr).split("\n").filter((line) => line.includes("hunter2secret")),
    ).toEqual([]);
  });

  test.each([
    ["holds a slash", "http://ci:hunter2secret/x@127.0.0.1:9/shop.git"],
    ["is in the query", "http://127.0.0.1:9/shop.git?private_token=hunter2secret"],
  ])("another adapter's stderr shows no password that %s", async (_, url) => {
    const command = ["sh", "-c", 'echo "cannot reach $0" >&2; exit 1', url];
    const config = previewsIn(cluster, "annotation").config({ command, anchor: "main" });

    const { stdout, stderr } = await cluster.kgc(DRY_RUN, { config });

    expect((stdout + stderr).includes("hunter2secret")).toBe(false);
  });

  test("one forge's token is not sent to another forge", async () => {
    const [own, other] = [
      await startForge("github", { token: "token-of-the-first" }),
      await startForge("github"),
    ];
    onTestFinished(own.stop);
    onTestFinished(other.stop);
    const sourceOf = (forge) => ({ command: ["kgc", ...forge.args], anchor: "repository-1296" });
    const previews = previewsIn(cluster, "label");
    const config = previews.config(sourceOf(own));
    const second = { ...config.rules[0], id: "second", owner: { ...config.rules[0].owner, source: "other" } };

    const { stderr } = await cluster.kgc(DRY_RUN, {
      config: {
        ...config,
        sources: { ...config.sources, other: sourceOf(other) },
        rules: [...config.rules, second],
      },
      env: own.env,
    });

    expect(stderr).toContain("both would be sent GITHUB_TOKEN");
    expect(other.requests).toEqual([]);
  });

  describe("a marked preview's request is reopened", () => {
    async function scene() {
      const forge = await startForge("github");
      onTestFinished(forge.stop);
      const previews = previewsIn(cluster, "label");
      const preview = await previews.add(7);
      forge.set(7, "closed");
      const source = { command: ["kgc", ...forge.args], anchor: "repository-1296" };
      const sweep = (grace) => cluster.kgc(SWEEP, { config: previews.config(source, { grace }) });
      await sweep("1h");
      expect(await markOf(preview)).toBeDefined();
      await cluster.patch(preview, {
        metadata: { annotations: { "kgc/orphaned-since": "2020-01-01T00:00:00Z" } },
      });
      return { forge, preview, sweep };
    }

    test("the mark comes off if the check before the DELETE sees it open, and the forge then fails", async () => {
      const { forge, preview, sweep } = await scene();
      let reads = 0;
      forge.on(/\/7$/, (response) =>
        ++reads > 2
          ? response.writeHead(502).end()
          : sendJson(response, 200, forge.describe(7, reads === 1 ? "closed" : "open")),
      );

      expect((await sweep("1h")).finding(preview).outcome).toBe("skipped");

      expect(await markOf(preview)).toBeUndefined();
    });
  });

  test("a deletion lists the items again, and asks for the owner and then the anchor", async () => {
    const previews = previewsIn(cluster, "label");
    const preview = await previews.add("7");
    const { source, calledWith } = storeOf([]);

    await cluster.kgc(SWEEP, { config: previews.config(source) });

    expect(await survives(preview)).toBe(false);
    const calls = calledWith();
    expect(calls.slice(-2)).toEqual(["get 7", "get root"]);
    expect(calls.filter((call) => call !== "get root")).toEqual(["list ", "get 7", "list ", "get 7"]);
  });
});

describe("with the other keys of a rule", () => {
  const configMap = async (namespace, metadata) =>
    cluster.create({
      apiVersion: "v1",
      kind: "ConfigMap",
      metadata: { name: uniqueName("map"), namespace, ...metadata },
    });

  test("a descendant whose item lives holds the deletion", async () => {
    const previews = previewsIn(cluster, "annotation");
    const parent = await configMap("default", { annotations: { [previews.key]: "gone" } });
    await configMap("default", {
      annotations: { [previews.key]: "live" },
      ownerReferences: [ownerRef(parent)],
    });
    const dependents = { kinds: ["ConfigMap"], hasAnnotation: previews.key };

    const result = await cluster.kgc(SWEEP, {
      config: previews.config(storeOf([{ id: "live" }]).source, { dependents }),
    });

    expect(result.finding(parent).decision).not.toBe("delete");
  });

  test("under each, one live or doubtful item keeps the preview", async () => {
    const previews = previewsIn(cluster, "annotation");
    const all = await Promise.all(["a,live", "a,LIVE", "a, live", "a,", "a,b"].map(previews.add));
    const each = { cel: `object.metadata.annotations['${previews.key}'].split(',')` };
    const owner = { source: "store", each, name: { cel: "item" } };

    const result = await cluster.kgc(SWEEP, {
      config: previews.config(storeOf([{ id: "live" }]).source, { owner }),
    });

    expect(all.map((one) => result.finding(one)?.decision)).toEqual([
      undefined,
      "unknown",
      "unknown",
      "unknown",
      "delete",
    ]);
  });

  test("releasedIf and keepIf read an item's labels", async () => {
    const previews = previewsIn(cluster, "annotation");
    const all = await Promise.all(["1", "2", "3", "4"].map(previews.add));
    const { source } = storeOf([
      { id: "1", labels: { state: "open" } },
      { id: "2", labels: { state: "closed", pinned: "yes" } },
      { id: "3" },
      { id: "4", labels: { state: "closed" } },
    ]);
    const owner = {
      source: "store",
      name: { annotation: previews.key },
      releasedIf: "owner.labels.state == 'closed'",
    };

    await cluster.kgc(SWEEP, {
      config: previews.config(source, { owner, keepIf: "owner != null && has(owner.labels.pinned)" }),
    });

    expect(await Promise.all(all.map(survives))).toEqual([true, true, true, false]);
  });

  test("an external dependent goes only with its branch", async () => {
    const of = (id, branch) => ({ id, labels: { branch } });
    const items = storeOf([of("x", "fix/cafe"), of("y", "Fix_Cafe"), of("z", "gone"), of("gone", "gone")]);
    const rule = {
      id: "databases",
      action: "delete",
      minAge: "0s",
      dependents: { external: { command: items.source.command } },
      owner: { source: "store", name: { label: "branch" } },
    };
    const store = branchesOf(gitRepository(["main", "fix/cafe"]).path);

    await cluster.kgc(SWEEP, { config: { only: ["databases"], sources: { store }, rules: [rule] } });

    expect(
      items
        .calledWith()
        .filter((call) => call.startsWith("delete"))
        .sort(),
    ).toEqual(["delete gone", "delete z"]);
  });

  test("a source that is down keeps what another rule would delete", async () => {
    const previews = previewsIn(cluster, "annotation");
    const preview = await previews.add("live");
    const config = previews.config({ command: ["false"], anchor: "root" });
    const other = {
      ...config.rules[0],
      id: "other",
      owner: { kind: "Namespace", name: { annotation: previews.key } },
    };

    await cluster.kgc(SWEEP, { config: { ...config, only: ["other"], rules: [...config.rules, other] } });

    expect(await survives(preview)).toBe(true);
  });

  test.each([
    "command: kgc adapter git URL",
    "command: [kgc, adapter, git, URL",
    'command: [kgc, adapter, git, "URL]',
    "command: [kgc, adapter, git, { url: URL }]",
    "url: URL",
    "command: [kgc, adapter, git, URL]\n    command: [x]",
  ])("a config error quotes no password: %j", async (line) => {
    const url = "http://ci:hunter2secret@127.0.0.1:9/shop.git";
    const config = `version: 1\nsources:\n  store:\n    ${line.replace("URL", url)}\n`;

    const { exitCode, stdout, stderr } = await cluster.kgc("rules check", { config });

    expect(exitCode).toBe(2);
    expect(stdout + stderr).not.toContain("hunter2secret");
  });
});

test.each([
  ["label", "origin-feature-login", "name"],
  ["label", "refs-heads-feature-login", "slug"],
  ["label", "42-merge", "name"],
  ["annotation", "feature%2Flogin", "name"],
] as const)("the %s %s, by %s, keeps the preview of the live feature/login", async (map, value, by) => {
  const previews = previewsIn(cluster, map);
  const preview = await previews.add(value);
  const source = {
    command: ["kgc", "adapter", "git", gitRepository(["main", "feature/login"]).path],
    anchor: "main",
  };
  const more = by === "slug" ? { owner: { source: "store", labels: { slug: { label: previews.key } } } } : {};
  const result = await cluster.kgc(SWEEP, { config: previews.config(source, more) });
  expect(await isDeleted(cluster, preview), result.finding(preview)?.message).toBe(false);
});

function commandOf(body, ...args) {
  const script = join(tempDir(), "store.cjs");
  writeFileSync(script, `const fs = require("fs"), verb = process.argv.at(-1); ${body}`);
  return { command: [process.execPath, script, ...args], anchor: "root" };
}

test.each([1, 2])("a store whose listing number %i lacks the anchor is believed no more", async (nth) => {
  const previews = previewsIn(cluster, "annotation");
  const both = [await previews.add("one"), await previews.add("two")];
  const source = commandOf(`
    const { id } = JSON.parse(fs.readFileSync(0, "utf8")), log = __filename + ".log";
    if (verb === "list") fs.appendFileSync(log, "x");
    const isEmptied = verb === "list" && fs.readFileSync(log).length === ${nth};
    const reply = verb === "list" ? { items: isEmptied ? [] : [{ id: "root" }] } : { item: id === "root" ? { id } : null };
    console.log(JSON.stringify(reply));`);
  const result = await cluster.kgc(`${SWEEP} --concurrency 1`, { config: previews.config(source) });
  expect(result.report, result.stderr).toBeDefined();
  expect(await Promise.all(both.map((each) => isDeleted(cluster, each)))).toEqual([false, false]);
});

describe("a token in a command's URL is hidden", () => {
  const TOKEN = "made0up0token0123456789abcdefghij";
  const url = `http://127.0.0.1:1/items?token=${TOKEN}`;

  test.each([
    ["as it is", url, 0],
    ["where the URL is quoted in a script", `fetch '${url}'; true`, 0],
    ["where stderr is cut inside it", url, 1000 - TOKEN.length + 1],
  ])("%s", async (_, word, padding) => {
    const previews = previewsIn(cluster, "annotation");
    await previews.add("one");
    const text = JSON.stringify(`failed: ${url} ${"x".repeat(padding)}`);
    const source = commandOf(`fs.writeSync(2, ${text}); process.exit(1);`, word);
    const { stdout, stderr } = await cluster.kgc(DRY_RUN, { config: previews.config(source) });
    expect((stdout + stderr).includes(TOKEN.slice(4)), "the token is in the output").toBe(false);
  });
});
