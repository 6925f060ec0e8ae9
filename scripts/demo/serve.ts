// Keeps the demo's cluster up, to practise on. docs/start.md uses it.
import { once } from "node:events";
import { startControlPlane } from "../cluster/control-plane.ts";
import { stage } from "./scene.ts";

const cluster = await startControlPlane({ controllerManager: true });
try {
  await stage(cluster);
  console.log("The demo's cluster is up until you press Ctrl-C. In another terminal, run:");
  console.log(`export KUBECONFIG="${cluster.writeKubeconfig({ name: "demo" })}"`);
  await Promise.race([once(process, "SIGINT"), once(process, "SIGTERM")]);
} finally {
  await cluster.stop();
}
