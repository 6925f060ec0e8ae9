import { text as textOf } from "node:stream/consumers";
import { describe, expect, onTestFinished, test } from "vitest";
import { fault, freePort, kgc, tempDir, tempFile, useCluster } from "../../support/index.ts";
import { serveOnLoopback } from "../../support/loopback.ts";
import { leakyNamespace, orphanIn } from "../ship/orphans.ts";

const cluster = useCluster();
const SECRET = "T0/B0/s3cr3t-path";

async function webhook(answer = (response) => response.end("ok")) {
  const posts = [];
  const server = await serveOnLoopback(async (request, response) => {
    const { method, url, headers } = request;
    posts.push({ method, url, headers, body: JSON.parse(await textOf(request)) });
    answer(response);
  });
  onTestFinished(server.stop);
  return { posts, origin: server.url, url: `${server.url}/${SECRET}` };
}

const sweepOf = (namespace) => `sweep --yes --min-age 0 -n ${namespace}`;

test("a run that deleted sends one notification, with the cluster, what went, why and the undo; a quiet one sends none", async () => {
  const { namespace, orphan } = await leakyNamespace(cluster);
  const { posts, url } = await webhook();
  const command = `${sweepOf(namespace)} -o json --backup-dir ${tempDir()} --notify ${url}`;

  const { report, stdout, stderr, exitCode } = await cluster.kgc(command);
  expect(exitCode).toBe(0);
  expect(stdout + stderr).not.toContain("s3cr3t");
  expect(posts).toMatchObject([
    { method: "POST", url: `/${SECRET}`, headers: { "content-type": "application/json" } },
  ]);
  const { text, ...fields } = posts[0].body;
  expect(text).toContain(cluster.server);
  expect(text).toMatch(new RegExp(`Secret/${orphan.metadata.name} in ${namespace}: .* was not found`));
  expect(text).toContain(report.restoreCommand);
  expect(fields).toMatchObject({ cluster: report.cluster, exitCode: 0, summary: report.summary });

  await cluster.kgc(command);
  expect(posts).toHaveLength(1);
});

test("a run that marked says so, and the next one, which only waits, is quiet", async () => {
  const { namespace, orphan } = await leakyNamespace(cluster);
  const { posts, url } = await webhook();
  for (let run = 0; run < 2; run++) await cluster.kgc(`${sweepOf(namespace)} --grace 1h --notify ${url}`);
  expect(posts).toHaveLength(1);
  expect(posts[0].body.text).toMatch(new RegExp(`Marked.*\n.*\nSecret/${orphan.metadata.name}`));
});

test("a run that a limit refused says so", async () => {
  const { namespace } = await leakyNamespace(cluster);
  await orphanIn(cluster, namespace);
  const { posts, url } = await webhook();
  await cluster.kgc(`${sweepOf(namespace)} --max-deletes 1 --notify ${url}`);
  expect(posts).toMatchObject([
    { body: { exitCode: 4, text: expect.stringContaining("--max-deletes allows 1") } },
  ]);
});

test.each([
  ["a deletion is blocked", "DELETE", 1, "Failed: 1"],
  ["the cluster can't be read", /^GET \/apis?\b/, 1, "The sweep failed"],
])("a run says so when %s", async (_, match, exitCode, said) => {
  const { namespace } = await leakyNamespace(cluster);
  const { posts, url } = await webhook();
  const proxy = await cluster.proxy();
  proxy.on(match, fault.answer(403, "no"));
  await proxy.kgc(`${sweepOf(namespace)} --notify ${url}`);
  expect(posts).toMatchObject([{ body: { exitCode, text: expect.stringContaining(said) } }]);
  expect(posts[0].body.text).toContain(proxy.server);
});

test.each([
  ["finds the object gone", 0, 0],
  ["can't read it", Infinity, 1],
  ["can't read it at first", 1, 0],
])("a run that loses a DELETE's reply and then %s gives the undo", async (_, times, exitCode) => {
  const { namespace, orphan } = await leakyNamespace(cluster);
  const { posts, url } = await webhook();
  const proxy = await cluster.proxy();
  proxy.on("DELETE", fault.loseReply(), { times: 1 });
  const isLaterRead = ({ method }) => method === "GET" && proxy.writes().length > 0;
  proxy.on(isLaterRead, fault.answer(403, "no"), { times });
  const { report } = await proxy.kgc(
    `${sweepOf(namespace)} -o json --backup-dir ${tempDir()} --notify ${url}`,
  );

  expect(await cluster.exists(orphan)).toBe(false);
  expect(posts).toMatchObject([{ body: { exitCode } }]);
  for (const said of ["No deletion was confirmed", orphan.metadata.name, report.restoreCommand])
    expect(posts[0].body.text).toContain(said);
});

