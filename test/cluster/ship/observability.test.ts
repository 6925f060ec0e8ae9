import { execa } from "execa";
import { once } from "node:events";
import { existsSync, lstatSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { fault, tempDir, tempFile, useCluster } from "../../support/index.ts";
import { lacks } from "../../support/programs.ts";
import { xmlElements } from "../../unit/report/parsers.ts";
import { codeBlock, textOf } from "../../unit/ship/files.ts";
import { promtool, startPushgateway } from "../../unit/ship/prometheus.ts";
import { leakyNamespace, orphanIn } from "./orphans.ts";

const cluster = useCluster();
const sweep = (namespace, flags, through = cluster) =>
  through.kgc(`sweep --yes --min-age 0 -o json -n ${namespace} ${flags}`);
const valueOf = (text, series) => Number(new RegExp(`^${series} (\\S+)$`, "m").exec(text)?.[1]);
const eventsIn = (stderr) => stderr.match(/.+/g).map((line) => JSON.parse(line));

describe("the audit log", () => {
  test("has a deletion's line before the run ends, as documented and with none of its data", async () => {
    const { namespace, orphan } = await leakyNamespace(cluster);
    await orphanIn(cluster, namespace);
    const proxy = await cluster.proxy();
    const isOther = ({ method, path }) => method === "DELETE" && !path.endsWith(orphan.metadata.name);
    proxy.on(isOther, fault.stall());

    const run = sweep(namespace, "--log-format json", proxy);
    await run.waitForOutput('"deletion"');
    run.child.kill("SIGKILL");
    const { stdout, stderr } = await run;

    expect(stdout).toBe("");
    const events = eventsIn(stderr);
    expect(events).toMatchObject([
      { object: { uid: orphan.metadata.uid }, outcome: "deleted", owners: [{ state: "absent" }] },
    ]);
    const documented = JSON.parse(codeBlock("docs/running.md", '"deletion",'));
    const keysOf = (event) => [event, event.object, event.owners[0]].map(Object.keys);
    expect(keysOf(events[0])).toEqual(keysOf(documented));
    expect(stderr).not.toContain(orphan.data.key);
  });

  test("has one line for each deletion, a refused one too, and stays JSON through a warning", async () => {
    const { namespace, orphan } = await leakyNamespace(cluster);
    const refused = await orphanIn(cluster, namespace);
    const proxy = await cluster.proxy();
    proxy.on(`DELETE /${refused.metadata.name}`, fault.answer(403));
    const flags = `--log-format json --metrics-file ${tempDir()}/missing/kgc.prom`;
    const { stderr, exitCode } = await sweep(namespace, flags, proxy);

    expect(exitCode).toBe(1);
    expect(
      eventsIn(stderr)
        .map((each) => [each.level, each.object?.uid, each.outcome])
        .sort(),
    ).toEqual([
      ["error", refused.metadata.uid, "blocked"],
      ["info", orphan.metadata.uid, "deleted"],
      ["warning", undefined, undefined],
    ]);
  });

  test("has no deletion in a dry run, even one that the server checks", async () => {
    const { namespace, orphan } = await leakyNamespace(cluster);
    const result = await sweep(namespace, "--dry-run=server --log-format json");
    expect(result.finding(orphan).decision).toBe("delete");
    expect(result.stderr).toBe("");
  });
});

describe("--report", () => {
  test("writes further formats of the one run", async () => {
    const { namespace, orphan } = await leakyNamespace(cluster);
    const [json, junit, html] = ["a=b.json", "kgc.xml", "kgc.html"].map((name) => join(tempDir(), name));
    const result = await sweep(
      namespace,
      `--report json=${json} --report junit=${junit} --report html=${html}`,
    );
    expect(result.finding(orphan).outcome).toBe("deleted");
    expect(readFileSync(json, "utf8")).toBe(result.stdout);
    expect(xmlElements(readFileSync(junit, "utf8"))[0].name).toBe("testsuites");
    expect(readFileSync(html, "utf8")).toContain(orphan.metadata.name);
  });

  test("refuses a place that it can't use before any request", async () => {
    const config = tempFile("kgc.yaml", "version: 1\n");
    const link = join(tempDir(), "link");
    symlinkSync(config, link);
    const proxy = await cluster.proxy();
    for (const [path, message] of [
      [link, "already reads or writes"],
      [tempDir(), "it is a folder"],
      [`${tempDir()}/missing/kgc.json`, "cannot write"],
      ["-", "--output chooses"],
    ]) {
      const { exitCode, stderr } = await sweep("default", `--config ${config} --report json=${path}`, proxy);
      expect([exitCode, stderr]).toEqual([2, expect.stringContaining(message)]);
    }
    expect(proxy.requests).toEqual([]);
  });

  test("fails the run if a file is lost on the way, and still gives the others", async () => {
    const { namespace, orphan } = await leakyNamespace(cluster);
    const [lost, kept] = [tempDir(), join(tempDir(), "kgc.json")];
    const proxy = await cluster.proxy();
    const loseFolder = fault.before(() => rmSync(lost, { recursive: true }));
    proxy.on("DELETE", loseFolder);
    const result = await sweep(namespace, `--report yaml=${lost}/kgc.yaml --report json=${kept}`, proxy);
    expect([result.exitCode, result.finding(orphan).outcome]).toEqual([1, "deleted"]);
    expect(result.stderr).toContain(`cannot write the report to ${lost}`);
    expect(existsSync(kept)).toBe(true);
  });
});

test("a signal ends --wait, with the last report and no all-clear", async () => {
  const { namespace, orphan } = await leakyNamespace(cluster);
  const run = sweep(namespace, "--dry-run --fail-on orphans --wait 1h");
  await run.waitForOutput("still holds");
  run.child.kill("SIGTERM");
  const result = await run;
  expect([result.exitCode, result.report.stopped]).toEqual([143, "signal"]);
  // The signal may find the next scan under way.
  expect(result.finding(orphan) !== undefined || !result.report.complete).toBe(true);
});

describe("--metrics-file", () => {
  test("replaces the file behind a link, and leaves no draft", async () => {
    const [file, link] = [tempFile("kgc.prom", "old"), join(tempDir(), "link")];
    symlinkSync(file, link);
    await sweep("default", `--metrics-file ${link}`);
    expect(readFileSync(file, "utf8")).toContain("kgc_exit_code 0\n");
    expect(readdirSync(dirname(file))).toEqual(["kgc.prom"]);
  });

  test("never replaces the config", async () => {
    const config = tempFile("kgc.yaml", "version: 1\n");
    const { exitCode, stderr } = await sweep("default", `--config ${config} --metrics-file ${config}`);
    expect([exitCode, stderr]).toEqual([2, expect.stringContaining("--metrics-file: this run already")]);
    expect(readFileSync(config, "utf8")).toBe("version: 1\n");
  });

  test("writes into a pipe, and leaves it one", async () => {
    const pipe = join(tempDir(), "pipe");
    await execa("mkfifo", [pipe]);
    const reading = execa("cat", [pipe], { timeout: 150_000 });
    await sweep("default", `--metrics-file ${pipe}`);
    expect(lstatSync(pipe).isFIFO()).toBe(true);
    expect((await reading).stdout).toContain("kgc_exit_code 0\n");
  });
});

describe("a push", () => {
  /** A gateway that gives every push this answer, and keeps their headers. */
  async function gateway(answer) {
    const pushes = [];
    const server = createServer((request, response) => {
      pushes.push(request.headers);
      answer(response);
    }).listen(0, "127.0.0.1");
    await once(server, "listening");
    onTestFinished(() => server.close().closeAllConnections());
    return { host: `127.0.0.1:${server.address().port}`, pushes };
  }

  test.each([
    ["is dropped", (response) => response.destroy(), /closed|reset/i],
    ["is never answered", () => undefined, /timeout/],
    ["is redirected", (response) => response.writeHead(307, { location: "/other" }).end(), /answered 307/],
  ])("that %s is a warning with no password, beside the sweep's own result", async (_, answer, why) => {
    const { host, pushes } = await gateway(answer);
    const { namespace, orphan } = await leakyNamespace(cluster);
    const result = await sweep(
      namespace,
      `--dry-run --fail-on orphans --pushgateway http://me:p%40ss@${host}`,
    );
    expect([result.exitCode, result.finding(orphan).outcome]).toEqual([3, "planned"]);
    expect(result.stderr).toContain(`warning: cannot push the metrics to http://${host}: `);
    expect(result.stderr).toMatch(why);
    expect(result.stdout + result.stderr).not.toMatch(/p(%40|@)ss/);
    expect(pushes).toMatchObject([{ authorization: `Basic ${btoa("me:p@ss")}` }]);
  });
});

describe.skipIf(lacks("promtool") || lacks("pushgateway"))("a real sweep's metrics", () => {
  test("are a file that promtool accepts, and that the docs describe in full", async () => {
    const { namespace } = await leakyNamespace(cluster);
    const file = join(tempDir(), "kgc.prom");
    await sweep(namespace, `--metrics-file ${file}`);
    const metrics = readFileSync(file, "utf8");
    expect(await promtool(["check", "metrics"], metrics)).toEqual({ exitCode: 0, output: "" });
    expect(metrics).toContain('kgc_outcomes{outcome="deleted"} 1\n');
    const documented = textOf("docs/running.md").match(/(?<=^\| `)kgc_\w+/gm);
    expect(documented.sort()).toEqual(metrics.match(/(?<=^# TYPE )\w+/gm).sort());
  });

  test("reach a Pushgateway, where the last success outlives a refusal", async () => {
    const { url, scrape } = await startPushgateway();
    const labels = '{instance="",job="kgc"}';
    await sweep((await leakyNamespace(cluster)).namespace, `--pushgateway ${url}`);
    const succeededAt = valueOf(await scrape(), `kgc_last_success_timestamp_seconds${labels}`);
    expect(succeededAt).toBeGreaterThan(0);

    await sweep((await leakyNamespace(cluster)).namespace, `--pushgateway ${url}/ --max-deletes 0`);
    const after = await scrape();
    expect(valueOf(after, `kgc_exit_code${labels}`)).toBe(4);
    expect(valueOf(after, `kgc_last_success_timestamp_seconds${labels}`)).toBe(succeededAt);
    expect(valueOf(after, `kgc_last_run_timestamp_seconds${labels}`)).toBeGreaterThan(succeededAt);
  });

  test("go under the job and labels that the URL names", async () => {
    const { url, scrape } = await startPushgateway();
    await sweep(await cluster.namespace(), `--pushgateway ${url}/metrics/job/kgc/cluster/staging`);
    expect(await scrape()).toContain('kgc_exit_code{cluster="staging",instance="",job="kgc"} 0');
  });

  test("are pushed when the cluster can't be read at all", async () => {
    const { url, scrape } = await startPushgateway();
    const kubeconfig = cluster.writeKubeconfig({ user: { token: "expired" } });
    expect((await cluster.kgc(`sweep --dry-run --pushgateway ${url}`, { kubeconfig })).exitCode).toBe(1);
    expect(await scrape()).toContain('kgc_report_available{instance="",job="kgc"} 0');
  });

  test("that are refused are reported, and don't hide the sweep's result", async () => {
    const { url } = await startPushgateway();
    const { namespace, orphan } = await leakyNamespace(cluster);
    const result = await sweep(namespace, `--pushgateway ${url}/elsewhere`);
    expect(result).toMatchObject({ exitCode: 0, stderr: expect.stringContaining("404") });
    expect(result.finding(orphan).outcome).toBe("deleted");
  });
});
