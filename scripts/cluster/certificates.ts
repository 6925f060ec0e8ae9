import * as x509 from "@peculiar/x509";
import { createPrivateKey, KeyObject, webcrypto } from "node:crypto";
import { mkdtemp, writeFile } from "node:fs/promises";
import { join } from "node:path";

const ALGORITHM = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
const DAY = 86_400_000;
const { subtle } = webcrypto;

/** A certificate and its key, as PEM text and as files. */
export interface Certificate {
  readonly cert: string;
  readonly key: string;
  readonly certFile: string;
  readonly keyFile: string;
}

function signingKeyOf({ key }: Certificate): Promise<webcrypto.CryptoKey> {
  const der = createPrivateKey(key).export({ type: "pkcs8", format: "der" });
  return subtle.importKey("pkcs8", der, ALGORITHM, false, ["sign"]);
}

async function issue(
  folder: string,
  subject: x509.JsonName,
  extensions: x509.Extension[],
  ca?: Certificate,
): Promise<Certificate> {
  const { publicKey, privateKey } = await subtle.generateKey(ALGORITHM, true, ["sign", "verify"]);
  const issued = await x509.X509CertificateGenerator.create({
    subject,
    issuer: ca ? new x509.X509Certificate(ca.cert).subjectName : subject,
    // Wide enough for a test that sets the clock wrong.
    notBefore: new Date(Date.now() - 7 * DAY),
    notAfter: new Date(Date.now() + 7 * DAY),
    extensions,
    publicKey,
    signingKey: ca ? await signingKeyOf(ca) : privateKey,
    signingAlgorithm: ALGORITHM,
  });
  const cert = `${issued.toString("pem")}\n`;
  const key = KeyObject.from(privateKey).export({ type: "pkcs8", format: "pem" }).toString();
  const home = await mkdtemp(join(folder, "cert-"));
  const [certFile, keyFile] = [join(home, "tls.crt"), join(home, "tls.key")];
  await Promise.all([writeFile(certFile, cert), writeFile(keyFile, key)]);
  return { cert, key, certFile, keyFile };
}

export const certificateAuthority = (folder: string): Promise<Certificate> =>
  issue(folder, [{ CN: ["kgc-test-ca"] }], [new x509.BasicConstraintsExtension(true)]);

/** Self-signed, so it is its own CA. */
export const loopbackCertificate = (folder: string, address = "127.0.0.1"): Promise<Certificate> =>
  issue(
    folder,
    [{ CN: ["localhost"] }],
    [
      new x509.BasicConstraintsExtension(true),
      new x509.SubjectAlternativeNameExtension([
        { type: "ip", value: address },
        { type: "dns", value: "localhost" },
      ]),
    ],
  );

export function clientCertificate(
  folder: string,
  ca: Certificate,
  user: string,
  groups: string[],
): Promise<Certificate> {
  const subject = [{ CN: [user] }, ...groups.map((group) => ({ O: [group] }))];
  return issue(folder, subject, [new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.clientAuth])], ca);
}
