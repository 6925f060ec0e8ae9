import { execa } from "execa";
import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { networkInterfaces } from "node:os";
import { dirname } from "node:path";
import { pipeline } from "node:stream";
import { connect, createServer } from "node:tls";
import { describe, expect, onTestFinished, test } from "vitest";
import { writeKubeconfig } from "../../../scripts/cluster/connection.ts";
import {
  kgc,
  KGC_BIN,
  loopbackCertificate,
  tempDir,
  tempFile,
  tool,
  useCluster,
} from "../../support/index.ts";

const cluster = useCluster();

const hasIpv6 = Object.values(networkInterfaces()).some((all) =>
  all?.some(({ address }) => address === "::1"),
);
const DAMAGED = "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n";

/** What becomes of kgc and of the real kubectl, in the same bare environment and under the same wrapper. */
async function outcomes(kubeconfig: string, env: Record<string, string> = {}, wrapper: string[] = []) {
  const run = async (command: string[], args: string) => {
    const { exitCode, stderr } = await kgc(args, { kubeconfig, env, command: [...wrapper, ...command] });
    if (exitCode === 0) return "connects";
    if (/is not trusted|unknown authority/.test(stderr)) return "distrusts";
    return /for another name|certificate is valid for/.test(stderr) ? "wrong name" : stderr;
  };
  return {
    kgc: await run([process.execPath, KGC_BIN], "sweep --dry-run -n default --kinds configmaps"),
    kubectl: await run([await tool("kubectl")], "get --raw /version"),
  };
}
const both = (outcome: string) => ({ kgc: outcome, kubectl: outcome });

// On macOS and Windows, Go asks the system and ignores the variables.
describe.skipIf(process.platform !== "linux")("with no authority in the kubeconfig", () => {
  const withoutCa = () => cluster.writeKubeconfig({ cluster: { "certificate-authority-data": undefined } });
  const caFile = () => tempFile("company.crt", cluster.ca);

  test("a server that nobody vouches for is refused", async () => {
    expect(await outcomes(withoutCa(), { SSL_CERT_FILE: `${tempDir()}/missing` })).toEqual(both("distrusts"));
  });

  test("SSL_CERT_FILE is trusted, past a damaged certificate and with CRLF", async () => {
    const bundle = `# Company\n${DAMAGED}${cluster.ca}`.replaceAll("\n", "\r\n");
    expect(await outcomes(withoutCa(), { SSL_CERT_FILE: tempFile("bundle", bundle) })).toEqual(
      both("connects"),
    );
  });

  test("any file in any folder of SSL_CERT_DIR is trusted, also beside SSL_CERT_FILE", async () => {
    const folder = dirname(caFile());
    tempFile("a-folder/readme", "", folder);
    const env = { SSL_CERT_DIR: `${tempDir()}/missing:${folder}`, SSL_CERT_FILE: tempFile("empty", "") };
    expect(await outcomes(withoutCa(), env)).toEqual(both("connects"));
  });

  test("the system's store is trusted, unless the variables replace it", async (context) => {
    const store = dirname(tempFile("ca-certificates.crt", cluster.ca));
    // Only the wrapped program sees this mount.
    const mount = [
      "--map-root-user",
      "--mount",
      "sh",
      "-c",
      'mount --bind "$0" /etc/ssl/certs && exec "$@"',
      store,
    ];
    const { failed } = await execa("unshare", [...mount, "true"], { reject: false });
    context.skip(failed, "no mount namespace can be made here");
    const wrapper = ["unshare", ...mount];
    expect(await outcomes(withoutCa(), {}, wrapper)).toEqual(both("connects"));
    expect(await outcomes(withoutCa(), { SSL_CERT_DIR: tempDir() }, wrapper)).toEqual(both("connects"));
    const env = { SSL_CERT_DIR: tempDir(), SSL_CERT_FILE: tempFile("empty", "") };
    expect(await outcomes(withoutCa(), env, wrapper)).toEqual(both("distrusts"));
  });

  test("kgc trusts NODE_EXTRA_CA_CERTS too", async () => {
    expect((await outcomes(withoutCa(), { NODE_EXTRA_CA_CERTS: caFile() })).kgc).toBe("connects");
  });
});

test("an authority in the kubeconfig is the only one", async () => {
  const { cert: ca } = await loopbackCertificate(tempDir());
  const file = tempFile("company.crt", cluster.ca);
  const env = { SSL_CERT_FILE: file, SSL_CERT_DIR: dirname(file), NODE_EXTRA_CA_CERTS: file };
  expect(await outcomes(writeKubeconfig(tempDir(), { ...cluster, ca }), env)).toEqual(both("distrusts"));
});

describe.skipIf(!hasIpv6)("a server at an IPv6 address", () => {
  /** Gives any Node the fault of 22.23, 24.17, 24.18, 26.4 and 26.5. */
  const FAULTY_NODE = `const tls = require("node:tls");
const check = tls.checkServerIdentity;
tls.checkServerIdentity = (host, presented) => check(host.includes(":") ? "" : host, presented);`;

  async function outcomesWithCertificateFor(address: string) {
    const { cert, key } = await loopbackCertificate(tempDir(), address);
    const { hostname: host, port } = new URL(cluster.server);
    const front = createServer({ cert, key }, (socket) => {
      pipeline(socket, connect({ host, port: Number(port), ca: cluster.ca }), socket, () => undefined);
    });
    await once(front.listen(0, "::1"), "listening");
    onTestFinished(() => void front.close());
    const server = `https://[::1]:${(front.address() as AddressInfo).port}`;
    const env = { NODE_OPTIONS: `--require ${tempFile("faulty.cjs", FAULTY_NODE)}` };
    return outcomes(writeKubeconfig(tempDir(), { server, ca: cert, token: cluster.token }), env);
  }

  test("is accepted if its certificate names the address, even where Node's check is wrong", async () => {
    expect(await outcomesWithCertificateFor("::1")).toEqual(both("connects"));
  });

  test.each(["::2", "127.0.0.1"])("is refused if its certificate names %s", async (address) => {
    expect(await outcomesWithCertificateFor(address)).toEqual(both("wrong name"));
  });
});
