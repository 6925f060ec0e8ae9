import type { Command } from "commander";
import { printable } from "../../model/text.ts";
import { configFileOf, parseTyped, type Typed } from "./line.ts";
import { offerForArgument, offerForOption, pathsOffer, wordsOffer, type Offer } from "./offer.ts";
import { findOption, positionAfter } from "./position.ts";

/**
 * A line with `words`, `files` or `folders`, a line with the stem, and a `WORD<tab>DESCRIPTION` line for each word.
 * Bash inserts a word unquoted. That is safe because a rule's id, the only word from a config, has no shell syntax.
 */
export async function answerFor(program: Command, text: string, line: string): Promise<string> {
  const typed = parseTyped(text);
  const { kind, stem, candidates } = await offerFor(program, typed, configFileOf(line, process.env));
  const lines = candidates
    .filter(({ word }) => (stem + word).startsWith(typed.current))
    .map(({ word, description = "" }) => `${word}\t${printable(description.replace(/\s+/g, " ").trim())}`);
  return `${[kind, printable(stem), ...lines].join("\n")}\n`;
}

async function offerFor(program: Command, typed: Typed, configFile: string | undefined): Promise<Offer> {
  const { words, current, isRedirected } = typed;
  if (isRedirected) return pathsOffer("files");
  const { command, option, argument, takesFlags } = positionAfter(program, words);
  if (option !== undefined) return offerForOption(option, current, configFile);

  const [, flag, value = ""] = (takesFlags && /^(--[\w-]+)=(.*)$/s.exec(current)) || [];
  const attached = flag === undefined ? undefined : findOption(command, flag);
  if (attached !== undefined) {
    const offer = await offerForOption(attached, value, configFile);
    return { ...offer, stem: `${flag}=${offer.stem}` };
  }

  if (!(takesFlags && current.startsWith("-"))) {
    if (command.commands.length > 0) return subcommandsOf(command);
    if (argument !== undefined) return offerForArgument(argument, current, configFile);
  }
  return takesFlags ? flagsOf(command) : wordsOffer([]);
}

function subcommandsOf(command: Command): Offer {
  const shown = command.createHelp().visibleCommands(command);
  return wordsOffer(shown.map((each) => ({ word: each.name(), description: each.description() })));
}

function flagsOf(command: Command): Offer {
  const shown = command.createHelp().visibleOptions(command);
  return wordsOffer(
    shown.flatMap(({ long, short, description }) =>
      [long, short].flatMap((word) => (word === undefined ? [] : { word, description })),
    ),
  );
}
