import { expect, test } from "vitest";
import { DEPLOYMENT, ITEM, NAMESPACE } from "../../simulation/memory/index.ts";
import {
  byApp,
  clusterWith,
  exportsByApp,
  OF_NO_NODE,
  OF_WEB,
  type Options,
  ORPHANED,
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

test("it doesn't wait for a rule that only reports, which adds no finalizer", async () => {
  const cluster = clusterWith();
  const owner = cluster.add(DEPLOYMENT, "web", { ...ORPHANED, ...RETAINED });
  const { finding } = await run(cluster, { rules: [exportsByApp({ ...RETAINS, action: "report" })] });
  expect(finding(owner)?.outcome).toBe("deleted");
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
