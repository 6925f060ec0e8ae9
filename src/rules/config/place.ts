import { UsageError } from "../../model/errors.ts";

export type Path = readonly PropertyKey[];

class PlacedError extends UsageError {}

/** A place in a config file, which turns whatever goes wrong there into `file:line:column: key: cause`. */
export class Place {
  /** In a file that comes with kgc, and that its tests have checked. */
  readonly isShipped: boolean;
  readonly #locate: (path: Path) => string;
  readonly #path: Path;

  constructor(locate: (path: Path) => string, path: Path = [], isShipped = false) {
    this.isShipped = isShipped;
    this.#locate = locate;
    this.#path = path;
  }

  at(...steps: Path): Place {
    return new Place(this.#locate, [...this.#path, ...steps], this.isShipped);
  }

  describe(cause: string): string {
    const key = this.#path
      .map((step) => (typeof step === "number" ? `[${step}]` : `.${String(step)}`))
      .join("");
    return `${this.#locate(this.#path)}: ${key === "" ? "" : `${key.slice(1)}: `}${cause}`;
  }

  refuse(cause: string): never {
    throw new PlacedError(this.describe(cause));
  }

  check<T>(parse: () => T): T {
    try {
      return parse();
    } catch (error) {
      if (error instanceof UsageError && !(error instanceof PlacedError)) this.refuse(error.message);
      throw error;
    }
  }

  /** Parses the key's value if it is set. */
  optional<Source, T>(key: string, source: Source | undefined, parse: (source: Source) => T): T | undefined {
    return source === undefined ? undefined : this.at(key).check(() => parse(source));
  }
}
