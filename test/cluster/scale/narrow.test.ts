import { readFile } from "node:fs/promises";
import { beforeAll, describe, expect, test } from "vitest";
import type { ProxiedRequest } from "../../support/exchange.ts";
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
  SWEEP,
  verdicts,
} from "../sweep/fixtures.ts";

const cluster = useCluster();

const namespaced = new Set<string>();
beforeAll(async () => {
  await cluster.crd("narrow.example.com/v1", "Widget");
  const names = await cluster.kubectl(["api-resources", "--namespaced", "--verbs=list", "-o", "name"]);
  for (const name of names.split("\n")) namespaced.add(name.split(".")[0]);
});

/** The namespaced kinds that were listed in every namespace. */
const listedEverywhere = (requests: readonly ProxiedRequest[]) => [
  ...new Set(
    requests
      .filter(({ path, query }) => query.has("limit") && !path.includes("/namespaces/"))
      .map(({ path }) => path.split("/").at(-1))
      .filter((plural) => namespaced.has(plural)),
  ),
];

describe("a sweep of one namespace", () => {
  test("lists every kind there and in the cluster scope, and nothing of another namespace", async () => {
    const at = await scene(cluster);
    await at.secret("healthy", ownedBy(await at.configMap("owner")));
    const [whole, narrow] = [await cluster.proxy(), await cluster.proxy()];

    await whole.kgc(DRY_RUN);
    const { report } = await narrow.kgc(`${DRY_RUN} -n ${at.namespace}`);

    expect(report).toMatchObject({ complete: true, findings: [], warnings: [] });
    expect(listedEverywhere(whole.requests)).toEqual(expect.arrayContaining(["secrets", "widgets"]));
    expect(listedEverywhere(narrow.requests)).toEqual([]);
    const paths = ({ requests }) =>
      new Set(requests.map(({ path }) => path.replace(`/namespaces/${at.namespace}`, "")));
    expect(paths(narrow)).toEqual(paths(whole));
  });

  test("seeks a reference's UID under any kind there, and under the named kind everywhere", async () => {
    const [at, other] = [await scene(cluster), await scene(cluster)];
    const misnamed = async (owner) => ownedBy({ ...danglingRef(), uid: (await owner).metadata.uid });
    await at.secret("other-namespace", ownedBy(ownerRef(await other.configMap("owner"))));
    await at.secret("other-kind", await misnamed(at.deployment("owner")));
    await at.secret("cluster-scope", await misnamed(at.clusterRole(at.namespace)));
    await at.secret("orphan", orphaned());
    const proxy = await cluster.proxy();

    expect(verdicts(await proxy.kgc(`${SWEEP} -n ${at.namespace}`))).toEqual({
      "other-namespace": doubted("owner-elsewhere"),
      "other-kind": doubted("owner-elsewhere"),
      "cluster-scope": doubted("owner-elsewhere"),
      orphan: DELETED,
    });
    expect(listedEverywhere(proxy.requests)).toContain("configmaps");
    expect(listedEverywhere(proxy.requests)).not.toContain("widgets");
  });

  test("believes a rule whose only settled owner is in another namespace", async () => {
    const [at, other] = [await scene(cluster), await scene(cluster)];
    for (const name of ["a", "b", "c"]) await at.secret(name, { labels: { believed: name } });
    const config = { version: 1, rules: [labelRule("believed")] };
    const fates = async () =>
      Object.values(verdicts(await cluster.kgc(`${DRY_RUN} -n ${at.namespace}`, { config })));
    expect(await fates()).toEqual(Array(3).fill(held("no-owner-present")));

    await other.configMap("live");
    await other.secret("owned", { labels: { believed: "live" } });

    expect(await fates()).toEqual(Array(3).fill(PLANNED));
  });

  test("sees a slip in a rule that only another namespace shows", async () => {
    const [at, other] = [await scene(cluster), await scene(cluster)];
    await at.secret("orphan", { labels: { slipped: "gone" } });
    await other.secret("marked", { labels: { retain: "true" } });
    const config = {
      version: 1,
      rules: [labelRule("slipped", { keepIf: "'retian' in object.metadata.labels" })],
    };

    expect(verdicts(await cluster.kgc(`${DRY_RUN} -n ${at.namespace}`, { config }))).toEqual({
      orphan: doubted("rule-error"),
    });
  });

  test("keeps an orphan whose cascade reaches a kept object through the cluster scope", async () => {
    const [at, other] = [await scene(cluster), await scene(cluster)];
    const role = await at.clusterRole(at.namespace, ownedBy(await at.secret("orphan", orphaned())));
    await other.deployment("kept", { ...ownedBy(role), ...KEEP });

    expect(verdicts(await cluster.kgc(`${SWEEP} -n ${at.namespace}`))).toEqual({
      orphan: held("cascade-protected"),
    });
  });

  test("as a user of that namespace alone, tries no kind cluster-wide that it has no question about", async () => {
    const at = await scene(cluster);
    await at.secret("healthy", ownedBy(await at.configMap("owner")));
    const rules = [{ apiGroups: ["*"], resources: ["*"], verbs: READ, namespace: at.namespace }];
    const proxy = await cluster.proxy(await cluster.user(rules));

    const { report } = await proxy.kgc(`${DRY_RUN} -n ${at.namespace}`);

    expect(report).toMatchObject({ complete: true, summary: { scanned: 4 } });
    expect(listedEverywhere(proxy.requests)).toEqual([]);
  });
});

