import { UsageError } from "../model/errors.ts";
import { isRecord } from "../model/object.ts";
import { RuleError } from "./rule-error.ts";
import type { Shape } from "./shape.ts";

const EVERY = Symbol("every element");
type Step = string | number | typeof EVERY;

export interface FieldPath {
  readonly text: string;
  readonly steps: readonly Step[];
}

const STEP = /\.((?:[^.[\]\s\\'"{}*]|\\\.)+)|\.?\[(?:(\d{1,9})|(\*?)|"([^"]+)"|'([^']+)')\]/y;
const MAX_LENGTH = 1024;

/** `spec.target.name`, `spec.refs[0].name`, `spec.refs[*].name` or `metadata.labels["example.com/app"]`. */
export function parseFieldPath(text: string): FieldPath {
  const dotted = text.startsWith(".") ? text : `.${text}`;
  const steps: Step[] = [];
  STEP.lastIndex = 0;
  while (STEP.lastIndex < dotted.length) {
    const match = text.length <= MAX_LENGTH ? STEP.exec(dotted) : null;
    if (match === null) {
      const forms = `spec.target.name, spec.refs[*].name or metadata.labels["example.com/app"]`;
      throw new UsageError(
        `${JSON.stringify(text.slice(0, 200))} is not a field path. Write it like ${forms}.`,
      );
    }
    const [, name, index, , doubleQuoted, singleQuoted] = match;
    const key = name?.replaceAll("\\.", ".") ?? doubleQuoted ?? singleQuoted;
    steps.push(key ?? (index === undefined ? EVERY : Number(index)));
  }
  return { text, steps };
}

export function markRead({ steps }: FieldPath, root: Shape): void {
  let shape = root;
  for (const step of steps) shape = typeof step === "string" ? shape.field(step) : shape.element();
  shape.whole = true;
}

/**
 * Undefined where the field is unset. A path with `[*]` gives one flat list.
 * `keepsGaps`: an element that lacks the rest of the path is a null there, and is not left out.
 */
export function readField(path: FieldPath, root: unknown, keepsGaps = false): unknown {
  const firstList = path.steps.indexOf(EVERY);
  let values = [root];
  for (const [index, step] of path.steps.entries()) {
    values = values.flatMap((value) => (value == null ? [null] : descend(value, step, path)));
    if (!keepsGaps || firstList < 0 || index < firstList) values = values.filter((value) => value != null);
  }
  return firstList < 0 ? values[0] : values.flat();
}

/** A path that doesn't fit the object is a mistake in the rule, and must not pass for "unset". */
function descend(value: unknown, step: Step, path: FieldPath): unknown[] {
  if (typeof step === "string") {
    if (isRecord(value)) return Object.hasOwn(value, step) ? [value[step]] : [null];
    const found = Array.isArray(value) ? "a list: write [*] or [0] there" : "a plain value";
    throw new RuleError(`the field ${path.text} looks for "${step}" in ${found}`);
  }
  if (!Array.isArray(value)) throw new RuleError(`the field ${path.text} indexes something that is no list`);
  return step === EVERY ? value : [value[step]];
}
