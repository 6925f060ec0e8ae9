import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { send } from "../../../scripts/cluster/connection.ts";
import { fault, tempDir, tempFile, useCluster, waitFor } from "../../support/index.ts";
import { barrier, EVERY_STEP, type Stage, stageOn, type Step } from "./stage.ts";

const cluster = useCluster();

const EXIT_CODES = { SIGINT: 130, SIGTERM: 143 };
const ONE_AT_A_TIME = "--yes --concurrency 1";

/** Three orphans, which go in this order, and one Secret that must stay. */
async function populated(): Promise<Stage> {
  const stage = await stageOn(cluster);
  for (const name of ["a", "b", "c"]) await stage.secret(name);
  await stage.live("live");
  return stage;
}

/** Starts a sweep, and waits until it has come to this step for the Secret `b`. */
async function heldAt(stage: Stage, step: Step, flags: string) {
  const { hold, reached, open } = barrier();
  // The stage's own rewriting of the owners' listing would answer first.
  if (step === "listing") stage.proxy.on("GET /secrets", hold);
  else stage.at(step, "b", hold);
  const run = stage.sweep(flags);
  await Promise.race([
    reached,
    run.then(({ stderr }) => expect.unreachable(`it ended before ${step}: ${stderr}`)),
  ]);
  return { run, open };
}

describe("a signal", () => {
  const nothing = { a: undefined, b: undefined, c: undefined };
  test.each([
    { step: "discovery", signal: "SIGINT", outcomes: nothing },
    {
      step: "discovery",
      signal: "SIGTERM",
      outcomes: nothing,
      flags: "--dry-run --kinds secrets --exclude-kinds pods",
    },
    { step: "listing", signal: "SIGTERM", outcomes: nothing },
    { step: "verifying", signal: "SIGINT", outcomes: nothing },
    { step: "re-reading", signal: "SIGTERM", outcomes: { a: "deleted", b: "skipped", c: "skipped" } },
    { step: "DELETE", signal: "SIGTERM", outcomes: { a: "deleted", b: "deleted", c: "skipped" } },
  ] as const)("$signal during $step starts no deletion, and reports those done", async (row) => {
    const stage = await populated();
    const { run, open } = await heldAt(stage, row.step, ("flags" in row && row.flags) || ONE_AT_A_TIME);
    const writes = stage.proxy.writes().length;

    run.child.kill(row.signal);
    await run.waitForOutput("stopping");
    // Only a write is waited for.
    if (row.step === "DELETE") open();
    const result = await run;
    open();

    expect(result.exitCode).toBe(EXIT_CODES[row.signal]);
    expect(await stage.outcomes(result)).toEqual({ ...row.outcomes, live: undefined });
    expect(stage.proxy.writes()).toHaveLength(writes);
    expect(result.report.stopped).toBe("signal");
    const unseen = row.outcomes === nothing ? [{ what: "the rest of the cluster" }] : [];
    expect(result.report.gaps).toMatchObject(unseen);
  });

  test.each(["at the question", "in the scan after a yes"])(
    "Ctrl-C %s deletes nothing, and reports that",
    async (when) => {
      const stage = await populated();
      const file = join(tempDir(), "report.json");
      const run = stage.sweep(`--report json=${file}`, { terminal: true });
      await run.waitForOutput("[y/N]");
      const { hold, reached, open } = barrier();
      if (when !== "at the question") {
        stage.at("discovery", "", hold);
        run.child.stdin.write("y\n");
        await reached;
      }

      run.child.stdin.write("\x03");
      const { exitCode, stdout } = await run;
      open();

      expect({ exitCode, writes: stage.proxy.writes() }).toEqual({ exitCode: 130, writes: [] });
      expect(stdout).toContain('"stopped": "signal"');
      expect(JSON.parse(readFileSync(file, "utf8")).summary.outcomes).toMatchObject({
        planned: 0,
        skipped: 3,
      });
    },
  );

  test("a second one ends the wait for a DELETE at once", async () => {
    const { run, open } = await heldAt(await populated(), "DELETE", `${ONE_AT_A_TIME} --request-timeout 0`);

    run.child.kill("SIGTERM");
    await run.waitForOutput("stopping");
    run.child.kill("SIGTERM");

    expect((await run).exitCode).toBe(143);
    open();
  });

  test("after SIGKILL at any step, the next sweep finishes the work", async () => {
    const stage = await populated();
    for (const step of EVERY_STEP) {
      const { run, open } = await heldAt(stage, step, ONE_AT_A_TIME);
      run.child.kill("SIGKILL");
      expect((await run).signal).toBe("SIGKILL");
      open();
    }

    const result = await stage.sweep();

    expect(result.exitCode).toBe(0);
    expect(result.finding("c")?.outcome).toBe("deleted");
    const left = await cluster.list("v1", "Secret", { namespace: stage.namespace });
    expect(left.map(({ metadata }) => metadata.name)).toEqual(["live"]);
  });
});