describe("explain", () => {
  test("of a healthy object shows its cascade from its own namespace", async () => {
    const at = await scene(cluster);
    await at.secret("child", ownedBy(await at.configMap("middle", ownedBy(await at.secret("top")))));
    const proxy = await cluster.proxy();

    const { stdout } = await proxy.kgc(`explain cm/middle -n ${at.namespace} -o json`);

    expect(JSON.parse(stdout).cascade).toMatchObject({ count: 1, objects: [{ name: "child" }] });
    expect(listedEverywhere(proxy.requests)).not.toContain("secrets");
  });

  test("of a cluster-scoped object shows its cascade in every namespace, even under -n", async () => {
    const [at, other] = [await scene(cluster), await scene(cluster)];
    await other.secret("child", ownedBy(await at.clusterRole(at.namespace)));

    const { stdout } = await cluster.kgc(`explain clusterrole/${at.namespace} -n ${at.namespace} -o json`);

    expect(JSON.parse(stdout).cascade.objects).toMatchObject([{ name: "child" }]);
  });

  test.each(["explain pod/wbe -n default", "explain pod/wbe", "graph pod/wbe"])(
    "answers a mistyped name in three requests: %s",
    async (command) => {
      const proxy = await cluster.proxy();

      const { exitCode, stderr } = await proxy.kgc(command);

      expect([exitCode, proxy.requests.length]).toEqual([1, 3]);
      expect(stderr).toContain('found no Pod named "wbe"');
    },
  );

  test("doesn't take a failed search for a mistyped name", async () => {
    const at = await scene(cluster);
    await at.secret("there");
    const proxy = await cluster.proxy();
    proxy.on(/fieldSelector/, fault.answer(400));

    expect(await proxy.kgc(`explain secret/there -n ${at.namespace}`)).toMatchObject({ exitCode: 0 });
  });
});

describe("after a yes", () => {
  async function agree(flags: string, meanwhile?: () => Promise<unknown>) {
    const proxy = await cluster.proxy();
    const file = `${cluster.folder}/report.json`;
    const run = proxy.kgc(`sweep --min-age 0 ${flags} --report json=${file}`, { terminal: true });
    await run.waitForOutput("[y/N]");
    await meanwhile?.();
    proxy.clear();
    run.child.stdin.write("y\n");
    expect((await run).exitCode).toBe(0);
    return { report: JSON.parse(await readFile(file, "utf8")), requests: proxy.requests };
  }

  test("only the deletion's namespace is scanned again, and the report still has the other findings", async () => {
    const [at, other] = [await scene(cluster), await scene(cluster)];
    await at.secret("due", { ...orphaned(), labels: at.labels });
    await other.secret("unenforced", {
      ...ownedBy(danglingRef("gone.example.com/v1", "Relic")),
      labels: at.labels,
    });

    const after = await agree(at.selected);

    expect(verdicts(after)).toEqual({ due: DELETED, unenforced: expect.stringMatching(/^report/) });
    expect(after.report.scope).toEqual([expect.stringContaining("-l ")]);
    expect(after.requests.filter(({ path }) => path.includes(other.namespace))).toEqual([]);
    expect(listedEverywhere(after.requests)).not.toContain("widgets");
    expect(listedEverywhere(after.requests)).not.toContain("secrets");
  });

  test("a kept child of any kind that came during the question holds the deletion", async () => {
    const at = await scene(cluster);
    const orphan = await at.secret("orphan", { ...orphaned(), labels: at.labels });

    const after = await agree(at.selected, () =>
      at.make("narrow.example.com/v1", "Widget", "new", { ...ownedBy(orphan), ...KEEP }),
    );

    expect(verdicts(after)).toEqual({ orphan: "protected cascade-protected skipped" });
    await at.expectLeft("Secret", ["orphan"]);
  });

  test("a cluster-scoped deletion has every namespace scanned again", async () => {
    const [at, other] = [await scene(cluster), await scene(cluster)];
    const role = await at.clusterRole(at.namespace, ownedBy(danglingRef("v1", "Node")));

    await agree(at.selected, () =>
      other.make("narrow.example.com/v1", "Widget", "new", { ...ownedBy(role), ...KEEP }),
    );

    expect(await cluster.exists(role)).toBe(true);
  });
});
