import { delimiter, dirname } from "node:path";
import { describe, expect, test } from "vitest";
import { filesIn, writeFiles } from "../../fixtures/adapters/files.ts";
import { itemStore } from "../../fixtures/adapters/item-store.ts";
import { tempDir, tool, useCluster, waitFor } from "../../support/index.ts";
import { lacks } from "../../support/programs.ts";
import { DELETED, held, orphaned, ownedBy, REPORTED, verdicts } from "../sweep/fixtures.ts";
import { ENV, ENV_OWNER, useEnvs } from "./envs.ts";

const cluster = useCluster();
const setUp = useEnvs(cluster);

const RESTORED = "a";
const NOT_YET = ["b", "c", "d", "e", "f"];
const ALL = [RESTORED, ...NOT_YET];
const ITEM_OWNER = { kind: ENV, name: { label: "tenant" }, namespace: { label: "namespace" } };

const each = (names: readonly string[], verdict: string) =>
  Object.fromEntries(names.map((name) => [name, verdict]));

describe("a restore in progress", () => {
  /** Old items of six Envs, none of which exists. */
  async function setUpItems() {
    const at = await setUp();
    const store = await itemStore();
    for (const name of ALL) store.add(name, at.namespace, name);
    const rules = [at.rule({ dependents: { external: { command: store.command } }, owner: ITEM_OWNER })];
    const sweep = (flags = "") =>
      cluster.kgc(`sweep --yes -o json -n ${at.namespace} ${flags}`, { config: { rules } });
    return { at, store, sweep };
  }

  test.skipIf(lacks("rclone"))("keeps old folders before and after their first owner is back", async () => {
    const at = await setUp();
    const folder = tempDir();
    const prefixes = ALL.map((name) => `${at.namespace}/${name}`);
    const files = prefixes.map((prefix) => `${prefix}/export.csv`);
    writeFiles(folder, files, new Date(Date.now() - 30 * 86_400_000));
    const command = ["kgc", "adapter", "rclone", folder, "--layout", "{namespace}/{tenant}"];
    const config = { rules: [at.rule({ dependents: { external: { command } }, owner: ITEM_OWNER })] };
    const env = { PATH: `${dirname(await tool("rclone"))}${delimiter}${process.env.PATH}` };
    const sweep = () => cluster.kgc(`sweep --yes -o json -n ${at.namespace}`, { config, env });
    expect(verdicts(await sweep())).toEqual(each(prefixes, held("no-owner-present")));

    await at.env(RESTORED);
    const result = await sweep();

    expect(filesIn(folder)).toEqual(files);
    expect(verdicts(result)).toEqual(each(prefixes.slice(1), held("no-owner-present")));
  });

  test("keeps the items of the last three owners, when the other three are back", async () => {
    const { at, store, sweep } = await setUpItems();
    for (const name of ALL.slice(0, 3)) await at.env(name);

    expect(verdicts(await sweep())).toEqual(each(ALL.slice(3), held("no-owner-present")));
    expect(store.ids()).toEqual(ALL);
  });

  test("keeps Secrets that are older than the one owner that is back", async () => {
    const at = await setUp();
    for (const name of ALL) await at.secretOf(name, name);
    const planted = Date.now();
    // The server's times are whole seconds.
    await waitFor("the Secrets to be older than --min-age", () => Date.now() > planted + 2500);
    await at.env(RESTORED);

    const result = await cluster.kgc(`sweep --yes -o json --min-age 1s -n ${at.namespace}`, {
      config: { rules: [at.rule()] },
    });

    expect(verdicts(result)).toEqual(each(NOT_YET, held("no-owner-present")));
    await at.expectLeft("Secret", ALL);
  });

  test("is not ruled out by an owner that has released all its dependents", async () => {
    const at = await setUp();
    await at.env(RESTORED);
    for (const name of ALL) await at.secretOf(name, name);
    await at.secret("unrelated-orphan", orphaned());

    const result = await at.sweep([at.rule({ owner: { ...ENV_OWNER, releasedIf: "!has(owner.status)" } })]);

    expect(verdicts(result)).toMatchObject(each(NOT_YET, held("no-owner-present")));
    expect(result.finding("unrelated-orphan")?.outcome).toBe("deleted");
  });

  test("is ruled out by an owner that is no younger than one of its dependents", async () => {
    const { at, store, sweep } = await setUpItems();
    const { creationTimestamp } = (await at.env(RESTORED)).metadata;
    store.add("made-since", at.namespace, RESTORED, { createdAt: creationTimestamp });

    expect(verdicts(await sweep())).toEqual(each(NOT_YET, DELETED));
    expect(store.ids()).toEqual([RESTORED, "made-since"]);
  });

  test.each(["--min-age 0", "--allow-no-owners"])("is not suspected under %s", async (flag) => {
    const { at, store, sweep } = await setUpItems();
    await at.env(RESTORED);

    expect(verdicts(await sweep(flag))).toEqual(each(NOT_YET, DELETED));
    expect(store.ids()).toEqual([RESTORED]);
  });
});

