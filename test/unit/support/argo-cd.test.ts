import { networkInterfaces } from "node:os";
import { afterEach, expect, test, vi } from "vitest";
import { startArgoCd } from "../../../scripts/cluster/argo-cd.ts";
import type { ControlPlane } from "../../../scripts/cluster/control-plane.ts";
import { skipsArgoCdTests } from "../../support/availability.ts";
import { bareMachine } from "./stand-in.ts";

vi.mock("node:os", { spy: true });
afterEach(() => vi.restoreAllMocks());

/** What is printed as the run ends, or undefined if the tests are not skipped. */
async function skipNotice(): Promise<string | undefined> {
  const said = vi.spyOn(console, "error").mockClear().mockReturnValue();
  vi.spyOn(process, "once").mockImplementation((event, print) => (event === "exit" && print(), process));
  return (await skipsArgoCdTests()) ? said.mock.calls.join() : undefined;
}

test("with no network namespace the Argo CD tests are skipped aloud, also in CI", async () => {
  bareMachine();
  vi.stubEnv("CI", "true");

  expect(await skipNotice()).toMatch(/SKIPPED.*test\/argo-cd.*unshare/s);
});

test("with no installer the Argo CD tests are skipped aloud, but not in CI", async () => {
  bareMachine().add("unshare");

  expect(await skipNotice()).toMatch(/SKIPPED.*test\/argo-cd.*micromamba/s);
  vi.stubEnv("CI", "true");
  expect(await skipNotice()).toBeUndefined();
});

test("Argo CD is not started on a machine that has more than loopback", async () => {
  bareMachine();
  const address = { address: "192.0.2.1", netmask: "", mac: "", cidr: null, internal: false };
  vi.mocked(networkInterfaces).mockReturnValueOnce({ eth0: [{ ...address, family: "IPv4" }] });

  await expect(startArgoCd({} as ControlPlane, vi.fn())).rejects.toThrow("only lo");
});
