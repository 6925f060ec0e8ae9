import { execa } from "execa";
import { beforeAll, describe, expect, test } from "vitest";
import { type App, appsOf } from "../../../scripts/bench/far/apps.ts";
import { type FarCluster, withProxy } from "../../../scripts/bench/far/cluster.ts";
import { assertFound, leftoversOf } from "../../../scripts/bench/far/expected.ts";
import { guardAges } from "../../../scripts/bench/far/guard-ages.ts";
import { loadFar } from "../../../scripts/bench/far/load.ts";
import { preparePreviews, sweepPreviews } from "../../../scripts/bench/far/previews.ts";
import type { Passage } from "../../../scripts/bench/far/proxy.ts";
import { questionsOf } from "../../../scripts/bench/far/questions.ts";
import { bytesOf, recorded } from "../../../scripts/bench/far/traffic.ts";
import { KGC, measure } from "../../../scripts/bench/measure.ts";
import { builds } from "../../../scripts/bench/released.ts";
import { tempDir, tempFile, useCluster } from "../../support/index.ts";

const SIZE = { crds: 24, apps: 6, goneEvery: 2 };
const APPS = appsOf(SIZE);

const cluster = useCluster();
const throughProxy = <T>(work: (far: FarCluster) => Promise<T>): Promise<T> => withProxy(cluster, work, 0);

beforeAll(() => loadFar(cluster, SIZE));

describe("the benchmark's far cluster", () => {
  test("has each tool's leftovers, and an answer that differs by one object is refused", async () => {
    const run = await throughProxy((far) => questionsOf(far, APPS).wholeDryRun(KGC));
    const report = JSON.parse(run.stdout);
    const leftovers = leftoversOf(APPS);

    expect(new Set(report.findings.map(({ rule }) => rule))).toEqual(
      new Set(["helm.releases", "flux.kustomizations", "argo-cd.applications"]),
    );
    expect(run.requests).toHaveLength(run.passages.length);
    expect(() => assertFound(report, leftovers.slice(1))).toThrow();
    expect(() => assertFound({ findings: report.findings.slice(1) }, leftovers)).toThrow();
  });

  test('counts only what follows the "yes"', async () => {
    const all: Passage[] = [];
    const { passages } = await throughProxy((far) => {
      far.listen((passage) => all.push(passage));
      return questionsOf(far, APPS).deleteOne(APPS[0] as App, KGC, 0);
    });

    expect(all.slice(-passages.length)).toEqual(passages);
    expect(all.length - passages.length).toBeGreaterThan(SIZE.crds);
  });

  test("finds a read of each kind in a preview Namespace, and leaves no preview behind", async () => {
    const { ages } = await throughProxy(async (far) =>
      sweepPreviews(far, 2, { program: KGC, env: await preparePreviews(far) }),
    );

    expect(ages.map(({ oldest }) => Number.isFinite(oldest))).toEqual([true, true]);
    const names = (await cluster.list("v1", "Namespace")).map(({ metadata }) => metadata.name);
    expect(names.filter((name) => name.startsWith("pr-"))).toEqual(["pr-100"]);
  });
});

/** Each fetches `path`, and prints the reply's encoding and the bytes that its connection carried. */
const CLIENTS = {
  "1.1": `import { get } from "node:https";
    get(server + path, { ca, headers }, (reply) => {
      const { socket } = reply;
      reply.resume().on("end", () => console.log(reply.headers["content-encoding"], socket.bytesRead));
    });`,
  "2.0": `import { connect } from "node:http2";
    const session = connect(server, { ca });
    const stream = session.request({ ":path": path, ...headers }).on("response", (reply) =>
      stream.resume().on("end", () => {
        console.log(reply["content-encoding"], session.socket.bytesRead);
        session.close();
      }));`,
};

test.each(Object.entries(CLIENTS))(
  "over HTTP/%s the proxy passes gzip and counts the wire's bytes, and the probe sees the request",
  async (httpVersion, client) => {
    // Large enough for the server to gzip it.
    const path = "/api/v1/pods";
    const headers = { authorization: `Bearer ${cluster.token}`, "accept-encoding": "gzip" };
    const { stdout, requests, passages } = await throughProxy((far) => {
      const given = JSON.stringify({ ...far.proxy, path, headers });
      const program = tempFile("client.mjs", `const { server, ca, path, headers } = ${given};\n${client}`);
      return recorded(far, () => measure([program], {}));
    });

    expect(passages).toMatchObject([{ method: "GET", path, status: 200, httpVersion }]);
    expect(stdout.trim()).toBe(`gzip ${bytesOf(passages)}`);
    expect(requests).toMatchObject([{ method: "GET", url: path }]);
  },
);

describe("the age of a Namespace's guards", () => {
  const read = (path: string, second: number, status = 200) =>
    ({ method: "GET", path, status, endedAt: second * 1000 }) as Passage;
  const deletion = { method: "DELETE", path: "/api/v1/namespaces/pr-1", at: 30_000 } as Passage;
  const kinds = ["/api/v1/pods", "/apis/apps/v1/deployments"];
  const round = [
    read("/api/v1/namespaces/pr-1", 10),
    read("/api/v1/pods?limit=500", 12),
    read("/apis/apps/v1/namespaces/pr-1/deployments?limit=500", 15),
  ];

  test("takes no read that failed, was filtered, was of another place or ended too late", () => {
    const others = [
      read("/api/v1/pods", 29, 429),
      read("/api/v1/pods?labelSelector=a", 29),
      read("/api/v1/namespaces/pr-10/pods", 29),
      read("/api/v1/namespaces/pr-1/pods", 31),
    ];
    expect(guardAges(deletion, [...round, ...others], kinds)).toEqual({ round: 15, oldest: 20 });
  });

  test("has no bound where a kind was never read", () => {
    expect(guardAges(deletion, round.slice(0, 2), kinds).round).toBe(Infinity);
  });
});

test("a shallow clone is told how to get the released commit", async () => {
  const [origin, clone] = [tempDir(), tempDir()];
  const identity = [
    "-c",
    "user.name=test",
    "-c",
    "user.email=test@example.com",
    "-c",
    "commit.gpgSign=false",
  ];
  const git = (...args: string[]) => execa("git", [...identity, ...args], { cwd: origin });
  await git("init");
  for (const message of ["first", "second"]) await git("commit", "--allow-empty", "-m", message);
  await git("clone", "--depth=1", `file://${origin}`, clone);

  await expect(builds(tempDir(), clone)).rejects.toThrow(/29813fe.*shallow.*git fetch --unshallow/);
});
