import type { RuleSource } from "../../../src/rules/config/schema.ts";
import type { World } from "../memory/cluster.ts";
import * as kinds from "../memory/kinds.ts";
import type { Thing } from "../memory/thing.ts";
import type { Link } from "./links.ts";

const { CLUSTER_ROLE, CONFIG_MAP, DEPLOYMENT, ITEM, NAMESPACE, PVC, SECRET, TENANT, WIDGET } = kinds;

/** A rule twice over: as kgc reads it, and what it means, written by hand. */
export interface Rule {
  readonly source: RuleSource;
  /** Empty for an object that is no dependent. */
  links(thing: Thing): Omit<Link, "rule">[];
  keepIf?(thing: Thing, world: World): boolean;
  /** What `keepIf` looks up, and must find absent. */
  lookup?(thing: Thing): Omit<Link, "rule"> | undefined;
}

const BROKEN = { kind: undefined };
const A_WIDGET = "Widget.example.com";
const A_TENANT = "Tenant.example.com";

export function byLabel(
  { labels, namespace, meant }: Thing,
  key: string,
  link: Omit<Link, "rule">,
): Omit<Link, "rule">[] {
  const name = labels[key];
  if (name === undefined) return [];
  const home = link.kind?.namespaced ? namespace : undefined;
  return [name === "" ? BROKEN : { namespace: home, name, meant: meant[key], ...link }];
}

/** The ConfigMap that has the name of the owner in this label. */
export function pinOf({ namespace, labels, meant }: Thing, key: string): Omit<Link, "rule"> {
  const owner = meant[key];
  return { kind: CONFIG_MAP, namespace, name: labels[key], meant: owner && { ...owner, kind: CONFIG_MAP } };
}

export const isIn = (list: unknown, name: string): boolean => Array.isArray(list) && list.includes(name);

export const RULES: readonly Rule[] = [
  {
    source: {
      id: "labelled",
      dependents: { kinds: ["Secret", "configmaps", "PersistentVolumeClaim"] },
      owner: { kind: A_WIDGET, name: { label: "widget" } },
      keepIf: "object.metadata.name.startsWith('golden')",
    },
    links: (thing) =>
      [SECRET, CONFIG_MAP, PVC].includes(thing.kind) ? byLabel(thing, "widget", { kind: WIDGET }) : [],
    keepIf: ({ name }) => name.startsWith("golden"),
  },
  {
    source: {
      id: "ordered",
      dependents: { kinds: ["Deployment"] },
      owner: { kind: A_WIDGET, name: { label: "widget" } },
      after: ["labelled"],
    },
    links: (thing) => (thing.kind === DEPLOYMENT ? byLabel(thing, "widget", { kind: WIDGET }) : []),
  },
  {
    source: {
      id: "by-uid",
      dependents: { kinds: ["Secret", "ConfigMap"] },
      owner: { kind: "Deployment", name: { annotation: "app" }, uid: { annotation: "app-uid" } },
    },
    links({ kind, namespace, annotations: { app: name, "app-uid": uid } }) {
      if (![SECRET, CONFIG_MAP].includes(kind) || name === undefined) return [];
      return [uid === undefined ? BROKEN : { kind: DEPLOYMENT, namespace, name, uid }];
    },
  },
  {
    source: {
      id: "leased",
      dependents: { kinds: ["Secret", "ConfigMap"] },
      owner: {
        kind: A_WIDGET,
        name: { label: "lessor" },
        releasedIf: "object.metadata.name in owner.spec.released",
      },
    },
    links(thing) {
      const releases = (owner: Thing) => isIn(owner.spec.released, thing.name);
      return [SECRET, CONFIG_MAP].includes(thing.kind)
        ? byLabel(thing, "lessor", { kind: WIDGET, releases })
        : [];
    },
  },
  {
    source: {
      id: "claimed",
      dependents: { kinds: ["Secret"], selector: "managed=true" },
      claimedBy: { kind: A_WIDGET, names: { field: "spec.claims" } },
    },
    links: ({ kind, labels, namespace, name }) =>
      kind === SECRET && labels.managed === "true"
        ? [
            {
              kind: WIDGET,
              namespace,
              search: { key: `${namespace}/${name}`, finds: ({ spec }) => isIn(spec.claims, name) },
            },
          ]
        : [],
  },
  {
    source: {
      id: "sought",
      dependents: { kinds: ["ConfigMap", "ClusterRole"] },
      owner: { kind: "Deployment", labels: { team: { label: "team" } }, anyNamespace: true },
    },
    links: ({ kind, labels: { team } }) =>
      [CONFIG_MAP, CLUSTER_ROLE].includes(kind) && team !== undefined
        ? [{ kind: DEPLOYMENT, search: { key: team, finds: ({ labels }) => labels.team === team } }]
        : [],
  },
  {
    source: {
      id: "tenancy",
      dependents: { kinds: ["Namespace", "ClusterRole", "Secret"] },
      owner: { kind: A_TENANT, name: { label: "tenant" }, ifKindRemoved: "absent" },
    },
    links: (thing) =>
      [NAMESPACE, CLUSTER_ROLE, SECRET].includes(thing.kind)
        ? byLabel(thing, "tenant", { kind: TENANT, acceptsRemovedKind: true })
        : [],
  },
  {
    source: {
      id: "shared",
      dependents: { kinds: "*", selector: "shared", where: "object.spec.mode == 'auto'" },
      owner: { kind: A_TENANT, each: { field: "spec.tenants" }, name: { cel: "item" } },
    },
    links({ kind, labels, spec }) {
      if (kind === ITEM || labels.shared === undefined || spec.mode === "manual") return [];
      return spec.mode === undefined
        ? [BROKEN]
        : (spec.tenants as string[]).map((name) => ({ kind: TENANT, name }));
    },
  },
  {
    source: {
      id: "pinned",
      dependents: { kinds: ["Secret"] },
      owner: { kind: "Deployment", name: { label: "app" } },
      lookups: { pin: { kind: "ConfigMap", name: { label: "app" } } },
      keepIf: "lookups.pin != null",
    },
    links: (thing) => (thing.kind === SECRET ? byLabel(thing, "app", { kind: DEPLOYMENT }) : []),
    keepIf: ({ namespace, labels }, world) =>
      world.some((pin) => pin.kind === CONFIG_MAP && pin.namespace === namespace && pin.name === labels.app),
    lookup: (thing) => pinOf(thing, "app"),
  },
  {
    source: {
      id: "exports",
      dependents: { external: { command: ["exports"] } },
      owner: { kind: A_WIDGET, name: { label: "widget" }, namespace: { label: "namespace" } },
      keepIf: "object.id.startsWith('golden')",
    },
    links(thing) {
      if (thing.kind !== ITEM || thing.labels.widget === undefined) return [];
      const { namespace } = thing.labels;
      return namespace
        ? byLabel(thing, "widget", { kind: WIDGET, namespace, finalizer: "kgc/exports" })
        : [BROKEN];
    },
    keepIf: ({ name }) => name.startsWith("golden"),
  },
];
