import { randomUUID } from "node:crypto";
import { describe, expect, test } from "vitest";
import { itemStore } from "../../fixtures/adapters/item-store.ts";
import { fault, useCluster } from "../../support/index.ts";
import { DELETED, KEEP, verdicts } from "../sweep/fixtures.ts";
import { ENV, ENV_OWNER, expectDoubt, useEnvs } from "./envs.ts";

const cluster = useCluster();
const setUp = useEnvs(cluster);

/** 70 characters, and a label holds 63. */
const LONG = "checkout-service-preview-of-this-feature-branch-with-new-payment-flows";
const CUT = LONG.slice(0, 63);

describe("a label that a controller may have made from a live owner's name", () => {
  test.each([
    ["dots as dashes", "shop.example.com", "shop-example-com"],
    ["cut at a dot", "shop.example.com", "shop"],
    ["cut to 44 characters, with a hash", LONG, `${LONG.slice(0, 44)}-5d41402abc`],
    ["cut to 32 characters", LONG, LONG.slice(0, 32)],
    ["cut to 54 characters", LONG, LONG.slice(0, 54)],
    ["dots as dashes, cut, with a hash", `eu.${LONG}`, `eu-${LONG.slice(0, 42)}-7f9c2ba4`],
  ])("proves no absence: %s", async (_, name, label) => {
    const at = await setUp();
    await at.env(name);
    await at.secretOf(label, "in-use");
    await at.secretOf("gone", "orphan");

    const result = await at.sweep([at.rule()]);

    await at.expectLeft("Secret", ["in-use"]);
    expectDoubt(result, "in-use", "owner-unresolvable", name);
  });

  test.each([
    ["lower case", "ShopAdmin", "shopadmin"],
    ["underscores as dashes", "shop_admin", "shop-admin"],
  ])("proves no absence, for a kind with freer names: %s", async (_, name, label) => {
    const at = await setUp();
    await at.make("rbac.authorization.k8s.io/v1", "Role", name);
    await at.secretOf(label, "in-use");
    await at.secretOf("gone", "orphan");

    const result = await at.sweep([
      at.rule({ owner: { ...ENV_OWNER, kind: "Role.rbac.authorization.k8s.io" } }),
    ]);

    await at.expectLeft("Secret", ["in-use"]);
    expectDoubt(result, "in-use", "owner-unresolvable", name);
  });

  test("proves absence once that owner is gone", async () => {
    const at = await setUp();
    await cluster.delete(await at.env("shop.example.com"));
    await at.secretOf("shop-example-com", "orphan");

    expect(verdicts(await at.sweep([at.rule()]))).toEqual({ orphan: DELETED });
  });

  test("leaves the 404 standing, with a warning, where the owners may not be listed", async () => {
    const at = await setUp();
    await at.env("live");
    await at.secretOf("live", "in-use");
    await at.secretOf("gone", "orphan");
    const proxy = await cluster.proxy();
    proxy.on("GET /envs", fault.answer(403));

    const result = await at.sweep([at.rule()], "", proxy);

    await at.expectLeft("Secret", ["in-use"]);
    expect(result.report.warnings).toContainEqual(expect.stringMatching(/\bEnv\b|\benvs\b/));
  });
});

describe("a name that only resembles a live owner's", () => {
  test.each([
    ["pr-41", ["pr-42", "pr-410"]],
    ["web", ["web-2"]],
    ["web-2", ["web"]],
  ])("proves absence: %s beside %j", async (gone, living) => {
    const at = await setUp();
    for (const name of living) {
      await at.env(name);
      await at.secretOf(name, `of-${name}`);
    }
    await at.secretOf(gone, "first");
    await at.secretOf(gone, "second");

    expect(verdicts(await at.sweep([at.rule()]))).toEqual({ first: DELETED, second: DELETED });
    await at.expectLeft(
      "Secret",
      living.map((name) => `of-${name}`),
    );
  });
});

