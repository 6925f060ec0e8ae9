import { printable } from "./text.ts";

const MAX_CHARACTERS = 300;
/** A shorter secret is hidden only as a whole word, or a user named `ci` would spoil every message. */
const MIN_HIDDEN_ANYWHERE = 6;

/**
 * The parts of a URL that may be credentials: the user, the password and the query. It is not parsed as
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

/** Another program's or a server's text, fit for an error: one short line, without the secrets. */
export function quote(text: string, secrets: readonly string[]): string {
  // Before the cut, which could leave half a secret that nothing matches.
  const line = hide(text, secrets).replace(/\s+/g, " ").trim();
  return printable(line.slice(0, MAX_CHARACTERS)) + (line.length > MAX_CHARACTERS ? "…" : "");
}

export function hide(text: string, secrets: readonly string[]): string {
  const patterns = [...new Set(secrets.flatMap(spellingsOf))]
    .filter(Boolean)
    .sort((a, b) => b.length - a.length)
    .map((secret) => {
      const literal = secret.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
      return secret.length >= MIN_HIDDEN_ANYWHERE ? literal : `(?<![a-z0-9])${literal}(?![a-z0-9])`;
    });
  return patterns.length === 0 ? text : text.replace(new RegExp(patterns.join("|"), "gi"), "***");
}

export function percentDecoded(text: string): string {
  return text.replace(/(%[0-9a-f]{2})+/gi, (run) => Buffer.from(run.replaceAll("%", ""), "hex").toString());
}

function spellingsOf(secret: string): string[] {
  return [secret, percentDecoded(secret)].flatMap((text) => {
    const bytes = Buffer.from(text);
    return [text, encodeURIComponent(bytes.toString()), bytes.toString("base64").replace(/=+$/, "")];
  });
}