test("a run whose flags name a kind that the cluster lacks says so", async () => {
  const { posts, url } = await webhook();
  await cluster.kgc(`sweep --yes --kinds widgets --notify ${url}`);
  expect(posts).toMatchObject([{ body: { exitCode: 2, text: expect.stringContaining("widgets") } }]);
});

test.each(["--dry-run", "--dry-run=server", "--dry-run --max-deletes 0"])(
  "%s sends nothing",
  async (flags) => {
    const { namespace } = await leakyNamespace(cluster);
    const { posts, url } = await webhook();
    const { report } = await cluster.kgc(`${sweepOf(namespace)} ${flags} -o json --notify ${url}`);
    expect(report.summary.delete).toBe(1);
    expect(posts).toEqual([]);
  },
);

test("the flag wins over KGC_NOTIFY_URL, and that over the config", async () => {
  const { posts, origin } = await webhook();
  const config = { notify: `${origin}/config` };
  for (const [flags, variable] of [
    [`--notify ${origin}/flag`, `${origin}/variable`],
    ["", `${origin}/variable\n`],
    ["", ""],
  ]) {
    const { namespace } = await leakyNamespace(cluster);
    await cluster.kgc(`${sweepOf(namespace)} ${flags}`, { config, env: { KGC_NOTIFY_URL: variable } });
  }
  expect(posts.map(({ url }) => url)).toEqual(["/flag", "/variable", "/config"]);
});

describe("a webhook that is out of order", () => {
  const cases = {
    hangs: [() => undefined, "no answer within 10 s"],
    "answers 500": [(response) => response.writeHead(500).end(SECRET), "answered 500"],
    redirects: [(response) => response.writeHead(307, { location: `/${SECRET}` }).end(), "answered 307"],
    "drops the connection": [(response) => response.destroy(), "ECONNRESET"],
    "switches protocols": [
      (response) => response.writeHead(101, { connection: "upgrade", upgrade: "x" }).end(),
      "cannot send",
    ],
  };

  test.each(Object.keys(cases))("changes no exit code and no report when it %s", async (name) => {
    const [answer, warning] = cases[name];
    const { namespace, orphan } = await leakyNamespace(cluster);
    const { posts, url, origin } = await webhook(answer);
    const result = await cluster.kgc(`${sweepOf(namespace)} -o json --notify ${url}`);
    expect(result.exitCode).toBe(0);
    expect(result.finding(orphan).outcome).toBe("deleted");
    expect(result.stderr).toContain(warning);
    for (const part of ["s3cr3t", new URL(origin).host])
      expect(result.stdout + result.stderr).not.toContain(part);
    expect(posts).toHaveLength(1);
  });

  test("leaves a refusal's exit code when nothing listens", async () => {
    const { namespace } = await leakyNamespace(cluster);
    const host = `127.0.0.1:${await freePort()}`;
    const result = await cluster.kgc(
      `${sweepOf(namespace)} --max-deletes 0 --notify http://${host}/${SECRET}`,
    );
    expect(result).toMatchObject({ exitCode: 4, stderr: expect.stringContaining("ECONNREFUSED") });
    expect(result.stderr).not.toContain(host);
  });
});

test("a URL that is wrong, or given to the wrong flag, is refused without being printed", async () => {
  const bad = `hooks.invalid/${SECRET}`;
  const config = tempFile("kgc.yaml", `notify: ${bad}`);
  for (const [flags, env, cause] of [
    [`--notify ${bad}`, {}, "--notify: it is not one URL"],
    ["", { KGC_NOTIFY_URL: bad }, "KGC_NOTIFY_URL: it is not one URL"],
    [`--config ${config}`, {}, "notify: it is not one URL"],
    [`--notfy=https://${bad}`, {}, "unknown option '--notfy"],
    [`-n --notify=https://${bad}`, {}, "the value is missing"],
    [`-o --notify=https://${bad}`, {}, "Allowed choices"],
  ]) {
    const { exitCode, stderr } = await kgc(`sweep --yes ${flags}`, { env });
    expect({ exitCode, stderr }).toEqual({ exitCode: 2, stderr: expect.stringContaining(cause) });
    expect(stderr).not.toContain("s3cr3t");
  }
});

test.each(["sweep --dry-run", "sweep --dry-run --notify http://127.0.0.1:1", "graph"])(
  "an adapter doesn't inherit the URL under %s",
  async (command) => {
    const script = tempFile(
      "adapter.mjs",
      "console.error(`URL=${process.env.KGC_NOTIFY_URL}`); process.exit(1);",
    );
    const rule = {
      id: "items",
      dependents: { external: { command: [process.execPath, script] } },
      owner: { kind: "Namespace", name: { label: "owner" } },
    };
    const env = { KGC_NOTIFY_URL: (await webhook()).url };
    const { stdout, stderr } = await cluster.kgc(`${command} --only items`, {
      config: { rules: [rule] },
      env,
    });
    expect(stdout + stderr).toContain("URL=undefined");
  },
);
