import { describe, expect, test } from "vitest";
import { OWNER, ruleOf } from "./fixtures.ts";

const ownedBy = (labels: object) => ruleOf({ owner: { kind: "Pod", labels } });

describe.each(["field", "cel", "label", "annotation"])("labels with the lone key %s and a word", (key) => {
  const labels = { [key]: "physics" };

  test("are refused where they look like one value, with both ways to mend them", () => {
    expect(() => ownedBy(labels)).toThrow(
      `owner.labels: it maps each label's key to a value, so this would seek a label called "${key}". ` +
        `To read a label's value from the dependent, write { KEY: { ${key}: "physics" } }. ` +
        `For a label that is really called "${key}", write { ${key}: { cel: "'VALUE'" } }.`,
    );
  });

  test("are refused in a list of owners, and in a lookup", () => {
    const pods = { kind: "Pod", labels };
    expect(() => ruleOf({ owner: [OWNER, pods] })).toThrow("owner[1].labels: it maps");
    expect(() => ruleOf({ lookups: { pods } })).toThrow("lookups.pods.labels: it maps");
  });
});

test.each([{ field: "spec.selector" }, { cel: "object.spec.selector" }])(
  "%j gives a whole selector",
  (labels) => {
    const [owner] = ownedBy(labels).owners;
    expect(owner?.labels).toBeUndefined();
    expect(owner?.labelSelector?.evaluate({ object: { spec: { selector: { app: "web" } } } })).toEqual({
      app: "web",
    });
  },
);

describe.each(["field", "cel", "label", "annotation"])("labels with the key %s", (key) => {
  test("give that label when its value is CEL", () => {
    const [owner] = ownedBy({ [key]: { cel: "'physics'" } }).owners;
    expect(owner?.labels?.get(key)?.evaluate({})).toBe("physics");
  });

  test("are accepted beside another label, or with a prefix", () => {
    expect(() => ownedBy({ [key]: "physics", team: { label: "team" } })).not.toThrow();
    expect(() => ownedBy({ [`example.com/${key}`]: "physics" })).not.toThrow();
  });
});
