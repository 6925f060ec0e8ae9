/** Keys that take a list also take its only element. */
export function listOf<T>(source: T | T[] | undefined): T[] {
  return source === undefined ? [] : Array.isArray(source) ? source : [source];
}
