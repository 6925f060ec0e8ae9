import { UsageError } from "./errors.ts";
import { isDnsLabel } from "./names.ts";

const WILDCARD = /[*?]|\[[!^]?(?:[a-z0-9](?:-[a-z0-9])?)+\]/g;
/** Each star multiplies the work of a match that fails. */
const MOST_STARS = 4;

const compiled = new Map<string, RegExp>();

/** A namespace's name, or a shell's glob of names: `*`, `?`, `[0-9]` and `[!0-9]`. */
export function parseNamespaceGlob(glob: string): string {
  const refuse = (cause: string): never => {
    throw new UsageError(`${JSON.stringify(glob)} ${cause}.`);
  };
  if (!isDnsLabel(glob.replace(WILDCARD, "x"))) refuse("is not a namespace's name, or a glob like 'team-*'");
  if (glob.split("*").length > MOST_STARS + 1) refuse(`has more than ${MOST_STARS} stars`);
  try {
    patternOf(glob);
  } catch {
    refuse("has a range that runs backwards");
  }
  return glob;
}

export function matchesAnyGlob(globs: readonly string[], namespace: string): boolean {
  return globs.some((glob) => patternOf(glob).test(namespace));
}

function patternOf(glob: string): RegExp {
  let pattern = compiled.get(glob);
  if (pattern === undefined) {
    pattern = new RegExp(`^${glob.replaceAll("?", ".").replaceAll("*", ".*").replaceAll("[!", "[^")}$`);
    compiled.set(glob, pattern);
  }
  return pattern;
}
