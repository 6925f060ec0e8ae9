import type { Kind } from "../../../src/model/kind.ts";
import type { World } from "../memory/cluster.ts";
import { isCompanion } from "../memory/companions.ts";
import * as kinds from "../memory/kinds.ts";
import type { Thing } from "../memory/thing.ts";
import type { Settings } from "./settings.ts";

const { BUNDLE, CONFIG_MAP, DEPLOYMENT, ENDPOINTS, JOB, NODE, POD, PV, PVC, REPLICA_SET } = kinds;
const { SECRET, SERVICE, SERVICE_ACCOUNT, TENANT, WIDGET } = kinds;

/** One field through which an object uses another. In a path, `[]` is each element of a list. */
export interface Way {
  readonly by: Kind;
  readonly kind: Kind;
  readonly names: string;
  /** Where the user may be cluster-scoped, or in another namespace. */
  readonly namespace?: string;
}

const IN_CONTAINER: readonly [Kind, string][] = [
  [SECRET, "env[].valueFrom.secretKeyRef.name"],
  [SECRET, "envFrom[].secretRef.name"],
  [CONFIG_MAP, "env[].valueFrom.configMapKeyRef.name"],
  [CONFIG_MAP, "envFrom[].configMapRef.name"],
];

/** A sample: a test on a real API server covers every field. */
const IN_POD_SPEC: readonly [Kind, string][] = [
  ...["containers", "initContainers"].flatMap((list) =>
    IN_CONTAINER.map(([kind, path]): [Kind, string] => [kind, `${list}[].${path}`]),
  ),
  [SECRET, "imagePullSecrets[].name"],
  [SECRET, "volumes[].secret.secretName"],
  [SECRET, "volumes[].projected.sources[].secret.name"],
  [CONFIG_MAP, "volumes[].configMap.name"],
  [PVC, "volumes[].persistentVolumeClaim.claimName"],
  [ENDPOINTS, "volumes[].glusterfs.endpoints"],
  [SERVICE_ACCOUNT, "serviceAccountName"],
  [SERVICE, "subdomain"],
  [NODE, "nodeName"],
];

const across = (by: Kind, path: string): Way => ({
  by,
  kind: SECRET,
  names: `${path}.name`,
  namespace: `${path}.namespace`,
});

const BUILT_IN_WAYS: readonly Way[] = [
  ...[POD, DEPLOYMENT, REPLICA_SET, JOB].flatMap((by) =>
    IN_POD_SPEC.map(([kind, path]) => ({
      by,
      kind,
      names: `spec.${by === POD ? "" : "template.spec."}${path}`,
    })),
  ),
  { by: SERVICE_ACCOUNT, kind: SECRET, names: "imagePullSecrets[].name" },
  { by: SERVICE_ACCOUNT, kind: SECRET, names: "secrets[].name" },
  { by: PVC, kind: PV, names: "spec.volumeName" },
  across(PV, "spec.csi.nodePublishSecretRef"),
];

/** A config's `uses`. */
export const CONFIGURED_WAYS: readonly Way[] = [
  { by: BUNDLE, kind: BUNDLE, names: "spec.peers[]" },
  { by: WIDGET, kind: CONFIG_MAP, names: "spec.settings[]" },
  { by: CONFIG_MAP, kind: WIDGET, names: "spec.widgets[]" },
  across(BUNDLE, "spec.certificate"),
  across(TENANT, "spec.credentials"),
];

export const ALL_WAYS: readonly Way[] = [...BUILT_IN_WAYS, ...CONFIGURED_WAYS];

export const waysUnder = ({ uses }: Settings): Way[] => [...BUILT_IN_WAYS, ...uses];
export const isStorage = ({ kind }: Thing): boolean => kind === PVC || kind === PV;

function valuesAt({ spec, body }: Thing, path: string): unknown[] {
  let values: unknown[] = [{ spec, ...body }];
  for (const step of path.split("."))
    values = values.flatMap((value) => (value as Record<string, unknown>)[step.replace("[]", "")] ?? []);
  return values;
}

function isOver(user: Thing, { kind }: Way): boolean {
  const ends = (path: string, words: string[]) =>
    valuesAt(user, path).some((at) => words.includes(at as string));
  if (user.kind === POD) return kind !== PVC && ends("status.phase", ["Succeeded", "Failed"]);
  return user.kind === JOB && ends("status.conditions[].type", ["Complete", "Failed"]);
}

interface Need {
  readonly way: Way;
  readonly namespace: unknown;
  readonly name: unknown;
}

const needs = new WeakMap<Thing, readonly Need[]>();

function needsOf(user: Thing): readonly Need[] {
  const found =
    needs.get(user) ??
    ALL_WAYS.filter((way) => way.by === user.kind && !isOver(user, way)).flatMap((way) => {
      const names = valuesAt(user, way.names);
      if (way.kind === SERVICE_ACCOUNT && names.length === 0) names.push("default");
      const [home = user.namespace] = way.namespace === undefined ? [] : valuesAt(user, way.namespace);
      return names.map((name) => ({ way, name, namespace: way.kind.namespaced ? home : undefined }));
    });
  needs.set(user, found);
  return found;
}

export const uses = (user: Thing, used: Thing, settings: Settings): boolean =>
  needsOf(user).some(
    ({ way, namespace, name }) =>
      way.kind === used.kind &&
      name === used.name &&
      namespace === used.namespace &&
      (settings.uses.includes(way) || BUILT_IN_WAYS.includes(way)),
  );

/** A volume that can go only after its claim is never taken from it. */
const goesOnlyWith = (used: Thing, user: Thing): boolean =>
  used.kind === PV && used.owners.length === 0 && isCompanion(used, user);

export const usersOf = (used: readonly Thing[], world: World, settings: Settings): Thing[] =>
  world.filter((user) => used.some((each) => uses(user, each, settings) && !goesOnlyWith(each, user)));
