import { argoCdPrograms } from "../../scripts/cluster/argo-cd.ts";
import { chooseSource } from "../../scripts/cluster/binaries.ts";

/** Installs the programs before the workers start, since those have no network. */
export default async function setup(): Promise<void> {
  await chooseSource();
  await argoCdPrograms();
}
