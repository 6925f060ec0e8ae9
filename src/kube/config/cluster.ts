import type { Fields } from "./fields.ts";
import { parseProxy, PROXY_FORM } from "./proxy.ts";
import { type Cluster, EXEC_EXTENSION } from "./target.ts";

export function readCluster(fields: Fields): Cluster {
  const caData = fields.pemData("certificate-authority");
  const skipTLSVerify = fields.flag("insecure-skip-tls-verify");
  if (skipTLSVerify && caData !== undefined) {
    throw fields.error(`set a certificate authority or "insecure-skip-tls-verify", not both.`);
  }
  const [server = "", proxyUrl] = [fields.text("server"), fields.text("proxy-url")];
  if (!/^https?:\/\//i.test(server) || !URL.canParse(server)) {
    throw fields.error(`"server" must be a URL such as https://host:6443.`);
  }
  const proxy = proxyUrl === undefined ? undefined : parseProxy(proxyUrl);
  if (proxyUrl !== undefined && proxy === undefined) throw fields.error(`"proxy-url" must be ${PROXY_FORM}.`);
  const { origin, pathname } = new URL(server);
  const extension = fields.children("extensions").find((entry) => entry.text("name") === EXEC_EXTENSION);
  return {
    server: origin + pathname.replace(/\/+$/, ""),
    caData,
    skipTLSVerify,
    tlsServerName: fields.text("tls-server-name"),
    disableCompression: fields.flag("disable-compression"),
    proxyUrl: proxy?.href,
    execConfig: extension?.values.extension,
  };
}
