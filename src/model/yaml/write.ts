import { stringify, type ScalarTag } from "yaml";
import { stringTag } from "yaml/util";

/** Printable ASCII that starts like a word, which no YAML version reads as a number, a date or a merge key. */
const WORDS = /^[A-Za-z][ -~]*$/;
/** The library leaves these raw, but kubectl refuses them or takes them for line breaks. */
const UNSAFE = /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g;

/** Block YAML with every scalar on one line, so that no content can pass for a comment. */
export function writeYaml(value: unknown, escaped = UNSAFE): string {
  // Escaping is part of the tag, since the library picks the form of a long key by its written length.
  const text: ScalarTag = {
    ...stringTag,
    stringify: (node, ...rest) =>
      (WORDS.test(String(node.value)) ? stringTag.stringify?.(node, ...rest) : undefined) ??
      inlineJson(node.value, escaped),
  };
  return stringify(value, {
    aliasDuplicateObjects: false,
    // kubectl and PyYAML read YAML 1.1, where a namespace called `no` is a boolean.
    compat: "yaml-1.1",
    customTags: (tags) => tags.map((tag) => (tag === stringTag ? text : tag)),
    doubleQuotedAsJSON: true,
    lineWidth: 0,
  });
}

/** JSON that is one line to every YAML parser. */
export function inlineJson(value: unknown, escaped = UNSAFE): string {
  return JSON.stringify(value).replace(escaped, (character) => {
    const code = (character.codePointAt(0) ?? 0).toString(16);
    return code.length <= 4 ? `\\u${code.padStart(4, "0")}` : `\\U${code.padStart(8, "0")}`;
  });
}
