import { describe, expect, test } from "vitest";
import { danglingRef, fault, named, ownerRef, useCluster } from "../../support/index.ts";
import { stageOn } from "./stage.ts";

const cluster = useCluster();

const html = (status: number) =>
  fault.answer(status, "<html>Sign in</html>", { "content-type": "text/html" });

/** `passes`: kgc asks again, so one such reply does no harm. `kind` and `api` are for it alone to break. */
const FAULTS = [
  {
    name: "throttled",
    inject: fault.answer(429, "Too many requests", { "retry-after": "0" }),
    why: "429",
    passes: true,
    kind: "v1 ConfigMap configmaps",
    api: "apps/v1",
  },
  {
    name: "error",
    inject: fault.answer(500),
    why: "500",
    passes: true,
    kind: "v1 ServiceAccount serviceaccounts",
    api: "batch/v1",
  },
  {
    name: "unavailable",
    inject: fault.answer(503),
    why: "503",
    passes: true,
    kind: "v1 Endpoints endpoints",
    api: "policy/v1",
  },
  {
    name: "reset",
    inject: fault.reset(),
    why: "dropped",
    passes: true,
    kind: "v1 LimitRange limitranges",
    api: "node.k8s.io/v1",
  },
  {
    name: "cut-short",
    inject: fault.cutShort(),
    why: "cut short",
    passes: true,
    kind: "v1 ResourceQuota resourcequotas",
    api: "storage.k8s.io/v1",
  },
  {
    name: "gateway-502",
    inject: html(502),
    why: "502",
    passes: true,
    kind: "rbac.authorization.k8s.io/v1 Role roles",
    api: "discovery.k8s.io/v1",
  },
  {
    name: "gateway-404",
    inject: html(404),
    why: "404",
    passes: false,
    kind: "coordination.k8s.io/v1 Lease leases",
    api: "scheduling.k8s.io/v1",
  },
  {
    name: "gateway-200",
    inject: html(200),
    why: "the reply is not",
    passes: false,
    kind: "policy/v1 PodDisruptionBudget poddisruptionbudgets",
    api: "networking.k8s.io/v1",
  },
  {
    name: "expired",
    inject: fault.answer(401),
    why: "401",
    passes: false,
    kind: "rbac.authorization.k8s.io/v1 ClusterRole clusterroles",
    api: "coordination.k8s.io/v1",
  },
  {
    name: "stall",
    inject: fault.stall(),
    why: "timed out",
    passes: false,
    kind: "networking.k8s.io/v1 NetworkPolicy networkpolicies",
    api: "certificates.k8s.io/v1",
  },
];
const PASSING = FAULTS.filter(({ passes }) => passes);
const SWEEP = "--yes --request-timeout 8s";

const each = <T>(faults: typeof FAULTS, value: T, suffix = "") =>
  Object.fromEntries(faults.map(({ name }) => [name + suffix, value]));

describe("in discovery", () => {
  test.each(FAULTS)(
    "$name at its root ends the run with the cause, and no write",
    async ({ inject, why }) => {
      const stage = await stageOn(cluster);
      await stage.secret("orphan");
      stage.at("discovery", "", inject);

      const { exitCode, stdout, stderr } = await stage.sweep(SWEEP);

      expect({ exitCode, stdout, writes: stage.proxy.writes() }).toEqual({
        exitCode: 1,
        stdout: "",
        writes: [],
      });
      expect(stderr).toContain(why);
      expect(stderr).not.toContain("<html>");
    },
  );

  test("each fault at one API is a gap, and leaves its owners unknown", async () => {
    const stage = await stageOn(cluster);
    // Without aggregated discovery each API is asked for by itself.
    stage.at("discovery", "", async ({ forward, reply }) =>
      reply(await forward({ accept: "application/json" })),
    );
    for (const { name, inject, api } of FAULTS) {
      await stage.secret(name, { ownerReferences: [danglingRef(api, "Thing")] });
      stage.proxy.on(`GET /apis/${api}`, inject);
    }

    const result = await stage.sweep(`${SWEEP} --enforce removed-kinds`);

    expect(await stage.outcomes(result)).toEqual(each(FAULTS, "none"));
    for (const { api, why } of FAULTS) {
      expect(result.report.gaps).toContainEqual({ what: api, why: expect.stringContaining(why) });
    }
  });
});

