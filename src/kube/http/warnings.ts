import { printable } from "../../model/text.ts";
import type { Reply, Request } from "./messages.ts";

/** `CODE AGENT "TEXT"`. Node joins several headers with commas. */
const WARNING = /(\d{3}) \S+ "((?:[^"\\]|\\.)*)"/gs;
/** Kubernetes' one code. The others are about caches. */
const FROM_KUBERNETES = "299";

/** Tells each text of the `Warning` headers once, as kubectl does. Admission policies and webhooks send them. */
export class Warnings {
  private readonly told = new Set<string>();

  constructor(private readonly tell: (warning: string) => void) {}

  observe({ method, path }: Request, { warning = "", secret }: Reply): void {
    // A sweep lists every kind, and would be told of each deprecated one.
    if (method === "GET") return;
    // The server writes a header as UTF-8, and Node reads one as Latin-1.
    for (const [, code, quoted = ""] of Buffer.from(warning, "latin1").toString().matchAll(WARNING)) {
      const text = quoted.replace(/\\(.)/gs, "$1");
      if (code !== FROM_KUBERNETES || text === "" || this.told.has(text)) continue;
      this.told.add(text);
      const masked = secret ? text.replaceAll(secret, "[credential]") : text;
      this.tell(printable(`${masked} (first for ${method} ${path})`));
    }
  }
}
