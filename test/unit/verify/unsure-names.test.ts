import { describe, expect, test } from "vitest";
import type { Kind } from "../../../src/model/kind.ts";
import type { RuleSource } from "../../../src/rules/config/schema.ts";
import { CONFIG_MAP, DEPLOYMENT, ITEM, NAMESPACE, SECRET, WIDGET } from "../../simulation/memory/index.ts";
import {
  adding,
  byApp,
  exportsByApp,
  clusterWith,
  OF_WEB,
  type Options,
  ORPHANED,
  outageOf,
  run,
  without,
} from "./fixtures.ts";

describe("a rule that requires a kind", () => {
  const STATEFUL_SET = { ...DEPLOYMENT, kind: "StatefulSet", plural: "statefulsets", aliases: ["sts"] };
  const unsure: [string, string, Options["discovery"]][] = [
    ["with no group, while an API is down", "Widget", outageOf(WIDGET)],
    ["whose API is down", "Widget.example.com", outageOf(WIDGET)],
    ["by a capitalized short name", "Sts", adding(STATEFUL_SET)],
  ];
  const fate = async (requires: string, discovery: Options["discovery"], isOwnerAlive: boolean) => {
    const cluster = clusterWith(WIDGET);
    if (isOwnerAlive) cluster.add(DEPLOYMENT, "web");
    const secret = cluster.add(SECRET, "db", { ...OF_WEB, ...(isOwnerAlive && ORPHANED) });
    return (await run(cluster, { rules: [byApp({ requires })], discovery })).fate(secret);
  };

  test.each(unsure)("%s still stops another rule", async (_, requires, discovery) => {
    expect(await fate(requires, discovery, true)).toBe("protected: owned-elsewhere");
  });

  test.each(unsure)("%s deletes nothing", async (_, requires, discovery) => {
    expect(await fate(requires, discovery, false)).toBe("unknown: rule-error");
  });

  test("puts no finalizer on, while it may be off", async () => {
    const finalizersUnder = async (discovery: Options["discovery"]) => {
      const cluster = clusterWith(WIDGET);
      const owner = cluster.add(DEPLOYMENT, "web");
      await run(cluster, { rules: [exportsByApp({ finalizer: true, requires: "Widget" })], discovery });
      return cluster.current(owner)?.finalizers;
    };
    expect(await finalizersUnder(outageOf(WIDGET))).toEqual([]);
    expect(await finalizersUnder(undefined)).toEqual(["kgc/exports"]);
  });

  test("is on where that is served, and off where it surely is not", async () => {
    expect(await fate("Widget", undefined, false)).toBe("deleted: owner-absent");
    expect(await fate("Widget", without(WIDGET), false)).toBe("no finding");
    expect(await fate("Gadget.other.io", outageOf(WIDGET), false)).toBe("no finding");
  });
});

describe("while an API is down, a bare name that another custom kind also answers to", () => {
  const GADGET = { ...WIDGET, group: "other.io", kind: "Gadget", plural: "gadgets", aliases: ["widget"] };
  const NAMESAKE = { ...WIDGET, group: "other.io" };
  const fate = async (rule: RuleSource, other: Kind, down: Kind = WIDGET) => {
    const cluster = clusterWith(WIDGET);
    cluster.add(WIDGET, "web", { spec: { target: "db" } });
    const secret = cluster.add(SECRET, "db", OF_WEB);
    return (await run(cluster, { rules: [rule], discovery: adding(other, outageOf(down)) })).fate(secret);
  };

  test.each([
    ["widget", GADGET],
    ["WIDGET", GADGET],
    ["Widget", NAMESAKE],
  ])("proves no owner absent: %s", async (kind, other) => {
    expect(await fate(byApp({}, { kind }), other)).toBe("unknown: owner-unresolvable");
  });

  test("proves none absent where the group that is down has no dot", async () => {
    const down = { ...WIDGET, group: "wardle" };
    expect(await fate(byApp({}, { kind: "Gadget" }), GADGET, down)).toBe("unknown: owner-unresolvable");
  });

  test("proves none absent where the kind that is left is Kubernetes' own, unless it is a core one", async () => {
    const own = { ...GADGET, group: "networking.k8s.io" };
    expect(await fate(byApp({}, { kind: "Gadget" }), own)).toBe("unknown: owner-unresolvable");
    expect(await fate(byApp({}, { kind: "ConfigMap" }), own)).toBe("deleted: owner-absent");
  });

  test("proves nothing unclaimed", async () => {
    const claimedBy = { kind: "Widget", names: { field: "spec.target" } };
    const rule = byApp({ owner: undefined, dependents: { kinds: "Secret", selector: "app" }, claimedBy });
    expect(await fate(rule, NAMESAKE)).toBe("unknown: owner-unresolvable");
  });

  test("makes no dependents of that other kind", async () => {
    const cluster = clusterWith(WIDGET);
    const other = cluster.add(NAMESAKE, "w", OF_WEB);
    const rules = [byApp({ dependents: { kinds: "Widget" } })];
    const result = await run(cluster, { rules, discovery: adding(NAMESAKE, outageOf(WIDGET)) });
    expect(result.fate(other)).toBe("unknown: rule-error");
  });

  test("decides once it has its group, or where only an API of Kubernetes' own is down", async () => {
    expect(await fate(byApp({}, { kind: "widget.other.io" }), GADGET)).toBe("deleted: owner-absent");
    const metrics = { ...WIDGET, group: "metrics.k8s.io" };
    expect(await fate(byApp({}, { kind: "Gadget" }), GADGET, metrics)).toBe("deleted: owner-absent");
  });
});

