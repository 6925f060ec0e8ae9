import { valueAt, type Labels } from "../model/object.ts";
import { lettersOf, means, SHORTEST_CUT, type Name } from "./names.ts";

/** An owner from a command, such as a branch. */
interface Item {
  readonly name: string;
  readonly labels: Labels;
}

/** A pipeline may write down an id in another case, or as its slug, even in an annotation. Each is `folded`. */
export function aliasesOf({ name, labels }: Item): string[] {
  return [name, valueAt(labels, "slug") ?? name].map(folded);
}

export function folded(id: string): string {
  return id.normalize().toLowerCase();
}

/** Whether a link's name, or its labels, mean this item. */
export function meansItem(
  link: { readonly name: Name; readonly labels?: Labels | undefined },
  item: Item,
): "yes" | "maybe" | "no" {
  const { name, labels = {} } = link;
  const isAlias = name.is !== "any" && aliasesOf(item).includes(folded(name.text));
  const named = means(name, item.name);
  const fits = [
    named === "no" && isAlias ? "maybe" : named,
    ...Object.entries(labels).map(([key, value]) => meansLabel(value, valueAt(item.labels, key))),
  ];
  return fits.includes("no") ? "no" : fits.includes("maybe") ? "maybe" : "yes";
}

/** Two pipelines seldom make a slug in the same way: `feature_x` may be the slug `feature-x`, and so may its start. */
function meansLabel(sought: string, live: string | undefined): "yes" | "maybe" | "no" {
  if (live === undefined) return "no";
  if (live === sought) return "yes";
  const [letters, liveLetters] = [lettersOf(sought), lettersOf(live)];
  const isCut = sought.length >= SHORTEST_CUT && liveLetters.startsWith(letters);
  return letters === liveLetters || isCut ? "maybe" : "no";
}
