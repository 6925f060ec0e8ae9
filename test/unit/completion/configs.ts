/** A config with a rule for each of these ids and descriptions. */
export const configWith = (descriptions: Record<string, string>) => ({
  version: 1,
  rules: Object.entries(descriptions).map(([id, description]) => ({
    id,
    ...(description && { description }),
    dependents: { kinds: ["Secret"], selector: "tenant" },
    owner: { kind: "Namespace", name: { label: "tenant" } },
  })),
});
