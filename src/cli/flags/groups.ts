import { InvalidArgumentError, Option, type Command } from "commander";
import { list, once, repeated, single, titled } from "./option.ts";

export const DRY_RUNS = ["client", "server", "none"] as const;
export type DryRun = (typeof DRY_RUNS)[number];

export interface RuleFlags {
  readonly config?: string;
  readonly enforce?: string[];
  readonly enable?: string[];
  readonly disable?: string[];
  readonly only?: string[];
  readonly finalize?: string[];
}

export interface ScopeFlags {
  readonly namespace?: string[];
  readonly allNamespaces?: true;
  readonly excludeNamespace?: string[];
  readonly selector?: string[];
  readonly kinds?: string[];
  readonly ownerKinds?: string[];
  readonly excludeKinds?: string[];
}

export interface GuardFlags {
  readonly minAge?: string;
  readonly grace?: string;
  readonly maxDeletes?: string;
  readonly maxCascade?: string;
  readonly batch?: string;
  readonly allowKinds?: string[];
  readonly allowNoOwners?: true;
  readonly allowInUse?: true;
}

export interface ConnectionFlags {
  readonly kubeconfig?: string;
  readonly context?: string;
  readonly as?: string;
  readonly asGroup?: string[];
  readonly asUid?: string;
  readonly requestTimeout?: string;
  readonly concurrency?: string;
  readonly qps?: string;
}

/** What every command that judges takes, so that they all agree. */
export interface JudgingFlags extends RuleFlags, ScopeFlags, GuardFlags, ConnectionFlags {
  readonly from?: string;
}

export const BESIDE_A_CONFIG = `
-n, --kinds, --owner-kinds and --only narrow the config's list if they name only values from it.
One that names a new value adds it to that list, with a warning.`;

export function withOptions(command: Command, ...groups: readonly Option[][]): Command {
  for (const option of groups.flat()) command.addOption(option);
  // A bare --dry-run takes no next word, so its help must show the "=".
  return command.configureHelp({ optionTerm: ({ flags }) => flags.replace(" [mode]", "[=mode]") });
}

export function dryRunOption(description: string, modes: readonly DryRun[] = DRY_RUNS): Option {
  return once("--dry-run [mode]", description, (mode) => {
    if (!modes.some((each) => each === mode))
      throw new InvalidArgumentError(`Allowed choices are ${modes.join(", ")}.`);
    return mode;
  });
}

export function yesOption(): Option {
  return new Option("-y, --yes", "don't ask");
}

export function ruleOptions(): Option[] {
  return titled("Rules", [
    once("--config <file>", "your settings and rules (default: $KGC_CONFIG)"),
    list("--enforce <names>", 'let these rules or presets delete; see "kgc rules list"'),
    list(
      "--enable <names>",
      "switch on a preset that starts another program, or count kubernetes for --fail-on orphans",
    ),
    list("--disable <names>", "switch these off, even if enforced"),
    list("--only <names>", "let only these find anything; the others still protect"),
    list("--finalize <names>", "hold these enforced external rules' owners with a finalizer"),
  ]);
}

function scopeOptions(): Option[] {
  return titled("Scope, of dependents only", [
    list("-n, --namespace <names>", "only these namespaces, even kube-system, and nothing cluster-scoped"),
    new Option("-A, --all-namespaces", "the whole cluster, whatever the config's namespace").conflicts(
      "namespace",
    ),
    list(
      "--exclude-namespace <names>",
      "protect these namespaces or globs ('team-*'), and hide their findings",
    ),
    repeated(
      "-l, --selector <selector>",
      "only objects with these labels, in place of the config's selector but for its exclusions",
    ),
    list("--kinds <kinds>", "only these kinds"),
    list("--owner-kinds <kinds>", "only objects with an owner of these kinds"),
    list(
      "--exclude-kinds <kinds>",
      "never request these kinds, or '*.GROUP'; an owner among them is unknown",
    ),
  ]);
}

function guardOptions(): Option[] {
  return titled("Guards", [
    single(
      "--min-age <duration>",
      "keep any younger orphan, even if its rule's minAge is less (default: the rule's, or 5m)",
    ),
    single("--grace <duration>", "mark an orphan first, and delete it this much later"),
    single("--max-deletes <n>", 'over this, delete nothing (default: 100), or "unlimited"'),
    single("--max-cascade <n>", "the same for what goes along (default: 1000)"),
    single("--batch <n>", "delete at most this many a run, oldest first; the rest wait"),
    list("--allow-kinds <kinds>", "protected kinds that may go, such as Namespace"),
    new Option("--allow-no-owners", "let a rule delete although it finds no settled owner"),
    new Option("--allow-in-use", "delete an orphan although something uses it"),
  ]);
}

export function connectionOptions(): Option[] {
  return titled("Connection", [
    single("--kubeconfig <file>", "default: $KUBECONFIG, ~/.kube/config, then the Pod's account"),
    single("--context <name>", "default: the current context"),
    single("--as <user>", "a user to impersonate"),
    repeated("--as-group <group>", "a group to impersonate"),
    single("--as-uid <uid>", "a UID to impersonate"),
    single("--request-timeout <duration>", "for each request (default: 30s); 0 is 10m"),
    single(
      "--concurrency <n>",
      "the most requests at a time (default: 8, and up to 64 reads on a far cluster)",
    ),
    single("--qps <n>", "requests a second (default: no limit)"),
  ]);
}

export function fromOption(): Option {
  return once("--from <path>", "judge a dump: a file, a folder, a .tar.gz or -").conflicts([
    "kubeconfig",
    "context",
    "as",
    "asGroup",
    "asUid",
  ]);
}

export function judgingOptions(): Option[] {
  return [...ruleOptions(), ...scopeOptions(), ...guardOptions(), ...connectionOptions()];
}
