import type { Kind } from "../../../src/model/kind.ts";
import type { OwnerReference } from "../../../src/model/object.ts";
import type { MemoryCluster } from "../memory/cluster.ts";
import * as kinds from "../memory/kinds.ts";
import { dangling, type Fields, type Meant, referenceTo, type Thing } from "../memory/thing.ts";
import { DAY, MINUTE } from "../memory/timeline.ts";
import type { Random } from "./random.ts";

const {
  CLUSTER_ROLE,
  CONFIG_MAP,
  DEPLOYMENT,
  EVENT,
  ITEM,
  NAMESPACE,
  NODE,
  PVC,
  RELIC,
  SECRET,
  TENANT,
  WIDGET,
} = kinds;

/** Few names, so that links often hit and owners often return. */
const NAMES = ["n0", "n1", "n2", "n3", "n4", "golden"];
const NAMESPACES = ["a", "a", "a", "a", "a", "b", "b", "kube-system"];
const COMMON_KINDS = [
  SECRET,
  SECRET,
  SECRET,
  CONFIG_MAP,
  CONFIG_MAP,
  DEPLOYMENT,
  DEPLOYMENT,
  WIDGET,
  WIDGET,
  ITEM,
];
const ANY_KIND = [
  ...COMMON_KINDS,
  ...COMMON_KINDS,
  PVC,
  PVC,
  EVENT,
  CLUSTER_ROLE,
  CLUSTER_ROLE,
  NODE,
  TENANT,
  RELIC,
  ITEM,
];
const OWNER_KINDS = [CONFIG_MAP, CONFIG_MAP, DEPLOYMENT, DEPLOYMENT, WIDGET, TENANT, CLUSTER_ROLE, RELIC];

const OWNER_LABELS = Object.entries({ widget: WIDGET, lessor: WIDGET, tenant: TENANT, app: DEPLOYMENT });

/** The owners of an object whose labels hold their names unchanged. A reference's UID tells its own. */
function spelledOut(labels: Thing["labels"]): Thing["meant"] {
  const meant: Record<string, Meant> = {};
  for (const [key, kind] of OWNER_LABELS) {
    const name = labels[key];
    if (name !== undefined) meant[key] = { kind, name };
  }
  return meant;
}

/** Makes up the objects of one cluster. */
export class Things {
  constructor(
    readonly cluster: MemoryCluster,
    readonly random: Random,
  ) {}

  populate(): void {
    const { cluster, random } = this;
    for (const name of new Set(NAMESPACES)) cluster.add(NAMESPACE, name);
    for (const kind of random.some(90, [WIDGET, TENANT])) cluster.install(kind);
    if (random.percent(40)) cluster.install(RELIC, { isServed: random.percent(50) });
    for (let count = 4 + random.below(22); count > 0; count--) this.addAny();
    if (random.percent(25)) this.#addGuardedChain();
    // Owners that came later close cycles.
    for (const thing of random.some(20, cluster.world)) this.relink(thing);
  }

  /** Serves some objects a second time under another name, as OpenShift does an ImageStream's tags. */
  addViews(): void {
    const { cluster, random } = this;
    const objects = cluster.world.filter(({ kind, namespace }) => kind !== ITEM && namespace !== undefined);
    for (const { namespace, uid } of random.some(25, objects))
      this.add(CONFIG_MAP, namespace, `view-${uid}`, { uid });
  }

  any(): Thing | undefined {
    return this.random.pick(this.cluster.world);
  }

  addAny(): void {
    const { random } = this;
    this.add(random.pick(ANY_KIND), random.pick(NAMESPACES), random.pick(NAMES));
  }

  add(kind: Kind, namespace: string | undefined, name: string, fields: Fields = {}): void {
    const { cluster, random } = this;
    const home = kind.namespaced ? namespace : undefined;
    if (!cluster.serves(kind) || cluster.find(kind, home, name)) return;
    const age = random.percent(80) ? DAY : random.pick([0, 30 * MINUTE, kind === ITEM ? NaN : 0]);
    const finalizers: string[] =
      kind === ITEM ? [] : random.some(4, ["example.com/hold", "orphan", "foregroundDeletion"]);
    if (kind === WIDGET && random.percent(35)) finalizers.push("kgc/exports");
    const terminating = finalizers.length > 0 && random.percent(40);
    const createdAt = cluster.clock.now() - age;
    cluster.add(kind, name, {
      namespace,
      createdAt,
      finalizers,
      terminating,
      ...this.#links(kind, home),
      ...fields,
    });
  }

