import { homedir } from "node:os";

const WORD = /\d*[<>]+&?|(?:"(?:\\.|[^"\\])*"?|'[^']*'?|\\.?|[^\s"'\\<>])+/gs;
const QUOTED = /"((?:\\.|[^"\\])*)"?|'([^']*)'?|\\(.?)/gs;
const REDIRECTION = /^\d*[<>]+&?$/;
const ASSIGNMENT = /^\w+=/;

export interface Typed {
  /** The whole words between the program's name and the cursor's word. */
  readonly words: readonly string[];
  readonly current: string;
  /** The cursor is at the FILE of `> FILE`. */
  readonly isRedirected: boolean;
}

export function parseTyped(text: string): Typed {
  // The added letter makes a last word of the cursor's place, even after a space.
  const all = split(`${text}x`);
  const current = unquote(all.pop() ?? "").slice(0, -1);
  const words = all
    .filter((word, index) => !REDIRECTION.test(word) && !REDIRECTION.test(all[index - 1] ?? ""))
    .map(unquote);
  const program = words.findIndex((word) => !ASSIGNMENT.test(word));
  return { words: words.slice(program + 1), current, isRedirected: REDIRECTION.test(all.at(-1) ?? "") };
}

/** The config that this command line would read. Of the shell's expansions only `~/` and `$NAME` are made. */
export function configFileOf(line: string, env: NodeJS.ProcessEnv): string | undefined {
  const words = split(line).map(unquote);
  const after = (start: string): string | undefined =>
    words.find((word) => word.startsWith(start))?.slice(start.length);
  const given = words.find((_, index) => words[index - 1] === "--config") ?? after("--config=");
  const path = (given ?? after("KGC_CONFIG="))
    ?.replace(
      /\$(?:(\w+)|\{(\w+)\})/g,
      (_, bare?: string, braced?: string) => env[bare ?? braced ?? ""] ?? "",
    )
    .replace(/^~(?=\/)/, homedir);
  return path ?? env.KGC_CONFIG;
}

function split(text: string): string[] {
  return text.replaceAll("\\\n", "").match(WORD) ?? [];
}

function unquote(word: string): string {
  return word.replace(
    QUOTED,
    (_, double?: string, single?: string, escaped?: string) =>
      double?.replace(/\\(["\\$`])/g, "$1") ?? single ?? escaped ?? "",
  );
}
