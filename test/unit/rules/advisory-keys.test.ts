import { expect, test } from "vitest";
import { OWNER, ruleOf } from "./fixtures.ts";

const CLAIM = { kind: "Pod", names: { field: "spec.secret" } };
const NARROWED = { dependents: { kinds: ["Secret"], selector: "app" }, owner: undefined };
const GENERATIONS = { owner: undefined, generations: { length: 5, alphabet: "abc" } };

test.each([
  ["released", { finds: "released", owner: { ...OWNER, releasedIf: "true" } }],
  ["labelsAt", { owner: { kind: "Pod", labels: { field: "spec.selector" }, labelsAt: "spec.labels" } }],
  ["anyKind", { owner: { kind: "Pod", labels: { app: { label: "app" } }, anyKind: true } }],
  ["generations", GENERATIONS],
])("%s is refused in a rule that could delete", (key, keys) => {
  expect(() => ruleOf({ ...keys, action: "advisory" })).not.toThrow();
  for (const action of ["report", "delete", undefined])
    expect(() => ruleOf({ ...keys, action })).toThrow(new RegExp(`${key}.* is only for an advisory rule`));
});

test.each([
  [{ finds: "released" }, "released needs a releasedIf for each owner"],
  [{ owner: { ...OWNER, labelsAt: "spec.labels" } }, "labelsAt: it needs labels"],
  [{ ...GENERATIONS, owner: OWNER }, "generations: it can't stand beside owner"],
  [{ claimedBy: [CLAIM] }, "it needs a dependents.selector, hasAnnotation or where"],
  [{ ...NARROWED, claimedBy: [] }, "claimedBy"],
  [
    { ...NARROWED, claimedBy: [CLAIM, { ...CLAIM, names: { cel: "item" } }] },
    "claimedBy[1].names: CEL can't see `item`",
  ],
  [{ allowNamespaces: "kube-sytem" }, '"kube-sytem" is not protected'],
  [{ grace: "soon" }, "grace: "],
  [{ dependents: { kinds: ["Secret"], where: "now > timestamp(0)" } }, "CEL can't see `now`"],
])("%j is refused with its cause", (keys, cause) => {
  expect(() => ruleOf({ ...keys, action: "advisory" })).toThrow(cause);
});