describe("in a listing", () => {
  test("each fault is a gap, and only a GET decides on the owners that it hid", async () => {
    const stage = await stageOn(cluster);
    for (const { name, inject, kind: spelling } of FAULTS) {
      const [apiVersion = "", kind = "", plural] = spelling.split(" ");
      const owner = await cluster.create(named(apiVersion, kind, name, stage.namespace));
      await stage.secret(`${name}-live`, { ownerReferences: [ownerRef(owner)] });
      await stage.secret(name, { ownerReferences: [danglingRef(apiVersion, kind)] });
      stage.proxy.on(`GET /${plural}`, inject);
    }

    const result = await stage.sweep(SWEEP);

    expect(await stage.outcomes(result)).toEqual({
      ...each(FAULTS, undefined, "-live"),
      ...each(FAULTS, "none"),
    });
    // Each is an orphan by its GET, and waits for the listings that would show its cascade.
    expect(result.report.findings.map(({ reason, owners }) => `${reason} ${owners[0]?.state}`)).toEqual(
      FAULTS.map(() => "cascade-unreadable absent"),
    );
    expect(result.report.complete).toBe(false);
    for (const { kind, why } of FAULTS) {
      const gap = result.report.gaps.find(({ what }) => what.split(/[. ]/)[0] === kind.split(" ")[2]);
      expect(gap?.why, kind).toContain(why);
    }
  });

  test.each([
    { title: "once is listed again", times: 1, complete: true },
    { title: "every time is a gap", times: Infinity, complete: false },
  ])("a continue token that expires $title, and hides no claim", async ({ times, complete }) => {
    const stage = await stageOn(cluster);
    await cluster.configMap(stage.namespace, "claimant", {}, { secret: "claimed" });
    for (const name of ["claimed", "unclaimed"]) await stage.secret(name, { labels: { managed: "true" } });
    const expired = stage.proxy.on(/\/configmaps\?.*continue=/, fault.answer(410));
    const firstPage = fault.rewrite((list) => ({ ...list, metadata: { continue: "old" }, items: [] }));
    stage.proxy.on("GET /configmaps", firstPage, { times });
    const rule = {
      id: "claims",
      action: "delete",
      dependents: { kinds: ["Secret"], selector: "managed" },
      claimedBy: { kind: "ConfigMap", names: { field: "data.secret" } },
      allowNoOwners: true,
    };

    const result = await stage.sweep("--yes", { config: { minAge: 0, rules: [rule] } });

    expect(expired.hits).toBeGreaterThan(0);
    expect(result.report.complete).toBe(complete);
    expect(await stage.outcomes(result)).toEqual(
      complete ? { claimed: undefined, unclaimed: "deleted" } : { claimed: "none", unclaimed: "none" },
    );
  });
});

test("in verifying, each fault leaves the owner unknown", async () => {
  const stage = await stageOn(cluster);
  for (const { name, inject } of FAULTS) {
    await stage.live(name);
    stage.at("verifying", name, inject);
  }

  const result = await stage.sweep(SWEEP);

  expect(await stage.outcomes(result)).toEqual(each(FAULTS, "none"));
  for (const { name, why } of FAULTS) {
    expect(result.finding(name)?.owners).toMatchObject([
      { state: "unknown", evidence: expect.stringContaining(why) },
    ]);
  }
  expect({ exitCode: result.exitCode, writes: stage.proxy.writes() }).toEqual({ exitCode: 0, writes: [] });
});

describe("in re-reading", () => {
  test("no fault hides an owner that came back after the plan", async () => {
    const stage = await stageOn(cluster);
    for (const { name, inject } of FAULTS) {
      await stage.secret(name);
      stage.at("re-reading", name, inject);
      stage.at(
        "verifying",
        name,
        fault.after(() => cluster.configMap(stage.namespace, name)),
        1,
      );
    }

    const result = await stage.sweep(SWEEP);

    expect(await stage.outcomes(result)).toEqual(each(FAULTS, "waiting"));
    for (const { name, why } of FAULTS) expect(result.finding(name)?.outcomeMessage).toContain(why);
    expect(stage.proxy.writes()).toEqual([]);
  });

  test("no fault hides a kgc/keep that its Namespace got after the plan", async () => {
    const stage = await stageOn(cluster);
    const namespaces = [];
    for (const { name, inject } of FAULTS) {
      const namespace = await cluster.namespace();
      await cluster.secret(namespace, name, { labels: { owner: name } });
      const keep = () =>
        cluster.patch(named("v1", "Namespace", namespace), { metadata: { labels: { "kgc/keep": "true" } } });
      stage.at("verifying", name, fault.after(keep), 1);
      stage.proxy.on(`GET /namespaces/${namespace}`, inject);
      namespaces.push(namespace);
    }

    const result = await stage.sweep(`${SWEEP} -n ${namespaces.join(",")}`);

    for (const { name, why } of FAULTS) {
      expect(result.finding(name)).toMatchObject({
        outcome: "waiting",
        outcomeMessage: expect.stringContaining(why),
      });
    }
    expect(stage.proxy.writes()).toEqual([]);
  });
});