describe("a dependent whose owner's kind is not sure", () => {
  const OTHER_IS_DOWN = outageOf({ ...WIDGET, group: "other.io" });

  test.each<[string, Options["discovery"]]>([
    ["Widget", OTHER_IS_DOWN],
    ["Widget", adding({ ...WIDGET, group: "other.io" })],
    ["widgets.v1beta1.example.com", undefined],
  ])("still has to go first: %s (%#)", async (kind, discovery) => {
    const cluster = clusterWith(WIDGET);
    cluster.add(CONFIG_MAP, "first", OF_WEB);
    const secret = cluster.add(SECRET, "last", OF_WEB);
    const rules = [
      byApp({ id: "first", dependents: { kinds: "ConfigMap" } }, { kind }),
      byApp({ after: "first" }, { kind: "Widget.example.com" }),
    ];
    expect((await run(cluster, { rules, discovery })).fate(secret)).toBe("waiting");
  });

  test.each([{ label: "app" }, { cel: "object.id" }])("holds the finalizer, named by %j", async (name) => {
    const cluster = clusterWith(WIDGET);
    const owner = cluster.add(WIDGET, "web", { terminating: true, finalizers: ["kgc/by-app"] });
    cluster.add(ITEM, "web", "label" in name ? OF_WEB : {});
    const dependents = { external: { command: ["exports"] } };
    const rule = byApp({ finalizer: true, dependents }, { kind: "Widget", namespace: "default", name });
    await run(cluster, { rules: [rule], discovery: OTHER_IS_DOWN });
    expect(cluster.current(owner)?.finalizers).toEqual(["kgc/by-app"]);
  });
});

test.each([
  [[WIDGET], "unknown: owner-unreadable"],
  [[CONFIG_MAP], "deleted: owner-kind-removed"],
])("ifKindRemoved needs a listing of the kind's namesakes (%#)", async (unlisted, fate) => {
  const cluster = clusterWith(WIDGET);
  const secret = cluster.add(SECRET, "db", { labels: { app: "web", uid: "uid-unseen" } });
  const owner = { kind: "Widget.old.acme.org", uid: { label: "uid" }, ifKindRemoved: "absent" };
  expect((await run(cluster, { rules: [byApp({}, owner)], unlisted })).fate(secret)).toBe(fate);
});

