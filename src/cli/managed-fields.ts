import type { Job } from "../engine/job.ts";
import { Catalog } from "../model/catalog.ts";
import { kindKey, resourceName, type Kind } from "../model/kind.ts";
import { bindRules, type BoundRule } from "../rules/bind.ts";
import type { Shape } from "../rules/shape.ts";

/** A rule that reads `managedFields` takes an object without them for one that nobody wrote, and says nothing. */
export async function warningsOfManagedFields(
  { rules, source }: Job,
  dumpedWithout: ReadonlySet<string>,
): Promise<string[]> {
  const catalog = new Catalog(await source.reader.discover());
  const blind = [...bindRules(rules, catalog, true).values()]
    .filter(({ active, status }) => active && status.selected)
    .map((bound) => ({
      id: bound.rule.id,
      kinds: kindsReadWithManagers(bound, catalog).filter((kind) => dumpedWithout.has(kindKey(kind))),
    }))
    .filter(({ kinds }) => kinds.length > 0);
  if (blind.length === 0) return [];
  const kinds = [...new Set(blind.flatMap((each) => each.kinds.map(resourceName)))].sort();
  const ids = blind.map(({ id }) => id).join(", ");
  return [
    `The dump lacks the managedFields of ${kinds.join(", ")}, so ${ids} may miss or misjudge them. kubectl get keeps them with --show-managed-fields.`,
  ];
}

function kindsReadWithManagers({ rule, kinds }: BoundRule, catalog: Catalog): Kind[] {
  const readsManagers = (shape: Shape | undefined): boolean =>
    shape?.reads("metadata", "managedFields") === true;
  const others = [...rule.owners, ...rule.lookups, ...rule.claims]
    .filter(({ reads }) => readsManagers(reads))
    .flatMap(({ kind }) => {
      const spelling = typeof kind === "string" ? kind : kind.literal;
      return spelling === undefined ? catalog.kinds : catalog.candidates(spelling);
    });
  return readsManagers(rule.reads) ? [...kinds, ...others] : others;
}
