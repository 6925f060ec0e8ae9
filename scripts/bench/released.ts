import { execa } from "execa";
import { existsSync } from "node:fs";
import { cp, mkdir, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { extract } from "tar";
import { withFolder } from "./folder.ts";
import { KGC } from "./measure.ts";

export const RELEASED_COMMIT = "29813fe";
const REPOSITORY = fileURLToPath(new URL("../..", import.meta.url));

export class MissingCommit extends Error {}

/** One thing for each of the two builds. */
export interface Pair<T> {
  readonly released: T;
  readonly kgc: T;
}

/** The programs of both builds. The released one is built the first time, from its own lockfile. */
export async function builds(home: string, repository = REPOSITORY): Promise<Pair<string>> {
  const kept = join(home, `released-${RELEASED_COMMIT}`);
  if (!existsSync(kept)) {
    await requireCommit(repository);
    console.error(`Building the released commit into ${kept}, once...`);
    await withFolder((folder) => buildInto(kept, folder, repository));
  }
  return { released: join(kept, "bin", "kgc.js"), kgc: KGC };
}

async function requireCommit(cwd: string): Promise<void> {
  const git = (...args: string[]) => execa("git", args, { cwd, reject: false });
  if (!(await git("cat-file", "-e", `${RELEASED_COMMIT}^{commit}`)).failed) return;
  const isShallow = (await git("rev-parse", "--is-shallow-repository")).stdout === "true";
  const remedy = isShallow
    ? 'This clone is shallow: run "git fetch --unshallow".'
    : "Run the benchmark in a full clone, with git installed.";
  throw new MissingCommit(`git can't find the released commit ${RELEASED_COMMIT} to compare with. ${remedy}`);
}

/** It builds in `cwd`, since esbuild ignores a tsconfig.json under node_modules, where `kept` may be. */
async function buildInto(kept: string, cwd: string, repository: string): Promise<void> {
  const file = join(cwd, "source.tar");
  await execa("git", ["archive", `--output=${file}`, RELEASED_COMMIT], { cwd: repository });
  await extract({ file, cwd });
  for (const script of ["bootstrap", "build"])
    await execa(process.execPath, [`scripts/${script}.mjs`], { cwd });
  const partial = `${kept}.partial`;
  await rm(partial, { recursive: true, force: true });
  await mkdir(partial, { recursive: true });
  for (const name of ["bin", "dist", "schema", "package.json"])
    await cp(join(cwd, name), join(partial, name), { recursive: true });
  await rename(partial, kept);
}

/** Contenders for `inTurns`. */
export function contenders<T>(programs: Pair<string>, run: (program: string) => Promise<T>) {
  return { released: () => run(programs.released), kgc: () => run(programs.kgc) };
}

/** One run of each build, for a figure that is a count. */
export async function onceEach<T>(
  programs: Pair<string>,
  run: (program: string) => Promise<T>,
): Promise<Pair<T>> {
  return { released: await run(programs.released), kgc: await run(programs.kgc) };
}

export const mapPair = <T, U>({ released, kgc }: Pair<T>, map: (each: T) => U): Pair<U> => ({
  released: map(released),
  kgc: map(kgc),
});