describe("a label that may hold a longer name, cut short,", () => {
  const LONG = "a".repeat(70);
  const cases = (doubted: string): [number, string][] => [
    [63, doubted],
    [62, doubted],
    [61, "deleted"],
  ];
  /** For a label beside the live name that it was cut from. */
  const cuts: [number, string][] = [
    [63, "unknown"],
    [62, "unknown"],
    [61, "unknown"],
    [31, "unknown"],
    [30, "deleted"],
  ];

  test.each(cuts)("as a part of a claim, at %i characters, gives: %s", async (length, fate) => {
    const cluster = clusterWith(WIDGET);
    cluster.add(WIDGET, "w", { labels: { target: LONG.slice(0, length) } });
    const secret = cluster.add(SECRET, `${LONG}-tls`, OF_WEB);
    const claimedBy = { kind: "Widget.example.com", names: { cel: "owner.metadata.labels.target + '-tls'" } };
    const rule = byApp({ owner: undefined, dependents: { kinds: "Secret", selector: "app" }, claimedBy });
    expect((await run(cluster, { rules: [rule] })).fate(secret)).toMatch(`${fate}:`);
  });

  test.each(cuts)("as a claim in its key, at %i characters, gives: %s", async (length, fate) => {
    const cluster = clusterWith(WIDGET);
    cluster.add(WIDGET, "w", { labels: { [LONG.slice(0, length)]: "true" } });
    const secret = cluster.add(SECRET, LONG, OF_WEB);
    const claimedBy = { kind: "Widget.example.com", names: { cel: "owner.metadata.labels.map(key, key)" } };
    const rule = byApp({ owner: undefined, dependents: { kinds: "Secret", selector: "app" }, claimedBy });
    expect((await run(cluster, { rules: [rule] })).fate(secret)).toMatch(`${fate}:`);
  });

  const listingNoDeployments: Options["reader"] = (real) => ({
    list: (query, onPage) => real.list(query, (page) => onPage(query.kind === DEPLOYMENT ? [] : page)),
  });
  for (const kind of [SECRET, ITEM]) {
    test.each<[string, string, Options, number]>([
      [LONG, "unknown: owner-unresolvable", {}, 63],
      [LONG, "unknown: owner-unresolvable", {}, 61],
      [LONG, "deleted", {}, 30],
      ["b".repeat(70), "deleted", {}, 63],
      [`${LONG.slice(0, 62)}b`, "deleted", {}, 63],
      ["other", "unknown: owner-unreadable", { unlisted: [DEPLOYMENT] }, 63],
      [LONG, "unknown: owner-unreadable", { reader: listingNoDeployments }, 63],
    ])(`and names an owner that lets go of its ${kind.kind} (%#)`, async (rival, fate, options, length) => {
      const cluster = clusterWith();
      const app = LONG.slice(0, length);
      cluster.add(DEPLOYMENT, rival);
      cluster.add(DEPLOYMENT, app, kind === ITEM ? { terminating: true, finalizers: ["kgc/exports"] } : {});
      const dependent = cluster.add(kind, "data", { labels: { app } });
      const rule = kind === ITEM ? exportsByApp({ finalizer: true }) : byApp({}, { releasedIf: "true" });
      expect((await run(cluster, { rules: [rule], ...options })).fate(dependent)).toMatch(fate);
    });
  }

  test("and ends in the start of another name than that of the owner that lets go", async () => {
    const cluster = clusterWith();
    for (const name of ["web", "web-frontend"]) cluster.add(DEPLOYMENT, name);
    const secret = cluster.add(SECRET, "db", { labels: { app: `${LONG.slice(0, 59)}_web` } });
    const owner = { name: { cel: "object.metadata.labels.app.split('_')[1]" }, releasedIf: "true" };
    expect((await run(cluster, { rules: [byApp({}, owner)] })).fate(secret)).toBe(
      "unknown: owner-unresolvable",
    );
  });

  test.each(cases("unknown"))("in the list of each, at %i characters, gives: %s", async (length, fate) => {
    const cluster = clusterWith();
    const secret = cluster.add(SECRET, "db", { labels: { app: LONG.slice(0, length) } });
    const owner = { each: { cel: "[object.metadata.labels.app + '-web']" }, name: { cel: "item" } };
    expect((await run(cluster, { rules: [byApp({}, owner)] })).fate(secret)).toMatch(`${fate}:`);
  });

  const home = { kind: "Namespace", name: { field: "metadata.namespace" } };
  for (const [where, name, lookups] of [
    ["a lookup", { cel: "lookups.home.metadata.labels.app" }, { home }],
    ["a template", { field: "spec.template.metadata.labels.app" }],
    ["a selector", { cel: "object.spec.selector.matchLabels.app + '-0'" }],
    ["a list", { cel: "object.spec.parts.map(part, part.labels.app)[0]" }],
  ] as const) {
    test.each(cases("unknown"))(`in ${where}, at %i characters, gives: %s`, async (length, fate) => {
      const cluster = clusterWith(WIDGET);
      const labels = { app: LONG.slice(0, length), unread: "b".repeat(63) };
      cluster.add(NAMESPACE, "default", { labels });
      const spec = {
        template: { metadata: { labels } },
        selector: { matchLabels: labels },
        parts: [{ labels }],
      };
      const dependent = cluster.add(DEPLOYMENT, "web", { spec: spec as never });
      const rule = byApp(
        { dependents: { kinds: "Deployment" }, lookups },
        { kind: "Widget.example.com", name },
      );
      expect((await run(cluster, { rules: [rule] })).fate(dependent)).toMatch(`${fate}:`);
    });
  }

  for (const [keys, keepIf] of [
    [{}, "lookups.w != null"],
    [{ anyNamespace: true }, "size(lookups.w) > 0"],
  ] as const) {
    test.each(cuts)(`in a lookup for ${keepIf}, at %i characters, gives: %s`, async (length, fate) => {
      const cluster = clusterWith(WIDGET);
      cluster.add(WIDGET, LONG);
      const secret = cluster.add(SECRET, "db", { labels: { app: "web", widget: LONG.slice(0, length) } });
      const lookups = { w: { kind: "Widget.example.com", name: { label: "widget" }, ...keys } };
      expect((await run(cluster, { rules: [byApp({ lookups, keepIf })] })).fate(secret)).toMatch(`${fate}:`);
    });
  }

  test.each([
    [LONG.slice(0, 63), true],
    ["b".repeat(63), false],
  ])("on an item holds the finalizer of the owner that it may mean (%#)", async (app, isHeld) => {
    const cluster = clusterWith(WIDGET);
    const owner = cluster.add(WIDGET, LONG, { terminating: true, finalizers: ["kgc/by-app"] });
    cluster.add(ITEM, "export", { labels: { app } });
    const rule = byApp(
      { finalizer: true, dependents: { external: { command: ["exports"] } } },
      { kind: "Widget.example.com", namespace: "default" },
    );
    await run(cluster, { rules: [rule] });
    expect(cluster.current(owner) !== undefined).toBe(isHeld);
  });
});
