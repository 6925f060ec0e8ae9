import { printable } from "../model/text.ts";

const MAX_CHARACTERS = 300;
/** A shorter secret is hidden only as a whole word, or a user named `ci` would spoil every message. */
const MIN_HIDDEN_ANYWHERE = 6;

/** Another program's or a server's text, fit for an error: one short line, without the secrets. */
export function quote(text: string, secrets: readonly string[]): string {
  const patterns = [...new Set(secrets.flatMap(spellingsOf))]
    .filter(Boolean)
    .sort((a, b) => b.length - a.length)
    .map((secret) => {
      const literal = secret.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
      return secret.length >= MIN_HIDDEN_ANYWHERE ? literal : `(?<![a-z0-9])${literal}(?![a-z0-9])`;
    });
  // Before the cut, which could leave half a secret that nothing matches.
  const hidden = patterns.length === 0 ? text : text.replace(new RegExp(patterns.join("|"), "gi"), "***");
  const line = hidden.replace(/\s+/g, " ").trim();
  return printable(line.slice(0, MAX_CHARACTERS)) + (line.length > MAX_CHARACTERS ? "…" : "");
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
