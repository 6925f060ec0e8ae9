import { Catalog } from "../model/catalog.ts";
import { UsageError } from "../model/errors.ts";
import { kindKey, type Kind } from "../model/kind.ts";
import { principalsOf } from "./companions.ts";
import { CRD, definedKind, fieldAt, type Saved } from "./saved.ts";

export interface Choice {
  /** Each as `KIND/NAME`. None means all. */
  readonly targets: readonly string[];
  readonly namespaces: readonly string[];
}

/** The chosen objects, what was deleted along with them, and the Namespaces and CRDs that those need. */
export function choose(objects: readonly Saved[], { targets, namespaces }: Choice, served: Catalog): Saved[] {
  const principals = principalsOf(objects);
  // A volume counts as being in its claim's namespace.
  const homeOf = (saved: Saved): string | undefined =>
    kindKey(saved) === "Namespace" ? saved.name : (principals.get(saved) ?? saved).namespace;
  for (const namespace of namespaces) {
    if (!objects.some((saved) => homeOf(saved) === namespace)) {
      throw new UsageError(`the backup holds nothing from the namespace "${namespace}".`);
    }
  }
  const inScope = (saved: Saved): boolean =>
    namespaces.length === 0 || namespaces.includes(homeOf(saved) ?? "");
  const candidates = objects.filter((saved) => saved.namespace === undefined || inScope(saved));
  const catalog = savedKinds(objects, served);
  const chosen = new Set(
    targets.length === 0
      ? objects.filter(inScope)
      : targets.map((target) => find(target, candidates, catalog)),
  );
  if (targets.length > 0) addDescendants(chosen, candidates, principals);
  const needed = new Set([...chosen].flatMap(containersOf));
  return objects.filter((saved) => chosen.has(saved) || needed.has(asContainer(saved) ?? ""));
}

/** A Set's iterator also visits what is added on the way. */
function addDescendants(
  chosen: Set<Saved>,
  objects: readonly Saved[],
  principals: ReadonlyMap<Saved, Saved>,
): void {
  const children = new Map<string, Saved[]>();
  for (const saved of objects) {
    const parents = [saved.owners, principals.get(saved) ?? []].flat();
    for (const parent of [...parents.map(({ uid }) => uid), ...containersOf(saved)]) {
      if (children.get(parent)?.push(saved) === undefined) children.set(parent, [saved]);
    }
  }
  for (const saved of chosen) {
    for (const child of [saved.uid, asContainer(saved) ?? ""].flatMap((key) => children.get(key) ?? [])) {
      chosen.add(child);
    }
  }
}

function containersOf(saved: Saved): string[] {
  return [
    `kind ${kindKey(saved)}`,
    ...(saved.namespace === undefined ? [] : [`namespace ${saved.namespace}`]),
  ];
}

function asContainer(saved: Saved): string | undefined {
  if (kindKey(saved) === "Namespace") return `namespace ${saved.name}`;
  return kindKey(saved) === CRD ? `kind ${definedKind(saved)}` : undefined;
}

function find(target: string, objects: readonly Saved[], catalog: Catalog): Saved {
  const [, spelling, name] = /^([^/]+)\/([^/]+)$/.exec(target) ?? [];
  if (spelling === undefined) throw new UsageError(`"${target}" is not KIND/NAME, such as secret/db.`);
  const resolution = catalog.resolve(spelling);
  if (resolution.status === "ambiguous") throw new UsageError(resolution.why);
  const key = resolution.status === "served" ? kindKey(resolution.kind) : undefined;
  const matches = objects.filter((saved) => kindKey(saved) === key && saved.name === name);
  const namespaces = [...new Set(matches.map(({ namespace }) => namespace))];
  if (namespaces.length > 1) {
    throw new UsageError(`the backup holds ${target} in ${namespaces.join(", ")}. Choose one with -n.`);
  }
  const found = matches.at(-1);
  if (found !== undefined) return found;
  throw new UsageError(
    `the backup holds no ${target}. With --dry-run and no names, restore lists what it holds.`,
  );
}

/** The backup's kinds. One whose CRD was deleted too is spelled as that CRD says. */
function savedKinds(objects: readonly Saved[], served: Catalog): Catalog {
  const definitions = new Map(
    objects.filter((saved) => kindKey(saved) === CRD).map((crd) => [definedKind(crd), crd]),
  );
  const kinds = [...new Map(objects.map((saved) => [kindKey(saved), saved]))].map(([key, saved]): Kind => {
    const names = fieldAt(definitions.get(key)?.object, "spec", "names");
    const [plural = "", ...aliases] = ["plural", "singular", "shortNames"]
      .flatMap((field) => fieldAt(names, field))
      .filter((name) => typeof name === "string");
    const { group, kind, version, namespace } = saved;
    const namespaced = namespace !== undefined;
    return served.get(saved) ?? { group, kind, plural, aliases, versions: [version], namespaced, verbs: [] };
  });
  return new Catalog({ kinds, unavailable: [] });
}
