import { Chalk } from "chalk";
import stringWidth from "string-width";
import wrapAnsi from "wrap-ansi";
import { printable } from "../../model/text.ts";
import type { Tone } from "../status.ts";
import type { Style } from "../style.ts";

export type Ink = Tone | "strong" | "faint";

const ASCII = /^[ -~]*$/;
/** Below this nothing reads well, and some terminals claim a width of zero. */
const NARROWEST = 30;

export function widthOf(text: string): number {
  return ASCII.test(text) ? text.length : stringWidth(text);
}

/** Breaks between words. One that is longer than a line breaks after a slash, where it has one near. */
export function wrap(text: string, room: number): string[] {
  if (widthOf(text) <= room) return [text];
  // wrap-ansi measures every character, which is too slow for thousands of rows of plain names.
  if (!ASCII.test(text)) return wrapAnsi(text, room, { hard: true }).split("\n");
  const lines: string[] = [];
  let rest = text;
  while (rest.length > room) {
    const end = breakOf(rest, room);
    lines.push(rest.slice(0, end).trimEnd());
    rest = rest.slice(end).trimStart();
  }
  return rest === "" ? lines : [...lines, rest];
}

function breakOf(text: string, room: number): number {
  const fitsAfter = (index: number): boolean =>
    text.length - index <= room + 1 || text.slice(index + 1, index + room + 2).includes(" ");
  const space = text.lastIndexOf(" ", room);
  if (space > 0 && fitsAfter(space)) {
    // A count or a status code stays with the word that follows it.
    const number = text.slice(0, space).search(/ \d+(,\d+)*$/);
    return number > 0 ? number : space;
  }
  const slash = text.slice(0, room).lastIndexOf("/");
  return slash > room / 2 || (slash > 0 && fitsAfter(slash)) ? slash + 1 : room;
}

interface Layout {
  readonly indent?: number;
  /** Starts the first line. Further lines hang beneath the text. */
  readonly bullet?: string;
  readonly ink?: Ink;
}

/** Lines for a terminal. Everything but `raw` makes its text printable first. */
export class Screen {
  readonly width: number;
  readonly #lines: string[] = [];
  readonly #inks: Record<Ink, (text: string) => string>;

  constructor({ width, color }: Style) {
    this.width = width === undefined ? Infinity : Math.max(width, NARROWEST);
    const chalk = new Chalk({ level: color ? 1 : 0 });
    this.#inks = {
      danger: chalk.red,
      warning: chalk.yellow,
      notice: chalk.cyan,
      doubt: chalk.magenta,
      good: chalk.green,
      plain: (text) => text,
      strong: chalk.bold,
      faint: chalk.dim,
    };
  }

  paint(ink: Ink, text: string): string {
    return this.#inks[ink](text);
  }

  text(text: string, { indent = 0, bullet = "", ink = "plain" }: Layout = {}): void {
    wrap(printable(text), this.width - indent - bullet.length).forEach((line, index) => {
      const lead = index === 0 ? bullet : " ".repeat(bullet.length);
      this.raw(" ".repeat(indent) + this.paint(ink, lead + line));
    });
  }

  /** Starts a new paragraph. */
  heading(text: string, tone: Tone = "plain"): void {
    this.blank();
    for (const line of wrap(printable(text), this.width)) {
      this.raw(this.paint("strong", this.paint(tone, line)));
    }
  }

  /** Left for the terminal to fold: a line break of ours would be pasted along with it. */
  command(text: string): void {
    this.raw(`  ${this.paint("strong", printable(text))}`);
  }

  blank(): void {
    if (this.#lines.length > 0 && this.#lines.at(-1) !== "") this.raw("");
  }

  raw(line: string): void {
    this.#lines.push(line);
  }

  toString(): string {
    return `${this.#lines.join("\n")}\n`;
  }
}
