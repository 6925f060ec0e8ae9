import { describe, expect, test } from "vitest";
import { danglingRef, fault, ownerRef, useCluster } from "../../support/index.ts";
import {
  DELETED,
  doubted,
  DRY_RUN,
  held,
  KEEP,
  labelRule,
  orphaned,
  ownedBy,
  PLANNED,
  READ,
  scene,
  SKIPPED,
  SWEEP,
  verdicts,
} from "./fixtures.ts";

const cluster = useCluster();

describe("only objects whose owners are all absent go", () => {
  async function family() {
    const at = await scene(cluster);
    const live = await at.configMap("live");
    const dying = await at.configMap("dying", { finalizers: ["example.com/hold"] });
    await cluster.delete(dying);
    const orphan = await at.secret(
      "all-absent",
      ownedBy(danglingRef(), danglingRef("apps/v1", "Deployment")),
    );
    await at.secret("one-live", ownedBy(danglingRef(), live));
    await at.secret("one-terminating", ownedBy(danglingRef(), dying));
    await at.secret("one-unknown", ownedBy(danglingRef(), danglingRef("v1", "*v1.Widget")));
    await at.secret("unowned");
    return { at, orphan };
  }

  test("one live, terminating or unknown owner keeps an object, as does having none", async () => {
    const { at, orphan } = await family();
    const proxy = await cluster.proxy();

    const result = await proxy.kgc(`${SWEEP} -n ${at.namespace}`);

    await at.expectLeft("Secret", ["one-live", "one-terminating", "one-unknown", "unowned"]);
    expect(verdicts(result)).toEqual({ "all-absent": DELETED, "one-unknown": doubted("owner-unresolvable") });
    expect(result.exitCode).toBe(0);
    const { uid, resourceVersion } = orphan.metadata;
    expect(proxy.writes()).toMatchObject([
      {
        method: "DELETE",
        body: { preconditions: { uid, resourceVersion }, propagationPolicy: "Background" },
      },
    ]);
  });

  test.each(["--dry-run", "--dry-run=client"])(
    "%s confirms by GET, decides the same and sends no write",
    async (flag) => {
      const { at, orphan } = await family();
      const proxy = await cluster.proxy();

      const result = await proxy.kgc(`sweep ${flag} --yes --min-age 0 -o json -n ${at.namespace}`);

      expect(proxy.writes()).toEqual([]);
      expect(verdicts(result)).toEqual({
        "all-absent": PLANNED,
        "one-unknown": doubted("owner-unresolvable"),
      });
      const path = `/api/v1/namespaces/${at.namespace}/configmaps/${orphan.metadata.ownerReferences[0].name}`;
      expect(proxy.sent(`GET ${path}`)).toMatchObject([{ status: 404 }]);
      expect(result.finding(orphan)?.owners[0]).toMatchObject({
        state: "absent",
        evidence: `GET ${path}: 404 NotFound`,
      });
      expect(result.report).toMatchObject({
        dryRun: true,
        complete: true,
        summary: { delete: 1, unknown: 1 },
      });
    },
  );

  test("an owner by any rule keeps it, unless that rule is advisory or disabled", async () => {
    const at = await scene(cluster);
    const live = await at.configMap("live");
    const ids = ["reporting", "advising", "off"];
    for (const id of ids) await at.secret(id, { ...orphaned(), labels: { [id]: "live" } });
    await at.secret("illegal", { ...orphaned(), annotations: { odd: "a/b" } });
    await at.secret("referenced", { ...ownedBy(live), labels: { enforced: "gone" } });
    await at.secret("advised", { labels: { advising: "gone" } });
    const rules = [
      labelRule("reporting", { id: "reporting", action: "report" }),
      labelRule("advising", { id: "advising", action: "advisory" }),
      labelRule("off", { id: "off" }),
      labelRule("enforced", { id: "enforced" }),
      labelRule("", { id: "odd", owner: { kind: "ConfigMap", name: { annotation: "odd" } } }),
    ];

    const result = await cluster.kgc(`${SWEEP} -n ${at.namespace} --disable off`, { config: { rules } });

    await at.expectLeft("Secret", ["advised", "illegal", "referenced", "reporting"]);
    expect(verdicts(result)).toEqual({
      reporting: held("owned-elsewhere"),
      advising: DELETED,
      off: DELETED,
      illegal: doubted("rule-error"),
      advised: "report advisory none",
    });
  });
});

