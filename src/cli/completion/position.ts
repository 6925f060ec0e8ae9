import type { Argument, Command, Option } from "commander";

/** What the parser would take the next word for. */
export interface Position {
  readonly command: Command;
  /** The flag that waits for its value. */
  readonly option: Option | undefined;
  readonly argument: Argument | undefined;
  /** False after `--`. */
  readonly takesFlags: boolean;
}

export function positionAfter(program: Command, words: readonly string[]): Position {
  let command = program;
  let option: Option | undefined;
  let takesFlags = true;
  let operands = 0;
  for (const word of words) {
    if (option !== undefined) option = undefined;
    else if (takesFlags && word === "--") takesFlags = false;
    else if (takesFlags && word.startsWith("-")) option = optionAwaitingValue(command, word);
    else {
      const subcommand = command.commands.find((each) => each.name() === word);
      command = subcommand ?? command;
      operands += subcommand === undefined ? 1 : 0;
    }
  }
  const last = command.registeredArguments.at(-1);
  const argument = command.registeredArguments[operands] ?? (last?.variadic ? last : undefined);
  return { command, option, argument, takesFlags };
}

/** A subcommand's flag counts too, as in `kgc --context staging sweep`. */
export function findOption(command: Command, flag: string): Option | undefined {
  return (
    command.options.find(({ long, short }) => flag === long || flag === short) ??
    command.commands.map((each) => findOption(each, flag)).find(Boolean)
  );
}

/** In `-yo` that is `-o`. In `-ojson` there is none, nor in `--dry-run`, whose value needs a "=". */
function optionAwaitingValue(command: Command, word: string): Option | undefined {
  const flags = word.startsWith("--") ? [word] : Array.from(word.slice(1), (letter) => `-${letter}`);
  const options = flags.map((flag) => findOption(command, flag));
  return options.findIndex((each) => each?.required) === flags.length - 1 ? options.at(-1) : undefined;
}
