import { readdirSync, readFileSync } from "node:fs";
import { posix, sep } from "node:path";
import ts from "typescript";
import { expect, test } from "vitest";

const SRC = new URL("../../src/", import.meta.url);

/** One cycle for each import that closes one. `sources` maps a file's path to its text. */
function cyclesIn(sources: ReadonlyMap<string, string>): string[] {
  const cycles: string[] = [];
  const visited = new Set<string>();
  function visit(file: string, trail: readonly string[]): void {
    if (trail.includes(file)) cycles.push([...trail.slice(trail.indexOf(file)), file].join(" → "));
    if (visited.has(file)) return;
    visited.add(file);
    for (const { fileName } of ts.preProcessFile(sources.get(file) ?? "").importedFiles) {
      if (fileName.startsWith(".")) visit(posix.join(posix.dirname(file), fileName), [...trail, file]);
    }
  }
  for (const file of sources.keys()) visit(file, []);
  return cycles;
}

test("no file in src imports itself, through any others", () => {
  const files = readdirSync(SRC, { recursive: true, encoding: "utf8" })
    .filter((file) => file.endsWith(".ts"))
    .map((file) => file.replaceAll(sep, "/"));
  expect(files).toContain("cli/main.ts");
  expect(cyclesIn(new Map(files.map((file) => [file, readFileSync(new URL(file, SRC), "utf8")])))).toEqual(
    [],
  );
});

test.each([
  'import { a } from "../a.ts";',
  'import type { A } from "../a.ts";',
  'import "../a.ts";',
  'export * from "../a.ts";',
  'export type { A } from "../a.ts";',
  'async function run() { await import("../a.ts"); }',
  'type A = import("../a.ts").A;',
])("a cycle is found through %s", (text) => {
  const sources = { "a.ts": 'import "./b.ts";', "b.ts": 'import "./deep/c.ts";', "deep/c.ts": text };
  expect(cyclesIn(new Map(Object.entries(sources)))).toEqual(["a.ts → b.ts → deep/c.ts → a.ts"]);
});

test("two paths to one file are no cycle", () => {
  const sources = { "a.ts": 'import "./b.ts"; import "./c.ts";', "b.ts": 'import "./c.ts";', "c.ts": "" };
  expect(cyclesIn(new Map(Object.entries(sources)))).toEqual([]);
});
