import { parseAllDocuments } from "yaml";
import { describe, expect, test } from "vitest";
import { fault, useCluster } from "../../support/index.ts";
import { DELETED, DRY_RUN, held, orphaned, PLANNED, scene, SWEEP, verdicts } from "./fixtures.ts";

const cluster = useCluster({ controllerManager: true });

/** Kubernetes' collector doesn't follow a label, so these orphans wait for kgc. */
const rule = (more: object = {}) => ({
  id: "by-label",
  action: "delete",
  allowNoOwners: true,
  dependents: { kinds: ["Secret", "ConfigMap"], selector: "owner" },
  owner: { kind: { label: "kind" }, name: { label: "owner" } },
  ...more,
});
const leak = (labels: object = {}) => ({ labels: { owner: "gone", kind: "Service", ...labels } });
const configOf = (settings: object) => ({ config: { rules: [rule()], ...settings } });

async function json(args: string, options: object) {
  return JSON.parse((await cluster.kgc(`${args} -o json`, options)).stdout);
}

describe("-n", () => {
  async function threeNamespaces() {
    const [dev, prod, qa] = [await scene(cluster), await scene(cluster), await scene(cluster)];
    await Promise.all([dev.secret("dev", leak()), prod.secret("prod", leak()), qa.secret("qa", leak())]);
    const options = configOf({ namespace: [dev.namespace, prod.namespace] });
    return { dev: dev.namespace, prod: prod.namespace, qa: qa.namespace, options };
  }
  const placesOf = (roles: string) =>
    parseAllDocuments(roles)
      .flatMap((role) => role.toJS().metadata.namespace ?? [])
      .sort();

  test("narrows the config's list, in every command", async () => {
    const { dev, options } = await threeNamespaces();

    const graph = await json(`graph -n ${dev}`, options);
    expect([...new Set(graph.nodes.map(({ namespace }) => namespace))]).toEqual([dev]);
    expect((await cluster.kgc(`explain secret/prod -n ${dev}`, options)).stderr).toContain("found no Secret");
    expect(
      placesOf((await cluster.kgc(`rbac -n ${dev}`, configOf({ ...options.config, rules: [] }))).stdout),
    ).toEqual([dev]);
    const result = await cluster.kgc(`${SWEEP} -n ${dev}`, options);
    expect(verdicts(result)).toEqual({ dev: DELETED });
    expect(result.report).toMatchObject({ scope: [`-n ${dev}`], warnings: [] });
  });

  test("adds a new value, and every command warns of what came from the config", async () => {
    const { dev, prod, qa, options } = await threeNamespaces();
    const flags = `-n ${dev},${qa}`;
    const warning = `-n names ${qa}, which the config's namespace doesn't, so it adds to that list. Also in scope, from the config: ${prod}.`;

    expect((await json(`graph ${flags}`, options)).warnings).toEqual([warning]);
    expect((await json(`explain secret/prod ${flags}`, options)).warnings).toEqual([warning]);
    const roles = await cluster.kgc(`rbac ${flags}`, options);
    expect(placesOf(roles.stdout)).toEqual([dev, prod, qa].sort());
    expect(roles.stderr).toContain(warning);
    const result = await cluster.kgc(`${SWEEP} ${flags}`, options);
    expect(verdicts(result)).toEqual({ dev: DELETED, prod: DELETED, qa: DELETED });
    expect(result.report.warnings).toEqual([warning]);
  });
});

