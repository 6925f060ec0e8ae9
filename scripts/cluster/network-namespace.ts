import { execa } from "execa";
import { networkInterfaces } from "node:os";
import { findProgram } from "./programs.ts";

export const HOW_TO_GET_A_NETWORK_NAMESPACE =
  "It takes Linux, unshare (util-linux), ip (iproute2), and the right to run `unshare --map-root-user --net true`.";

/** The command that runs a command after it in a new network namespace, which has only `lo`. */
export function loopbackOnlyCommand(): [program: string, ...args: string[]] {
  const ip = findProgram("ip") ?? findProgram("ip", "/usr/sbin:/sbin") ?? "ip";
  return ["unshare", "--map-root-user", "--net", "/bin/sh", "-c", '"$0" link set lo up && exec "$@"', ip];
}

export async function canMakeNetworkNamespace(): Promise<boolean> {
  const [program, ...args] = loopbackOnlyCommand();
  return !(await execa(program, [...args, "true"], { reject: false })).failed;
}

export const hasOnlyLoopback = (): boolean =>
  Object.values(networkInterfaces()).every((addresses = []) => addresses.every(({ internal }) => internal));
