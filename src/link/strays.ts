import { isDnsLabel } from "../model/names.ts";
import { ANY, type Name } from "../proof/names.ts";
import type { OwnerQuery } from "../proof/query.ts";
import { attempt } from "../rules/rule-error.ts";
import type { Value } from "../rules/value.ts";
import { namespaceFrom, nameFrom } from "./label-names.ts";
import type { BrokenLink } from "./rules.ts";

/**
 * The owners that an item with a broken link may belong to, by the parts of the link that can be read.
 * `shop/web` may be of `web`, and `_temporary` may not. These only say what waits for the item, and prove nothing.
 */
export function strayQueries({ owner }: BrokenLink, query: OwnerQuery): OwnerQuery[] {
  if (owner === undefined) return [query];
  const { spec, variables } = owner;
  const textOf = (value: Value | undefined): string | undefined => {
    const raw = value && attempt(() => value.evaluate(variables));
    return typeof raw === "string" && raw !== "" ? raw : undefined;
  };
  const home = textOf(spec.namespace);
  const namespace =
    home !== undefined && isDnsLabel(home)
      ? namespaceFrom(home, [spec.namespace, spec.each], variables)
      : ANY;
  const text = textOf(spec.name);
  const names =
    text === undefined ? [ANY] : [nameFrom(text, [spec.name, spec.each], variables), ...partsOf(text)];
  const byName = names.map((name) => ({ ...query, namespace, name }));
  const uid = textOf(spec.uid);
  return uid === undefined ? byName : [...byName, ...byName.slice(0, 1).map((each) => ({ ...each, uid }))];
}

/** The whole text, and what stands between the characters that no name has, with and without the underscore. */
function partsOf(text: string): Name[] {
  const parts = new Set([text, ...text.split(/[^\w.-]/), ...text.split(/[^A-Za-z0-9.-]/)]);
  parts.delete("");
  return [...parts].map((part) => ({ is: "mangled", text: part, labels: [part], isFull: false }));
}