describe("a listing never shows that an owner is absent", () => {
  test("keeps the dependents of an owner that a stale view leaves out", async () => {
    const at = await scene(cluster);
    await at.secret("by-reference", ownedBy(await at.configMap("hidden")));
    await at.secret("by-label", { labels: { stale: "hidden" } });
    await at.secret("orphan", orphaned());
    const proxy = await cluster.proxy();
    const hiding = proxy.on("GET /configmaps", fault.hide("hidden"));

    const result = await proxy.kgc(`${SWEEP} -n ${at.namespace}`, {
      config: { rules: [labelRule("stale")] },
    });

    expect(hiding.hits).toBeGreaterThan(0);
    await at.expectLeft("Secret", ["by-label", "by-reference"]);
    expect(verdicts(result)).toEqual({ orphan: DELETED });
    expect(proxy.sent(/resourceVersion=/)).toEqual([]);
  });

  test("keeps the dependent of an owner that is created mid-scan", async () => {
    const at = await scene(cluster);
    await at.secret("early", { labels: { midscan: "late" } });
    const proxy = await cluster.proxy();
    proxy.on(
      "GET /configmaps",
      fault.after(() => at.configMap("late")),
      { times: 1 },
    );

    const result = await proxy.kgc(`${SWEEP} -n ${at.namespace}`, {
      config: { rules: [labelRule("midscan")] },
    });

    await at.expectLeft("Secret", ["early"]);
    expect(verdicts(result)).toEqual({});
    expect(proxy.sent("GET /configmaps/late")).toMatchObject([{ status: 200 }]);
  });
});

