import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { danglingRef, tempDir, useCluster } from "../../support/index.ts";
import { DELETED, doubted, DRY_RUN, held, orphaned, scene, SWEEP, verdicts } from "./fixtures.ts";

const cluster = useCluster();
const PATTERN = "*.aws.upbound.io";

beforeAll(async () => {
  await cluster.crd("aws.upbound.io/v1", "Account");
  await cluster.crd("s3.aws.upbound.io/v1", "Bucket");
  await cluster.crd("xaws.upbound.io/v1", "Lookalike");
});

test("*.GROUP requests none of its kinds, and the report and the backup name it once", async () => {
  const at = await scene(cluster);
  await at.configMap("orphan", orphaned());
  await at.configMap("of-a-bucket", {
    ownerReferences: [danglingRef("s3.aws.upbound.io/v1", "Bucket", "b")],
  });
  const proxy = await cluster.proxy();
  const backups = tempDir();

  const result = await proxy.kgc(
    `${SWEEP} -n ${at.namespace} --exclude-kinds *.AWS.upbound.io --backup-dir ${backups}`,
  );

  expect(proxy.sent(/[/.]aws\.upbound\.io\/v1\//)).toEqual([]);
  expect(proxy.sent(/lookalikes/)).not.toEqual([]);
  expect(verdicts(result)).toEqual({ orphan: DELETED, "of-a-bucket": doubted("owner-unreadable") });
  expect(result.report).toMatchObject({ complete: true, gaps: [] });
  expect(result.report.warnings).toContainEqual(expect.stringContaining(`Not seen: ${PATTERN}. Any`));
  const saved = readdirSync(backups, { recursive: true, encoding: "utf8" })
    .filter((path) => path.endsWith(".yaml"))
    .map((path) => readFileSync(join(backups, path), "utf8"))
    .join("");
  expect(saved).toContain(PATTERN);
  expect(saved).not.toContain("buckets");
});

test("a protected kind in an excluded group holds what it holds when named alone", async () => {
  const ownerReferences = [danglingRef("v1", "Node", "gone")];
  const apiVersion = "rbac.authorization.k8s.io/v1";
  await cluster.create({ apiVersion, kind: "ClusterRole", metadata: { name: "wide", ownerReferences } });
  for (const spelling of ["crd", "*.apiextensions.k8s.io"]) {
    const result = await cluster.kgc(`${DRY_RUN} --kinds clusterroles --exclude-kinds ${spelling}`);
    expect(verdicts(result)).toEqual({ wide: held("cascade-unreadable") });
  }
});

test("kgc rbac grants nothing in the groups that the config excludes", async () => {
  const { stdout } = await cluster.kgc("rbac -o json", { config: { excludeKinds: [PATTERN] } });
  expect(new Set(stdout.match(/[\w.]*upbound\.io/g))).toEqual(new Set(["xaws.upbound.io"]));
});

test.each(["sweep --yes", "rbac", "graph", "release exports --yes"])(
  "%s refuses a group that is not served",
  async (command) => {
    const { exitCode, stderr } = await cluster.kgc(`${command} --exclude-kinds *.aws.upbond.io`);
    expect(exitCode).toBe(2);
    expect(stderr).toContain(`Did you mean "${PATTERN}"?`);
  },
);
