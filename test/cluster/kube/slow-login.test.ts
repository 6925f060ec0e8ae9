import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { join } from "node:path";
import { mock } from "node:test";
import { expect, onTestFinished, test } from "vitest";
import { kgc, tempDir, tempFile, tool, useCluster } from "../../support/index.ts";
import { EXEC_V1, open, OWNER } from "../../unit/kube/fixtures.ts";

const cluster = useCluster();

/** A plugin that names a page, as kubelogin does, and waits until someone has logged in. */
function browserLogin() {
  const folder = tempDir();
  const reply = { kind: "ExecCredential", apiVersion: EXEC_V1, status: { token: cluster.token } };
  const script = `#!/bin/sh
cd "\${0%/*}"
echo $$ > pid
echo "Please visit the login page" >&2
while [ -e pid ] && [ ! -e logged-in ]; do sleep 0.1; done
echo '${JSON.stringify(reply)}'
`;
  const command = tempFile("login", script, folder);
  const env = [{ name: "PATH", value: process.env.PATH }];
  const exec = { apiVersion: EXEC_V1, interactiveMode: "Never", command, env };
  return {
    kubeconfig: cluster.writeKubeconfig({ user: { exec } }),
    hasStarted: () => existsSync(join(folder, "pid")),
    pid: () => Number(readFileSync(join(folder, "pid"), "utf8")),
    logIn: () => writeFileSync(join(folder, "logged-in"), ""),
  };
}

test("kgc and kubectl both show a plugin's prompt, and go on after the login", async () => {
  const { kubeconfig, logIn } = browserLogin();
  const runs = [
    kgc("sweep --dry-run -n default --kinds configmaps", { kubeconfig }),
    kgc("get --raw /version", { kubeconfig, command: [await tool("kubectl")] }),
  ];
  for (const run of runs) await run.waitForOutput("Please visit the login page");
  logIn();
  expect(await Promise.all(runs)).toMatchObject([{ exitCode: 0 }, { exitCode: 0 }]);
});

test("a login may take an hour under interactiveMode: Never", async () => {
  const { kubeconfig, hasStarted, logIn } = browserLogin();
  const { reader } = await open({ kubeconfig });
  const realTimeout = setTimeout;
  const restoreTimers = () => (mock.timers.reset(), syncBuiltinESMExports());
  onTestFinished(restoreTimers);
  // Unlike vitest's fake timers, these cover node:timers/promises, which execa uses.
  mock.timers.enable({ apis: ["setTimeout"] });
  syncBuiltinESMExports();
  const result = reader.get(OWNER);
  while (!hasStarted()) await new Promise((resolve) => realTimeout(resolve, 20));
  mock.timers.tick(3_600_000);
  restoreTimers();
  logIn();
  expect(await result).toMatchObject({ status: "absent" });
});

test.each([
  ["SIGINT", 130],
  ["SIGTERM", 143],
] as const)("%s ends kgc and the plugin that it waits for", async (signal, exitCode) => {
  const { kubeconfig, pid } = browserLogin();
  const run = kgc("sweep --dry-run", { kubeconfig });
  await run.waitForOutput("Please visit the login page");
  run.child.kill(signal);
  expect(await run).toMatchObject({ exitCode });
  expect(() => process.kill(pid(), 0)).toThrow("ESRCH");
});
