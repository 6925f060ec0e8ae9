import type { Agent } from "node:http";
import { HttpsProxyAgent } from "https-proxy-agent";
import { SocksProxyAgent } from "socks-proxy-agent";

/** `signal` ends a connection that the proxy has not answered yet. */
export function proxyAgent(proxy: URL, signal: AbortSignal): Agent {
  if (!proxy.protocol.startsWith("socks")) return new HttpsProxyAgent(proxy, { signal });
  // The proxy resolves the server's name, as it does for the cluster's.
  return new SocksProxyAgent(proxy.href.replace(/^socks5:/, "socks5h:"));
}
