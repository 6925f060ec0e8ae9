import { X509Certificate } from "node:crypto";
import { isIP } from "node:net";
import {
  checkServerIdentity,
  type ConnectionOptions,
  createSecureContext,
  type PeerCertificate,
} from "node:tls";
import type { Credential } from "../auth/credentials.ts";
import { defaultAuthorities } from "./authorities.ts";

export function tlsOptions(
  host: string,
  given: Credential["tls"],
  env: NodeJS.ProcessEnv,
): ConnectionOptions {
  const { cert, key, servername: name = host, rejectUnauthorized = true } = given;
  const ca = given.ca ?? (rejectUnauthorized ? defaultAuthorities(env) : undefined);
  return {
    // One shared context. PEM text in the options would be part of the pool's key for every request.
    // Go trusts an intermediate certificate that is given as the authority, and OpenSSL must be told to.
    secureContext: createSecureContext({ ca, cert, key, allowPartialTrustChain: true }),
    rejectUnauthorized,
    servername: isIP(name) ? "" : name,
    checkServerIdentity: (_host, presented) =>
      (isIP(name) ? checkAddress : checkServerIdentity)(name, presented),
  };
}

/** `checkServerIdentity` rejects every IPv6 address on some releases of Node 22, 24 and 26. */
function checkAddress(address: string, { raw }: PeerCertificate): Error | undefined {
  const certificate = new X509Certificate(raw);
  if (certificate.checkIP(address) !== undefined) return undefined;
  const message = `${address} is not among its names: ${certificate.subjectAltName ?? "it has none"}`;
  return Object.assign(new Error(message), { code: "ERR_TLS_CERT_ALTNAME_INVALID" });
}
