import { copyFile } from "node:fs/promises";
import { constants } from "node:os";
import { dirname, join } from "node:path";
import { messageOf } from "../../src/model/errors.ts";
import { chooseSource, controllerManagerFor, HOW_TO_GET_A_CONTROL_PLANE } from "../cluster/binaries.ts";
import { type ControlPlane, startControlPlane } from "../cluster/control-plane.ts";
import { CONFIG_FILE, DUMP_FILE, settleVolumes, stage } from "./scene.ts";
import { say, shellIn } from "./stage.ts";

const SCENE = "A database, an ingress controller and an operator were uninstalled, and left things behind.";
const FIRST_LOOK = "sweep --dry-run --min-age 0";
const SWEEP = "sweep --yes --config kgc.yaml --allow-kinds pvc";
const NEXT = `
  node bin/kgc.js sweep --dry-run               what would go, what stays, and why
  node bin/kgc.js explain deploy/NAME -n NS     the same for one object
  node bin/kgc.js graph -n NS                   who owns what`;

async function onCluster(cluster: ControlPlane): Promise<void> {
  const collects = await hasControllerManager();
  if (collects) await cluster.startControllerManager();
  await stage(cluster, collects);
  await copyFile(CONFIG_FILE, join(cluster.folder, "kgc.yaml"));
  const shell = shellIn(cluster.folder, cluster.writeKubeconfig({ name: "demo" }));

  const collector = collects
    ? "Kubernetes' own garbage collector is running, and has left all that follows."
    : "There is no kube-controller-manager here, so nothing collects garbage, and the database made no claims.";
  say(`It now holds a small shop. ${SCENE} ${collector}`);
  say("First look, with no config. A dry run writes nothing, and --min-age 0 suits a cluster this young.");
  await shell.kgc(FIRST_LOOK);
  say("A config enforces presets, and adds rules. Here a label ties each Secret to a Preview:");
  shell.cat("kgc.yaml");
  say("Now sweep. Claims go only with --allow-kinds. Without --yes it would ask first.");
  await shell.kgc(`${SWEEP} --backup-dir backups`);
  if (collects) await settleVolumes(cluster);
  const retained = collects ? " The claims' volumes have the policy Retain, so it now reports those." : "";
  say(`A second sweep finds nothing to delete.${retained}`);
  await shell.kgcTail(SWEEP, 3);
}

async function hasControllerManager(): Promise<boolean> {
  const source = await chooseSource();
  return source === "kind" || controllerManagerFor(source).then(Boolean, () => false);
}

async function onDump(cause: string): Promise<void> {
  const shell = shellIn(dirname(DUMP_FILE));
  say(`There is no control plane, so this runs on a bundled dump of the demo's cluster. ${SCENE}`);
  say("A dump can be judged, but not swept.");
  await shell.kgc(`${FIRST_LOOK} --from dump.yaml`);
  say("That was a dump, and nothing was deleted. To watch a real sweep, mend this and run the demo again:");
  console.log(cause);
  if (!cause.includes(HOW_TO_GET_A_CONTROL_PLANE)) console.log(HOW_TO_GET_A_CONTROL_PLANE);
}

let cluster: ControlPlane | undefined;
let interrupted = false;

async function demo(): Promise<void> {
  say("Starting a throwaway Kubernetes control plane. Your own cluster and kubeconfig are left alone.");
  try {
    cluster = await startControlPlane();
  } catch (error) {
    if (interrupted) return;
    await onDump(messageOf(error));
  }
  if (cluster !== undefined) {
    await onCluster(cluster);
    await cluster.stop();
    say("The control plane is gone again.");
  }
  say("Next, try your own cluster. kgc connects as kubectl does, and these only read:");
  console.log(NEXT.slice(1));
}

const signal = new Promise<number>((resolve) => {
  for (const name of ["SIGINT", "SIGTERM"] as const) {
    process.on(name, () => {
      interrupted = true;
      resolve(128 + constants.signals[name]);
    });
  }
});
const ending = demo().then(
  () => 0,
  (error: unknown) => {
    // Ctrl-C reaches the servers too, and whatever was talking to them then fails.
    if (!interrupted) console.error(`\nThe demo failed: ${messageOf(error)}`);
    return 1;
  },
);
const exitCode = await Promise.race([signal, ending]);
// A control plane that is still starting goes by itself once this process has ended.
await cluster?.stop();
process.exit(exitCode);
