import { execa } from "execa";
import { dirname, join } from "node:path";
import { canInstall, findProgram, install } from "./programs.ts";

const DEFAULT_VERSION = "1.34.3";

export const HOW_TO_GET_A_CONTROL_PLANE = `No Kubernetes control plane is to be had. Any one of these gives one:
  - set KUBEBUILDER_ASSETS to a folder that holds kube-apiserver and etcd, or put both on the PATH
  - put micromamba, mamba or conda on the PATH, to have them installed from conda-forge
  - put kind on the PATH and start Docker`;

export interface Binaries {
  readonly apiServer: string;
  readonly etcd: string;
}

function requestedVersion(): string | undefined {
  const version = process.env.KGC_TEST_KUBERNETES;
  if (!version) return undefined;
  if (/^v?\d+\.\d+(\.\d+)?$/.test(version)) return version.replace(/^v/, "");
  throw new Error(
    `KGC_TEST_KUBERNETES must be a version such as 1.25 or ${DEFAULT_VERSION}, not "${version}"`,
  );
}

export const kubernetesVersion = (): string => requestedVersion() ?? DEFAULT_VERSION;
const serverPackages = (version: string): string[] => [`kubernetes-server=${version}`, "etcd"];

async function versionOf(program: string): Promise<string> {
  const { stdout } = await execa(program, ["--version"]);
  const version = /v(\d+\.\d+\.\d+)/.exec(stdout)?.[1];
  if (!version) throw new Error(`${program} --version names no version: ${stdout}`);
  return version;
}

function binariesIn(searchPath: string): Binaries | undefined {
  const apiServer = findProgram("kube-apiserver", searchPath);
  const etcd = findProgram("etcd", searchPath);
  return apiServer && etcd ? { apiServer, etcd } : undefined;
}

/** What the machine already has, unless KGC_TEST_KUBERNETES asks for another version. */
async function presentBinaries(): Promise<Binaries | undefined> {
  const { KUBEBUILDER_ASSETS: assets = "", PATH = "" } = process.env;
  if (assets && !binariesIn(assets)) {
    throw new Error(
      `KUBEBUILDER_ASSETS is ${assets}, which lacks kube-apiserver or etcd. Correct or unset it.`,
    );
  }
  const version = requestedVersion();
  for (const found of [binariesIn(assets), binariesIn(PATH)]) {
    if (!found) continue;
    if (!version || `${await versionOf(found.apiServer)}.`.startsWith(`${version}.`)) return found;
  }
  return undefined;
}

async function kindWorks(): Promise<boolean> {
  if (!findProgram("kind") || !findProgram("docker")) return false;
  return !(await execa("docker", ["info"], { reject: false, timeout: 30_000 })).failed;
}

/** Whether the servers can run as child processes, which kind's are not. */
export async function canStartLocalControlPlane(): Promise<boolean> {
  return (await presentBinaries()) !== undefined || canInstall(serverPackages(kubernetesVersion()));
}

/** Answers without installing anything. */
export async function canStartControlPlane(): Promise<boolean> {
  return (await canStartLocalControlPlane()) || kindWorks();
}

/** Where a control plane comes from, installing it if need be. */
export async function chooseSource(): Promise<Binaries | "kind"> {
  const present = await presentBinaries();
  if (present) return present;
  const packages = serverPackages(kubernetesVersion());
  if (canInstall(packages)) {
    try {
      const bin = await install(packages);
      return { apiServer: join(bin, "kube-apiserver"), etcd: join(bin, "etcd") };
    } catch (error) {
      if (!(await kindWorks())) throw error;
      console.error(`${String(error)}\nUsing kind instead.`);
      return "kind";
    }
  }
  if (await kindWorks()) return "kind";
  const version = requestedVersion();
  throw new Error(HOW_TO_GET_A_CONTROL_PLANE + (version ? `\nKGC_TEST_KUBERNETES asks for ${version}.` : ""));
}

/** envtest's folder has no controller manager, so one of the API server's minor may have to be installed. */
export async function controllerManagerFor({ apiServer }: Binaries): Promise<string> {
  const name = "kube-controller-manager";
  const beside = findProgram(name, dirname(apiServer));
  if (beside) return beside;
  const minor = (await versionOf(apiServer)).replace(/\.\d+$/, "");
  const onPath = findProgram(name);
  if (onPath && (await versionOf(onPath)).startsWith(`${minor}.`)) return onPath;
  if (canInstall(serverPackages(minor))) return join(await install(serverPackages(minor)), name);
  throw new Error(
    `there is no ${name} ${minor} beside ${apiServer} or on the PATH. Add it, or micromamba to install it.`,
  );
}
