import { expect, test } from "vitest";
import { CONFIG_MAP, DEPLOYMENT, PV, PVC, SECRET, WIDGET } from "../../simulation/memory/index.ts";
import { clusterWith, ORPHANED, ownedBy, run } from "../verify/fixtures.ts";
import { boundTo, CLAIMS_ALLOWED, DELETED, IN_USE, mounting } from "../verify/use-fixtures.ts";

const HOUR = 3_600_000;
const GRACE = { graceMs: HOUR };
const markedLongAgo = (cluster, thing) =>
  cluster.update(thing, {
    annotations: { "kgc/orphaned-since": "2000-01-01T00:00:00Z", "kgc/orphaned-uid": thing.uid },
  });
const changesOf = ({ report }) =>
  report.changes.map(({ action, object, outcome }) => `${action} ${object.name} ${outcome}`);

test("a user that stays ends the grace period, so that it starts again once the user has gone", async () => {
  const cluster = clusterWith();
  const secret = cluster.add(SECRET, "token", ORPHANED);
  markedLongAgo(cluster, secret);
  const user = cluster.add(DEPLOYMENT, "build", mounting(secret));

  expect(changesOf(await run(cluster, GRACE))).toEqual(["unmark token done"]);
  cluster.delete(user);
  expect((await run(cluster, GRACE)).fate(secret)).toBe("protected: grace");
});

test("so does a user that comes after the plan", async () => {
  const cluster = clusterWith();
  const secret = cluster.add(SECRET, "token", ORPHANED);
  markedLongAgo(cluster, secret);
  const afterPlan = () => cluster.add(DEPLOYMENT, "build", mounting(secret));

  expect(changesOf(await run(cluster, { ...GRACE, afterPlan }))).toEqual(["unmark token done"]);
  cluster.delete(cluster.find(DEPLOYMENT, "default", "build"));
  expect((await run(cluster, GRACE)).fate(secret)).toBe("protected: grace");
});

test("a user that is due, and whose DELETE failed, ends no grace period", async () => {
  const cluster = clusterWith();
  const secret = cluster.add(SECRET, "token", ORPHANED);
  markedLongAgo(cluster, secret);
  markedLongAgo(cluster, cluster.add(DEPLOYMENT, "build", { ...ORPHANED, ...mounting(secret) }));
  const intercept = ({ verb }) => (verb === "delete" ? "forbidden" : undefined);

  const result = await run(cluster, { ...GRACE, intercept });

  expect([result.fate(secret), changesOf(result)]).toEqual(["skipped", []]);
});

test("of two orphans that use one another, the unmarked one is marked while the other keeps its mark", async () => {
  const cluster = clusterWith(WIDGET);
  const [a, b] = ["a", "b"].map((name) => cluster.add(WIDGET, name, ORPHANED));
  cluster.add(DEPLOYMENT, "of-a", { ...ownedBy(a), ...mounting(cluster.add(SECRET, "of-b", ownedBy(b))) });
  cluster.add(DEPLOYMENT, "of-b", { ...ownedBy(b), ...mounting(cluster.add(SECRET, "of-a", ownedBy(a))) });
  markedLongAgo(cluster, a);

  const first = await run(cluster, GRACE);

  expect([first.fate(a), changesOf(first)]).toEqual([IN_USE, ["mark b done"]]);
  markedLongAgo(cluster, cluster.find(WIDGET, "default", "b"));
  expect([a, b].map((await run(cluster, GRACE)).fate)).toEqual([DELETED, DELETED]);
});

test("a volume shows in the plan although its claim has a second owner, if that one is terminating", async () => {
  const cluster = clusterWith();
  const root = cluster.add(CONFIG_MAP, "root", ORPHANED);
  const leaving = cluster.add(CONFIG_MAP, "leaving", {
    terminating: true,
    finalizers: ["example.com/drain"],
  });
  cluster.add(PV, "disk", boundTo(cluster.add(PVC, "data", ownedBy(root, leaving))));

  const { finding } = await run(cluster, { ...CLAIMS_ALLOWED, mode: "dry-run" });

  expect(finding(root)?.cascade?.volumes).toEqual(["disk"]);
});

test("deleting a claim lists no workloads outside its namespace", async () => {
  const cluster = clusterWith();
  const claim = cluster.add(PVC, "data", ORPHANED);
  cluster.add(PV, "disk", boundTo(claim));

  const { fate, requests } = await run(cluster, CLAIMS_ALLOWED);

  expect([fate(claim), requests.filter((each) => each === "list Deployment").length]).toEqual([DELETED, 1]);
});

test("a user that appears while another listing of the round is slow still saves the Secret", async () => {
  const cluster = clusterWith();
  const secret = cluster.add(SECRET, "tls", ORPHANED);
  const { fate } = await run(cluster, {
    reader: (real) => ({
      async list(query, onPage) {
        if (query.kind === PV && query.detail === "full") {
          await cluster.clock.sleep(2000);
          if (!cluster.find(DEPLOYMENT, "default", "web")) cluster.add(DEPLOYMENT, "web", mounting(secret));
          await cluster.clock.sleep(40_000);
        }
        return real.list(query, onPage);
      },
    }),
  });
  expect(fate(secret)).toBe("skipped");
});
