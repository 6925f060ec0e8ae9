import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import { runTime } from "../../../src/backup/format.ts";
import { readBackup } from "../../../src/backup/read.ts";
import { loadSetup } from "../../../src/cli/setup.ts";
import { readPlan } from "../../../src/cli/sweep/plan-file.ts";
import { itemUid } from "../../../src/read/source.ts";
import { parseConfig } from "../../../src/rules/config/load.ts";

const stored = (name: string) => fileURLToPath(new URL(`../../fixtures/version-1/${name}`, import.meta.url));

const RUN = "20261225T090854Z-b7aa5b39";
const CLUSTER = { server: "https://127.0.0.1:44785", uid: "cdea3a19-f3df-4217-8bb8-b197465b8bb3" };
const REPLICA_SET_UID = "52a717ac-54fa-4154-a298-e87559bdd9a6";
const SECRET_UID = "0405f156-1bbb-4c97-ae46-231a7e73e56e";
const ITEM_UID = "8a1c82823f87dff7e9a266e3cb32cf6c";

const config = parseConfig(readFileSync(stored("kgc.yaml"), "utf8"), "kgc.yaml");
const rule = (id: string) => config.rules.find((each) => each.id === id)!;

describe("a config of version 1", () => {
  test("gives the same settings", () => {
    expect(config.settings).toMatchObject({
      enforce: ["removed-kinds", "preview-secrets"],
      enable: ["substrate"],
      disable: ["helm", "rbac.bindings"],
      only: ["owner-refs", "removed-kinds", "preview-secrets", "preview-exports"],
      finalize: ["preview-exports"],
      namespace: ["shop", "staging"],
      excludeNamespace: ["vault"],
      selector: { requirements: [{ key: "tier", operator: "notin", values: ["frozen"] }] },
      kinds: ["Secret", "configmaps", "ReplicaSet.apps", "pvc", "external"],
      ownerKinds: ["Deployment.apps", "Redis.cache.example.com", "Preview.example.com"],
      excludeKinds: ["leases"],
      minAge: 90_000,
      grace: 90 * 60_000,
      maxDeletes: 500,
      maxCascade: Infinity,
      allowKinds: ["Namespace"],
      allowNoOwners: true,
      failOn: ["unknown", "incomplete"],
      backupDir: "backups",
      backupRetention: 7 * 86_400_000,
      concurrency: 4,
      qps: 50.5,
    });
  });

  test("gives the same rules", () => {
    const preview = { kind: { literal: "Preview.example.com" }, acceptsRemovedKind: true };
    expect(config.rules).toMatchObject([
      {
        id: "preview-secrets",
        action: "report",
        requires: ["Preview.example.com"],
        kinds: ["Secret"],
        selector: { text: "example.com/preview" },
        owners: [{ ...preview, namespace: undefined }],
        lookups: [
          { key: "freeze", isListing: false, name: { literal: "freeze" }, namespace: { literal: "shop" } },
          { key: "users", isListing: true, anyNamespace: true, selector: { text: "app" } },
        ],
        minAgeMs: 0,
        allowNoOwners: false,
      },
      {
        id: "preview-volumes",
        kinds: ["pvc"],
        owners: [{ ...preview, namespace: { literal: "staging" } }],
        after: ["preview-secrets"],
        allowedKinds: ["PersistentVolumeClaim"],
      },
      {
        id: "shared-settings",
        action: "advisory",
        kinds: "*",
        hasAnnotation: "example.com/used-by",
        owners: [{ anyNamespace: false }, { anyNamespace: true, name: undefined }],
      },
      { id: "unclaimed-settings", owners: [], claims: [{ kind: "Preview.example.com" }] },
      {
        id: "preview-exports",
        action: "delete",
        adapter: { command: ["node", "exports.mjs", "exports"], timeoutMs: 120_000 },
        finalizer: true,
      },
    ]);
  });

  test("reads the same values and conditions from an object", () => {
    const labels = { "example.com/preview": "pr-41", team: "cart" };
    const annotations = { "example.com/used-by": "a,b", "example.com/user-uid": "1" };
    const seen = {
      object: { metadata: { name: "db", namespace: "shop", labels, annotations } },
      resource: { group: "", kind: "Secret", plural: "secrets" },
      lookups: { freeze: null, users: [{}] },
    };
    const owner = { spec: { paused: true, target: "shop", settings: [{ name: "x" }, { name: "y" }] } };
    const { where, keepIf, owners } = rule("preview-secrets");
    const [user, team] = rule("shared-settings").owners;
    const [claim] = rule("unclaimed-settings").claims;

    expect({
      where: where.evaluate(seen),
      keepIf: keepIf.evaluate(seen),
      name: owners[0].name.evaluate(seen),
      each: user.each.evaluate(seen),
      namespace: user.namespace.evaluate(seen),
      uid: user.uid.evaluate(seen),
      releasedIf: user.releasedIf.evaluate({ ...seen, owner }),
      team: team.labels.get("team").evaluate(seen),
      claimed: claim.names.evaluate({ object: owner }),
      claimedIn: claim.namespace.evaluate({ object: owner }),
    }).toEqual({
      where: true,
      keepIf: true,
      name: "pr-41",
      each: ["a", "b"],
      namespace: "shop",
      uid: "1",
      releasedIf: true,
      team: "cart",
      claimed: ["x", "y"],
      claimedIn: "shop",
    });
  });

  test("lets the same rules delete", async () => {
    const { rules } = await loadSetup({ config: stored("kgc.yaml") });
    const enforced = [...rules.values()].filter(({ action }) => action === "delete").map(({ id }) => id);
    expect(enforced.sort()).toEqual(["owner-refs", "preview-exports", "preview-secrets", "removed-kinds"]);
  });
});

