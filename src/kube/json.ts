import { isRecord } from "../model/object.ts";

/** The fields of an API type, as a reply may hold them: each still has to be checked. */
export type Unchecked<T> = { readonly [Field in keyof T]?: unknown };

/** A JSON object, or undefined. The parser's error is dropped, since it quotes its input. */
export function parseJson(bytes: Buffer | string): Record<string, unknown> | undefined {
  try {
    const value: unknown = JSON.parse(bytes.toString());
    return isRecord(value) ? value : undefined;
  } catch {
    return undefined;
  }
}
