import { valueAt, type Labels } from "../model/object.ts";
import { percentDecoded } from "../model/secrets.ts";
import { means, SHORTEST_CUT, textOf, type Name } from "./names.ts";

const SLUG = "slug";
const REF_PREFIX = /^(refs[-_./]heads|(refs[-_./]remotes[-_./])?(origin|upstream))[-_./]/i;

/** An owner from a command, such as a branch. */
interface Item {
  readonly name: string;
  readonly labels: Labels;
}

/** A pipeline may write down an id as its slug, or with its letters composed, even in an annotation. */
export function aliasesOf({ name, labels }: Item): string[] {
  return [name.normalize(), valueAt(labels, SLUG) ?? name];
}

/** Whether a link's name, or its labels, mean this item. */
export function meansItem(
  { name, labels = {} }: { readonly name: Name; readonly labels?: Labels | undefined },
  item: Item,
): "yes" | "maybe" | "no" {
  const named = means(name, item.name);
  const isAlias = named === "no" && aliasesOf(item).some((alias) => isRespelling(textOf(name) ?? "", alias));
  const fits = [isAlias ? "maybe" : named, ...Object.entries(labels).map((label) => meansLabel(label, item))];
  return fits.includes("no") ? "no" : fits.includes("maybe") ? "maybe" : "yes";
}

/** The name under which a label would hold this text. It stands for every respelling of it too. */
export function asLabel(text: string): Name {
  return { is: "mangled", text, labels: [text], isFull: false };
}

/** Two pipelines seldom make a slug in the same way, and the item's own has lost its id's dots and its tail. */
function meansLabel([key, sought]: [string, string], { name, labels }: Item): "yes" | "maybe" | "no" {
  const live = valueAt(labels, key);
  if (live === undefined || live === sought) return live === undefined ? "no" : "yes";
  const origins = key === SLUG ? [live, name] : [live];
  return origins.some((each) => means(asLabel(sought), each) !== "no" || isRespelling(sought, each))
    ? "maybe"
    : "no";
}

/** The id that a pipeline may have meant by a full ref in a label, or by a piece of a URL. */
export function bareOf(written: string): string {
  return percentDecoded(written).normalize().replace(REF_PREFIX, "");
}

/** In another case, with other separators, or cut short: `Release-1.2` for `release/1.2`. */
function isRespelling(written: string, live: string): boolean {
  const liveLetters = lettersIn(live);
  return [written.normalize(), bareOf(written)].some((text) =>
    text.length >= SHORTEST_CUT ? liveLetters.startsWith(lettersIn(text)) : liveLetters === lettersIn(text),
  );
}

function lettersIn(text: string): string {
  return text
    .normalize()
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, "");
}