test.each(EVERY_STEP)("a token that expires during %s is read again, and the sweep goes on", async (step) => {
  const stage = await stageOn(cluster);
  await stage.secret("b");
  const tokenFile = tempFile("token", "short-lived");
  const expiry = stage.at(
    step,
    "b",
    fault.before(() => writeFileSync(tokenFile, cluster.token)),
    1,
  );
  // The server itself knows nothing of that token, and so refuses it from then on.
  stage.proxy.on(
    () => expiry.hits === 0,
    async ({ forward, reply }) => reply(await forward({ authorization: `Bearer ${cluster.token}` })),
  );
  const { server, ca } = stage.proxy;
  const kubeconfig = cluster.writeKubeconfig({
    cluster: { server, "certificate-authority-data": btoa(ca) },
    user: { tokenFile },
  });

  const result = await stage.sweep("--yes", { kubeconfig });

  expect(stage.proxy.sent(({ status }) => status === 401)).not.toEqual([]);
  expect(await stage.outcomes(result)).toEqual({ b: "deleted" });
  expect({ exitCode: result.exitCode, gaps: result.report.gaps }).toEqual({ exitCode: 0, gaps: [] });
});

test("two sweeps that send the same DELETEs at once both succeed", async () => {
  const stage = await populated();
  const { hold, open } = barrier();
  const held = stage.proxy.on("DELETE", hold);
  const runs = [stage.sweep(), stage.sweep()];
  await waitFor("both sweeps' DELETEs", () => held.hits === 6);
  open();

  const results = await Promise.all(runs);

  expect(results.map(({ exitCode }) => exitCode)).toEqual([0, 0]);
  const outcomes = await Promise.all(results.map((result) => stage.outcomes(result)));
  for (const name of ["a", "b", "c"])
    expect(outcomes.map((each) => each[name]).sort()).toEqual(["deleted", "gone"]);
  expect(outcomes.map(({ live }) => live)).toEqual([undefined, undefined]);
});

test("with stdout and stderr closed, a sweep still ends and writes its report file", async () => {
  const stage = await populated();
  const file = join(tempDir(), "report.json");
  const { run, open } = await heldAt(stage, "discovery", `--yes --report json=${file}`);

  run.child.stdout.destroy();
  run.child.stderr.destroy();
  open();

  expect((await run).exitCode).toBe(0);
  expect(JSON.parse(readFileSync(file, "utf8")).summary.outcomes.deleted).toBe(3);
  expect(await cluster.list("v1", "Secret", { namespace: stage.namespace })).toHaveLength(1);
});

