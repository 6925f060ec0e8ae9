import { expect, test } from "vitest";
import { danglingRef, kgc, named, tool, useCluster, waitFor } from "../../support/index.ts";

const cluster = useCluster();

const MESSAGE = 'ask "zoë", in C:\\team, first';

test("an admission policy's warning is shown once, in kubectl's words, rehearsed or for real", async (context) => {
  context.skip(parseInt((await cluster.call("GET", "/version")).minor) < 30);
  const admission = (kind, spec) =>
    cluster.create({ ...named("admissionregistration.k8s.io/v1", kind, "careful"), spec });
  const deletions = { apiGroups: [""], apiVersions: ["v1"], resources: ["secrets"], operations: ["DELETE"] };
  await admission("ValidatingAdmissionPolicy", {
    matchConstraints: { resourceRules: [deletions] },
    validations: [MESSAGE, "and then wait"].map((message) => ({ expression: "false", message })),
  });
  await admission("ValidatingAdmissionPolicyBinding", { policyName: "careful", validationActions: ["Warn"] });
  const ownerReferences = [danglingRef("v1", "ConfigMap")];
  const orphans = [
    await cluster.secret("default", "a", { ownerReferences }),
    await cluster.secret("default", "b", { ownerReferences }),
  ];
  const left = async () => Promise.all(orphans.map(cluster.exists));

  const kubectl = { kubeconfig: cluster.kubeconfig, command: [await tool("kubectl")] };
  const ofKubectl = await waitFor("the policy", async () => {
    const { stderr } = await kgc("delete secret a b --dry-run=server", kubectl);
    return stderr.match(/(?<=^Warning: ).*/gm);
  });
  expect(ofKubectl).toEqual([expect.stringContaining(MESSAGE), expect.stringContaining("and then wait")]);

  const rehearsal = await cluster.kgc("sweep --min-age 0 --dry-run=server");
  expect(rehearsal.exitCode).toBe(0);
  expect(
    rehearsal.stderr.match(/(?<=^kgc: warning: ).*(?= \(first for DELETE .*\/secrets\/[ab]\b)/gm),
  ).toEqual(ofKubectl);
  expect(await left()).toEqual([true, true]);

  const real = await cluster.kgc("sweep --min-age 0 --yes --log-format json");
  const lines = real.stderr
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(real.exitCode).toBe(0);
  expect(lines.filter(({ event }) => event === "warning")).toMatchObject(
    ofKubectl.map((text) => ({ message: expect.stringContaining(text) })),
  );
  expect(await left()).toEqual([false, false]);
});
