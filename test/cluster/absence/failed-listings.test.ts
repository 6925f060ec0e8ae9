import { describe, expect, test } from "vitest";
import { fault, tempDir, useCluster } from "../../support/index.ts";
import { DELETED, held, KEEP, orphaned, ownedBy, SWEEP, verdicts } from "../sweep/fixtures.ts";
import { useEnvs } from "./envs.ts";

const cluster = useCluster();
const setUp = useEnvs(cluster);

const failure = (status: number) => fault.answer(status, undefined, { "retry-after": "0" });

/** An orphan that owns a kept Secret, and one that owns nothing. */
async function setUpFamily() {
  const at = await setUp();
  const parent = await at.configMap("parent", at.labelled({}, orphaned()));
  await at.secret("kept", { ...ownedBy(parent), ...KEEP });
  await at.configMap("childless", at.labelled({}, orphaned()));
  return { at, proxy: await cluster.proxy() };
}

describe("a listing that keeps failing", () => {
  test.each([429, 500, 503])("with %i holds the orphans that may own an object of its kind", async (code) => {
    const { at, proxy } = await setUpFamily();
    const elsewhere = await setUp();
    await elsewhere.configMap("elsewhere", orphaned());
    proxy.on(`GET /namespaces/${at.namespace}/secrets`, failure(code));

    const result = await at.sweep([], `-n ${elsewhere.namespace}`, proxy);

    const unreadable = held("cascade-unreadable");
    expect(verdicts(result)).toEqual({ parent: unreadable, childless: unreadable, elsewhere: DELETED });
    expect(result.finding("parent")?.remedy).toContain("--exclude-kinds");
    await at.expectLeft("ConfigMap", ["childless", "parent"]);
    await at.expectLeft("Secret", ["kept"]);
  });

  test("holds nothing once --exclude-kinds names its kind", async () => {
    const at = await setUp();
    await at.configMap("orphan", orphaned());
    const proxy = await cluster.proxy();
    proxy.on("GET /secrets", failure(429));

    expect(verdicts(await at.sweep([], "--exclude-kinds secrets", proxy))).toEqual({ orphan: DELETED });
  });

  // With fewer namespaces, the scan lists nothing across the cluster.
  test.each(["-n a -n b -n c -n ", "-l scene="])(
    "across the cluster is made in the orphan's namespace, under %sNAME",
    async (flag) => {
      const { at, proxy } = await setUpFamily();
      const refusals = proxy.on("GET /api/v1/secrets", failure(429));

      const result = await proxy.kgc(`${SWEEP} ${flag}${at.namespace}`);

      expect(refusals.hits).toBeGreaterThan(0);
      expect(verdicts(result)).toEqual({ parent: held("cascade-protected"), childless: DELETED });
      await at.expectLeft("ConfigMap", ["parent"]);
    },
  );

  test("in the preferred version is made in another", async () => {
    const at = await setUp();
    await cluster.crd("dual.example.com/v1", "Note", { alsoServes: ["v1beta1"] });
    const parent = await at.configMap("parent", orphaned());
    await at.make("dual.example.com/v1", "Note", "kept", { ...ownedBy(parent), ...KEEP });
    await at.configMap("childless", orphaned());
    const proxy = await cluster.proxy();
    proxy.on(/^GET \/apis\/dual\.example\.com\/v1\/.*notes/, failure(500));

    const result = await at.sweep([], "", proxy);

    expect(verdicts(result)).toEqual({ parent: held("cascade-protected"), childless: DELETED });
  });

  test("of the owners keeps a dependent whose label may be a mangled name", async () => {
    const at = await setUp();
    await at.env("shop.example.com");
    await at.secretOf("shop-example-com", "in-use");
    const elsewhere = await setUp();
    await elsewhere.secretOf("gone", "orphan");
    const proxy = await cluster.proxy();
    proxy.on(`GET /namespaces/${at.namespace}/envs`, failure(500));

    await at.sweep([at.rule({ dependents: { kinds: ["Secret"] } })], `-n ${elsewhere.namespace}`, proxy);

    await elsewhere.expectLeft("Secret", []);
    await at.expectLeft("Secret", ["in-use"]);
  });
});

describe.each([
  ["a 403", ""],
  ["--exclude-kinds", "--exclude-kinds secrets"],
])("a kind that is withheld by %s", (_, flags) => {
  async function sweepBlind(more: string) {
    const at = await setUp();
    await at.configMap("orphan", orphaned());
    const proxy = await cluster.proxy();
    proxy.on("GET /secrets", fault.answer(403));
    const result = await proxy.kgc(`sweep --yes --min-age 0 -n ${at.namespace} ${flags} ${more}`);
    await at.expectLeft("ConfigMap", []);
    return result;
  }

  test("holds no deletion, and is named in the report's gaps or warnings", async () => {
    const { gaps, warnings } = (await sweepBlind("-o json")).report;

    expect(JSON.stringify([gaps, warnings])).toMatch(/secret/i);
  });

  test("is named in the table that has the undo command", async () => {
    const { stdout } = await sweepBlind(`--backup-dir ${tempDir()}`);

    expect(stdout).toContain("kgc restore");
    expect(stdout).toMatch(/secret/i);
  });
});