describe("at the DELETE", () => {
  test("each fault is reported as it was, and no DELETE is repeated once the owner is back", async () => {
    const stage = await stageOn(cluster);
    for (const { name, inject } of FAULTS) {
      await stage.secret(name);
      await stage.secret(`${name}-back`);
      stage.at("DELETE", name, inject);
      stage.at(
        "DELETE",
        `${name}-back`,
        fault.before(() => cluster.configMap(stage.namespace, `${name}-back`)),
        1,
      );
      stage.at("DELETE", `${name}-back`, inject, 1);
    }

    const result = await stage.sweep(SWEEP);

    expect(await stage.outcomes(result)).toEqual({
      ...each(FAULTS, "failed"),
      ...each(FAULTS, "skipped", "-back"),
      // The server had acted on these, and the others are not asked again.
      ...{
        "cut-short": "gone",
        "cut-short-back": "gone",
        "gateway-404-back": "failed",
        "expired-back": "failed",
      },
    });
    for (const { name, why } of FAULTS) {
      expect(result.finding(name)?.outcomeMessage).toContain(why);
      expect(stage.proxy.sent(`DELETE /${name}-back`)).toHaveLength(1);
    }
    expect(result.exitCode).toBe(1);
  });

  test("a lost reply is settled by a read, or else is said to be in doubt", async () => {
    const stage = await stageOn(cluster);
    for (const name of ["lost", "recreated", "in-doubt"]) await stage.secret(name);
    await stage.secret("held", { labels: { owner: "held" }, finalizers: ["example.com/hold"] });
    const recreate = () => cluster.secret(stage.namespace, "recreated");
    stage.proxy.on("GET /secrets/recreated", fault.before(recreate), { times: 1 });
    stage.at(
      "DELETE",
      "in-doubt",
      fault.before(() => cluster.configMap(stage.namespace, "in-doubt")),
      1,
    );
    stage.proxy.on("GET /secrets/in-doubt", fault.answer(503));
    stage.proxy.on("DELETE", fault.loseReply());

    const result = await stage.sweep();

    expect(await stage.outcomes(result)).toEqual({
      lost: "gone",
      recreated: "gone",
      held: "terminating",
      "in-doubt": "failed",
    });
    expect(result.finding("in-doubt")?.outcomeMessage).toContain("may have taken effect");
    expect(stage.proxy.writes()).toHaveLength(4);
    expect(await cluster.exists(named("v1", "Secret", "recreated", stage.namespace))).toBe(true);
  });
});

test("a fault that passes costs nothing, at any step", async () => {
  const stage = await stageOn(cluster);
  const injected = [stage.at("discovery", "", fault.answer(503), 1)];
  for (const { name, inject, kind } of PASSING) {
    injected.push(stage.proxy.on(`GET /${kind.split(" ")[2]}`, inject, { times: 1 }));
    await stage.secret(name);
    // The plan's two attempts come first, and then the two before the DELETE.
    for (const skip of [0, 1])
      injected.push(stage.proxy.on(`GET /configmaps/${name}`, inject, { skip, times: 1 }));
    if (name !== "cut-short") injected.push(stage.at("DELETE", name, inject, 1));
  }

  const result = await stage.sweep();

  expect(await stage.outcomes(result)).toEqual(each(PASSING, "deleted"));
  expect(injected.filter(({ hits }) => hits !== 1)).toEqual([]);
  expect({ exitCode: result.exitCode, gaps: result.report.gaps }).toEqual({ exitCode: 0, gaps: [] });
});
