import { readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { UsageError } from "../../model/errors.ts";
import { isRecord } from "../../model/object.ts";
import { printable } from "../../model/text.ts";

const SURELY_A_PATH = /^[./~].{0,250}$|^.{1,250}\.\w{1,5}$/;

/** One mapping in a kubeconfig. Its errors name the key and never the value, which may be a secret. */
export class Fields {
  readonly values: Readonly<Record<string, unknown>>;

  constructor(
    values: unknown,
    readonly file: string,
    private readonly place: string,
  ) {
    if (values != null && !isRecord(values)) throw this.error("expected keys and values");
    this.values = values ?? {};
  }

  error(problem: string): UsageError {
    return new UsageError(
      printable([`kubeconfig ${this.file}`, this.place, problem].filter(Boolean).join(": ")),
    );
  }

  /** Empty text counts as unset, as it does for kubectl. */
  text(key: string): string | undefined {
    const value = this.values[key];
    if (value == null || value === "") return undefined;
    if (typeof value !== "string") throw this.error(`"${key}" must be text. Put it in quotes.`);
    return value;
  }

  flag(key: string): boolean {
    const value = this.values[key] ?? false;
    if (typeof value !== "boolean") throw this.error(`"${key}" must be true or false, without quotes.`);
    return value;
  }

  list(key: string): readonly unknown[] {
    const value = this.values[key] ?? [];
    if (!Array.isArray(value)) throw this.error(`"${key}" must be a list.`);
    return value;
  }

  texts(key: string): readonly string[] {
    const values = this.list(key);
    if (values.every((value) => typeof value === "string")) return values;
    throw this.error(`each item of "${key}" must be text. Put it in quotes.`);
  }

  child(key: string, place = this.inside(key)): Fields {
    return new Fields(this.values[key], this.file, place);
  }

  children(key: string): Fields[] {
    return this.list(key).map((item, index) => new Fields(item, this.file, this.inside(`${key}[${index}]`)));
  }

  /** A path is relative to the file that holds it. */
  path(key: string): string | undefined {
    const path = this.text(key);
    return path === undefined ? undefined : resolve(dirname(this.file), path);
  }

  /** The PEM text in the file that `key` names, or under `key-data`, in base64. */
  pemData(key: string): string | undefined {
    const [path, data] = [this.path(key), this.text(`${key}-data`)];
    if (path !== undefined && data !== undefined)
      throw this.error(`set "${key}" or "${key}-data", not both.`);
    const pem = path === undefined ? data && Buffer.from(data, "base64").toString() : this.read(key, path);
    if (pem === undefined) return undefined;
    if (pem.includes("-----BEGIN ")) return base64(pem);
    throw this.error(
      path === undefined ? `"${key}-data" is not PEM in base64.` : `${path} is not a PEM file.`,
    );
  }

  read(key: string, path: string): string {
    try {
      return readFileSync(path, "utf8");
    } catch (error) {
      // A key or a token pasted in place of its path must not be printed.
      const shown = SURELY_A_PATH.test(this.text(key) ?? "") ? path : "that it names";
      throw this.error(`"${key}": cannot read the file ${shown} (${errorCode(error)}).`);
    }
  }

  private inside(key: string): string {
    return this.place === "" ? key : `${this.place}: ${key}`;
  }
}

export function base64(text: string): string {
  return Buffer.from(text).toString("base64");
}

export function errorCode(error: unknown): string {
  return isRecord(error) && typeof error.code === "string" ? error.code : "unknown error";
}