  /** Gives it new labels, owners and fields. A grace mark stays. */
  relink(thing: Thing): void {
    const { annotations, spec, ...fields } = this.#links(thing.kind, thing.namespace);
    const marks = Object.entries(thing.annotations).filter(([key]) => key.startsWith("kgc/orphaned-"));
    this.cluster.update(thing, {
      ...fields,
      annotations: { ...annotations, ...Object.fromEntries(marks) },
      spec: { ...thing.spec, ...spec },
    });
  }

  /** An orphan whose grandchild is protected. */
  #addGuardedChain(): void {
    const { cluster, random } = this;
    const root = cluster.add(CONFIG_MAP, "root", { namespace: "a", owners: [dangling(CONFIG_MAP, "gone")] });
    const middle = cluster.add(DEPLOYMENT, "middle", { namespace: "a", owners: [referenceTo(root)] });
    const labels = random.entries(70, { "kgc/keep": "true" });
    cluster.add(random.pick([SECRET, PVC]), "leaf", {
      namespace: "a",
      owners: [referenceTo(middle)],
      labels,
    });
  }

  #links(kind: Kind, namespace: string | undefined): Fields {
    const { random } = this;
    if (kinds.isReadOnly(kind)) return {};
    const name = () => (random.percent(94) ? random.pick(NAMES) : random.pick(["", "x".repeat(40)]));
    const keep = (chance: number) =>
      random.entries(chance, { "kgc/keep": random.pick(["true", "", "false"]) });
    if (kind === ITEM) {
      const home = random.pick(NAMESPACES);
      const owner = random.percent(50) ? this.#widgetIn(home) : undefined;
      const widget = owner?.name ?? name();
      const labels = random.entries(95, { widget, namespace: home });
      return {
        labels: { ...labels, ...keep(8), ...random.entries(50, { tier: "web" }) },
        meant: { widget: { kind: WIDGET, name: widget } },
      };
    }
    const count = random.pick([0, 0, 0, 1, 1, 1, 1, 2]);
    const owners = Array.from({ length: count }, () => this.#reference(namespace));
    const app = this.#reference(namespace, DEPLOYMENT);
    const labels = {
      ...random.entries(30, { widget: name(), tier: "web" }),
      ...random.entries(13, { lessor: name(), tenant: name(), app: random.pick(NAMES) }),
      ...random.entries(13, { team: random.pick(NAMES) }),
      ...random.entries(25, { managed: "true" }),
      ...random.entries(10, { shared: "true" }),
      ...keep(5),
    };
    const lessor =
      owners.find((owner) => owner.kind === WIDGET.kind) ??
      (random.percent(30) ? this.#widgetIn(namespace) : undefined);
    if (lessor !== undefined && random.percent(50)) labels.lessor = lessor.name;
    const annotations = random.percent(12)
      ? { app: app.name, ...random.entries(90, { "app-uid": app.uid }) }
      : {};
    const spec = {
      ...random.entries(90, { mode: random.pick(["auto", "auto", "manual"]) }),
      tenants: random.some(25, NAMES),
      claims: random.some(20, NAMES),
      released: random.some(50, NAMES),
    };
    return { owners, labels, annotations: { ...annotations, ...keep(3) }, spec, meant: spelledOut(labels) };
  }

  #widgetIn(namespace: string | undefined): Thing | undefined {
    return this.random.pick(
      this.cluster.world.filter((each) => each.kind === WIDGET && each.namespace === namespace),
    );
  }

  #reference(namespace: string | undefined, only?: Kind): OwnerReference {
    const { cluster, random } = this;
    const living = cluster.world.filter(({ kind }) => kind !== ITEM && (only ?? kind) === kind);
    const near = living.filter(
      (each) => each.namespace === namespace || random.percent(each.namespace ? 8 : 20),
    );
    const owner = random.percent(55) ? random.pick(near) : undefined;
    const reference = owner
      ? referenceTo(owner)
      : dangling(only ?? random.pick(OWNER_KINDS), random.pick(NAMES));
    if (random.percent(88)) return reference;
    const isDeployment = reference.kind === DEPLOYMENT.kind;
    return {
      ...reference,
      ...random.pick([
        { name: random.pick(NAMES) },
        { apiVersion: isDeployment ? "extensions/v1beta1" : `${reference.apiVersion}beta1` },
        { apiVersion: `${reference.apiVersion}beta1` },
        { apiVersion: "v1", kind: random.pick(["*v1.Widget", "Gizmo"]) },
      ]),
    };
  }
}
