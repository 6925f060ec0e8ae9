import { expect, test } from "vitest";
import type { KubeObject } from "../../../scripts/cluster/objects.ts";
import { danglingRef, useCluster } from "../../support/index.ts";
import { DELETED, held, ownedBy, verdicts } from "../sweep/fixtures.ts";
import { useEnvs } from "./envs.ts";

const cluster = useCluster();
const setUp = useEnvs(cluster);

const SINCE = "kgc/orphaned-since";
const UID = "kgc/orphaned-uid";
const FROM = "kgc/orphaned-from";
const GRACE = "--grace 1h";

const marksOf = async (object: KubeObject) => (await cluster.get(object)).metadata.annotations;
/** As if the mark had been made two hours ago. */
const expire = (object: KubeObject, more: object = {}) =>
  cluster.patch(object, {
    metadata: { annotations: { [SINCE]: new Date(Date.now() - 7_200_000).toISOString(), ...more } },
  });

const first = danglingRef("v1", "ConfigMap", "first");
const second = danglingRef("v1", "ConfigMap", "second");

test.each([
  ["another ownerReference", ownedBy(first), ownedBy(second)],
  ["a later owner of the same name", ownedBy(first), ownedBy({ ...second, name: first.name })],
  ["one more owner", ownedBy(first), ownedBy(first, second)],
  ["another owner in its label", { labels: { env: "first" } }, { labels: { env: "second" } }],
])("a marked object that is then orphaned from %s gets a new grace", async (_, before, after) => {
  const at = await setUp();
  const rules = [at.rule({ dependents: { kinds: ["Secret"] }, allowNoOwners: true })];
  const adopted = await at.secret("adopted", before);
  const untouched = await at.secret("untouched", before);
  await at.sweep(rules, GRACE);
  for (const secret of [adopted, untouched]) await expire(secret);
  await cluster.patch(adopted, { metadata: after });

  expect(verdicts(await at.sweep(rules, GRACE))).toEqual({ adopted: held("grace"), untouched: DELETED });
  expect(Date.parse((await marksOf(adopted))[SINCE])).toBeGreaterThan(Date.now() - 600_000);

  await expire(adopted);
  expect(verdicts(await at.sweep(rules, GRACE))).toEqual({ adopted: DELETED });
});

test("a mark records the absent owners, in whatever order they are listed", async () => {
  const at = await setUp();
  const orphan = await at.secret("orphan", ownedBy(first, second));
  await at.sweep([], GRACE);
  expect(await marksOf(orphan)).toEqual({
    [SINCE]: expect.any(String),
    [UID]: orphan.metadata.uid,
    [FROM]: expect.any(String),
  });

  await expire(orphan);
  await cluster.patch(orphan, { metadata: ownedBy(second, first) });

  expect(verdicts(await at.sweep([], GRACE))).toEqual({ orphan: DELETED });
});

test("a mark that records no owners, as version 0.1 made them, still counts", async () => {
  const at = await setUp();
  const orphan = await at.secret("orphan", ownedBy(first));
  await expire(orphan, { [UID]: orphan.metadata.uid });

  expect(verdicts(await at.sweep([], GRACE))).toEqual({ orphan: DELETED });
});

test("the whole mark comes off when the owner is back", async () => {
  const at = await setUp();
  const secret = await at.secretOf("shop", "db");
  await at.sweep([at.rule()], GRACE);
  expect(await marksOf(secret)).toHaveProperty([SINCE]);
  await at.env("shop");

  await at.sweep([at.rule()], GRACE);

  expect(await marksOf(secret)).toBeUndefined();
});
