import type { Argument, Option } from "commander";
import { REPORT_FORMATS } from "../../report/formats.ts";
import { DRY_RUNS } from "../flags/groups.ts";
import type { RuleUse } from "./rule-names.ts";

export interface Candidate {
  readonly word: string;
  readonly description?: string;
}

export interface Offer {
  readonly kind: "words" | "files" | "folders";
  /** The start of the cursor's word that stays as it is, such as `--enforce=helm,`. */
  readonly stem: string;
  readonly candidates: readonly Candidate[];
}

const RULE_FLAGS = ["enforce", "enable", "disable", "only", "finalize"] as const;
const FILE_PLACEHOLDER = /^(files?|paths?|run|report|\w+\.(json|yaml))$/i;

export function wordsOffer(candidates: readonly (Candidate | string)[], stem = ""): Offer {
  return {
    kind: "words",
    stem,
    candidates: candidates.map((each) => (typeof each === "string" ? { word: each } : each)),
  };
}

export function pathsOffer(kind: "files" | "folders", stem = ""): Offer {
  return { kind, stem, candidates: [] };
}

export async function offerForOption(
  option: Option,
  value: string,
  configFile: string | undefined,
): Promise<Offer> {
  const name = option.attributeName();
  const ruleFlag = RULE_FLAGS.find((each) => each === name);
  if (ruleFlag !== undefined) return listOffer(await rulesFor(ruleFlag, configFile), value);
  if (name === "failOn") {
    const { FAIL_CONDITIONS } = await import("../../rules/config/settings.ts");
    return listOffer(FAIL_CONDITIONS, value);
  }
  if (name === "dryRun") return wordsOffer(DRY_RUNS.filter((mode) => accepts(option, mode)));
  if (option.argChoices !== undefined) return wordsOffer(option.argChoices);
  return offerForPlaceholder(/[<[](.*?)(?:\.\.\.)?[>\]]/.exec(option.flags)?.[1] ?? "", value);
}

export async function offerForArgument(
  argument: Argument,
  value: string,
  configFile: string | undefined,
): Promise<Offer> {
  if (argument.argChoices !== undefined) return wordsOffer(argument.argChoices);
  if (argument.name() === "id") return wordsOffer(await rulesFor("one", configFile));
  if (argument.name() === "rule") return wordsOffer(await rulesFor("any", configFile));
  return offerForPlaceholder(argument.name(), value);
}

function offerForPlaceholder(placeholder: string, value: string): Offer {
  if (placeholder === "format=file") {
    const format = /^\w+=/.exec(value)?.[0];
    return format ? pathsOffer("files", format) : wordsOffer(REPORT_FORMATS.map((each) => `${each}=`));
  }
  if (placeholder === "dir") return pathsOffer("folders");
  return FILE_PLACEHOLDER.test(placeholder) ? pathsOffer("files") : wordsOffer([]);
}

/** The last name of a comma list, or the rule of `--enforce PROOF:RULE`. */
function listOffer(names: readonly (Candidate | string)[], value: string): Offer {
  const offer = wordsOffer(names, value.replace(/[^,:]*$/, ""));
  const listed = offer.stem.split(",");
  return { ...offer, candidates: offer.candidates.filter(({ word }) => !listed.includes(word)) };
}

async function rulesFor(use: RuleUse, configFile: string | undefined): Promise<Candidate[]> {
  return (await import("./rule-names.ts")).ruleNames(use, configFile);
}

function accepts(option: Option, value: string): boolean {
  try {
    option.parseArg?.(value, undefined);
    return true;
  } catch {
    return false;
  }
}
