import { execa } from "execa";
import { accessSync, constants, existsSync, statSync } from "node:fs";
import { mkdir, mkdtemp, rm, symlink } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, delimiter, join, resolve } from "node:path";

/** Programs whose conda-forge package has another name, or is held to a version. */
const PACKAGES: Record<string, string> = {
  helm: "kubernetes-helm",
  kubectl: "kubernetes-client",
  gitea: "gitea=1.25",
};

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

export function findProgram(name: string, searchPath = process.env.PATH): string | undefined {
  const folders = (searchPath ?? "").split(delimiter).filter(Boolean);
  return folders.map((folder) => resolve(folder, name)).find(isExecutable);
}

const findInstaller = (): string | undefined =>
  findProgram("micromamba") ?? findProgram("mamba") ?? findProgram("conda");

const cacheFolder = (): string => resolve(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "kgc");
const cacheEntry = (packages: string[]): string =>
  join(cacheFolder(), packages.join("+").replaceAll("=", "-"));

export const canInstall = (packages: string[]): boolean =>
  existsSync(cacheEntry(packages)) || findInstaller() !== undefined;

/** Installs conda-forge packages into the user's cache, once, and returns the folder of their programs. */
export async function install(packages: string[]): Promise<string> {
  const entry = cacheEntry(packages);
  const bin = join(entry, "bin");
  if (existsSync(entry)) return bin;
  const installer = findInstaller();
  if (!installer) {
    throw new Error(
      `cannot install ${packages.join(" ")}: there is no micromamba, mamba or conda on the PATH`,
    );
  }
  console.error(`Installing ${packages.join(" ")} from conda-forge into ${cacheFolder()}...`);
  await mkdir(cacheFolder(), { recursive: true });
  // A conda prefix can't be moved, so each run fills its own, and the first to link it wins.
  const attempt = await mkdtemp(`${entry}.`);
  try {
    const from = ["--override-channels", "-c", "conda-forge"];
    await execa(installer, ["create", "-y", "-q", "-p", join(attempt, "env"), ...from, ...packages]);
    await symlink(join(basename(attempt), "env"), entry);
  } catch (error) {
    await rm(attempt, { recursive: true, force: true });
    if (!existsSync(entry)) throw error;
  }
  return bin;
}

/** The path of a program such as helm, rclone, kustomize, actionlint or kubectl, installed if need be. */
export async function tool(name: string, condaPackage = PACKAGES[name] ?? name): Promise<string> {
  const found =
    findProgram(name, process.env.KUBEBUILDER_ASSETS ?? "") ??
    findProgram(name) ??
    findProgram(name, await install([condaPackage]));
  if (!found) throw new Error(`conda-forge's ${condaPackage} has no program named ${name}`);
  return found;
}
