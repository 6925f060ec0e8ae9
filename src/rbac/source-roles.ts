import { sampleQueries, SOME } from "../link/samples.ts";
import { readsToProve } from "../proof/prove.ts";
import { KUBE_SYSTEM } from "../read/owner-source.ts";
import { REGISTRIES } from "../read/registry.ts";
import { bindRules } from "../rules/bind.ts";
import { CLUSTER, Grants } from "./grants.ts";
import type { Sweep } from "./needs.ts";
import { clusterRoleOf } from "./roles.ts";

/** It tells a source's role from the swept cluster's, as in `kubectl apply -l`. */
export const SOURCE_LABEL = "kgc/source";

/** The role for one of the config's clusters: its owners' kinds and its pin. Nothing in it writes. */
export function sourceRoleOf(source: string, name: string, { catalog, rules, excluded }: Sweep): object {
  const linker = { catalog, rules, isPartial: false };
  const grants = new Grants(excluded);
  const keeping = [...bindRules(rules, catalog, false).values()].filter(({ keeps }) => keeps);
  const queries = keeping.flatMap((bound) => sampleQueries(bound, SOME, linker, source));
  for (const read of queries.flatMap(({ query }) => readsToProve(query))) {
    // The scan lists each of these kinds in every namespace.
    if (read.verb === "get" || read.verb === "list") grants.add([read.verb, "list"], [read.kind], [CLUSTER]);
    if (read.verb !== "check-registry" || read.isServedElsewhere === true) continue;
    const registries = REGISTRIES.flatMap((kind) => catalog.of(source).get(kind) ?? []);
    grants.add(["get", "list"], registries, [CLUSTER]);
  }
  const { kind, name: pinned } = KUBE_SYSTEM;
  const pin = { apiGroups: [kind.group], resources: [kind.plural], resourceNames: [pinned], verbs: ["get"] };
  return clusterRoleOf(grants, { name, labels: { [SOURCE_LABEL]: source } }, [pin]);
}
