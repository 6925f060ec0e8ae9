import type { Kind } from "../../../src/model/kind.ts";
import type { MemoryCluster } from "../memory/cluster.ts";
import { ACCOUNT_NAME, ACCOUNT_UID, TOKEN_TYPE } from "../memory/companions.ts";
import * as kinds from "../memory/kinds.ts";
import { dangling, type Fields, referenceTo, type Thing } from "../memory/thing.ts";
import { ALL_WAYS, type Way } from "../oracle/uses.ts";
import type { Random } from "./random.ts";
import type { Things } from "./things.ts";

const { BUNDLE, CLUSTER_ROLE, DEPLOYMENT, ENDPOINTS, JOB, POD, PV, PVC, REPLICA_SET } = kinds;
const { SECRET, SERVICE, SERVICE_ACCOUNT } = kinds;

const USER_KINDS = [
  POD,
  POD,
  POD,
  DEPLOYMENT,
  REPLICA_SET,
  JOB,
  SERVICE_ACCOUNT,
  SERVICE,
  PVC,
  BUNDLE,
  BUNDLE,
];

export const ORPHANED: Fields = { owners: [dangling(CLUSTER_ROLE, "gone")] };
export const KEPT: Fields = { labels: { "kgc/keep": "true" } };
export const HELD: Fields = { finalizers: ["example.com/hold"] };

/** Sets a field, and adds an element to each list on the way. */
function withValue(within: unknown, [step, ...rest]: readonly string[], value: unknown): unknown {
  if (step === undefined) return value;
  const record = (within ?? {}) as Record<string, unknown>;
  const key = step.replace("[]", "");
  if (key === step) return { ...record, [key]: withValue(record[key], rest, value) };
  return { ...record, [key]: [...((record[key] ?? []) as unknown[]), withValue(undefined, rest, value)] };
}

/** Makes objects use one another, and gives them what Kubernetes removes with them. */
export class Users {
  readonly cluster: MemoryCluster;
  readonly random: Random;
  #made = 0;

  constructor(private readonly things: Things) {
    ({ cluster: this.cluster, random: this.random } = things);
  }

  populate(): void {
    const { cluster, random, things } = this;
    cluster.install(BUNDLE);
    for (let count = random.below(9); count > 0; count--)
      things.add(random.pick(USER_KINDS), random.pick(["a", "a", "a", "b"]), `n${random.below(4)}`);
    for (const thing of random.some(70, cluster.world)) this.accompany(thing);
    for (const thing of random.some(60, cluster.world)) this.gainUse(thing);
    for (const thing of random.some(25, cluster.world)) this.finish(thing);
  }

  set(thing: Thing, path: string, value: unknown): void {
    const current = this.cluster.current(thing);
    if (current === undefined) return;
    const whole = withValue({ spec: current.spec, ...current.body }, path.split("."), value);
    const { spec, ...body } = whole as Pick<Thing, "spec">;
    this.cluster.update(current, { spec, body });
  }

