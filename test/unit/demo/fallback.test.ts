import { expect, test } from "vitest";
import { HOW_TO_GET_A_CONTROL_PLANE } from "../../../scripts/cluster/binaries.ts";
import { tempDir } from "../../support/temp.ts";
import { runDemo } from "./run.ts";

test.each([
  ["there is no control plane", {}, "No Kubernetes control plane"],
  ["the one named is not there", { KUBEBUILDER_ASSETS: tempDir() }, "lacks kube-apiserver or etcd"],
])("where %s, the demo judges its dump, says so, and says how to get one", async (_, env, cause) => {
  const { exitCode, stdout, stderr } = await runDemo({ PATH: tempDir(), ...env });

  expect(exitCode, stderr).toBe(0);
  expect(stdout).toContain("runs on a bundled dump");
  expect(stdout).toContain("Claims of a deleted StatefulSet, going by the dump: 2, 200 GiB");
  expect(stdout).toContain(cause);
  expect(stdout.split(HOW_TO_GET_A_CONTROL_PLANE)).toHaveLength(2);
  expect(stdout).not.toContain("\x1b");
});