describe("the proof by a replaced owner", () => {
  const REPLACED = "delete owner-replaced deleted";

  /** One Secret for each of three rules, whose owner has a new UID. */
  async function setUpReplaced() {
    const at = await setUp();
    const old = await at.env("shop");
    await cluster.delete(old);
    await at.env("shop");
    const annotations = { uid: old.metadata.uid };
    await at.secretOf("shop", "of-by-env", { annotations });
    await at.secret("of-by-stage", at.labelled({ stage: "shop" }, { annotations }));
    await at.secret("of-owner-refs", ownedBy(old));
    const rules = ["env", "stage"].map((label) =>
      at.rule({ id: `by-${label}`, owner: { kind: ENV, name: { label }, uid: { annotation: "uid" } } }),
    );
    return { at, rules, secrets: ["of-by-env", "of-by-stage", "of-owner-refs"] };
  }

  test.each(["by-env", "owner-refs"])("can be enforced for %s alone", async (id) => {
    const { at, rules, secrets } = await setUpReplaced();

    const result = await at.sweep(rules, `--enforce replaced-owners:${id}`);

    expect(verdicts(result)).toEqual({ ...each(secrets, REPORTED), [`of-${id}`]: REPLACED });
    await at.expectLeft(
      "Secret",
      secrets.filter((name) => name !== `of-${id}`),
    );
  });

  test("is enforced for every rule where none is named", async () => {
    const { at, rules, secrets } = await setUpReplaced();

    expect(verdicts(await at.sweep(rules, "--enforce replaced-owners"))).toEqual(each(secrets, REPLACED));
  });

  test("is a usage error for a rule that doesn't exist", async () => {
    const { at, rules, secrets } = await setUpReplaced();

    const result = await at.sweep(rules, "--enforce replaced-owners:by-nothing");

    expect(result).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("by-nothing") });
    await at.expectLeft("Secret", secrets);
  });

  test("has a remedy that deletes no other rule's objects", async () => {
    const { at, rules } = await setUpReplaced();
    const remedy = (await at.sweep(rules)).finding("of-by-env")?.remedy ?? "";

    await at.sweep(rules, /--enforce [\w:-]+/.exec(remedy)?.[0]);

    await at.expectLeft("Secret", ["of-by-stage", "of-owner-refs"]);
  });

  test("is offered for one rule in the table, with a warning of restores", async () => {
    const { at, rules } = await setUpReplaced();

    const { stdout } = await cluster.kgc(`sweep --dry-run --min-age 0 -n ${at.namespace} -l env`, {
      config: { rules },
    });

    expect(stdout).toContain("--enforce replaced-owners:by-env");
    expect(stdout).toMatch(/restore/i);
  });
});
