import type { NoReply } from "./messages.ts";

const PLAIN_WORDS: Readonly<Record<string, string>> = {
  ECONNREFUSED: "connection refused",
  ECONNRESET: "the connection was dropped",
  EPIPE: "the connection was dropped",
  ETIMEDOUT: "the connection timed out",
  EHOSTUNREACH: "no route to the host",
  ENETUNREACH: "the network is unreachable",
  ENOTFOUND: "the host name was not found",
  EAI_AGAIN: "the host name could not be looked up",
};

export function networkFailure(code: string, message: string): NoReply {
  if (/^ERR_SSL_.*ALERT/.test(code)) {
    return {
      cause: "refused",
      why: `the server refused the TLS handshake (${code}). Check the client certificate`,
    };
  }
  if (code === "ERR_TLS_CERT_ALTNAME_INVALID") {
    const why = `the server's certificate is for another name (${message}). Check server and tls-server-name`;
    return { cause: "refused", why };
  }
  if (/CERT|UNABLE_TO_VERIFY|INVALID_CA/.test(code)) {
    const why = `the server's certificate is not trusted (${message}). Check certificate-authority in the kubeconfig, or without one SSL_CERT_FILE`;
    return { cause: "refused", why };
  }
  if (code === "EPROTO" || code.startsWith("ERR_SSL_")) {
    return { cause: "dropped", why: `TLS failed (${code}). Check that the server speaks https` };
  }
  return { cause: "dropped", why: PLAIN_WORDS[code] ?? (message || code) };
}
