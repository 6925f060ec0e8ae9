import { Malformed, type Wire } from "./wire.ts";

const DAY = 86_400;
const TWO_DIGITS = Array.from({ length: 60 }, (_, number) => String(number).padStart(2, "0"));

/** `toISOString` for each object would be a third of the decoding. */
const dayTexts = new Map<number, string>();
/** Siblings are listed together, and were mostly made in the same second. */
let last = { seconds: NaN, text: "" };

/** In whole seconds, as in JSON. Undefined for Go's zero time, which is an empty message. */
export function readTime(wire: Wire): string | undefined {
  let seconds: number | undefined;
  for (let field = wire.nextField(); field !== 0; field = wire.nextField()) {
    if (field === 1) seconds = wire.integer();
    else wire.skip();
  }
  if (seconds === undefined) return undefined;
  if (seconds !== last.seconds) last = { seconds, text: timeText(seconds) };
  return last.text;
}

function timeText(seconds: number): string {
  const day = Math.floor(seconds / DAY);
  const rest = seconds - day * DAY;
  return `${dayText(day)}T${twoDigits(rest / 3600)}:${twoDigits((rest / 60) % 60)}:${twoDigits(rest % 60)}Z`;
}

function dayText(day: number): string {
  let text = dayTexts.get(day);
  if (text === undefined) {
    const date = new Date(day * DAY * 1000);
    if (Number.isNaN(date.getTime())) throw new Malformed();
    dayTexts.set(day, (text = date.toISOString().slice(0, -"T00:00:00.000Z".length)));
  }
  return text;
}

function twoDigits(value: number): string {
  return TWO_DIGITS[Math.floor(value)] ?? "";
}
