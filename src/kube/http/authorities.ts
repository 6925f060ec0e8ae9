import { readdirSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import tls from "node:tls";

/** Where Go looks on Linux: the first of the files that it can read, and all the folders. */
const SYSTEM_FILES = [
  "/etc/ssl/certs/ca-certificates.crt",
  "/etc/pki/tls/certs/ca-bundle.crt",
  "/etc/ssl/ca-bundle.pem",
  "/etc/pki/tls/cacert.pem",
  "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
  "/etc/ssl/cert.pem",
];
const SYSTEM_FOLDERS = ["/etc/ssl/certs", "/etc/pki/tls/certs"];

const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;

/** Since Node 22.15. It is the only way to the macOS keychain and the Windows store. */
const { getCACertificates } = tls as { getCACertificates?: (type: "system") => string[] };

/**
 * Whom to trust where the kubeconfig names no authority: those of kubectl, and those of Node.
 * Each is a text of its own, since OpenSSL stops reading a bundle at a damaged certificate.
 */
export function defaultAuthorities(env: NodeJS.ProcessEnv): string[] {
  const files = env.SSL_CERT_FILE ? [env.SSL_CERT_FILE] : SYSTEM_FILES;
  const folders = env.SSL_CERT_DIR ? env.SSL_CERT_DIR.split(delimiter) : SYSTEM_FOLDERS;
  const texts = [
    files.map(textOf).find((text) => text !== undefined),
    ...folders.flatMap(filesIn).map(textOf),
    ...(process.platform === "linux" ? [] : (getCACertificates?.("system") ?? [])),
    // A list of authorities replaces Node's own, and with them NODE_EXTRA_CA_CERTS.
    ...tls.rootCertificates,
    env.NODE_EXTRA_CA_CERTS && textOf(env.NODE_EXTRA_CA_CERTS),
  ];
  const certificates = texts.flatMap((text) => text?.match(CERTIFICATE) ?? []);
  // Most come three times or more, wrapped at different widths, and parsing them is the cost.
  return [...new Map(certificates.map((pem) => [pem.replace(/\s/g, ""), pem])).values()];
}

/** As in Go, what can't be read adds no authority and is no error. */
function textOf(file: string): string | undefined {
  try {
    return readFileSync(file, "latin1");
  } catch {
    return undefined;
  }
}

function filesIn(folder: string): string[] {
  try {
    return readdirSync(folder).map((name) => join(folder, name));
  } catch {
    return [];
  }
}
