import { describe, expect, test } from "vitest";
import type { RuleSource } from "../../../src/rules/config/schema.ts";
import {
  CONFIG_MAP,
  DEPLOYMENT,
  type Fault,
  type Fields,
  MemoryCluster,
  SECOND,
  SECRET,
} from "../../simulation/memory/index.ts";
import { LONG } from "../proof/fixtures.ts";
import { byApp, OF_WEB, type Options, run } from "../verify/fixtures.ts";

const DELETED = "deleted: owner-absent";
const UNSURE = "unknown: owner-unresolvable";
const of = (app: string): Fields => ({ labels: { app } });

async function sweepBeside(live: string, fields: Fields, rule = byApp(), options: Options = {}) {
  const cluster = new MemoryCluster();
  cluster.add(DEPLOYMENT, live);
  const secret = cluster.add(SECRET, "db", fields);
  const { fate, finding, report } = await run(cluster, { rules: [rule], ...options });
  return { fate: fate(secret), message: finding(secret)?.message, warnings: report.warnings };
}

describe("a label that may have been made from a live owner's name", () => {
  test.each([
    [UNSURE, "shop-example-com", "shop.example.com"],
    [UNSURE, `${LONG.slice(0, 44)}-5d41402abc`, LONG],
    [UNSURE, "Shop_EU", "shop-eu"],
  ])("gives %s, and names the candidate: %s for %s", async (fate, label, live) => {
    expect(await sweepBeside(live, of(label))).toMatchObject({
      fate,
      message: expect.stringContaining(`default/${live}`),
    });
  });

  test.each<[string, object, Fields]>([
    ["a field of the metadata", { name: { field: "metadata.labels.app" } }, OF_WEB],
    ["a selector", { name: { field: "spec.selector.app" } }, { spec: { selector: { app: "web" } } }],
    [
      "a template",
      { name: { field: "spec.rules[0].matchLabels.app" } },
      { spec: { rules: [{ matchLabels: { app: "web" } }] } },
    ],
    ["CEL", { name: { cel: "object.metadata.labels.app.lowerAscii()" } }, of("WEB")],
    ["each", { each: { cel: "[object.metadata.labels.app]" }, name: { cel: "item" } }, OF_WEB],
    ["a search of every namespace", { anyNamespace: true }, { ...OF_WEB, namespace: "other" }],
  ])("is in doubt through %s too", async (_, owner, fields) => {
    expect((await sweepBeside("web.eu", fields, byApp({}, owner))).fate).toBe(UNSURE);
  });

  test.each<[string, string, Fields, RuleSource?]>([
    ["another of a series", "pr-410", of("pr-41")],
    ["in another namespace", "web.eu", { ...OF_WEB, namespace: "other" }],
    [
      "named by an annotation",
      "web.eu",
      { ...OF_WEB, annotations: { app: "web" } },
      byApp({}, { name: { annotation: "app" } }),
    ],
  ])("keeps nothing where the owner is %s", async (_, live, fields, rule) => {
    expect((await sweepBeside(live, fields, rule)).fate).toBe(DELETED);
  });

  test("is not taken for replaced beside a namesake of exactly the cut name", async () => {
    const cluster = new MemoryCluster();
    cluster.add(DEPLOYMENT, "web");
    cluster.add(DEPLOYMENT, "web.eu");
    const secret = cluster.add(SECRET, "db", { ...OF_WEB, annotations: { uid: "restored" } });
    const rules = [byApp({}, { uid: { annotation: "uid" } })];
    expect((await run(cluster, { rules, enforce: ["replaced-owners"] })).fate(secret)).toBe(UNSURE);
  });

  test("leaves a keepIf that looks it up without an answer", async () => {
    const cluster = new MemoryCluster();
    cluster.add(CONFIG_MAP, "web.eu");
    const secret = cluster.add(SECRET, "db", OF_WEB);
    const lookups = { pin: { kind: "ConfigMap", name: { label: "app" } } };
    const { fate } = await run(cluster, { rules: [byApp({ lookups, keepIf: "lookups.pin != null" })] });
    expect(fate(secret)).toBe("unknown: rule-error");
  });

  test.each<[Fault, string, boolean]>([
    ["forbidden", DELETED, true],
    ["throttled", "unknown: owner-unreadable", false],
  ])(
    "where the owners' listing is %s gives %s, and warns of the bare 404: %s",
    async (fault, expected, warns) => {
      const { fate, warnings } = await sweepBeside("other", OF_WEB, byApp(), {
        intercept: ({ verb, kind }) => (verb === "list" && kind === DEPLOYMENT ? fault : undefined),
      });
      expect([fate, warnings.some((each) => each.includes("on its 404 alone"))]).toEqual([expected, warns]);
    },
  );
});

describe("a lookalike that appears after the plan", () => {
  test("stops the DELETE", async () => {
    const cluster = new MemoryCluster();
    const secret = cluster.add(SECRET, "db", OF_WEB);
    const afterPlan = () => cluster.add(DEPLOYMENT, "web.eu");
    const { fate, finding } = await run(cluster, { rules: [byApp()], afterPlan });
    expect(fate(secret)).toBe("skipped");
    expect(finding(secret)?.outcomeMessage).toContain("web.eu");
  });

  test("stops a later DELETE, once the listing that an earlier one made is three seconds old", async () => {
    const cluster = new MemoryCluster();
    const secrets = ["a", "b"].map((name) => cluster.add(SECRET, name, OF_WEB));
    const onResult = () => {
      cluster.add(DEPLOYMENT, "web.eu");
      cluster.clock.advance(3 * SECOND);
    };
    const { fate } = await run(cluster, { rules: [byApp()], concurrency: 1, onResult });
    expect(secrets.map(fate)).toEqual([DELETED, "skipped"]);
  });

  test.each([1, 8])(
    "is sought in one listing by deletions that are close together, %i at a time",
    async (concurrency) => {
      const cluster = new MemoryCluster();
      for (const name of ["a", "b", "c"]) cluster.add(SECRET, name, OF_WEB);
      const { requests } = await run(cluster, { rules: [byApp()], concurrency });
      const count = (request: string) => requests.filter((each) => each === request).length;
      // The second listing is of the Secrets' users.
      expect(["list Deployment default/", "get Deployment default/web"].map(count)).toEqual([2, 4]);
    },
  );
});
