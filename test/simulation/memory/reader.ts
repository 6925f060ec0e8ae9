import { RunError } from "../../../src/model/errors.ts";
import type { Kind } from "../../../src/model/kind.ts";
import type { ClusterReader, ReadFailure } from "../../../src/ports/reader.ts";
import { plainKindOf, WIDGET } from "./kinds.ts";
import { label, type Thing, toObject } from "./thing.ts";
import type { Fault, Wire } from "./wire.ts";

const failure = (fault: Fault, what: string): ReadFailure => ({
  status: "failed",
  forbidden: fault === "forbidden",
  why: fault,
  evidence: `GET ${what}: ${fault}`,
});

/** Takes `key`, `!key`, `key=value` and `key!=value`. */
export function matches({ labels }: Thing, selector: string | undefined): boolean {
  return (selector?.split(",") ?? []).every((term) => {
    const [, not, key = "", operator, value] = /^(!?)([\w./-]+)(?:(!?=)=?([\w.-]*))?$/.exec(term) ?? [];
    if (key === "") throw new Error(`the in-memory cluster can't read the selector ${selector}`);
    if (operator === undefined) return (labels[key] === undefined) === (not === "!");
    return (labels[key] === value) === (operator === "=");
  });
}

/** Of the swept cluster, or of one of the config's sources. */
export function readerOn(wire: Wire, source?: string): ClusterReader {
  const stored = (kind: Kind) => (source === undefined ? kind : plainKindOf(kind));
  return {
    discover: () =>
      wire.send({ verb: "discover", source }, ({ fault }, cluster) => {
        if (fault === undefined) return { kinds: cluster.kinds, unavailable: [] };
        if (fault !== "cut") throw new RunError(`cannot read the cluster: ${fault}`);
        const { group } = WIDGET;
        const kinds = cluster.kinds.filter((kind) => kind.group !== group);
        return { kinds, unavailable: [{ group, version: "v1", why: "503 ServiceUnavailable" }] };
      }),

    get: ({ kind, namespace, name, detail, version = kind.versions[0] }) =>
      wire.send({ verb: "get", source, kind, namespace, name }, ({ fault }, cluster) => {
        const what = label({ kind, namespace, name });
        const isAddress = kind.versions.includes(version) && kind.namespaced === (namespace !== undefined);
        if (fault !== undefined || !isAddress) return failure(fault ?? "error", what);
        const thing = cluster.find(stored(kind), namespace, name);
        if (thing === undefined) return { status: "absent", evidence: `GET ${what}: 404 NotFound` } as const;
        return { status: "found", object: toObject(thing, detail), evidence: `GET ${what}: 200 OK` } as const;
      }),

    list: ({ kind, namespace, name, labelSelector: selector, detail }, onPage) =>
      wire.send(
        { verb: "list", source, kind, namespace, name, selector },
        async ({ fault }, { world }, restarts) => {
          if (fault !== undefined && fault !== "cut") return failure(fault, kind.plural);
          const listed = stored(kind);
          const objects = world
            .filter((thing) => thing.kind === listed && (namespace ?? thing.namespace) === thing.namespace)
            .filter((thing) => (name ?? thing.name) === thing.name && matches(thing, selector))
            .map((thing) => toObject(thing, detail));
          if (fault === "cut" || restarts) {
            onPage(objects.slice(0, objects.length >> 1));
            await wire.travel();
          }
          if (fault === "cut") return failure(fault, kind.plural);
          onPage(objects);
          return { status: "complete", evidence: `GET ${kind.plural}: 200 OK` } as const;
        },
      ),
  };
}
