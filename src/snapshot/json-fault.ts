const BLANK = /\s+|\/\/.*|\/\*[^]*?\*\/|#.*|^---$/my;
const BARE = /[{}[\]:,]|(?:true|false|null|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]?\d+)?)\b/y;
const IN_STRING = /["\n]|\\(?:["\\/bfnrt]|u[\da-fA-F]{4})?/g;

type Expected = "document" | "value" | "key" | ":" | ",";

/**
 * The offset of the first thing in a row of JSON values that is no JSON. JSON.parse doesn't always give one,
 * and its message quotes the text. Undefined if there is none, though the text may end early.
 */
export function jsonFault(text: string): number | undefined {
  const closers: string[] = [];
  let expected: Expected = "document";
  let previous = "";
  for (let at = 0; at < text.length;) {
    const blank = endOf(BLANK, text, at);
    if (blank !== undefined) {
      at = blank;
      continue;
    }
    const token = text.charAt(at);
    const end = token === '"' ? endOfString(text, at) : endOf(BARE, text, at);
    if (end === undefined) return at;
    const mayClose: boolean = expected === "," || previous === "{" || previous === "[";
    if ((token === "{" || token === "[") && (expected === "document" || expected === "value")) {
      closers.push(token === "{" ? "}" : "]");
      expected = token === "{" ? "key" : "value";
    } else if (token === closers.at(-1) && mayClose) {
      closers.pop();
      expected = closers.length === 0 ? "document" : ",";
    } else if (token === expected) {
      expected = token === "," && closers.at(-1) === "}" ? "key" : "value";
    } else if (token === '"' && expected === "key") {
      expected = ":";
    } else if (expected === "value" && !"}]:,".includes(token)) {
      expected = ",";
    } else {
      return at;
    }
    previous = token;
    at = end;
  }
  return undefined;
}

function endOf(pattern: RegExp, text: string, at: number): number | undefined {
  pattern.lastIndex = at;
  return pattern.test(text) ? pattern.lastIndex : undefined;
}

function endOfString(text: string, quote: number): number | undefined {
  IN_STRING.lastIndex = quote + 1;
  for (;;) {
    const found = IN_STRING.exec(text)?.[0];
    if (found === '"') return IN_STRING.lastIndex;
    if (found === undefined || found.length === 1) return undefined;
  }
}
