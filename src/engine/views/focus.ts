import { RunError, UsageError } from "../../model/errors.ts";
import { kindKey, type Kind } from "../../model/kind.ts";
import { EXTERNAL_KIND, type ScannedObject } from "../../model/scanned.ts";
import { isSweepable } from "../../rules/bind.ts";
import { unlistedItems } from "../scan/items.ts";
import type { Inventory } from "../scan/inventory.ts";
import type { Precondition } from "../scan/scan.ts";

/** An object as the user typed it. */
export interface Focus {
  readonly kind: string;
  readonly name: string;
}

/** Asks for the name alone, so that a mistyped one costs no scan. A failure is left to the scan. */
export function mustExist(focus: Focus): Precondition {
  return async (inventory) => {
    const { source, reach } = inventory;
    const kind = kindOf(focus.kind, inventory);
    if (!source.isLive || !isSweepable(kind)) return;
    const isMissing = async (namespace: string | undefined): Promise<boolean> => {
      let count = 0;
      const query = { kind, namespace, name: focus.name, detail: "metadata" } as const;
      const { status } = await source.list(query, (page) => (count += page.length));
      return status === "complete" && count === 0;
    };
    if ((await Promise.all(reach.placesOf(kind).map(isMissing))).every(Boolean))
      throw new RunError(`found no ${describeSought(kind, focus.name, inventory)}.`);
  };
}

function describeSought(kind: Kind, name: string, { job }: Inventory): string {
  const { namespaces } = job.policy.scope;
  const where = kind.namespaced && namespaces.length > 0 ? ` in ${namespaces.join(", ")}` : "";
  return `${kind === EXTERNAL_KIND ? "external item" : kindKey(kind)} named ${JSON.stringify(name)}${where}`;
}

/** In the namespaces named, or else in any: a name that several hold is taken from the context's. */
export function findFocus({ kind: spelling, name }: Focus, inventory: Inventory): ScannedObject {
  const { graph, coverage, job } = inventory;
  const kind = kindOf(spelling, inventory);
  const { namespaces } = job.policy.scope;
  const named = [...new Set(graph.named(kind, name))].filter(
    ({ namespace }) => namespaces.length === 0 || namespace === undefined || namespaces.includes(namespace),
  );
  const [only, other] = named;
  if (only === undefined) {
    const searched = namespaces.length > 0 ? namespaces : [undefined];
    const failure =
      kind === EXTERNAL_KIND
        ? unlistedItems(inventory)
        : searched.map((namespace) => coverage.failureOf(kind, namespace)).find(Boolean);
    const sought = describeSought(kind, name, inventory);
    if (failure !== undefined) throw new RunError(`cannot look for the ${sought}: ${failure.why}.`);
    throw new RunError(`${job.source.type === "dump" ? "the dump holds" : "found"} no ${sought}.`);
  }
  if (other === undefined) return only;
  const atHome = named.find(
    ({ namespace }) => namespace !== undefined && namespace === job.source.homeNamespace,
  );
  if (atHome !== undefined && namespaces.length === 0) return atHome;
  const places = named.map(({ namespace }) => namespace ?? "no namespace").sort();
  throw new RunError(
    `${kindKey(kind)} ${JSON.stringify(name)} is in ${places.slice(0, 20).join(", ")}. Choose one with -n.`,
  );
}

function kindOf(spelling: string, { catalog, job }: Inventory): Kind {
  if (spelling.toLowerCase() === EXTERNAL_KIND.plural) return EXTERNAL_KIND;
  const resolution = catalog.resolve(spelling);
  if (resolution.status === "served") return resolution.kind;
  if (resolution.status === "unavailable") throw new RunError(resolution.why);
  const { why } = resolution;
  throw new UsageError(
    job.source.type === "dump" ? why.replace("the cluster serves", "the dump holds") : why,
  );
}
