import { InvalidArgumentError } from "commander";
import { fileURLToPath } from "node:url";

export const HOME = fileURLToPath(new URL("../../node_modules/.cache/kgc-bench", import.meta.url));

export function wholeNumber(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("It takes a whole number from 1.");
  return Number(text);
}