describe("an answer that proves nothing leaves the owner unknown", () => {
  test("keeps and explains each dependent, whatever the answer", async () => {
    const at = await scene(cluster);
    const proxy = await cluster.proxy();
    const path = (name: string, version = "v1") =>
      `/api/${version}/namespaces/${at.namespace}/configmaps/${name}`;
    const realAnswer = async (url: string) => fault.answer(404, (await cluster.request("GET", url)).body);
    const soon = { "retry-after": "0" };
    const answers = {
      "401": [fault.answer(401), "401"],
      "429": [fault.answer(429, "slow down", soon), "429"],
      "500": [fault.answer(500, undefined, soon), "500"],
      "503": [fault.answer(503, undefined, soon), "503"],
      redirect: [fault.answer(307, "", { location: proxy.server + path("redirect-target") }), "307"],
      "proxy-text": [fault.answer(404, "no route"), "not about this object"],
      "proxy-status": [fault.answer(404), "not about this object"],
      "unserved-version": [await realAnswer(path("unserved-version", "v9")), "not about this object"],
      "another-name": [await realAnswer(path("other")), "not about this object"],
      "another-kind": [
        await realAnswer(path("another-kind").replace("configmaps", "secrets")),
        "not about this object",
      ],
      garbage: [fault.answer(200, "<html>Sign in</html>"), "not this object"],
    } as const;
    for (const [name, [answer]] of Object.entries(answers)) {
      await at.secret(name, ownedBy(danglingRef("v1", "ConfigMap", name)));
      await at.secret(`${name}-by-label`, { labels: { faulty: name } });
      proxy.on(`GET /configmaps/${name}`, answer);
    }

    const result = await proxy.kgc(`${SWEEP} -n ${at.namespace}`, {
      config: { rules: [labelRule("faulty")] },
    });

    expect(proxy.writes()).toEqual([]);
    expect(proxy.sent("/redirect-target")).toEqual([]);
    for (const [name, [, said]] of Object.entries(answers)) {
      for (const dependent of [name, `${name}-by-label`]) {
        expect(result.finding(dependent), dependent).toMatchObject({
          decision: "unknown",
          reason: "owner-unreadable",
          message: expect.stringContaining(said),
          owners: [{ state: "unknown", evidence: expect.stringContaining(`GET ${path(name)}`) }],
        });
      }
    }
    expect(result.exitCode).toBe(0);
  });

  test("keeps the dependent when the GET times out", async () => {
    const at = await scene(cluster);
    await at.secret("child", ownedBy(danglingRef("v1", "ConfigMap", "slow")));
    const proxy = await cluster.proxy();
    proxy.on("GET /configmaps/slow", fault.stall());

    const result = await proxy.kgc(`${SWEEP} -n ${at.namespace} --request-timeout 3s`);

    expect(proxy.writes()).toEqual([]);
    expect(verdicts(result)).toEqual({ child: doubted("owner-unreadable") });
    expect(result.finding("child")?.message).toMatch(/time|no answer/);
  });

  test("keeps the dependent when a role may list its owner's kind, but not get it", async () => {
    const at = await scene(cluster);
    await at.secret("child", orphaned());
    const { kubeconfig } = await cluster.user([
      { apiGroups: ["*"], resources: ["*"], verbs: ["list", "delete"] },
      { resources: ["namespaces"], verbs: READ },
    ]);

    const result = await cluster.kgc(`${SWEEP} -n ${at.namespace}`, { kubeconfig });

    await at.expectLeft("Secret", ["child"]);
    expect(verdicts(result)).toEqual({ child: doubted("owner-unreadable") });
    expect(result.finding("child")?.message).toContain("403");
  });

  test("keeps a dependent whose label is so long that the owner's name may have been cut short", async () => {
    const at = await scene(cluster);
    for (const length of [61, 62, 63])
      await at.secret(`of-${length}`, { labels: { long: "x".repeat(length) } });

    const result = await cluster.kgc(`${DRY_RUN} -n ${at.namespace}`, {
      config: { rules: [labelRule("long")] },
    });

    const unknown = doubted("owner-unresolvable");
    expect(verdicts(result)).toEqual({ "of-61": PLANNED, "of-62": unknown, "of-63": unknown });
  });

  test("never asks for an owner whose name would address something else", async () => {
    const at = await scene(cluster);
    const names = ["..", ".", "x/b", "%2e"];
    for (const [index, name] of names.entries())
      await at.secret(`child-${index}`, ownedBy(danglingRef("v1", "ConfigMap", name)));
    const proxy = await cluster.proxy();

    const { report } = await proxy.kgc(`${SWEEP} -n ${at.namespace}`);

    expect(report.findings.map(({ decision }) => decision)).toEqual(names.map(() => "unknown"));
    expect(proxy.sent(/\/configmaps\//)).toEqual([]);
  });
});

describe("between the plan and the DELETE", () => {
  test("skips a dependent whose owner comes back, and puts off one whose owner can no longer be read", async () => {
    const at = await scene(cluster);
    await at.secret("by-label", { labels: { returning: "back" } });
    await at.secret("by-reference", ownedBy(danglingRef("v1", "ConfigMap", "restored")));
    await at.secret("unsure", ownedBy(danglingRef("v1", "ConfigMap", "flaky")));
    const proxy = await cluster.proxy();
    for (const name of ["back", "restored"])
      proxy.on(
        `GET /configmaps/${name}`,
        fault.after(() => at.configMap(name)),
        { times: 1 },
      );
    proxy.on("GET /configmaps/flaky", fault.answer(403), { skip: 1 });

    const result = await proxy.kgc(`${SWEEP} -n ${at.namespace}`, {
      config: { rules: [labelRule("returning")] },
    });

    expect(proxy.writes()).toEqual([]);
    expect(verdicts(result)).toEqual({
      "by-label": SKIPPED,
      "by-reference": SKIPPED,
      unsure: "delete owner-absent waiting",
    });
    expect(result.finding("by-label")?.outcomeMessage).toContain("its owner is present");
    expect(result.exitCode).toBe(0);
  });

  test("reads a shared owner again for each deletion", async () => {
    const at = await scene(cluster);
    for (const name of ["a", "b"]) await at.secret(name, { labels: { shared: "back" } });
    const proxy = await cluster.proxy();
    proxy.on(
      "DELETE /secrets/a",
      fault.after(() => at.configMap("back")),
    );

    const result = await proxy.kgc(`${SWEEP} -n ${at.namespace} --concurrency 1`, {
      config: { rules: [labelRule("shared")] },
    });

    await at.expectLeft("Secret", ["b"]);
    expect(verdicts(result)).toEqual({ a: DELETED, b: SKIPPED });
  });

  test("reads the owner last, even if the cascade's check has just read it", async () => {
    const at = await scene(cluster);
    const parent = await at.secret("parent", { labels: { last: "back" } });
    await at.secret("child", { ...ownedBy(parent), labels: { last: "back" } });
    const proxy = await cluster.proxy();
    proxy.on(
      "GET /configmaps/back",
      fault.after(() => at.configMap("back")),
      { skip: 1, times: 1 },
    );
    const rules = [labelRule("last", { keepIf: "object.metadata.name == 'golden'" })];

    const result = await proxy.kgc(`${SWEEP} -n ${at.namespace}`, { config: { rules } });

    expect(verdicts(result)).toEqual({ parent: SKIPPED });
  });

  test("reads a rule's lookups, claims and releases again too", async () => {
    const at = await scene(cluster);
    const holder = await at.configMap("holder", { labels: { lets: "go" } });
    await at.secret("frozen", { labels: { "looks-up": "gone" } });
    await at.secret("claimed", { labels: { claimable: "yes" } });
    await at.secret("taken-back", { ...ownedBy(holder), labels: { releasable: "holder" } });
    const releasedIf = "has(owner.metadata.labels) && 'lets' in owner.metadata.labels";
    const rules = [
      labelRule("looks-up", {
        lookups: { freeze: { kind: "cm", name: "freeze" } },
        keepIf: "lookups.freeze != null",
      }),
      labelRule("", { id: "release", owner: { kind: "cm", name: { label: "releasable" }, releasedIf } }),
      {
        id: "claim",
        action: "delete",
        dependents: { kinds: ["Secret"], selector: "claimable" },
        claimedBy: { kind: "ServiceAccount", names: { field: "metadata.name" } },
      },
    ];
    const proxy = await cluster.proxy();
    const once = { times: 1 };
    proxy.on(
      "GET /configmaps/freeze",
      fault.after(() => at.configMap("freeze")),
      once,
    );
    proxy.on(
      "GET /configmaps/holder",
      fault.after(() => cluster.patch(holder, { metadata: { labels: null } })),
      once,
    );
    proxy.on(
      `GET /${at.namespace}/serviceaccounts`,
      fault.after(() => at.make("v1", "ServiceAccount", "claimed")),
      // The first is the scan's.
      { ...once, skip: 1 },
    );

    const result = await proxy.kgc(`${SWEEP} -n ${at.namespace}`, { config: { rules } });

    expect(proxy.writes()).toEqual([]);
    expect(verdicts(result)).toEqual({
      frozen: SKIPPED,
      claimed: "delete unclaimed skipped",
      "taken-back": "delete owner-released skipped",
    });
  });

  test("skips a dependent that is marked, adopted or recreated as its DELETE is on the way, and not one that is only edited", async () => {
    const at = await scene(cluster);
    const parent = await at.configMap("parent");
    const proxy = await cluster.proxy();
    const changes = {
      changed: (secret) => cluster.patch(secret, { stringData: { in: "use" } }),
      marked: (secret) => cluster.patch(secret, { metadata: KEEP }),
      adopted: (secret) => cluster.patch(secret, { metadata: { ownerReferences: [ownerRef(parent)] } }),
      recreated: (secret) => cluster.delete(secret).then(() => at.secret("recreated")),
      vanished: (secret) => cluster.delete(secret),
    } satisfies Record<string, (secret: typeof parent) => unknown>;
    for (const [name, change] of Object.entries(changes)) {
      const secret = await at.secret(name, orphaned());
      proxy.on(
        `DELETE /secrets/${name}`,
        fault.before(() => change(secret)),
      );
    }

    const result = await proxy.kgc(`${SWEEP} -n ${at.namespace}`);

    await at.expectLeft("Secret", ["adopted", "marked", "recreated"]);
    expect(verdicts(result)).toEqual({
      adopted: SKIPPED,
      changed: DELETED,
      marked: SKIPPED,
      recreated: SKIPPED,
      vanished: "delete owner-absent gone",
    });
    expect(result.exitCode).toBe(0);
  });

  test("skips a deletion that a new claim, a new kept mark or a kept Namespace now forbids", async () => {
    const [at, other] = [await scene(cluster), await scene(cluster)];
    const gone = (name: string) => ({ ...ownedBy(danglingRef("v1", "ConfigMap", name)), labels: at.labels });
    const claimed = await at.secret("claimed", gone("first"));
    const child = await at.configMap("child", ownedBy(await at.secret("parent", gone("second"))));
    await other.secret("sheltered", gone("third"));
    const proxy = await cluster.proxy();
    const hooks = {
      first: async () => at.claim("data", ownedBy(await at.deployment("between", ownedBy(claimed)))),
      second: () => cluster.patch(child, { metadata: KEEP }),
      third: () => cluster.patch(other.self, { metadata: KEEP }),
    };
    for (const [name, hook] of Object.entries(hooks))
      proxy.on(`GET /configmaps/${name}`, fault.after(hook), { times: 1 });

    const result = await proxy.kgc(`${SWEEP} ${at.selected}`);

    expect(proxy.writes()).toEqual([]);
    expect(verdicts(result)).toEqual({ claimed: SKIPPED, parent: SKIPPED, sheltered: SKIPPED });
  });

  test("puts off a deletion, and reports the gap, when claims can no longer be listed", async () => {
    const at = await scene(cluster);
    await at.secret("orphan", orphaned());
    const proxy = await cluster.proxy();
    proxy.on("GET /persistentvolumeclaims", fault.answer(403), { skip: 1 });

    const result = await proxy.kgc(`${SWEEP} -n ${at.namespace}`);

    expect(verdicts(result)).toEqual({ orphan: "delete owner-absent waiting" });
    expect(result.report.gaps).toMatchObject([{ what: `persistentvolumeclaims in ${at.namespace}` }]);
  });
});

describe("what is read", () => {
  test("only the kinds whose rules need more than metadata are read in full, and no data is reported", async () => {
    const at = await scene(cluster);
    await cluster.secret(
      at.namespace,
      "token",
      { ...orphaned(), annotations: { "kubectl.kubernetes.io/last-applied-configuration": "hunter2" } },
      { password: "hunter2" },
    );
    await cluster.configMap(at.namespace, "pointer", { labels: { full: "yes" } }, { owner: "nobody" });
    const proxy = await cluster.proxy();
    const readInFull = () => [
      ...new Set(
        proxy
          .sent(/^GET .*[?&]limit=|^GET .*\/namespaces\//)
          .filter(({ accept }) => !accept.includes("PartialObjectMetadata"))
          .map(({ path }) => /\/v1\/(?:namespaces\/[^/]+\/)?([^/]+)/.exec(path)?.[1] ?? path),
      ),
    ];
    const command = `${DRY_RUN} -n ${at.namespace} --disable rbac,kubernetes`;

    await proxy.kgc(`${DRY_RUN} -n ${at.namespace}`);
    expect(readInFull()).toContain("services");
    for (const kind of ["secrets", "configmaps", "pods"]) expect(readInFull()).not.toContain(kind);
    proxy.clear();

    const plain = await proxy.kgc(command, { config: { rules: [labelRule("metadata-only")] } });
    expect(readInFull()).toEqual([]);
    expect(verdicts(plain)).toEqual({ token: PLANNED });
    expect(plain.stdout + plain.stderr).not.toMatch(/hunter2|aHVudGVyMg/);

    const dependents = { kinds: ["cm"], selector: "full" };
    const rules = [labelRule("", { dependents, owner: { kind: "Secret", name: { field: "data.owner" } } })];
    const deep = await proxy.kgc(command, { config: { rules } });
    expect(readInFull()).toEqual(["configmaps"]);
    expect(verdicts(deep)).toEqual({ token: PLANNED, pointer: PLANNED });
  });
});
