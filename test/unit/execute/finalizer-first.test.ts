import { expect, test } from "vitest";
import { DEPLOYMENT, ITEM, NAMESPACE, WIDGET } from "../../simulation/memory/index.ts";
import {
  byApp,
  clusterWith,
  exportsByApp,
  OF_NO_NODE,
  OF_WEB,
  type Options,
  ORPHANED,
  outageOf,
  run,
} from "../verify/fixtures.ts";

const RETAINS = { finalizer: true, keepIf: "owner != null && owner.spec.deletionPolicy == 'Retain'" };
const RETAINED = { spec: { deletionPolicy: "Retain" } };

test.each<[string, Options]>([
  ["--only", { only: ["owner-refs"] }],
  ["--kinds", { scope: { kinds: ["Deployment.apps"] } }],
])(
  "an owner without its finalizer waits although %s leaves its items out, and says so",
  async (flag, options) => {
    const cluster = clusterWith();
    const owner = cluster.add(DEPLOYMENT, "web", { ...ORPHANED, ...RETAINED });
    cluster.add(ITEM, "export", OF_WEB);

    const { finding } = await run(cluster, { rules: [exportsByApp(RETAINS)], ...options });

    expect(finding(owner)).toMatchObject({
      outcome: "waiting",
      outcomeMessage: expect.stringContaining(flag),
    });
  },
);

test.each<[string, string, Options]>([
  ["waiting", "that a later sweep may enforce", { rules: [exportsByApp({ ...RETAINS, action: "report" })] }],
  [
    "waiting",
    "whose required API is down",
    { rules: [exportsByApp({ ...RETAINS, requires: ["Widget.example.com"] })], discovery: outageOf(WIDGET) },
  ],
  [
    "waiting",
    "that shares its items with a keepIf",
    { rules: [exportsByApp({ finalizer: true }), exportsByApp({ id: "retains", keepIf: RETAINS.keepIf })] },
  ],
  [
    "deleted",
    "beside another command's keepIf",
    {
      rules: [
        exportsByApp({ finalizer: true }),
        exportsByApp({
          id: "retains",
          keepIf: RETAINS.keepIf,
          dependents: { external: { command: ["other"] } },
        }),
      ],
    },
  ],
  ["deleted", "that is disabled", { rules: [exportsByApp(RETAINS)], disable: ["exports"] }],
])("it is %s under a finalizing rule %s", async (outcome, _, options) => {
  const cluster = clusterWith(WIDGET);
  const owner = cluster.add(DEPLOYMENT, "web", { ...ORPHANED, ...RETAINED });
  const { finding } = await run(cluster, options);
  expect(finding(owner)?.outcome).toBe(outcome);
});

test("a rule that can add no finalizer is named as the cause of the wait", async () => {
  const cluster = clusterWith();
  const owner = cluster.add(DEPLOYMENT, "web", { ...ORPHANED, ...RETAINED });
  const { finding } = await run(cluster, {
    rules: [exportsByApp({ ...RETAINS, requires: ["Gadget.nope.io"] })],
  });
  expect(finding(owner)).toMatchObject({
    outcome: "waiting",
    outcomeMessage: expect.stringMatching(/--disable exports.*requires is not served/),
  });
});

test("a wait for a required API says what --disable costs, and ends with the outage", async () => {
  const cluster = clusterWith(WIDGET);
  const owner = cluster.add(DEPLOYMENT, "web", { ...ORPHANED, ...RETAINED });
  const rules = [exportsByApp({ ...RETAINS, requires: ["Widget.example.com"] })];
  const { finding } = await run(cluster, { rules, discovery: outageOf(WIDGET) });
  expect(finding(owner)).toMatchObject({
    outcome: "waiting",
    outcomeMessage: expect.stringMatching(/may cost those items. A sweep adds it once .*unavailable/),
  });
  expect((await run(cluster, { rules })).report.changes).toMatchObject([{ action: "add-finalizer" }]);
});

test("an owner that joins the cascade after the plan holds the deletion", async () => {
  const cluster = clusterWith();
  const shop = cluster.add(NAMESPACE, "shop", OF_NO_NODE);
  const inShop = { namespace: "shop", ...RETAINED };
  cluster.add(DEPLOYMENT, "old", { ...inShop, finalizers: ["kgc/exports"] });
  const dependents = { external: { command: ["exports"] } };

  const { finding } = await run(cluster, {
    rules: [byApp({ id: "exports", dependents, ...RETAINS }, { namespace: "shop" })],
    allowedKinds: ["Namespace"],
    afterPlan: () => cluster.add(DEPLOYMENT, "web", inShop),
  });

  expect(finding(shop)).toMatchObject({
    outcome: "waiting",
    outcomeMessage: expect.stringContaining("shop/web must first get"),
  });
});
