import { kindKey, type Kind } from "../model/kind.ts";
import { isRecord, type KubeObject } from "../model/object.ts";
import { builtinNames, usualNames, type KindNames } from "./builtin.ts";
import type { Contents } from "./contents.ts";

const VERBS = ["get", "list", "delete"];

/** The kinds that the dump holds. A CRD alone adds none: nothing shows that its objects were asked for. */
export function heldKinds(contents: Contents): Kind[] {
  const defined = definitionsIn(contents);
  return [...contents.shelves].flatMap(([key, shelf]): Kind[] => {
    const { group, kind, versions } = shelf;
    const definition = defined.get(key);
    const names = definition ?? builtinNames(group, kind);
    const namespaced = shelf.namespaced ?? names?.namespaced ?? shelf.filedAsNamespaced;
    if (namespaced === undefined) return [];
    const { plural, aliases } = names ?? usualNames(kind, namespaced);
    const others = definition?.served.filter((version) => !versions.includes(version)) ?? [];
    return [{ group, kind, plural, aliases, namespaced, versions: [...versions, ...others], verbs: VERBS }];
  });
}

/** The kinds that the dump's CRDs define, by key. */
export function definitionsIn({ shelves }: Contents): Map<string, Definition> {
  const definitions = shelves.get("CustomResourceDefinition.apiextensions.k8s.io")?.objects.values() ?? [];
  return new Map([...definitions].flatMap(definitionOf));
}

interface Definition extends KindNames {
  readonly served: readonly string[];
}

export function definitionOf({ spec }: KubeObject): [string, Definition][] {
  if (!isRecord(spec) || !isRecord(spec.names)) return [];
  const { group } = spec;
  const { kind, plural, singular, shortNames } = spec.names;
  if (typeof group !== "string" || typeof kind !== "string" || typeof plural !== "string") return [];
  const versions = [spec.versions].flat().filter(isRecord);
  const definition = {
    plural,
    aliases: strings([singular ?? kind.toLowerCase(), shortNames].flat()),
    namespaced: spec.scope === "Namespaced",
    served: strings(versions.filter(({ served }) => served === true).map(({ name }) => name)),
  };
  return [[kindKey({ group, kind }), definition]];
}

function strings(values: readonly unknown[]): string[] {
  return values.filter((value) => typeof value === "string");
}
