import type { Report } from "../model/report.ts";
import { groupBy } from "./grouping.ts";
import { someOf } from "./wording.ts";

const NAMED = 4;

export const RULES_OFF = "Not looked for";

/** The rules that were off, a whole preset by its name. Undefined if all were on. */
export function rulesOffText({ rules }: Report): string | undefined {
  const presets = [...groupBy(rules, ({ id }) => id.split(".", 1).join(""))];
  const whole = presets.filter(([, members]) => members.every(({ on }) => !on)).map(([name]) => name);
  const single = presets.flatMap(([name, members]) =>
    whole.includes(name) ? [] : members.filter(({ on }) => !on).map(({ id }) => id),
  );
  const names = [...whole, ...single];
  return names.length === 0 ? undefined : `${someOf(names, NAMED)} (-o json says why)`;
}
