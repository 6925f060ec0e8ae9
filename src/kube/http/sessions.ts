import { type ClientHttp2Session, connect } from "node:http2";
import { type ConnectionOptions, connect as connectTls, type TLSSocket } from "node:tls";
import { errorCode } from "../config/fields.ts";
import { MIB, type NoReply, timeoutAfter } from "./messages.ts";
import { networkFailure } from "./network-errors.ts";

/** A full page arrives without a pause for acknowledgement, and so do all the pages in flight. */
const STREAM_WINDOW = 4 * MIB;
const SESSION_WINDOW = 64 * MIB;
/** Node's default of 10 refuses replies while a few pages are in flight. */
const SESSION_MEGABYTES = 1024;
/** A NAT may forget a quiet connection without a word, as during a prompt. */
const IDLE_MS = 30_000;

type Dialled = ClientHttp2Session | NoReply | "http/1.1";

/** The HTTP/2 connection that all reads share, and its successors. */
export class Sessions {
  #current: ClientHttp2Session | "http/1.1" | undefined;
  #dialling: Promise<Dialled> | undefined;
  readonly #sockets = new Set<TLSSocket>();
  readonly #address: ConnectionOptions;

  constructor(address: ConnectionOptions) {
    this.#address = address;
  }

  /** "http/1.1" is what the server chose in a handshake, and stands for the run. */
  async get(timeoutMs: number): Promise<Dialled> {
    const current = this.#current;
    if (current === "http/1.1" || (current !== undefined && !current.closed && !current.destroyed))
      return current;
    return (this.#dialling ??= this.#dial(timeoutMs).finally(() => (this.#dialling = undefined)));
  }

  destroy(): void {
    for (const socket of this.#sockets) socket.destroy();
  }

  #dial(timeoutMs: number): Promise<Dialled> {
    const socket = connectTls({ ...this.#address, ALPNProtocols: ["h2", "http/1.1"] });
    this.#sockets.add(socket.setNoDelay().setKeepAlive(true, 1000));
    return new Promise((resolve) => {
      const timer = setTimeout(() => {
        resolve(timeoutAfter(timeoutMs));
        socket.destroy();
      }, timeoutMs);
      socket.on("error", (error: Error) => resolve(networkFailure(errorCode(error), error.message)));
      socket.once("secureConnect", () => {
        clearTimeout(timer);
        if (socket.alpnProtocol !== "h2") socket.end().resume();
        resolve((this.#current = socket.alpnProtocol === "h2" ? sessionOn(socket) : "http/1.1"));
      });
      socket.once("close", () => {
        clearTimeout(timer);
        this.#sockets.delete(socket);
        resolve(networkFailure("ECONNRESET", ""));
      });
    });
  }
}

function sessionOn(socket: TLSSocket): ClientHttp2Session {
  // The address is unused: the socket is connected, and each request names its authority.
  const session = connect("https://unused.invalid", {
    createConnection: () => socket,
    maxSessionMemory: SESSION_MEGABYTES,
    settings: { enablePush: false, initialWindowSize: STREAM_WINDOW },
  });
  session.once("connect", () => {
    if (!session.destroyed) session.setLocalWindowSize(SESSION_WINDOW);
  });
  session.setTimeout(IDLE_MS, () => session.close());
  // Its streams report the error.
  return session.on("error", () => undefined);
}
