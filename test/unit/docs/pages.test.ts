import type { Command } from "commander";
import MarkdownIt from "markdown-it";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { Invocation } from "../../../src/cli/invocation.ts";
import { programFor } from "../../../src/cli/program.ts";

const PAGES = ["README.md", ...readdirSync("docs").map((name) => `docs/${name}`)];

/** Flags of other programs that a page names by themselves. */
const FOREIGN_FLAGS: Record<string, string[]> = {
  "docs/presets.md": ["--cascade"],
  "docs/outside.md": ["--cascade"],
  "docs/running.md": ["--build-arg"],
};

const blocksOf = (page: string) => new MarkdownIt().parse(readFileSync(page, "utf8"), {});
const tokensOf = (page: string) => blocksOf(page).flatMap((block) => block.children ?? block);

/** The anchors that GitHub gives the headings. */
function anchorsOf(page: string): string[] {
  return blocksOf(page)
    .filter((_, index, blocks) => blocks[index - 1]?.type === "heading_open")
    .map(({ content }) =>
      content
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
}

function isBroken(link: string, page: string): boolean {
  const [path, anchor] = link.split("#");
  const target = path ? join(dirname(page), path) : page;
  return !existsSync(target) || (anchor !== undefined && !anchorsOf(target).includes(anchor));
}

const program = programFor(new Invocation("0"));

function flagsOf(command: Command): string[] {
  const own = [...command.options, ...command.createHelp().visibleOptions(command)];
  return [...own.flatMap(({ long, short }) => [long, short]), ...command.commands.flatMap(flagsOf)];
}

const flagsIn = (code: string) => code.match(/(?<=^|\s)--?[a-z][a-z-]*/gi) ?? [];

/** A kgc command is held to its own flags, and code that starts with a flag to those of any command. */
function unknownFlagsIn(line: string, isInline: boolean): string[] {
  const call = /(?:^|\$ |=\S+ |kubectl |bin\/)kgc(?:\.js)? ((?:[a-z]+ )*)([^|>#]*)/.exec(line);
  if (call === null && !(isInline && line.startsWith("-"))) return [];
  const names = call?.[1].split(" ") ?? [];
  const below = (parent: Command, name: string) => parent.commands.find((each) => each.name() === name);
  const known = flagsOf(names.reduce((parent, name) => below(parent, name) ?? parent, program));
  return flagsIn(call?.[2] ?? line).filter((flag) => !known.includes(flag));
}

describe.each(PAGES)("%s", (page) => {
  test("links only to files and headings that exist", () => {
    const links = tokensOf(page).flatMap((token) => token.attrGet("href") ?? token.attrGet("src") ?? []);
    expect(links.filter((link) => !/^https:/.test(link) && isBroken(link, page))).toEqual([]);
  });

  test("gives kgc only flags that it has", () => {
    const unknown = tokensOf(page)
      .filter(({ type }) => type === "code_inline" || type === "fence")
      .flatMap(({ type, content }) =>
        content
          .replaceAll("\\\n", "")
          .split("\n")
          .flatMap((line) => unknownFlagsIn(line, type === "code_inline")),
      );
    expect(unknown.filter((flag) => !FOREIGN_FLAGS[page]?.includes(flag))).toEqual([]);
  });
});

test("a broken link, a missing heading and another command's flag are noticed", () => {
  expect(isBroken("safety.md#the-law", "docs/cli.md")).toBe(false);
  expect(isBroken("safety.md#no-such-heading", "docs/cli.md")).toBe(true);
  expect(isBroken("safety.md", "README.md")).toBe(true);
  expect(unknownFlagsIn("$ kgc restore run --yes --grace 1h | kubectl apply -f -", false)).toEqual([
    "--grace",
  ]);
  expect(unknownFlagsIn("--max-deletions 5", true)).toEqual(["--max-deletions"]);
});

test("the README leads to every page", () => {
  const links = tokensOf("README.md").map((token) => token.attrGet("href"));
  expect(PAGES.slice(1).filter((page) => !links.includes(page))).toEqual([]);
});