describe("a cut label with a uid, beside a namesake of exactly the cut name,", () => {
  async function setUpNamesakes() {
    const at = await setUp();
    const owner = await at.env(LONG);
    await at.env(CUT);
    await at.env("recreated");
    await at.secretOf("recreated", "orphan", { annotations: { uid: randomUUID() } });
    const rules = [at.rule({ owner: { ...ENV_OWNER, uid: { annotation: "uid" } } })];
    return { at, owner, rules };
  }

  test("shows no replaced owner while the longer name lives", async () => {
    const { at, owner, rules } = await setUpNamesakes();
    await at.secretOf(CUT, "current-uid", { annotations: { uid: owner.metadata.uid } });
    await at.secretOf(CUT, "earlier-uid", { annotations: { uid: randomUUID() } });

    const result = await at.sweep(rules, "--enforce replaced-owners");

    await at.expectLeft("Secret", ["current-uid", "earlier-uid"]);
    expectDoubt(result, "earlier-uid", "owner-unresolvable", LONG);
  });

  test("shows no replaced owner where the owners may not be listed", async () => {
    const { at, owner, rules } = await setUpNamesakes();
    await at.secretOf(CUT, "in-use", { annotations: { uid: owner.metadata.uid } });
    const proxy = await cluster.proxy();
    proxy.on("GET /envs", fault.answer(403));

    await at.sweep(rules, "--enforce replaced-owners", proxy);

    await at.expectLeft("Secret", ["in-use"]);
  });
});

describe("a keepIf whose lookup may mean another object", () => {
  test.each([
    ["finds a namesake of the cut name", LONG, CUT, [CUT]],
    ["finds nothing under the mangled name", "shop.example.com", "shop-example-com", []],
  ])("keeps the dependent where it %s", async (_, frozen, label, namesakes) => {
    const at = await setUp();
    await at.env(frozen, {}, { spec: { frozen: true } });
    for (const name of ["thawed", ...namesakes]) await at.env(name, {}, { spec: { frozen: false } });
    await at.secret("wanted", at.labelled({ env: "gone", stage: label }));
    await at.secret("orphan", at.labelled({ env: "gone", stage: "thawed" }));
    const lookups = { stage: { kind: ENV, name: { label: "stage" } } };

    await at.sweep([at.rule({ lookups, keepIf: "lookups.stage != null && lookups.stage.spec.frozen" })]);

    await at.expectLeft("Secret", ["wanted"]);
  });
});

describe.each([
  {
    how: "as a part of it",
    cel: "LABEL.split('_')[1]",
    labelOf: (name: string) => `payments_${name}`.slice(0, 63),
    suffix: "",
  },
  {
    how: "with a suffix",
    cel: "LABEL + '-env'",
    labelOf: (name: string) => name.slice(0, 63),
    suffix: "-env",
  },
])("a name that CEL computes from a full label, $how,", ({ cel, labelOf, suffix }) => {
  test("makes what goes after that owner's dependents wait", async () => {
    const at = await setUp();
    await at.configMap("first", at.labelled({ env: labelOf(LONG), ...KEEP.labels }));
    await at.secret("last", at.labelled({}, { annotations: { env: LONG + suffix } }));
    await at.secret("orphan", at.labelled({}, { annotations: { env: `gone${suffix}` } }));
    const name = { cel: cel.replace("LABEL", "object.metadata.labels.env") };

    const result = await at.sweep([
      at.rule({ id: "first", dependents: at.dependents("ConfigMap"), owner: { kind: ENV, name } }),
      at.rule({ after: "first", owner: { kind: ENV, name: { annotation: "env" } } }),
    ]);

    await at.expectLeft("Secret", ["last"]);
    expect(result.finding("last")?.outcome).toBe("waiting");
  });

  test("holds the finalizer of the owner that it may mean", async () => {
    const at = await setUp();
    const store = await itemStore();
    const finalizers = ["kgc/by-env"];
    const meant = await at.env(LONG + suffix, { finalizers });
    const other = await at.env(`other${suffix}`, { finalizers });
    for (const owner of [meant, other]) await cluster.delete(owner);
    store.add("of-meant", at.namespace, labelOf(LONG));
    store.add("of-other", at.namespace, labelOf("other"));
    const name = { cel: cel.replace("LABEL", "object.labels.tenant") };
    const owner = { kind: ENV, name, namespace: { label: "namespace" } };

    await at.sweep([
      at.rule({ dependents: { external: { command: store.command } }, owner, finalizer: true }),
    ]);

    expect(store.ids()).toEqual(["of-meant"]);
    expect(await cluster.exists(other)).toBe(false);
    expect(await cluster.exists(meant)).toBe(true);
  });
});