  /** Edits the user, so that one of its fields names `used`. */
  takeUp(user: Thing, used: Thing): Thing {
    const way: Way | undefined = this.random.pick(this.#ways(used).filter(({ by }) => by === user.kind));
    if (way?.namespace !== undefined) this.set(user, way.namespace, used.namespace);
    if (way !== undefined) this.set(user, way.names, used.name);
    return user;
  }

  /** Some object that can use this one does. */
  gainUse(used: Thing): void {
    const ways = this.#ways(used);
    const canUse = ({ kind, namespace }: Thing) =>
      ways.some((way) => way.by === kind && (way.namespace ?? (used.namespace ?? namespace) === namespace));
    const user = this.random.pick(this.cluster.world.filter(canUse));
    if (user !== undefined) this.takeUp(user, used);
  }

  /** A new object uses this one, from another namespace where it can. */
  gainUser(used: Thing, only?: Kind, fields: Fields = {}): Thing | undefined {
    const ways = this.#ways(used).filter(({ by }) => (only ?? by) === by && this.cluster.serves(by));
    const by = this.random.pick([...new Set(ways.map((way) => way.by))]);
    const way: Way | undefined = ways.find((each) => each.by === by);
    if (way === undefined) return undefined;
    const namespace = way.namespace === undefined ? (used.namespace ?? "a") : "b";
    const spec = { mode: "manual", tenants: [], claims: [], released: [] };
    return this.takeUp(this.cluster.add(by, `user-${this.#made++}`, { namespace, spec, ...fields }), used);
  }

  finish(thing: Thing): void {
    const { random } = this;
    if (thing.kind === POD) this.set(thing, "status.phase", random.pick(["Succeeded", "Failed"]));
    if (thing.kind === JOB)
      this.set(thing, "status.conditions", [{ type: random.pick(["Complete", "Failed"]), status: "True" }]);
  }

  /** A Deployment's ReplicaSet and its Pod, which use the same. */
  deploy(deployment: Thing, used: Thing): [Thing, Thing, Thing] {
    const child = (kind: Kind, owner: Thing) =>
      this.cluster.add(kind, `${owner.name}-x`, { namespace: owner.namespace, owners: [referenceTo(owner)] });
    const replicas = child(REPLICA_SET, deployment);
    const pod = child(POD, replicas);
    this.set(pod, "status.phase", "Running");
    return [this.takeUp(deployment, used), this.takeUp(replicas, used), this.takeUp(pod, used)];
  }

  /** A Service's Endpoints, an account's token, or a claim's volume. */
  accompany(thing: Thing, fields: Fields = this.random.percent(20) ? KEPT : {}): Thing | undefined {
    const { cluster, random } = this;
    const { kind, namespace, name, uid } = thing;
    if (kind === SERVICE) return cluster.add(ENDPOINTS, name, { namespace, ...fields });
    if (kind === PVC) return this.bind(thing, random.pick(["Delete", "Delete", "Retain"]), fields);
    if (kind !== SERVICE_ACCOUNT) return undefined;
    const annotations = { [ACCOUNT_NAME]: name, ...random.entries(80, { [ACCOUNT_UID]: uid }) };
    const body = { type: TOKEN_TYPE };
    if (random.percent(50)) this.set(thing, "secrets[].name", `${name}-token`);
    return cluster.add(SECRET, `${name}-token`, { namespace, annotations, body, ...fields });
  }

  bind(claim: Thing, policy: "Delete" | "Retain", fields: Fields = {}): Thing {
    const { namespace, name, uid } = claim;
    const spec = { persistentVolumeReclaimPolicy: policy, claimRef: { namespace, name, uid } };
    const volume = this.cluster.add(PV, `${namespace}-${name}`, { spec, ...fields });
    this.set(claim, "spec.volumeName", volume.name);
    return volume;
  }

  flipPolicy(thing: Thing): void {
    const volume =
      thing.kind === PV ? thing : this.cluster.find(PV, undefined, String(thing.spec.volumeName));
    const policy = volume?.spec.persistentVolumeReclaimPolicy === "Delete" ? "Retain" : "Delete";
    if (volume !== undefined) this.set(volume, "spec.persistentVolumeReclaimPolicy", policy);
  }

  /** It loses its owners, or has a live one in their place or beside them. */
  reparent(thing: Thing): void {
    const { cluster, random } = this;
    const owner = referenceTo(cluster.add(CLUSTER_ROLE, `adopter-${this.#made++}`));
    const owners = random.pick([[], [owner], [...thing.owners, owner]]);
    if (thing.kind !== kinds.ITEM) cluster.update(thing, { owners });
  }

  /** Someone else's change, which may decide whether this object is in use. */
  race(thing: Thing): void {
    const { cluster, random } = this;
    const user = random.pick(cluster.world.filter(({ kind }) => USER_KINDS.includes(kind))) ?? thing;
    random.pick([
      () => this.gainUser(thing),
      () => this.gainUse(thing),
      () => this.reparent(user),
      () => this.finish(user),
      () => this.flipPolicy(random.pick(cluster.world.filter(({ kind }) => kind === PV)) ?? thing),
    ])();
  }

  /** A claim is bound only by `bind`. */
  #ways(used: Thing): Way[] {
    return ALL_WAYS.filter(({ kind }) => kind === used.kind && kind !== PV);
  }
}
