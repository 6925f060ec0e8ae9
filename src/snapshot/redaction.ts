/** What a support bundle's redactors put in place of an address, a password or a word of the user's choice. */
export const MASK = "***HIDDEN***";

export function isRedacted(text: string | undefined): boolean {
  return text?.includes(MASK) === true;
}
