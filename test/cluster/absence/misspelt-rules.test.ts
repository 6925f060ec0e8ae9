import { beforeAll, describe, expect, test } from "vitest";
import { useCluster, waitFor } from "../../support/index.ts";
import { DELETED, doubted, orphaned, verdicts } from "../sweep/fixtures.ts";
import { ENV, ENV_OWNER, expectDoubt, useEnvs } from "./envs.ts";

const cluster = useCluster();
const setUp = useEnvs(cluster);

type Scene = Awaited<ReturnType<typeof setUp>>;

/** One rule in two spellings. `plant` makes the Secrets `in-use` and `orphan`. */
interface Slip {
  readonly where: string;
  readonly wrong: string;
  readonly right: string;
  readonly keys: (word: string) => object;
  readonly plant: (at: Scene) => Promise<unknown>;
}

const SLIPS: Slip[] = [
  {
    where: "a key of owner.labels",
    wrong: "taem",
    right: "team",
    keys: (word) => ({ owner: { kind: ENV, labels: { [word]: { label: "env" } } } }),
    async plant(at) {
      await at.env("one", { labels: { team: "red" } });
      await at.env("two", { labels: { team: "blue" } });
      await at.secretOf("red", "in-use");
      await at.secretOf("green", "orphan");
    },
  },
  {
    where: "an owner's field that releasedIf reads with .?",
    wrong: "revisons",
    right: "revisions",
    keys: (word) => ({
      owner: { ...ENV_OWNER, releasedIf: `!(object.metadata.name in owner.?status.?${word}.orValue([]))` },
    }),
    async plant(at) {
      await at.env("shop", {}, { status: { revisions: ["in-use"] } });
      await at.secretOf("shop", "in-use");
      await at.secretOf("shop", "orphan");
    },
  },
  {
    where: "an owner's annotation that releasedIf reads",
    wrong: "example.com/curent",
    right: "example.com/current",
    keys: (word) => ({
      owner: {
        ...ENV_OWNER,
        releasedIf: `owner.metadata.annotations[?'${word}'].orValue('') != object.metadata.name`,
      },
    }),
    async plant(at) {
      await at.env("shop", { annotations: { "example.com/current": "in-use" } });
      await at.secretOf("shop", "in-use");
      await at.secretOf("shop", "orphan");
    },
  },
  {
    where: "a claimant's field",
    wrong: "secretNmae",
    right: "secretName",
    keys: (word) => ({ owner: undefined, claimedBy: { kind: ENV, names: { field: `spec.${word}` } } }),
    async plant(at) {
      await at.env("shop", {}, { spec: { secretName: "in-use" } });
      await at.secret("in-use", at.labelled({}));
      await at.secret("orphan", at.labelled({}));
    },
  },
  {
    where: "a dependent's label that names its second owner",
    wrong: "fallbcak",
    right: "fallback",
    keys: (word) => ({ owner: [ENV_OWNER, { kind: ENV, name: { label: word } }] }),
    async plant(at) {
      await at.env("shop");
      await at.secret("in-use", at.labelled({ env: "gone", fallback: "shop" }));
      await at.secretOf("gone", "orphan");
    },
  },
  {
    where: "a dependent's annotation that keepIf reads with has()",
    wrong: "retian",
    right: "retain",
    keys: (word) => ({ keepIf: `has(object.metadata.annotations.${word})` }),
    async plant(at) {
      await at.secretOf("gone", "in-use", { annotations: { retain: "yes" } });
      await at.secretOf("gone", "orphan", { annotations: { note: "none" } });
    },
  },
  {
    where: "a dependent's field that keepIf reads with .?",
    wrong: "imutable",
    right: "immutable",
    keys: (word) => ({ keepIf: `object.?${word}.orValue(false)` }),
    async plant(at) {
      await at.make("v1", "Secret", "in-use", at.labelled({ env: "gone" }), { immutable: true });
      await at.secretOf("gone", "orphan");
    },
  },
];

for (const { where, wrong, right, keys, plant } of SLIPS) {
  test(`a slip in ${where} is an error of the rule, whose finding suggests ${right}`, async () => {
    const at = await setUp();
    await plant(at);
    await at.secret("unrelated-orphan", orphaned());

    const result = await at.sweep([at.rule(keys(wrong))]);

    await at.expectLeft("Secret", ["in-use", "orphan"]);
    expectDoubt(result, "in-use", "rule-error", right);
  });

  test(`${where} deletes only the orphan once it is spelt ${right}`, async () => {
    const at = await setUp();
    await plant(at);

    await at.sweep([at.rule(keys(right))]);

    await at.expectLeft("Secret", ["in-use"]);
  });
}

describe("an owner's name that the rule spells out", () => {
  const MIRRORS = ["a", "b", "c", "d"];

  async function setUpMirrors() {
    const at = await setUp();
    await at.env("platform");
    for (const name of MIRRORS) await at.secret(name, at.labelled({}));
    await at.secret("unrelated-orphan", orphaned());
    return at;
  }

  test.each(["platfrom", "platfor", "plattform", "platforn"])(
    "is an error of the rule while it is one slip from a live owner's: %s",
    async (name) => {
      const at = await setUpMirrors();

      const result = await at.sweep([at.rule({ owner: { kind: ENV, name } })]);

      await at.expectLeft("Secret", MIRRORS);
      expectDoubt(result, "a", "rule-error", "platform");
    },
  );

  test("is believed, slip or not, under allowNoOwners", async () => {
    const at = await setUpMirrors();

    await at.sweep([at.rule({ owner: { kind: ENV, name: "platfrom" }, allowNoOwners: true })]);

    await at.expectLeft("Secret", []);
  });

  test("lets four mirrors of one deleted source go", async () => {
    const at = await setUpMirrors();
    await cluster.delete(await at.env("source"));

    await at.sweep([at.rule({ owner: { kind: ENV, name: "source" } })]);

    await at.expectLeft("Secret", []);
  });
});

