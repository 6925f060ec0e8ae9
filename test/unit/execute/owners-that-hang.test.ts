import { describe, expect, test } from "vitest";
import type { RuleSource } from "../../../src/rules/config/schema.ts";
import { DEPLOYMENT, type Fields, ITEM, SECRET, WIDGET } from "../../simulation/memory/index.ts";
import { byApp, clusterWith, OF_WEB, type Options, run } from "../verify/fixtures.ts";

const LEAVING: Fields = { terminating: true, finalizers: ["kgc/exports"] };
const itemsRule = (keys: Partial<RuleSource> = {}, owner: object = {}) =>
  byApp(
    { id: "exports", finalizer: true, dependents: { external: { command: ["exports"] } }, ...keys },
    { namespace: { label: "home" }, ...owner },
  );
const itemOf = (home: string, app: string, more = {}): Fields => ({ labels: { home, app, ...more } });

describe("an item whose link can't be asked for", () => {
  test.each([
    [false, "default", "_temporary"],
    [false, "default", "default/api"],
    [false, "_logs", "2024"],
    [false, "shop", "WEB"],
    [true, "default", "WEB"],
    [true, "default", "web_backup"],
    [true, "default", "Deployment:web"],
    [true, "Default", "web"],
    [true, "", "web"],
    [true, "default", ""],
  ])("holds the owner default/web: %s for %j, %j", async (holds, home, app) => {
    const cluster = clusterWith();
    const owner = cluster.add(DEPLOYMENT, "web", LEAVING);
    const stray = cluster.add(ITEM, "stray", itemOf(home, app));
    const { fate } = await run(cluster, { rules: [itemsRule()] });
    expect([cluster.current(owner) !== undefined, fate(stray)]).toEqual([
      holds,
      expect.stringMatching(/^unknown/),
    ]);
  });

  test("holds the owner whose UID it has", async () => {
    const cluster = clusterWith();
    const owner = cluster.add(DEPLOYMENT, "web", LEAVING);
    cluster.add(ITEM, "stray", itemOf("default", "_temporary", { uid: owner.uid }));
    await run(cluster, { rules: [itemsRule({}, { uid: { label: "uid" } })] });
    expect(cluster.current(owner)).toBeDefined();
  });

  test("holds only the owner that it names where the rule's where fails on it", async () => {
    const cluster = clusterWith();
    const owners = ["web", "api"].map((name) => cluster.add(DEPLOYMENT, name, LEAVING));
    cluster.add(ITEM, "stray", itemOf("default", "web"));
    const dependents = { external: { command: ["exports"] }, where: "int(object.id) > 0" };
    await run(cluster, { rules: [itemsRule({ dependents })] });
    expect(owners.map((owner) => cluster.current(owner) !== undefined)).toEqual([true, false]);
  });

  test("holds back no other owner's dependents under after", async () => {
    const cluster = clusterWith();
    cluster.add(ITEM, "stray", itemOf("default", "_temporary"));
    const secret = cluster.add(SECRET, "db", OF_WEB);
    const { fate } = await run(cluster, { rules: [itemsRule(), byApp({ after: "exports" })] });
    expect(fate(secret)).toBe("deleted: owner-absent");
  });
});

describe("an owner whose items go after another rule's dependents", () => {
  async function sweepBeside(secret: Fields, earlier: Partial<RuleSource> = {}) {
    const cluster = clusterWith();
    const owner = cluster.add(DEPLOYMENT, "web", LEAVING);
    cluster.add(SECRET, "db", { ...OF_WEB, ...secret });
    const item = cluster.add(ITEM, "export", itemOf("default", "web"));
    const { fate } = await run(cluster, { rules: [byApp(earlier), itemsRule({ after: "by-app" })] });
    return [cluster.current(owner) === undefined ? "released" : "held", fate(item)];
  }

  test("is released where that rule only reports", async () => {
    expect(await sweepBeside({}, { action: "report" })).toEqual(["released", "waiting"]);
  });

  test("waits for one that is on its way out", async () => {
    const leaving = { terminating: true, finalizers: ["example.com/hold"] };
    expect(await sweepBeside(leaving)).toEqual(["held", "waiting"]);
  });

  test("is released where those are items that no finalizer reclaims", async () => {
    const cluster = clusterWith();
    const owner = cluster.add(DEPLOYMENT, "web", LEAVING);
    const [first, last] = ["first", "last"].map((id) => cluster.add(ITEM, id, itemOf("default", "web")));
    const only = (id: string) => ({ external: { command: ["exports"] }, where: `object.id == '${id}'` });
    const rules = [
      itemsRule({ id: "first", finalizer: false, dependents: only("first") }),
      itemsRule({ after: "first", dependents: only("last") }),
    ];
    await run(cluster, { rules });
    expect([owner, first, last].map((each) => cluster.current(each) !== undefined)).toEqual([
      false,
      true,
      true,
    ]);
  });
});

test("an owner and its item stay while neither its CRD nor discovery can be read", async () => {
  const cluster = clusterWith(WIDGET);
  const owner = cluster.add(WIDGET, "web", LEAVING);
  const item = cluster.add(ITEM, "export", itemOf("default", "web"));
  let discoveries = 0;
  const intercept: Options["intercept"] = ({ verb, name }) =>
    (verb === "discover" && discoveries++ > 0) || name === "widgets.example.com" ? "error" : undefined;
  const { fate } = await run(cluster, { rules: [itemsRule({}, { kind: "Widget.example.com" })], intercept });
  expect([fate(item), cluster.current(owner)?.finalizers]).toEqual([
    "unknown: owner-unreadable",
    ["kgc/exports"],
  ]);
});
