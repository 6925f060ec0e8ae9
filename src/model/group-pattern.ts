import { UsageError } from "./errors.ts";
import { isDnsSubdomain, isKindSpelling } from "./names.ts";

const EVERY_KIND = "*.";

/** An entry of `--exclude-kinds`: a kind, or `*.GROUP`. */
export function parseKindOrGroup(spelling: string): string {
  const group = groupOfPattern(spelling);
  if (group === undefined ? isKindSpelling(spelling) : isDnsSubdomain(group)) return spelling;
  throw new UsageError(
    `${JSON.stringify(spelling)} is not a kind, nor *.GROUP. Write it like secrets, Deployment.apps or *.aws.upbound.io.`,
  );
}

/** The GROUP of `*.GROUP`, in lower case. Undefined for a single kind. */
export function groupOfPattern(spelling: string): string | undefined {
  return spelling.startsWith(EVERY_KIND) ? spelling.slice(EVERY_KIND.length).toLowerCase() : undefined;
}

/** `s3.aws.upbound.io` is within `aws.upbound.io`, and `xaws.upbound.io` is not. */
export function isWithinGroup(group: string, parent: string): boolean {
  return group === parent || group.endsWith(`.${parent}`);
}

/** The first `*.GROUP` among the spellings that covers this group. */
export function patternCovering(group: string, spellings: readonly string[]): string | undefined {
  const parent = spellings
    .flatMap((each) => groupOfPattern(each) ?? [])
    .find((each) => isWithinGroup(group, each));
  return parent === undefined ? undefined : EVERY_KIND + parent;
}