test.each([
  { days: 1, minAge: "1h", outcome: "none", title: "ahead ages nothing" },
  { days: -1, minAge: "1s", outcome: "deleted", title: "behind spares nothing" },
])("a local clock that is a day $title", async ({ days, minAge, outcome }) => {
  const stage = await stageOn(cluster);
  const createdAt = Date.parse((await stage.secret("orphan")).metadata.creationTimestamp);
  await waitFor("the orphan to age", () => Date.now() > createdAt + 3000);
  const skew = tempFile(
    "skew.cjs",
    `const Real = Date, now = () => Real.now() + ${days * 86_400_000};
     globalThis.Date = class extends Real {
       static now = now;
       constructor(...args) { super(...(args.length > 0 ? args : [now()])); }
     };
     console.error("the clock is off");`,
  );

  const result = await stage.sweep(`--yes --min-age ${minAge}`, {
    env: { NODE_OPTIONS: `--require ${skew}` },
  });

  expect(result.stderr).toContain("the clock is off");
  expect(await stage.outcomes(result)).toEqual({ orphan: outcome });
  expect(Math.abs(Date.parse(result.report.startedAt) - createdAt)).toBeLessThan(3_600_000);
});

describe("with a sweep waiting at each step", () => {
  /** In each stage the Secret `b` is an orphan, and `live` has an owner of this custom kind. */
  async function waitingSweeps(group: string, steps: readonly Step[], flags: string) {
    const crd = await cluster.crd(`${group}/v1`, "Widget");
    const sweeps = [];
    for (const step of steps) {
      const stage = await stageOn(cluster, { kind: `Widget.${group}`, plural: crd.plural });
      const { metadata } = await crd.create({ namespace: stage.namespace, name: "live" });
      await stage.secret("b");
      const { apiVersion, kind } = crd;
      await stage.secret("live", {
        ownerReferences: [{ apiVersion, kind, name: "live", uid: metadata.uid }],
      });
      const { hold, reached, open } = barrier();
      stage.at(step, "b", hold);
      const run = stage.sweep(`--yes --request-timeout 0 ${flags}`);
      await reached;
      sweeps.push({ step, stage, run, open });
    }
    return { crd, sweeps };
  }

  test("the 404s of a CRD that is removed meanwhile prove nothing", async () => {
    const { crd, sweeps } = await waitingSweeps("removed.example.com", EVERY_STEP.slice(0, -1), "");

    await cluster.removeCrd(crd);

    for (const { step, stage, run, open } of sweeps) {
      open();
      const result = await run;
      expect((await stage.outcomes(result)).b, step).toBe(step === "re-reading" ? "waiting" : "none");
      expect({ step, exitCode: result.exitCode, writes: stage.proxy.writes() }).toEqual({
        step,
        exitCode: 0,
        writes: [],
      });
    }
  });

  test("a restart of the API server costs nothing live, and the next sweep finishes the work", async () => {
    const { sweeps } = await waitingSweeps("restart.example.com", EVERY_STEP, "--enforce removed-kinds");
    const answers = () => send(cluster, "GET", "/readyz").then(Boolean, () => false);

    await cluster.restartApiServer(() => {
      // What was held finds the server down. What follows meets it as it starts, before it knows its CRDs.
      const starting = waitFor("the API server's first answer", answers);
      for (const { stage, open } of sweeps) {
        stage.proxy.on(
          () => true,
          fault.before(() => starting),
        );
        open();
      }
    });

    for (const { step, stage, run } of sweeps) {
      const result = await run;
      expect([0, 1], step).toContain(result.exitCode);
      if (result.stdout !== "") await stage.outcomes(result);
      expect(stage.proxy.sent("DELETE /live"), step).toEqual([]);
    }
    const namespaces = sweeps.map(({ stage }) => stage.namespace);
    expect((await sweeps[0]?.stage.sweep(`--yes -n ${namespaces.join(",")}`))?.exitCode).toBe(0);
    for (const namespace of namespaces) {
      expect(await cluster.list("v1", "Secret", { namespace })).toMatchObject([
        { metadata: { name: "live" } },
      ]);
    }
  });
});
