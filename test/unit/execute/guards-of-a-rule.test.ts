import { describe, expect, test } from "vitest";
import type { RuleSource } from "../../../src/rules/config/schema.ts";
import { CONFIG_MAP, HOUR, ITEM, MemoryCluster, NAMESPACE, SECRET } from "../../simulation/memory/index.ts";
import { byApp, exportsByApp, OF_WEB, type Options, ORPHANED, run } from "../verify/fixtures.ts";

const DELETED = "deleted: owner-absent";
const WAITING = "protected: grace";

describe("a rule's grace", () => {
  /** What becomes of an orphan at once, and after each further hour. */
  async function fates(options: Options, fields = OF_WEB) {
    const cluster = new MemoryCluster();
    const orphan = cluster.add(SECRET, "db", fields);
    const all: string[] = [];
    while (all.length < 5 && all.at(-1) !== DELETED) {
      all.push((await run(cluster, options)).fate(orphan));
      cluster.clock.advance(HOUR + 1000);
    }
    return all;
  }

  test.each([
    ["2h", 0],
    ["2h", HOUR],
    ["1h", 2 * HOUR],
  ])("of %s beside a --grace of %i ms: the longer counts", async (grace, graceMs) => {
    expect(await fates({ rules: [byApp({ grace })], graceMs })).toEqual([WAITING, WAITING, DELETED]);
  });

  test("is not waived by --min-age 0 in the user's own rule", async () => {
    expect(await fates({ rules: [byApp({ grace: "1h" })], minAgeMs: 0 })).toEqual([WAITING, DELETED]);
  });

  test("leaves other rules' orphans alone", async () => {
    expect(await fates({ rules: [byApp({ grace: "1h" })] }, ORPHANED)).toEqual([DELETED]);
  });

  test("is not undercut by another rule that finds the same orphan", async () => {
    const both = { ...OF_WEB, ...ORPHANED };
    expect(await fates({ rules: [byApp({ grace: "1h" })] }, both)).toEqual([WAITING, DELETED]);
  });

  test("starts again after a sweep has found the keepIf true", async () => {
    const cluster = new MemoryCluster();
    const orphan = cluster.add(SECRET, "db", OF_WEB);
    const rules = [
      byApp({
        grace: "1h",
        lookups: { pin: { kind: "ConfigMap", name: "pin" } },
        keepIf: "lookups.pin != null",
      }),
    ];
    expect((await run(cluster, { rules })).fate(orphan)).toBe(WAITING);
    const pin = cluster.add(CONFIG_MAP, "pin");
    cluster.clock.advance(2 * HOUR);
    expect((await run(cluster, { rules })).fate(orphan)).toBe("protected: keep-if");
    cluster.delete(pin);
    expect((await run(cluster, { rules })).fate(orphan)).toBe(WAITING);
  });

  test("holds an item, which can't be marked", async () => {
    const cluster = new MemoryCluster();
    const item = cluster.add(ITEM, "db", OF_WEB);
    const { fate, finding } = await run(cluster, { rules: [exportsByApp({ grace: "1h" })] });
    expect(fate(item)).toBe(WAITING);
    expect(finding(item)?.remedy).toContain("without grace");
  });
});

describe("a rule's allowNamespaces", () => {
  async function fatesIn(options: Options = {}) {
    const cluster = new MemoryCluster();
    for (const name of ["kube-public", "kube-node-lease"]) cluster.add(NAMESPACE, name);
    const secrets = [
      cluster.add(SECRET, "allowed", { ...OF_WEB, namespace: "kube-public" }),
      cluster.add(SECRET, "elsewhere", { ...OF_WEB, namespace: "kube-node-lease" }),
      cluster.add(SECRET, "of-another-rule", { ...ORPHANED, namespace: "kube-public" }),
    ];
    const { fate } = await run(cluster, { rules: [byApp({ allowNamespaces: "kube-public" })], ...options });
    return secrets.map(fate);
  }

  test("lifts the protection of those namespaces, for that rule alone", async () => {
    expect(await fatesIn()).toEqual([DELETED, ...Array(2).fill("protected: protected-namespace")]);
  });

  test("doesn't cover the Namespace itself", async () => {
    const cluster = new MemoryCluster();
    const namespace = cluster.add(NAMESPACE, "kube-public", OF_WEB);
    const keys = {
      dependents: { kinds: "Namespace" },
      allowKinds: "Namespace",
      allowNamespaces: "kube-public",
    };
    const { fate } = await run(cluster, { rules: [byApp(keys, { namespace: "default" })] });
    expect(fate(namespace)).toBe("protected: protected-namespace");
  });

  test("doesn't lift --exclude-namespace", async () => {
    expect((await fatesIn({ scope: { excludedNamespaces: ["kube-public"] } }))[0]).toBe("no finding");
  });
});

describe("under oneOwner", () => {
  const guessing = (oneOwner: boolean): RuleSource =>
    byApp(
      { oneOwner, keepIf: "size(object.metadata.labels) > 1" },
      { each: { cel: "object.metadata.name.suffixes('-')" }, name: { cel: "item" } },
    );
  async function fateAmong(names: string[], oneOwner: boolean) {
    const cluster = new MemoryCluster();
    const [first] = names.map((name) => cluster.add(SECRET, name, OF_WEB));
    return (await run(cluster, { rules: [guessing(oneOwner)] })).fate(first!);
  }

  test("the guesses at one owner count as one absence", async () => {
    expect(await fateAmong(["tls-my-shop-db", "key-my-shop-db"], true)).toBe(DELETED);
    expect(await fateAmong(["tls-my-shop-db", "key-my-shop-db"], false)).toBe("protected: no-owner-present");
  });

  test("three owners still count as three, although they share a guess and their labels", async () => {
    expect(await fateAmong(["tls-a-db", "tls-b-db", "tls-c-db"], true)).toBe("protected: no-owner-present");
  });
});
