import type { Random } from "./random.ts";

/** Each name that is ever mangled begins with one of these, and so do its labels. No other name does. */
const FAMILIES = [
  "shop",
  "blog",
  "wiki",
  "mail",
  "docs",
  "chat",
  "auth",
  "feed",
  "jobs",
  "maps",
  "news",
  "cart",
];

export function familyOf(name: string): string | undefined {
  const start = name.slice(0, 4).toLowerCase();
  return FAMILIES.includes(start) ? start : undefined;
}

/** An owner's name, and the label that a controller makes of it. */
export interface Mangled {
  readonly name: string;
  readonly label: string;
}

type Mangling = (family: string, random: Random) => Mangled;

const LABEL_LENGTH = 63;
const SHORTEST_CUT = 32;
const WORDS = "-payments-reconciler-europe-west4-production-canary-blue-primary-replica-set-with-backups";

const longName = (family: string, random: Random): string =>
  `${(family + WORDS).slice(0, LABEL_LENGTH + random.below(25))}x`;

/** A label ends in a letter or a digit, so a cut that falls on a dash keeps one character fewer. */
function cut(text: string, most: number, random: Random): string {
  const length = SHORTEST_CUT + random.below(most - SHORTEST_CUT + 1);
  const label = text.slice(0, length).replace(/[-.]$/, "");
  return label.length < SHORTEST_CUT ? text.slice(0, length + 1) : label;
}

function hashed(text: string, random: Random): string {
  const digits = Array.from({ length: random.pick([5, 8, 10, 16]) }, () => random.below(16).toString(16));
  const suffix = random.pick(["-", "-", ""]) + digits.join("");
  return cut(text, LABEL_LENGTH - suffix.length, random) + suffix;
}

const from = (name: string, mangle: (name: string) => string): Mangled => ({ name, label: mangle(name) });

/** Of names that fit a label. */
export const RESPELLINGS = {
  "lower-case": (family) => from(`${family}API`, (name) => name.toLowerCase()),
  "upper-case": (family) => from(`${family}-api`, (name) => name.toUpperCase()),
  dots: (family, random) =>
    from(`${family}.example.com`, (name) => name.replaceAll(".", random.pick(["-", "_"]))),
  slashes: (family, random) =>
    from(`${family}/login`, (name) => name.replace("/", random.pick(["-", "_", "."]))),
  underscores: (family) => from(`${family}_data_lake`, (name) => name.replaceAll("_", "-")),
  "cut-at-dot": (family, random) =>
    from(`${family}.example.com`, (name) => name.split(".", 1 + random.below(2)).join(".")),
  "case-and-dots": (family) =>
    from(`${family}.Example.com`, (name) => name.toLowerCase().replaceAll(".", "-")),
} satisfies Record<string, Mangling>;

/** Of names that are longer than a label. */
export const CUTS = {
  full: (family, random) =>
    from(longName(family, random), (name) => name.slice(0, LABEL_LENGTH).replace(/-$/, "")),
  cut: (family, random) => from(longName(family, random), (name) => cut(name, LABEL_LENGTH, random)),
  hashed: (family, random) => from(longName(family, random), (name) => hashed(name, random)),
  "dots-and-hashed": (family, random) =>
    from(longName(`${family}.example.com`, random), (name) => hashed(name.replaceAll(".", "-"), random)),
} satisfies Record<string, Mangling>;

/** One name of each form, no two of one family. */
export function mangle(forms: Record<string, Mangling>, random: Random): (Mangled & { form: string })[] {
  const first = random.below(FAMILIES.length);
  return Object.entries(forms).map(([form, make], index) => ({
    form,
    ...make(FAMILIES[(first + index) % FAMILIES.length] ?? "", random),
  }));
}
