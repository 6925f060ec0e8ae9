import { percentDecoded } from "../../model/secrets.ts";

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
