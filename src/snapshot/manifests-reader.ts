import type { SchemaResult } from "../model/field-schema.ts";
import { kindKey, resourceName, type Kind } from "../model/kind.ts";
import { isRecord, type KubeObject } from "../model/object.ts";
import { parseSelector } from "../model/selector.ts";
import { counted } from "../model/text.ts";
import { CRD } from "../model/well-known.ts";
import type { ClusterReader, GetQuery, GetResult, ListQuery, ListResult } from "../ports/reader.ts";
import type { Manifest } from "./manifests.ts";
import { ObjectIndex } from "./object-index.ts";
import { inDetail } from "./reader.ts";

/** Unlike a dump, the manifests are whole by definition: what they lack is absent. Only `kgc rules test` may read so. */
export function manifestReader(applied: readonly Manifest[], kinds: readonly Kind[]): ClusterReader {
  const byKind = new Map(kinds.map((kind) => [kindKey(kind), [] as KubeObject[]]));
  for (const { type, object } of applied) byKind.get(kindKey(type))?.push(object);
  const indexes = new Map([...byKind].map(([key, objects]) => [key, new ObjectIndex(objects)]));
  const near = (key: string, namespace: string | undefined, name: string | undefined): ObjectIndex =>
    (indexes.get(key) ?? new ObjectIndex([])).where("namespace", namespace).where("name", name);

  function get({ kind, namespace, name, detail }: GetQuery): GetResult {
    const [object] = near(kindKey(kind), namespace, name).selectedBy(undefined);
    return object === undefined
      ? { status: "absent", evidence: "not in the manifests" }
      : { status: "found", object: inDetail(object, detail), evidence: "in the manifests" };
  }

  function list(query: ListQuery, onPage: (objects: readonly KubeObject[]) => void): ListResult {
    const { kind, namespace, name, labelSelector, detail } = query;
    const selector = labelSelector ? parseSelector(labelSelector) : undefined;
    const objects = near(kindKey(kind), namespace, name).selectedBy(selector);
    onPage(objects.map((object) => inDetail(object, detail)));
    const evidence = `${resourceName(kind)} in the manifests: ${counted(objects.length, "object")}`;
    return { status: "complete", evidence };
  }

  function schema(kind: Kind): SchemaResult {
    const [definition] = near(kindKey(CRD), undefined, resourceName(kind)).selectedBy(undefined);
    const versions = isRecord(definition?.spec) ? [definition.spec.versions].flat().filter(isRecord) : [];
    const written = versions.find(({ name }) => name === kind.versions[0])?.schema;
    const root = isRecord(written) ? written.openAPIV3Schema : undefined;
    return isRecord(root) ? { root, components: {} } : undefined;
  }

  return {
    discover: () => Promise.resolve({ kinds, unavailable: [] }),
    get: (query) => Promise.resolve(get(query)),
    list: (query, onPage) => Promise.resolve().then(() => list(query, onPage)),
    schema: (kind) => Promise.resolve(schema(kind)),
  };
}
