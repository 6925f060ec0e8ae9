import { medianOf, type Run } from "./measure.ts";
import type { Pair } from "./released.ts";

export interface Figure {
  readonly what: string;
  readonly value: string;
  /** The same figure of the released build. */
  readonly released?: string;
  readonly target?: { readonly text: string; readonly isMet: boolean };
}

export interface Options {
  /** Where the fixtures and the released build are kept. */
  readonly home: string;
  readonly rounds: number;
}

export type Row = (options: Options) => AsyncIterable<Figure>;

export const amount = (value: number, unit = ""): string =>
  `${value.toLocaleString("en", { maximumFractionDigits: value < 100 ? 2 : 0 })} ${unit}`.trim();

export function atMost(what: string, value: number, limit: number, unit = ""): Figure {
  const target = { text: `at most ${amount(limit, unit)}`, isMet: value <= limit };
  return { what, value: amount(value, unit), target };
}

export function atLeast(what: string, value: number, limit: number, unit = ""): Figure {
  const target = { text: `at least ${amount(limit, unit)}`, isMet: value >= limit };
  return { what, value: amount(value, unit), target };
}

export function usage(what: string, runs: readonly Run[]): Figure {
  const [time, cpu] = [amount(medianOf(runs, "seconds"), "s"), amount(medianOf(runs, "cpuSeconds"), "s")];
  return { what, value: `${time}, ${cpu} CPU, ${Math.round(medianOf(runs, "peakMiB"))} MiB` };
}

export function ratio(runs: readonly Run[], base: readonly Run[]): number {
  return medianOf(runs, "seconds") / medianOf(base, "seconds");
}

/** This build's figure, with the released build's beside it. */
export function beside<T>({ released, kgc }: Pair<T>, figureOf: (each: T) => Figure): Figure {
  return { ...figureOf(kgc), released: figureOf(released).value };
}

export function line({ what, value, released, target }: Figure): string {
  const verdict = target === undefined ? "" : `${target.isMet ? "met" : "MISSED"}: ${target.text}`;
  const comparison = released === undefined ? "" : `released: ${released}`;
  return `  ${what.padEnd(56)} ${value.padEnd(30)} ${verdict.padEnd(26)} ${comparison}`.trimEnd();
}