describe("--kinds and --owner-kinds", () => {
  async function twoKinds(settings: object) {
    const { namespace, secret, configMap } = await scene(cluster);
    await secret("secret", leak());
    await configMap("map", leak({ kind: "Deployment.apps" }));
    return configOf({ namespace, ...settings });
  }

  test.each([
    [{ kinds: ["Secret", "ConfigMap"] }, "--kinds secrets", "secret"],
    [{ kinds: ["secrets", "configmaps"] }, "--kinds cm", "map"],
    [{ ownerKinds: ["Service", "Deployment.apps"] }, "--owner-kinds deploy", "map"],
    [{ ownerKinds: ["svc", "deployments.v1.apps"] }, "--owner-kinds Service", "secret"],
  ])("%j narrows under %s", async (settings, flags, name) => {
    const result = await cluster.kgc(`${SWEEP} ${flags}`, await twoKinds(settings));

    expect(verdicts(result)).toEqual({ [name]: DELETED });
    expect(result.report.warnings).toEqual([]);
  });

  test.each([
    [{ kinds: "Secret" }, "--kinds cm", "Secret"],
    [{ ownerKinds: "Service" }, "--owner-kinds deploy", "Service"],
  ])("%j grows under %s, with a warning", async (settings, flags, inherited) => {
    const result = await cluster.kgc(`${DRY_RUN} ${flags}`, await twoKinds(settings));

    expect(verdicts(result)).toEqual({ secret: PLANNED, map: PLANNED });
    expect(result.report.warnings).toEqual([expect.stringContaining(`from the config: ${inherited}.`)]);
  });

  test("the roles may delete only the kind that was narrowed to", async () => {
    const { items } = await json("rbac --kinds secrets", await twoKinds({ kinds: ["Secret", "ConfigMap"] }));

    const deleting = items.flatMap(({ rules }) => rules).filter(({ verbs }) => verbs.includes("delete"));
    expect(deleting.flatMap(({ resources }) => resources)).toEqual(["secrets"]);
  });

  test("they narrow for a dump too", async () => {
    const options = await twoKinds({ kinds: ["Secret", "ConfigMap"] });
    const items = [
      {
        apiVersion: "v1",
        kind: "Secret",
        metadata: { namespace: "shop", name: "secret", uid: "1", ...orphaned() },
      },
      {
        apiVersion: "v1",
        kind: "ConfigMap",
        metadata: { namespace: "shop", name: "map", uid: "2", ...orphaned() },
      },
    ];
    const input = JSON.stringify({ apiVersion: "v1", kind: "List", items });

    const result = await cluster.kgc(`${DRY_RUN} -A --from - --kinds secrets`, { ...options, input });

    expect(Object.keys(verdicts(result))).toEqual(["secret"]);
  });

  test("a signal while the kinds are compared still gives a report", async () => {
    const options = await twoKinds({ kinds: ["Secret", "ConfigMap"] });
    const proxy = await cluster.proxy();
    proxy.on(/^GET \/apis?\b/, fault.stall());
    const run = proxy.kgc(`${SWEEP} --kinds secrets`, options);
    await expect.poll(() => proxy.requests.length, { timeout: 60_000 }).toBeGreaterThan(0);

    run.child.kill("SIGTERM");

    const { exitCode, report } = await run;
    expect([exitCode, report.stopped, proxy.writes()]).toEqual([143, "signal", []]);
  });
});

test("--only narrows the config's rules", async () => {
  const { namespace, secret, configMap } = await scene(cluster);
  await Promise.all([secret("secret", leak()), configMap("map", leak())]);
  const rules = ["Secret", "ConfigMap"].map((id) =>
    rule({ id, dependents: { kinds: id, selector: "owner" } }),
  );

  const result = await cluster.kgc(
    `${SWEEP} --only Secret`,
    configOf({ namespace, rules, only: ["Secret", "ConfigMap"] }),
  );

  expect(verdicts(result)).toEqual({ secret: DELETED });
});

test("-l keeps the config's exclusions on other keys, in every command", async () => {
  const { namespace, secret } = await scene(cluster);
  await secret("dev", leak({ app: "web", tier: "dev" }));
  const prod = await secret("prod", leak({ app: "web", tier: "prod" }));
  await secret("db", leak({ app: "db" }));
  const options = configOf({ namespace, selector: "tier!=prod" });

  const explanation = await json("explain secret/prod --min-age 0 -l app=web", options);
  expect(explanation.verdict).toBe("A sweep with these flags leaves it out.");
  const graph = await json("graph -l app=web", options);
  expect(graph.nodes.filter(({ kind }) => kind === "Secret").map(({ name }) => name)).toEqual(["dev"]);
  const result = await cluster.kgc(`${SWEEP} -l app=web`, options);
  expect(verdicts(result)).toEqual({ dev: DELETED });
  expect(result.report.scope).toContainEqual(expect.stringContaining("app=web,tier!=prod"));
  expect(await cluster.exists(prod)).toBe(true);
  expect(verdicts(await cluster.kgc(`${SWEEP} -l tier=prod`, options))).toEqual({ prod: DELETED });
});

test("--min-age is a floor under a rule's minAge, and the config's key is none", async () => {
  const { namespace, secret } = await scene(cluster);
  const fresh = await secret("fresh", leak());
  const options = configOf({ namespace, minAge: "7d", rules: [rule({ minAge: "1s" })] });
  const decision = async () => (await json("sweep --dry-run", options)).findings[0].decision;
  await expect.poll(decision, { timeout: 60_000 }).toBe("delete");

  const result = await cluster.kgc("sweep --yes --min-age 7d -o json", options);

  expect(verdicts(result)).toEqual({ fresh: held("too-young") });
  expect(result.finding(fresh)).toMatchObject({
    message: "it is younger than 7d",
    remedy: "wait, or lower --min-age",
  });
  expect((await json("explain secret/fresh --min-age 7d", options)).verdict).toBe(
    "It stays: it is younger than 7d.",
  );
  expect((await json("graph --min-age 7d", options)).nodes).toContainEqual(
    expect.objectContaining({ name: "fresh", decision: "protected" }),
  );
  expect(verdicts(await cluster.kgc("sweep --yes -o json", options))).toEqual({ fresh: DELETED });
});