describe("a field that the kind's schema lacks", () => {
  const API = "typed.example.com/v1";
  const DATABASE = "Database.typed.example.com";

  beforeAll(async () => {
    const { definition } = await cluster.crd(API, "Database");
    const spec = { type: "object", properties: { login: { type: "string" }, standby: { type: "string" } } };
    const value = { type: "object", properties: { spec } };
    await cluster.patch(definition, [
      { op: "replace", path: "/spec/versions/0/schema/openAPIV3Schema", value },
    ]);
    await waitFor("the schema to be published", async () =>
      JSON.stringify((await cluster.request("GET", `/openapi/v3/apis/${API}`)).body).includes("standby"),
    );
  });

  test.each(["spec.credentials.name", "status.binding"])(
    "is an error of the rule as a path on a claimant: %s",
    async (field) => {
      const at = await setUp();
      await at.make(API, "Database", "db", {}, { spec: { login: "in-use" } });
      await at.secret("in-use", at.labelled({}));
      await at.secret("unrelated-orphan", orphaned());

      const result = await at.sweep([
        at.rule({ owner: undefined, claimedBy: { kind: DATABASE, names: { field } } }),
      ]);

      await at.expectLeft("Secret", ["in-use"]);
      expect(verdicts(result)).toMatchObject({ "in-use": doubted("rule-error") });
    },
  );

  test("is an error of the rule as a path on a dependent", async () => {
    const at = await setUp();
    await at.env("shop");
    await at.make(API, "Database", "in-use", at.labelled({ env: "gone" }), { spec: { standby: "shop" } });
    await at.secret("unrelated-orphan", orphaned());
    const owner = [ENV_OWNER, { kind: ENV, name: { field: "spec.replica.env" } }];

    const result = await at.sweep([at.rule({ dependents: at.dependents(DATABASE), owner })]);

    expect(verdicts(result)).toEqual({ "in-use": doubted("rule-error"), "unrelated-orphan": DELETED });
  });

  test("is no error as a path that the schema has and no object sets", async () => {
    const at = await setUp();
    await at.make(API, "Database", "db", {}, { spec: {} });
    await at.secret("orphan", at.labelled({}));

    await at.sweep([
      at.rule({ owner: undefined, claimedBy: { kind: DATABASE, names: { field: "spec.login" } } }),
    ]);

    await at.expectLeft("Secret", []);
  });

  test("is only a warning inside has()", async () => {
    const at = await setUp();
    await at.make(API, "Database", "orphan", at.labelled({ env: "gone" }), { spec: {} });

    const result = await at.sweep([
      at.rule({ dependents: at.dependents(DATABASE), keepIf: "has(object.spec.deletionProtection)" }),
    ]);

    expect(verdicts(result)).toEqual({ orphan: DELETED });
    expect(result.report.warnings).toContainEqual(expect.stringContaining("deletionProtection"));
  });
});

describe("an owner that a dependent names only in part", () => {
  beforeAll(() => cluster.crd("example.com/v1", "Cache"));

  test.each([
    ["a selector", { selector: { tier: "web" } }],
    ["nothing", {}],
  ])("keeps it, as an element of each that holds %s in place of a name", async (_, element) => {
    const at = await setUp();
    const cache = (name: string, users: object[]) =>
      at.make("example.com/v1", "Cache", name, at.labelled({}), { spec: { users } });
    const inUse = await cache("in-use", [{ name: "gone" }, element]);
    const orphan = await cache("orphan", [{ name: "gone" }, { name: "lost" }]);
    const owner = { kind: ENV, each: { field: "spec.users" }, name: { cel: "item.?name" } };

    const result = await at.sweep([at.rule({ dependents: at.dependents("Cache.example.com"), owner })]);

    expect(await cluster.exists(orphan)).toBe(false);
    expect(await cluster.exists(inUse)).toBe(true);
    expect(result.finding(inUse)?.decision).toBe("unknown");
  });

  test.each([
    ["its ownerReference", {}, orphaned()],
    ["another owner of the rule", { env: "gone" }, {}],
  ])(
    "keeps an orphan by %s, where one owner label is missing and the other equals its default",
    async (_, labels, metadata) => {
      const at = await setUp();
      await at.env("shop", { labels: { squad: "red", stage: "prod" } });
      await at.secret("in-use", at.labelled({ ...labels, stage: "prod" }, metadata));
      await at.secret("orphan", at.labelled({ ...labels, squad: "blue", stage: "prod" }, metadata));
      await at.secret("orphan-without-labels", at.labelled(labels, metadata));
      const stage = { cel: "object.metadata.?labels.?stage.orValue('prod')" };
      const owner = [ENV_OWNER, { kind: ENV, labels: { squad: { label: "squad" }, stage } }];

      await at.sweep([at.rule({ owner })]);

      await at.expectLeft("Secret", ["in-use"]);
    },
  );
});
