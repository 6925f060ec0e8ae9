import { percentDecoded } from "../quote.ts";

/**
 * The parts of a git URL that may be credentials: the user, the password and the query. It is not parsed as
 * a URL, since git also quotes malformed ones, and pieces of them, as when a password holds a `/`.
 */
export function secretsIn(url: string): string[] {
  const rest = url.replace(/^([\w+.-]+::)?([\w+.-]+:\/\/)?/, "");
  const userInfo = rest.slice(0, Math.max(rest.lastIndexOf("@"), 0));
  const query = /[?#](.*)/s.exec(rest)?.[1] ?? "";
  return [userInfo, query, percentDecoded(userInfo), percentDecoded(query)]
    .flatMap((part) => [part, ...part.split(/[:@/?#&=\s]/)])
    .filter((secret) => secret !== "git");
}

/** The folder, if git reads this URL from the disk. */
export function localPathOf(url: string): string | undefined {
  if (url.startsWith("file://")) return percentDecoded(url.replace(/^file:\/\/[^/]*/, ""));
  // A colon before the first slash makes it a URL, or ssh's `host:path`.
  const isDrive = process.platform === "win32" && /^[a-z]:/i.test(url);
  return /^[^/]*:/.test(url) && !isDrive ? undefined : url;
}

/**
 * On a redirect, git sends `http.extraHeader`, where CI systems put their tokens, to the new host. The
 * second setting outranks one that the user made for this host or path.
 */
export function noRedirects(url: string): string[] {
  const scopes = ["http"];
  if (/^https?:\/\//i.test(url) && URL.canParse(url)) {
    const { origin, pathname } = new URL(url);
    scopes.push(`http.${origin}${pathname.replaceAll("=", "%3D")}`);
  }
  return scopes.flatMap((scope) => ["-c", `${scope}.followRedirects=false`]);
}
