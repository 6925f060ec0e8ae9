import { describe, expect, test } from "vitest";
import {
  CONFIG_MAP,
  DEPLOYMENT,
  type Fields,
  MemoryCluster,
  PVC,
  SECRET,
} from "../../simulation/memory/index.ts";
import { byApp, KEPT, OF_NO_NODE, OF_WEB, type Options, ORPHANED, run } from "../verify/fixtures.ts";
import { CLAIMS_ALLOWED, DELETED, deletesIn, IN_USE, mounting } from "../verify/use-fixtures.ts";

const denying =
  (denied: string): Options["intercept"] =>
  ({ verb, name }) =>
    verb === "delete" && name === denied ? "forbidden" : undefined;

describe("three orphans that use one another in a line", () => {
  /** Each claim is being cloned from the next. The report's order is the opposite. */
  async function sweepLine(fields: Record<string, Fields> = {}, options: Options = {}) {
    const cluster = new MemoryCluster();
    const line = [["c", "b"], ["b", "a"], ["a"]].map(([name = "", source]) => {
      const dataSource = source && { kind: PVC.kind, name: source };
      return cluster.add(PVC, name, { ...ORPHANED, spec: { dataSource }, ...fields[name] });
    });
    const { fate, requests } = await run(cluster, { ...CLAIMS_ALLOWED, ...options });
    return { fates: line.map(fate), deletes: deletesIn(requests) };
  }

  test.each(["sweep", "server-dry-run"] as const)("go user first in a %s", async (mode) => {
    expect((await sweepLine({}, { mode })).deletes).toEqual(["c", "b", "a"]);
  });

  test.each<[string, Record<string, Fields>, string[]]>([
    ["the first is kept", { c: KEPT }, ["protected: kept", IN_USE, IN_USE]],
    ["the second is kept", { b: KEPT }, [DELETED, "protected: kept", IN_USE]],
    ["the last is kept", { a: KEPT }, [DELETED, DELETED, "protected: kept"]],
    ["the first has a finalizer", { c: { finalizers: ["example.com/hold"] } }, [DELETED, IN_USE, IN_USE]],
    ["the second has a finalizer", { b: { finalizers: ["example.com/hold"] } }, [DELETED, DELETED, IN_USE]],
  ])("stop where %s", async (_, fields, fates) => {
    expect((await sweepLine(fields)).fates).toEqual(fates);
  });

  test.each([
    ["c", ["blocked", "skipped", "skipped"]],
    ["b", [DELETED, "blocked", "skipped"]],
  ])("stop where the DELETE of %s is denied", async (name, fates) => {
    expect((await sweepLine({}, { intercept: denying(name) })).fates).toEqual(fates);
  });

  test("all stay where a saved plan leaves out the first", async () => {
    const deletions = new Map(["a", "b"].map((uid) => [uid, { count: 0 }]));
    const savedPlan = { file: "plan.json", cluster: { server: "memory" }, deletions, changes: [] };
    const { fates } = await sweepLine({ a: { uid: "a" }, b: { uid: "b" } }, { savedPlan });
    expect(fates).toEqual(["skipped", IN_USE, IN_USE]);
  });
});

describe("a use beside `after`", () => {
  const rule = (id: string, kinds: string, after?: string) =>
    byApp({ id, dependents: { kinds, selector: "app" }, after });

  async function sweepUnder(rules: Options["rules"], secretFields: Fields = OF_WEB) {
    const cluster = new MemoryCluster();
    const secret = cluster.add(SECRET, "used", secretFields);
    const user = cluster.add(DEPLOYMENT, "user", { ...OF_WEB, ...mounting(secret) });
    cluster.add(CONFIG_MAP, "other", OF_WEB);
    const { fate, requests } = await run(cluster, { rules });
    return { fates: [user, secret].map(fate), deletes: deletesIn(requests) };
  }

  test("both stay where the user must go after what it uses", async () => {
    const rules = [rule("secrets", "Secret"), rule("users", "Deployment", "secrets")];
    expect(await sweepUnder(rules)).toEqual({ fates: ["waiting", IN_USE], deletes: [] });
  });

  test("the rule's allowInUse ends that deadlock", async () => {
    const rules = [
      { ...rule("secrets", "Secret"), allowInUse: true },
      rule("users", "Deployment", "secrets"),
    ];
    expect((await sweepUnder(rules)).deletes).toEqual(["used", "user"]);
  });

  test("both go where the two orders agree", async () => {
    const rules = [rule("users", "Deployment"), rule("secrets", "Secret", "users")];
    expect((await sweepUnder(rules)).deletes).toEqual(["user", "used"]);
  });

  test("an orphan of the first wave goes after its user of a later one", async () => {
    const rules = [rule("maps", "ConfigMap"), rule("users", "Deployment", "maps")];
    expect((await sweepUnder(rules, OF_NO_NODE)).deletes).toEqual(["other", "user", "used"]);
  });

  test("a user that waits for something that stays holds what it uses", async () => {
    const rules = [
      { ...rule("maps", "ConfigMap"), action: "report" as const },
      rule("users", "Deployment", "maps"),
    ];
    expect(await sweepUnder(rules, OF_NO_NODE)).toEqual({ fates: ["waiting", IN_USE], deletes: [] });
  });
});
