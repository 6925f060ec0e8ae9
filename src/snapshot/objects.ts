import { UsageError } from "../model/errors.ts";
import { joinApiVersion, splitApiVersion, type GroupKind } from "../model/kind.ts";
import { isDnsLabel } from "../model/names.ts";
import { isRecord, type KubeObject, type ObjectMeta } from "../model/object.ts";
import { builtinNames } from "./builtin.ts";

export interface VersionedKind extends GroupKind {
  readonly version: string;
}

export interface Item {
  readonly type: VersionedKind;
  readonly object: KubeObject;
  readonly place: string;
}

/** Objects that were written as one. Its form shows how much was asked for. */
export interface Batch {
  /** `kubectl` is a `kind: List`, and `typed` the API's own answer, such as a `SecretList`. */
  readonly form: "kubectl" | "typed" | "array" | "single";
  /** Known even if it is empty, for a typed list. */
  readonly type: VersionedKind | undefined;
  readonly items: Item[];
}

const HOW_TO_DUMP = 'A dump is the output of "kubectl get KINDS -A -o yaml" or "-o json"';
/** The server computes these on request, and gives them no uid. They neither own nor are owned. */
const COMPUTED_GROUP = /(^|\.)metrics\.k8s\.io$|^packages\.operators\.coreos\.com$/;

/**
 * The objects in a file's documents. An error names a place in the file, never what is there.
 * `assumed` is the kind that the file's path stands for, where its collector leaves `kind` out.
 */
export function batchesIn(documents: readonly unknown[], file: string, assumed?: VersionedKind): Batch[] {
  const batches: Batch[] = [];
  const begin = (form: Batch["form"], type: VersionedKind | undefined): Batch => {
    const batch = { form, type, items: [] };
    batches.push(batch);
    return batch;
  };
  const collect = (value: unknown, place: string, within?: Batch): void => {
    if (Array.isArray(value)) {
      const batch = within ?? begin("array", assumed);
      value.forEach((item, index) => collect(item, `${place}, item ${index + 1}`, batch));
    } else if (!isRecord(value)) {
      refuse(place, `is not a Kubernetes object. ${HOW_TO_DUMP}`);
    } else if ("items" in value && !(isRecord(value.metadata) && "name" in value.metadata)) {
      const type = typeOfList(value, place, assumed);
      collect(value.items ?? [], place, begin(type === undefined ? "kubectl" : "typed", type));
    } else {
      const batch = within ?? begin("single", undefined);
      const { group, version, kind } = batch.type ?? assumed ?? {};
      const listed = version === undefined ? {} : { apiVersion: joinApiVersion(group ?? "", version), kind };
      const item = itemOf({ ...listed, ...value }, place);
      if (item !== undefined) batch.items.push(item);
    }
  };
  documents.forEach((document, index) => {
    if (document !== null) collect(document, documents.length > 1 ? `${file}, document ${index + 1}` : file);
  });
  return batches;
}

/** Undefined for kubectl's List, which mixes kinds. */
function typeOfList(
  { apiVersion, kind, items, metadata }: Record<string, unknown>,
  place: string,
  assumed: VersionedKind | undefined,
): VersionedKind | undefined {
  const isList = typeof kind === "string" && kind.endsWith("List");
  if (!isList && (kind !== undefined || assumed === undefined)) {
    // kubectl writes `kind` after the items, so this notices a cut anywhere in them.
    refuse(place, `has items but no "kind: List", so it was cut short or is no dump. ${HOW_TO_DUMP}`);
  }
  if (items !== null && !Array.isArray(items)) refuse(place, "has items that are not a list");
  if (isRecord(metadata) && Boolean(metadata.continue)) {
    refuse(place, `is only one page of a longer listing. ${HOW_TO_DUMP}`);
  }
  return isList ? typeOf({ apiVersion, kind: kind.slice(0, -"List".length) }) : assumed;
}

function itemOf(object: Record<string, unknown>, place: string): Item | undefined {
  const type = typeOf(object);
  const { metadata } = object;
  if (type === undefined || !isRecord(metadata) || !isText(metadata.name)) {
    refuse(place, `lacks an apiVersion, kind or name, so it was cut short or is no dump. ${HOW_TO_DUMP}`);
  }
  if (!isText(metadata.uid)) {
    if (COMPUTED_GROUP.test(type.group) || (type.group === "" && type.kind === "ComponentStatus"))
      return undefined;
    refuse(place, `has no metadata.uid, so it is a plain manifest or was cut short. ${HOW_TO_DUMP}`);
  }
  const kept: Record<string, unknown> = { name: metadata.name, uid: metadata.uid };
  for (const [field, value] of Object.entries(metadata)) {
    if (value === null || value === "" || field === "__proto__") continue;
    // The server drops the namespace of a cluster-scoped object, but a collector may add one.
    if (field === "namespace" && builtinNames(type.group, type.kind)?.namespaced === false) continue;
    const [isValid, expected] = FIELDS.get(field) ?? [];
    if (isValid?.(value) === false) refuse(place, `has a metadata.${field} that is not ${String(expected)}`);
    kept[field] = value;
  }
  return { type, object: { ...object, metadata: kept as ObjectMeta }, place };
}

const FIELDS = new Map<string, readonly [(value: unknown) => boolean, string]>([
  ["namespace", [(value) => isText(value) && isDnsLabel(value), "a namespace's name"]],
  ["resourceVersion", [isText, "a quoted string"]],
  ["creationTimestamp", [isTime, "a time"]],
  ["deletionTimestamp", [isTime, "a time"]],
  ["labels", [isStringMap, "a map of strings"]],
  ["annotations", [isStringMap, "a map of strings"]],
  ["finalizers", [(value) => Array.isArray(value) && value.every(isText), "a list of strings"]],
  ["managedFields", [(value) => Array.isArray(value) && value.every(isRecord), "a list of entries"]],
  ["ownerReferences", [areReferences, "a list of references, each with apiVersion, kind, name and uid"]],
]);

export function typeOf({ apiVersion, kind }: Record<string, unknown>): VersionedKind | undefined {
  const parts = typeof apiVersion === "string" ? splitApiVersion(apiVersion) : undefined;
  const isKind = typeof kind === "string" && /^[A-Za-z][A-Za-z0-9-]*$/.test(kind);
  return parts !== undefined && isKind ? { ...parts, kind } : undefined;
}

function isText(value: unknown): value is string {
  return typeof value === "string" && value !== "";
}

function isTime(value: unknown): boolean {
  return isText(value) && /^\d{4}-\d\d-\d\d[T ].*(Z|[-+]\d\d:\d\d)$/.test(value) && !isNaN(Date.parse(value));
}

function isStringMap(value: unknown): boolean {
  return isRecord(value) && Object.values(value).every((member) => typeof member === "string");
}

function areReferences(value: unknown): boolean {
  const isReference = (item: unknown): boolean =>
    isRecord(item) && [item.apiVersion, item.kind, item.name, item.uid].every(isText);
  return Array.isArray(value) && value.every(isReference);
}

function refuse(place: string, problem: string): never {
  throw new UsageError(`${place} ${problem}.`);
}
