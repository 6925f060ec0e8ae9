import type { ConnectionOptions } from "node:tls";

/** How long a source that failed, or whose new credential was refused too, is left alone. */
const COOL_DOWN_MS = 10_000;

export interface Credential {
  readonly authorization?: string | undefined;
  readonly tls: Pick<ConnectionOptions, "ca" | "cert" | "key" | "servername" | "rejectUnauthorized">;
  /** When to ask the source again. Never, if left out. */
  readonly lifetimeMs?: number | undefined;
}

export interface CredentialSource {
  /** Rejects with a message that holds no secret. */
  load(): Promise<Credential>;
  /** `costly` is a program that may prompt the user, and `cheap` is a file. */
  readonly renewal: "none" | "cheap" | "costly";
}

/** Keeps one credential for all requests, so that a plugin runs once however many of them wait. */
export class Credentials {
  private pending: Promise<Credential> | undefined;
  private held: Credential | undefined;
  private expiresAt = Infinity;
  private coolsDownAt = 0;

  constructor(private readonly source: CredentialSource) {}

  get(): Promise<Credential> {
    if (this.pending === undefined || performance.now() >= this.expiresAt) this.pending = this.load();
    return this.pending;
  }

  accepted(credential: Credential): void {
    if (credential === this.held) this.coolsDownAt = 0;
  }

  /** Notes a 401, and tells whether a new attempt could carry another credential. */
  refused(credential: Credential): boolean {
    if (this.source.renewal === "none") return false;
    if (credential !== this.held) return true;
    if (performance.now() < this.coolsDownAt) return false;
    if (this.source.renewal === "costly") this.coolsDownAt = performance.now() + COOL_DOWN_MS;
    this.held = this.pending = undefined;
    return true;
  }

  private async load(): Promise<Credential> {
    this.held = undefined;
    this.expiresAt = Infinity;
    try {
      this.held = await this.source.load();
      this.expiresAt = performance.now() + (this.held.lifetimeMs ?? Infinity);
      return this.held;
    } catch (error) {
      this.expiresAt = performance.now() + (this.source.renewal === "costly" ? COOL_DOWN_MS : 0);
      throw error;
    }
  }
}
