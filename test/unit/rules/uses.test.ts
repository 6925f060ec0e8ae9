import { expect, test } from "vitest";
import { UsageError } from "../../../src/model/errors.ts";
import { parseConfig } from "../../../src/rules/config/load.ts";

const parse = (lines: string[]) =>
  parseConfig(`version: 1\nuses:\n  - ${lines.join("\n    ")}\n`, "kgc.yaml");

function refusalOf(lines: string[]): string {
  try {
    parse(lines);
  } catch (error) {
    expect(error).toBeInstanceOf(UsageError);
    return (error as Error).message;
  }
  return "it was accepted";
}

const [BY, KIND, NAMES] = ["by: Pipeline", "kind: Secret", "names: { field: spec.secret }"];
const [POD_SPEC, EACH] = ["podSpec: spec.runner", "each: { field: spec.refs }"];
const NO_KIND = "is not a kind. Write it like secrets or Deployment.apps.";
const NO_PATH = "this is taken as the name itself. For a path, write";
const NO_ITEM = "CEL can't see `item` here, only object.";

const ROWS: [string[], string][] = [
  [["by: apps/v1", KIND, NAMES], `3:5: uses[0].by: "apps/v1" ${NO_KIND}`],
  [[BY, "kind: v1/Secret", NAMES], `4:5: uses[0].kind: "v1/Secret" ${NO_KIND}`],
  [
    ["by: [PodSpec, Pipeline]", KIND, NAMES],
    "3:5: uses[0].by: PodSpec can't stand beside another kind, each or podSpec.",
  ],
  [
    ["by: PodSpec", KIND, EACH, "names: { cel: item }"],
    "3:5: uses[0].by: PodSpec can't stand beside another kind, each or podSpec.",
  ],
  [["by: PodSpec", POD_SPEC], "3:5: uses[0].by: PodSpec can't stand beside another kind, each or podSpec."],
  [[BY, POD_SPEC, KIND], "5:5: uses[0].kind: it can't stand beside podSpec."],
  [[BY, POD_SPEC, NAMES], "5:5: uses[0].names: it can't stand beside podSpec."],
  [[BY, POD_SPEC, EACH], "5:5: uses[0].each: it can't stand beside podSpec."],
  [[BY, POD_SPEC, "namespace: shop"], "5:5: uses[0].namespace: it can't stand beside podSpec."],
  [[BY, POD_SPEC, "numbered: false"], "5:5: uses[0].numbered: it can't stand beside podSpec."],
  [[BY, "podSpec: spec..runner"], '4:5: uses[0].podSpec: "spec..runner" is not a field path.'],
  [[BY], "3:5: uses[0]: a use needs kind and names, or podSpec."],
  [[BY, KIND], "3:5: uses[0]: a use needs kind and names, or podSpec."],
  [[BY, NAMES], "3:5: uses[0]: a use needs kind and names, or podSpec."],
  [[KIND, NAMES], "3:5: uses[0].by: this key is required."],
  [[BY, KIND, NAMES, "namespace: Shop"], '6:5: uses[0].namespace: "Shop" is not a namespace\'s name.'],
  [
    [BY, KIND, NAMES, "namespace: spec.namespace"],
    '6:5: uses[0].namespace: "spec.namespace" is not a namespace\'s name.',
  ],
  [[BY, KIND, "names: spec.secret"], `5:5: uses[0].names: ${NO_PATH} { field: "spec.secret" }.`],
  [[BY, KIND, "names: .metadata.name"], `5:5: uses[0].names: ${NO_PATH} { field: ".metadata.name" }.`],
  [
    [BY, KIND, "names: [token, status.secret]"],
    `5:20: uses[0].names[1]: ${NO_PATH} { field: "status.secret" }.`,
  ],
  [[BY, KIND, "names: data.secret"], `5:5: uses[0].names: ${NO_PATH} { field: "data.secret" }.`],
  [[BY, KIND, "names: secrets[*].name"], `5:5: uses[0].names: ${NO_PATH} { field: "secrets[*].name" }.`],
  [[BY, KIND, "names: roleRef.name"], `5:5: uses[0].names: ${NO_PATH} { field: "roleRef.name" }.`],
  [[BY, KIND, "each: spec.secrets", "names: { cel: item }"], "5:5: uses[0].each: it needs a list."],
  [[BY, KIND, "names: []"], "5:5: uses[0].names: expected at least one value"],
  [[BY, KIND, "name: token"], '5:5: uses[0].name: unknown key "name". Did you mean "names"?'],
  [
    [BY, KIND, EACH, NAMES],
    "6:5: uses[0].names: beside each it reads the element, as in { cel: item.name }.",
  ],
  [
    [BY, KIND, EACH, "names: [{ cel: item.name }, token]"],
    "6:5: uses[0].names: beside each it reads the element, as in { cel: item.name }.",
  ],
  [[BY, KIND, "names: { cel: item.name }"], `5:5: uses[0].names: ${NO_ITEM}`],
  [[BY, KIND, NAMES, "where: item.enabled"], `6:5: uses[0].where: ${NO_ITEM}`],
  [[BY, KIND, NAMES, "namespace: { cel: item.namespace }"], `6:5: uses[0].namespace: ${NO_ITEM}`],
  [[BY, KIND, "each: { cel: item.refs }", "names: { cel: item.name }"], `5:5: uses[0].each: ${NO_ITEM}`],
  [[BY, KIND, NAMES, "numbered: 3"], "6:5: uses[0].numbered: expected boolean, received number."],
];

test.each(ROWS)("a use with %j is refused, with its place", (lines, message) => {
  expect(refusalOf(lines)).toContain(`kgc.yaml:${message}`);
});

test.each([
  [[BY, KIND, "names: token"]],
  [[BY, KIND, "names: [specs.example.com, my-data.v1]", "namespace: shop"]],
  [["by: PodSpec", KIND, "names: { cel: item.hostname }", "where: has(item.hostname)"]],
  [[BY, KIND, EACH, "names: { cel: item.name }", "namespace: { cel: item.namespace }"]],
  [[BY, POD_SPEC, "where: has(object.status)"]],
])("a use with %j is accepted", (lines) => {
  expect(parse(lines).uses).toHaveLength(1);
});

test("a list of users gives a use for each", () => {
  expect(parse(["by: [Pipeline, Task]", KIND, NAMES]).uses).toMatchObject([
    { by: "Pipeline", kind: "Secret", numbered: false },
    { by: "Task", kind: "Secret", numbered: false },
  ]);
});
