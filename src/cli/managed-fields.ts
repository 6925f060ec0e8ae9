import type { Job } from "../engine/job.ts";
import { Catalog } from "../model/catalog.ts";
import { kindKey, resourceName, type Kind } from "../model/kind.ts";
import { valueAt, type KubeObject } from "../model/object.ts";
import { selects } from "../model/selector.ts";
import { counted } from "../model/text.ts";
import type { ClusterReader } from "../ports/reader.ts";
import { bindRules, type BoundRule } from "../rules/bind.ts";
import type { Rule } from "../rules/rule.ts";
import type { Shape } from "../rules/shape.ts";

const NAMED = 4;

/** A rule that reads `managedFields` takes an object without them for one that nobody wrote, and says nothing. */
export async function warningsOfManagedFields(
  { rules, source: { reader } }: Job,
  dumpedWithout: ReadonlySet<string>,
): Promise<string[]> {
  const catalog = new Catalog(await reader.discover());
  const ids: string[] = [];
  const kinds = new Set<string>();
  for (const bound of bindRules(rules, catalog, true).values()) {
    if (!bound.active || !bound.status.selected) continue;
    const read = await kindsReadWithManagers(bound, catalog, reader);
    const lacking = read.filter((kind) => dumpedWithout.has(kindKey(kind)));
    if (lacking.length > 0) ids.push(bound.rule.id);
    for (const kind of lacking) kinds.add(resourceName(kind));
  }
  if (ids.length === 0) return [];
  const others = kinds.size > NAMED ? ` and ${counted(kinds.size - NAMED, "more kind")}` : "";
  const named = [...kinds].slice(0, NAMED).join(", ") + others;
  return [
    `The dump lacks the managedFields of ${named}, so ${ids.join(", ")} may miss or misjudge them. kubectl get keeps them with --show-managed-fields.`,
  ];
}

/** Empty for a rule whose marks no object has. */
async function kindsReadWithManagers(
  { rule, kinds }: BoundRule,
  catalog: Catalog,
  reader: ClusterReader,
): Promise<Kind[]> {
  const others = [...rule.owners, ...rule.lookups, ...rule.claims].filter(({ reads }) =>
    readsManagers(reads),
  );
  if (others.length === 0 && !readsManagers(rule.reads)) return [];
  const marked = new Set<Kind>();
  for (const kind of kinds) {
    await reader.list({ kind, detail: "metadata" }, (page) => {
      if (page.some((object) => hasMarksOf(rule, object))) marked.add(kind);
    });
  }
  if (marked.size === 0) return [];
  const ofOthers = others.flatMap(({ kind }) => {
    const spelling = typeof kind === "string" ? kind : kind.literal;
    // A computed kind may be any, and is most often the dependent's own.
    return spelling === undefined ? [...marked, ...catalog.kinds] : catalog.candidates(spelling);
  });
  return readsManagers(rule.reads) ? [...marked, ...ofOthers] : ofOthers;
}

function readsManagers(shape: Shape | undefined): boolean {
  return shape?.reads("metadata", "managedFields") === true;
}

function hasMarksOf({ selector, hasAnnotation }: Rule, { metadata }: KubeObject): boolean {
  return (
    (selector === undefined || selects(selector, metadata.labels)) &&
    (hasAnnotation === undefined || valueAt(metadata.annotations, hasAnnotation) !== undefined)
  );
}
