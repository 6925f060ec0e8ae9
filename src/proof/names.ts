/** What a link says of an owner's name or namespace. */
export type Name = { readonly is: "any" } | { readonly is: "exact"; readonly text: string } | MangledName;

/** A name that came through a label, so a controller may have changed it to fit there. */
export interface MangledName {
  readonly is: "mangled";
  readonly text: string;
  /** The label values that the name was computed from. */
  readonly labels: readonly string[];
  /** One of them has no room left, so it was most likely cut. */
  readonly isFull: boolean;
}

export const ANY: Name = { is: "any" };

/** Controllers cut to 32 characters or more, and then trim a dash. */
export const SHORTEST_CUT = 31;
/** What a 40-character hash leaves of a full label, with room for two dashes. */
const SHORTEST_CUT_IF_FULL = 20;
const SHORTEST_HASH = 3;
/** A shorter end of a label may turn up in a computed name by chance. */
const SHORTEST_TAIL = 3;

export function exactly(text: string | undefined): Name {
  return text === undefined ? ANY : { is: "exact", text };
}

export function textOf(name: Name): string | undefined {
  return name.is === "any" ? undefined : name.text;
}

/** A label holds 63 characters, and Helm's helpers then trim a dash. */
export function fillsLabel(text: string): boolean {
  return text.length === 62 || text.length === 63;
}

/** Whether a link's name means the object of this name. */
export function means(name: Name, live: string): "yes" | "maybe" | "no" {
  if (name.is === "any" || name.text === live) return "yes";
  if (name.is === "exact") return "no";
  const parts = labelParts(name);
  return parts === undefined || parts.some((part) => fitsAround(part, live)) ? "maybe" : "no";
}

/** Whether two links' names may mean one object. */
export function mayBeSame(a: Name, b: Name): boolean {
  if (a.is === "any" || b.is === "any") return true;
  if (a.is === "mangled" && b.is === "mangled" && lettersOf(a.text) === lettersOf(b.text)) return true;
  return means(a, b.text) !== "no" || means(b, a.text) !== "no";
}

/** The piece of a name that a controller may have changed, and the text that the rule put around it. */
export interface LabelPart {
  readonly before: string;
  readonly piece: string;
  readonly after: string;
  /** The fewest characters of the owner's name that a cut would have left in the piece. */
  readonly shortestCut: number;
  /** Its label has no room left, so a cut is likely, at either end, and whatever follows it may be a hash. */
  readonly isFull: boolean;
}

/** Undefined where a full label went into the name in a way that can't be traced: it may then mean any name. */
export function labelParts({ text, labels }: MangledName): LabelPart[] | undefined {
  const name = dashed(text);
  const cutOf = (label: string, dropped: number): Pick<LabelPart, "shortestCut" | "isFull"> => {
    const isFull = fillsLabel(label);
    return { isFull, shortestCut: Math.max(1, (isFull ? SHORTEST_CUT_IF_FULL : SHORTEST_CUT) - dropped) };
  };
  const parts: LabelPart[] = [{ before: "", piece: name, after: "", ...cutOf(name, 0) }];
  const trace = (piece: string, cut: ReturnType<typeof cutOf>): void => {
    for (let at = name.indexOf(piece); at >= 0; at = name.indexOf(piece, at + 1))
      parts.push({ before: name.slice(0, at), piece, after: name.slice(at + piece.length), ...cut });
  };
  for (const label of labels.map(dashed).filter((each) => each !== name)) {
    // A cut takes a label's end, so that is the piece to find: `team_che` in `che-env`, for `checkout-env`.
    const piece = endIn(name, label);
    if (piece !== undefined)
      trace(piece, cutOf(label, label.length >= SHORTEST_CUT ? label.length - piece.length : 0));
    else if (fillsLabel(label) && !label.includes(name)) return undefined;
    if (piece === label) continue;
    // A rule may split a label, and take a part that was cut before they were joined: `shop` of `shop_prod`.
    for (const { index } of label.matchAll(/(?<=[^-])-/g)) {
      const earlier = endIn(name, label.slice(0, index));
      if (earlier !== undefined) trace(earlier, cutOf(label, 0));
    }
  }
  return parts;
}

/** The longest end of a label that a name holds, unless that may be chance. */
function endIn(name: string, label: string): string | undefined {
  let piece = label;
  while (!name.includes(piece)) piece = piece.slice(1);
  return piece.length >= Math.max(1, Math.min(SHORTEST_TAIL, label.length, name.length)) ? piece : undefined;
}

/** `shop.example.com` gives `shop`, `shop.example` and itself. */
export function cutsAtDots(name: string): string[] {
  return name.split(".").map((_, index, parts) => parts.slice(0, index + 1).join("."));
}

function fitsAround(part: LabelPart, live: string): boolean {
  const { before, piece, after } = part;
  if (!dashed(live).startsWith(before) || !dashed(live).endsWith(after)) return false;
  const name = live.slice(before.length, live.length - after.length);
  const labels = [piece, ...[piece, collapsed(piece)].map(trimmed)];
  return (
    (part.isFull && piece.length >= SHORTEST_CUT && dashed(name).endsWith(piece)) ||
    cutsAtDots(name).some((cut) => spellingsOf(cut).some((spelling) => labels.includes(spelling))) ||
    spellingsOf(name).some((spelling) => labels.some((label) => isCutOf(label, spelling, part)))
  );
}

/** Whether a label is the start of a name, with or without a hash after it. */
function isCutOf(label: string, name: string, { shortestCut, isFull }: LabelPart): boolean {
  let shared = 0;
  while (shared < label.length && label[shared] === name[shared]) shared++;
  if (shared < shortestCut) return false;
  if (shared === label.length) return true;
  // `…-pr-1041` and `…-pr-1042` are two of a series.
  const isOfSeries = withoutDigits(name) === withoutDigits(label);
  if (isOfSeries && name.length <= label.length) return false;
  // A full label may have room for only the start of what follows the name.
  const hasRest = label.length - shared >= SHORTEST_HASH || (isFull && shared === name.length);
  if (!isOfSeries && hasRest && (isFull || shared >= SHORTEST_CUT)) return true;
  // A hash may by chance start as the name goes on, so it may begin before they part.
  const dash = label.lastIndexOf("-");
  if (dash > shared) return false;
  if (dash >= shortestCut) return label.length - dash > SHORTEST_HASH;
  return shared >= SHORTEST_CUT && name.length > label.length && label.length - SHORTEST_CUT >= SHORTEST_HASH;
}

/** A name's separators as one dash or two, left out, and as one dash for each run. */
function spellingsOf(name: string): string[] {
  const replaced = ["-", "--", ""].map((separator) => dashed(name.replace(/[^A-Za-z0-9-]/g, separator)));
  return [...replaced, collapsed(dashed(name))].map(trimmed);
}

/** Equal for all the spellings of a name that is not cut. */
export function lettersOf(text: string): string {
  return text.replace(/[^A-Za-z0-9]/g, "").toLowerCase();
}

function dashed(text: string): string {
  return text.replace(/[^A-Za-z0-9]/g, "-").toLowerCase();
}

function collapsed(text: string): string {
  return text.replace(/-+/g, "-");
}

function trimmed(text: string): string {
  return text.replace(/^-+|-+$/g, "");
}

function withoutDigits(text: string): string {
  return text.replace(/\d+/g, "0");
}