describe("a plan of version 1", () => {
  test("approves the same deletions and changes, in the same cluster", async () => {
    const { cluster, deletions, changes } = await readPlan(stored("plan.json"));

    expect(cluster).toEqual(CLUSTER);
    expect(Object.fromEntries(deletions)).toEqual({
      [REPLICA_SET_UID]: { count: 0, lacksAttached: true },
      [SECRET_UID]: { count: 1, kinds: { ConfigMap: 1 }, lacksAttached: true },
      [ITEM_UID]: { count: 0, lacksAttached: true },
    });
    expect(changes.map(({ action, object, rule }) => [action, object.uid, rule])).toEqual([
      ["remove-finalizer", "9b1eae9b-ee39-456e-ae56-f98a07a30a9f", "preview-exports"],
      ["add-finalizer", "3ffe7beb-357e-4d3e-9b7c-25b84c1397a4", "preview-exports"],
      ["mark", "3101eca0-dd32-4623-90c3-f674a91e36e4", undefined],
    ]);
  });

  test("still names the same item outside the cluster", () => {
    const item = { id: "staging_pr-40.csv", createdAt: "2024-01-01T00:00:00.000Z", labels: {} };
    expect(itemUid(rule("preview-exports").adapter, item)).toBe(ITEM_UID);
  });
});

describe("a backup run of version 1", () => {
  test("gives the same objects, owners and data", async () => {
    const { objects } = await readBackup(stored(`backups/${RUN}`));

    expect(objects).toMatchObject([
      {
        group: "apps",
        version: "v1",
        kind: "ReplicaSet",
        namespace: "shop",
        name: "cart-5d8f7c",
        uid: REPLICA_SET_UID,
        owners: [{ apiVersion: "extensions/v1beta1", kind: "Deployment", name: "cart", controller: true }],
        object: { spec: { replicas: 2, template: { spec: { containers: [{ name: "cart" }] } } } },
      },
      { kind: "Secret", name: "sessions-auth", uid: SECRET_UID, object: { data: { password: "AP/+gAo=" } } },
      {
        kind: "ConfigMap",
        name: "sessions-settings",
        owners: [{ uid: SECRET_UID }],
        object: { data: { empty: "", enabled: "on", mode: "0644", motd: "two\nlines ✓\n", port: "6379" } },
      },
    ]);
  });

  test("tells its cluster, its time and what it lacks", async () => {
    const { headers } = await readBackup(stored(`backups/${RUN}`));
    const missing = ["any leases.coordination.k8s.io that went along, which kgc could not list"];

    expect(headers).toMatchObject([
      { cluster: { ...CLUSTER, context: "demo" }, savedAt: "2026-12-25T09:08:54.613Z", missing },
      { cluster: { ...CLUSTER, context: "demo" }, savedAt: "2026-12-25T09:08:54.779Z", missing },
    ]);
    expect(runTime(RUN)).toBe(Date.parse("2026-12-25T09:08:54Z"));
  });
});
