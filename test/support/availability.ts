import { canGetArgoCd } from "../../scripts/cluster/argo-cd.ts";
import {
  canStartControlPlane,
  canStartLocalControlPlane,
  HOW_TO_GET_A_CONTROL_PLANE,
} from "../../scripts/cluster/binaries.ts";
import {
  canMakeNetworkNamespace,
  HOW_TO_GET_A_NETWORK_NAMESPACE,
} from "../../scripts/cluster/network-namespace.ts";
import { findProgram } from "../../scripts/cluster/programs.ts";
import { findChromium, HOW_TO_GET_CHROMIUM } from "./chromium.ts";

const RULER = "!".repeat(100);

export const inCi = (): boolean => !["", "false", "0"].includes(process.env.CI ?? "");

export function announceSkip(what: string, how: string): void {
  // On exit, so that it is the last thing on the screen.
  process.once("exit", () => console.error(`\n${RULER}\nSKIPPED: ${what}\n${how}\n${RULER}`));
}

/** True where no control plane is to be had, outside CI. In CI the cluster project's set-up fails instead. */
export async function skipsClusterTests(): Promise<boolean> {
  if (inCi() || (await canStartControlPlane())) return false;
  announceSkip("all of test/cluster, the tests on a real API server.", HOW_TO_GET_A_CONTROL_PLANE);
  return true;
}

async function whyArgoCdCannotRun(): Promise<string | undefined> {
  // Also in CI: a host may forbid user namespaces, as Ubuntu does, and nothing can be installed against that.
  if (!(await canMakeNetworkNamespace()))
    return `No network namespace can be made here. ${HOW_TO_GET_A_NETWORK_NAMESPACE}`;
  if (inCi() || (canGetArgoCd() && findProgram("git") && (await canStartLocalControlPlane())))
    return undefined;
  return "Put git on the PATH, and micromamba, with which the tests install Argo CD, Redis and a control plane.";
}

/** True where the real Argo CD can't run. In CI a missing program fails the set-up instead. */
export async function skipsArgoCdTests(): Promise<boolean> {
  const why = await whyArgoCdCannotRun();
  if (why !== undefined) announceSkip("all of test/argo-cd, the tests beside the real Argo CD.", why);
  return why !== undefined;
}

/** True where there is no Chromium, outside CI. In CI the tests fail to launch it instead. */
export function skipsBrowserTests(): boolean {
  if (inCi() || findChromium() !== undefined) return false;
  announceSkip("all of test/browser, the tests of the HTML report.", HOW_TO_GET_CHROMIUM);
  return true;
}
