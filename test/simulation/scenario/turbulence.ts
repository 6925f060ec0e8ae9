import type { Kind } from "../../../src/model/kind.ts";
import {
  CRD,
  definitionName,
  DEPLOYMENT,
  isReadOnly,
  ITEM,
  NAMESPACE,
  PVC,
  RELIC,
  SECRET,
  TENANT,
  WIDGET,
} from "../memory/kinds.ts";
import { referenceTo, type Thing } from "../memory/thing.ts";
import type { Fault, Request } from "../memory/wire.ts";
import { isCheckOfPin } from "../oracle/sources.ts";
import { SourceTrouble } from "./source-trouble.ts";
import type { Sources } from "./sources.ts";
import type { Things } from "./things.ts";
import type { Users } from "./users.ts";

const FAULTS = ["error", "forbidden", "throttled", "stall", "cut", "restart"] as const;

type Change = (things: Things, thing: Thing) => void;

const keep: Change = ({ cluster }, thing) =>
  cluster.update(thing, { labels: { ...thing.labels, "kgc/keep": "true" } });

export const adopt: Change = ({ cluster }, thing) => {
  const owner = cluster.find(NAMESPACE, undefined, "a");
  if (owner && thing.kind !== ITEM) cluster.update(thing, { owners: [...thing.owners, referenceTo(owner)] });
};

const keepItsNamespace: Change = (things, { namespace = "" }) => {
  const home = things.cluster.find(NAMESPACE, undefined, namespace);
  if (home !== undefined) keep(things, home);
};

const gainProtectedChild: Change = (things, thing) => {
  if (thing.kind === ITEM) return;
  const fields = { owners: [referenceTo(thing)], labels: { "kgc/keep": "true" } };
  things.add(things.random.pick([PVC, SECRET]), thing.namespace ?? "a", `child-of-${thing.name}`, fields);
};

const CHANGES: readonly Change[] = [
  (things) => things.addAny(),
  (things, thing) => things.relink(thing),
  ({ cluster }, thing) => cluster.delete(thing),
  ({ cluster }, thing) => cluster.update(thing, { finalizers: [] }),
  keep,
  adopt,
  keepItsNamespace,
  function restoreFromBackup(
    { cluster },
    { kind, name, namespace, labels, annotations, owners, spec, body, meant },
  ) {
    cluster.add(kind, name, { namespace, labels, annotations, owners, spec, body, meant });
  },
  gainProtectedChild,
  function changeDefinition({ cluster, random }) {
    const kind = random.pick([WIDGET, TENANT, RELIC]);
    const definition = cluster.find(CRD, undefined, definitionName(kind));
    if (definition === undefined) cluster.install(kind);
    else if (random.percent(50)) cluster.delete(definition);
    else cluster.update(definition, { spec: { ...definition.spec, isServed: !definition.spec.isServed } });
  },
];

/** Faults and other people's changes, during one sweep. */
export class Turbulence {
  hasStruck = false;
  readonly #changeRate: number;
  readonly #faultRate: number;
  readonly #writeFaultRate: number;
  readonly #unlistable: readonly Kind[];
  readonly #ambushRate: number;
  #blackout = 0;
  readonly #missed: Request[] = [];
  readonly #trouble: SourceTrouble | undefined;

  constructor(
    private readonly things: Things,
    private readonly users?: Users,
    private readonly sources?: Sources,
  ) {
    const { random, cluster } = things;
    this.#changeRate = random.pick([0, 3, 15]);
    this.#faultRate = random.pick([0, 2, 10]);
    this.#writeFaultRate = random.pick([0, 20, 50]);
    this.#unlistable = random.pick([
      [],
      [],
      [],
      [],
      [],
      [DEPLOYMENT],
      random.some(20, cluster.kinds),
      random.some(20, cluster.kinds),
    ]);
    this.#ambushRate = random.pick([0, 0, 50]);
    this.#trouble = sources && SourceTrouble.inStorm(sources);
  }

  readonly intercept = (request: Request): Fault | undefined => {
    if (request.source !== undefined) return this.#atSource(request);
    const { random, cluster } = this.things;
    const { verb, kind, namespace, name } = request;
    const isWrite = verb === "delete" || verb === "patch";
    const asked = kind && name !== undefined ? cluster.find(kind, namespace, name) : undefined;
    if (random.percent(this.#changeRate * (isWrite ? 3 : 1)))
      this.change(random.percent(50) ? asked : undefined);
    if (verb === "get" && asked === undefined) this.#missed.push(request);

    const sprung = this.#ambush(request, asked);
    if (sprung !== undefined) return sprung;

    const isUnlistable = verb === "list" && this.#unlistable.some((each) => each === kind);
    if (!isUnlistable && !random.percent(isWrite ? this.#writeFaultRate : this.#faultRate)) return undefined;
    this.hasStruck = true;
    return isUnlistable ? "forbidden" : random.pick(FAULTS);
  };

  /** One failed check of a pin silences a source for the whole scan, so its single faults are rarer. */
  #atSource(request: Request): Fault | undefined {
    const { random } = this.things;
    if (random.percent(this.#changeRate)) {
      this.hasStruck = true;
      this.sources?.change(isCheckOfPin(request) || random.percent(50) ? undefined : request.name);
    }
    const isFaulty = random.percent(this.#faultRate * (isCheckOfPin(request) ? 0.2 : 2));
    const fault = this.#trouble?.intercept(request) ?? (isFaulty ? random.pick(FAULTS) : undefined);
    this.hasStruck ||= fault !== undefined;
    return fault;
  }

  /** Coincidences that chance alone would seldom bring about. */
  #ambush({ verb, kind }: Request, asked: Thing | undefined): Fault | undefined {
    const { things } = this;
    const { random } = things;
    if (this.#blackout-- > 0) return "error";
    const isLastMoment = kind === ITEM ? verb === "get" : verb === "delete";
    if (asked === undefined || !isLastMoment || !random.percent(this.#ambushRate)) return undefined;
    this.hasStruck = true;
    if (kind === ITEM) return void keep(things, asked);
    if (random.percent(30)) {
      this.#blackout = 6;
      return "cut";
    }
    // The DELETE is put off for longer than a look at its surroundings lasts.
    if (this.users && random.percent(70)) this.users.race(asked);
    else random.pick([keepItsNamespace, gainProtectedChild])(things, asked);
    return "stall";
  }

  /** Most dangerous of all is an owner that returns just after it was missed. */
  change(target?: Thing): void {
    const { things } = this;
    this.hasStruck = true;
    if (this.sources && things.random.percent(30)) return this.sources.change();
    const { kind, namespace, name } = (things.random.percent(30) && this.#missed.pop()) || {};
    const thing = target ?? things.any();
    if (kind !== undefined && kind !== CRD && name !== undefined) things.add(kind, namespace, name);
    else if (thing !== undefined && isReadOnly(thing.kind)) things.cluster.delete(thing);
    else if (thing !== undefined && this.users && things.random.percent(40)) this.users.race(thing);
    else if (thing !== undefined) things.random.pick(CHANGES)(things, thing);
  }
}
