const QUANTITY = /^\+?(?=\.?\d)(\d*)(?:\.(\d*))?(?:([KMGTPE])i|[eE]([+-]?\d{1,2})|([numkMGTPE]))?$/;
const BINARY = "KMGTPE";
const DECIMAL = "num kMGTPE";
/** Kubernetes caps a quantity at this. */
const LARGEST = 2n ** 63n - 1n;

/** Bytes, rounded up as Kubernetes does, from `1.5Gi`, `500M`, `1e9` or `100m`. Undefined for anything else. */
export function parseBytes(quantity: unknown): number | undefined {
  // A dump may hold a bare number.
  const text = typeof quantity === "number" ? String(quantity) : quantity;
  const match = typeof text === "string" && text.length <= 64 ? QUANTITY.exec(text.trim()) : null;
  if (match === null) return undefined;
  const [, whole = "", fraction = "", binary, exponent = "0", decimal] = match;
  const power = (decimal ? 3 * (DECIMAL.indexOf(decimal) - 3) : Number(exponent)) - fraction.length;
  const digits = BigInt(whole + fraction) * 1024n ** BigInt(binary ? BINARY.indexOf(binary) + 1 : 0);
  const scale = 10n ** BigInt(Math.abs(power));
  const bytes = power < 0 ? (digits + scale - 1n) / scale : digits * scale;
  return Number(bytes < LARGEST ? bytes : LARGEST);
}
