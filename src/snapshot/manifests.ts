import { UsageError } from "../model/errors.ts";
import { kindKey } from "../model/kind.ts";
import { isLabelKey, isLabelValue } from "../model/names.ts";
import { didYouMean, nearest } from "../model/nearest.ts";
import { isRecord, type KubeObject } from "../model/object.ts";
import { EXPECT, EXPECTATIONS, type Expectation } from "../model/rule-test.ts";
import { PLAIN_GROUPS } from "../model/well-known.ts";
import { builtinKinds, builtinNames } from "./builtin.ts";
import { parseDocuments } from "./documents.ts";
import { typeOf, type VersionedKind } from "./objects.ts";

type Fields = Record<string, unknown>;

/** An object as it is written for `kubectl apply`. Of its metadata, only the name and the labels are checked yet. */
export interface Manifest {
  readonly type: VersionedKind;
  /** Without `kgc/expect`, so that no rule can read it. */
  readonly object: KubeObject;
  readonly place: string;
  readonly expected: Expectation | undefined;
}

const SLIP_EDITS = 2;
const LIKE_THE_KEY = /^kgc\b.*expect|^expect(s|ed|ation)?$/i;
/** The server leaves these out where they are empty, and `has()` sees that. */
const COLLECTIONS = ["labels", "annotations", "ownerReferences", "finalizers"];

/** An error names a place in the file, and quotes none of an object's data. */
export function manifestsIn(text: string, file: string): Manifest[] {
  const documents = parseDocuments(text, file, "manifests");
  return documents.flatMap((document, index) =>
    document === null
      ? []
      : flatten(document, documents.length > 1 ? `${file}, document ${index + 1}` : file),
  );
}

/** `ofList`: the apiVersion and kind that the items of a list such as a `SecretList` may leave out. */
function flatten(value: unknown, place: string, ofList: Fields = {}): Manifest[] {
  if (Array.isArray(value))
    return value.flatMap((item, index) => flatten(item, `${place}, item ${index + 1}`, ofList));
  if (!isRecord(value)) return refuse(place, "is not a Kubernetes object");
  const { items, ...list } = value;
  const { apiVersion, kind } = list;
  if (typeof kind !== "string" || !kind.endsWith("List") || items === undefined)
    return [manifestOf({ ...ofList, ...value }, place)];
  refuseStrayExpectation(list, place);
  return flatten(items ?? [], place, { apiVersion, kind: kind.slice(0, -"List".length) });
}

function manifestOf(written: Fields, place: string): Manifest {
  const type = typeOf(written);
  if (type === undefined && "rules" in written && !("kind" in written))
    return refuse(place, "is a config, not a manifest. Give it with --config");
  if (type === undefined) return refuse(place, "lacks a valid apiVersion or kind");
  refuseUnknownBuiltIn(type, place);
  const { metadata } = written;
  if (!isRecord(metadata) || typeof metadata.name !== "string" || metadata.name === "")
    return refuse(place, "needs a metadata.name that is a string");
  const { annotations, expected } = splitAnnotations(metadata.annotations, place);
  const object = withoutNulls({ ...written, metadata: { ...metadata, annotations } }) as KubeObject;
  refuseStrayExpectation(object, place);
  refuseIllegalLabels(object.metadata.labels, place);
  const filled = Object.entries(object.metadata).filter(
    ([field, value]) => value !== "" && !(COLLECTIONS.includes(field) && isEmpty(value)),
  );
  const { name } = metadata;
  return { type, object: { ...object, metadata: { ...Object.fromEntries(filled), name } }, place, expected };
}

function splitAnnotations(written: unknown, place: string): { annotations: unknown; expected?: Expectation } {
  if (!isRecord(written)) return { annotations: written };
  const { [EXPECT]: value, ...annotations } = written;
  const slip = Object.keys(annotations).find((key) => LIKE_THE_KEY.test(key) || isNearTheKey(key));
  if (slip !== undefined) refuse(place, `has the annotation ${JSON.stringify(slip)}. Write ${EXPECT}`);
  if (value === undefined) return { annotations };
  const expected = EXPECTATIONS.find((each) => each === value);
  if (expected !== undefined) return { annotations, expected };
  const hint = typeof value === "string" ? didYouMean(value, EXPECTATIONS) : "";
  throw new UsageError(`${place} has a ${EXPECT} that is neither delete nor keep.${hint}`);
}

/** As a label, in a Pod template or wrongly indented, it would check nothing. */
function refuseStrayExpectation(value: unknown, place: string, path: readonly string[] = []): void {
  if (typeof value !== "object" || value === null) return;
  for (const [key, member] of Object.entries(value)) {
    if (isNearTheKey(key)) {
      const where = path.length === 0 ? "at its top level" : `in ${path.join(".")}`;
      refuse(
        place,
        `has ${JSON.stringify(key)} ${where}. Put ${EXPECT} in an object's own metadata.annotations`,
      );
    }
    refuseStrayExpectation(member, place, [...path, key]);
  }
}

function isNearTheKey(key: string): boolean {
  return (nearest(key, [EXPECT])?.edits ?? Infinity) <= SLIP_EDITS;
}

/** No CRD can add a kind to these groups, and a rule would pass such an object over. */
function refuseUnknownBuiltIn(type: VersionedKind, place: string): void {
  if (!PLAIN_GROUPS.has(type.group) || builtinNames(type.group, type.kind) !== undefined) return;
  const kinds = builtinKinds();
  const meant = nearest(
    type.kind,
    kinds.map(({ kind }) => kind),
  )?.candidate;
  const home = kinds.find(({ kind }) => kind === meant);
  const hint = home === undefined ? "" : ` Did you mean ${kindKey(home)}?`;
  throw new UsageError(`${place} is a ${kindKey(type)}, which Kubernetes doesn't serve.${hint}`);
}

/** A label that is too long for the server would test a link that no cluster has. */
function refuseIllegalLabels(labels: unknown, place: string): void {
  for (const [key, value] of Object.entries(isRecord(labels) ? labels : {})) {
    const label = `the label ${JSON.stringify(key)}`;
    if (typeof value !== "string") refuse(place, `has ${label}, whose value is not a string. Quote it`);
    if (!isLabelKey(key) || !isLabelValue(value))
      refuse(
        place,
        `has ${label}, which the API server refuses: use up to 63 letters, digits, "-", "_" and "."`,
      );
  }
}

/** To `kubectl apply` a null field is an unset one. */
function withoutNulls(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutNulls);
  if (!isRecord(value)) return value;
  const set = Object.entries(value).filter(([, member]) => member != null);
  return Object.fromEntries(set.map(([key, member]) => [key, withoutNulls(member)]));
}

function isEmpty(value: unknown): boolean {
  return typeof value === "object" && value !== null && Object.keys(value).length === 0;
}

export function refuse(place: string, problem: string): never {
  throw new UsageError(`${place} ${problem}.`);
}
