import { messageOf } from "../model/errors.ts";
import { kindKey, resourceName } from "../model/kind.ts";
import { qualifiedName, type KubeObject } from "../model/object.ts";
import { parseSelector, type Selector } from "../model/selector.ts";
import { counted } from "../model/text.ts";
import type {
  ClusterReader,
  Detail,
  GetQuery,
  GetResult,
  ListQuery,
  ListResult,
  ReadFailure,
} from "../ports/reader.ts";
import { builtinNames } from "./builtin.ts";
import type { Contents } from "./contents.ts";
import type { Extent } from "./extent.ts";
import { definitionsIn, heldKinds } from "./kinds.ts";
import { ObjectIndex } from "./object-index.ts";
import { isRedacted } from "./redaction.ts";

const PAGE_SIZE = 2000;
const REDACTED = "the dump redacts a name or label that it is known by";

/** Answers from the dump, and fails wherever the dump may simply not have looked. */
export function dumpReader(contents: Contents, extent: Extent): ClusterReader {
  const kinds = heldKinds(contents);
  const definitions = definitionsIn(contents);
  const indexes = new Map(
    [...contents.shelves].map(([key, { objects }]) => [key, new ObjectIndex([...objects.values()])]),
  );

  function get(query: GetQuery): GetResult {
    const { kind, namespace, name } = query;
    const objects = contents.shelves.get(kindKey(kind))?.objects;
    if (objects === undefined) return failure(`the dump holds no ${resourceName(kind)}`);
    if (kind.namespaced !== (namespace !== undefined))
      return failure(`${resourceName(kind)} are ${kind.namespaced ? "" : "not "}namespaced`);
    const object = objects.get(qualifiedName(query));
    if (object !== undefined)
      return { status: "found", object: inDetail(object, query.detail), evidence: "present in the dump" };
    const doubt = isRedacted(name) ? REDACTED : extent.doubtAbout(kind, namespace);
    return doubt === undefined ? { status: "absent", evidence: "absent from the dump" } : failure(doubt);
  }

  /** Hands over what the dump has, also where that may not be all. */
  function list(query: ListQuery, onPage: (objects: readonly KubeObject[]) => void): ListResult {
    const { kind, namespace, name, labelSelector = "" } = query;
    const all = indexes.get(kindKey(kind));
    if (all === undefined) return failure(`the dump holds no ${resourceName(kind)}`);
    if (isRedacted(name) || isRedacted(labelSelector)) return failure(REDACTED);
    let selector: Selector | undefined;
    try {
      if (labelSelector !== "") selector = parseSelector(labelSelector);
    } catch (error) {
      return failure(messageOf(error));
    }
    const near = all.where("namespace", namespace).where("name", name);
    const objects = near.selectedBy(selector);
    for (let start = 0; start < objects.length; start += PAGE_SIZE)
      onPage(objects.slice(start, start + PAGE_SIZE).map((object) => inDetail(object, query.detail)));

    const doubt = extent.doubtAbout(kind, namespace);
    if (doubt !== undefined)
      return { ...failure(doubt), completeIn: namespace === undefined ? extent.namespacesOf(kind) : [] };
    if (selector !== undefined && near.hidesLabelOf(selector)) return failure(REDACTED);
    const evidence = `${resourceName(kind)} in the dump: ${counted(objects.length, "object")}`;
    return { status: "complete", evidence };
  }

  return {
    discover: () => Promise.resolve({ kinds, unavailable: [] }),
    get: (query) => Promise.resolve(get(query)),
    list: (query, onPage) => Promise.resolve().then(() => list(query, onPage)),
    isNamespaced: (kind) =>
      (definitions.get(kindKey(kind)) ?? builtinNames(kind.group, kind.kind))?.namespaced,
  };
}

export function inDetail(object: KubeObject, detail: Detail): KubeObject {
  return detail === "full" ? object : { metadata: object.metadata };
}

function failure(why: string): ReadFailure {
  return { status: "failed", forbidden: false, why, evidence: why };
}
