import { stringify } from "yaml";
import { kgc, tempFile } from "../../support/index.ts";

export const LABEL = "preview.example.com/environment";
export const OWNER = {
  kind: "Environment.preview.example.com",
  name: { label: LABEL },
  namespace: "previews",
};
export const RULE = { id: "previews", dependents: { kinds: ["Secret"], selector: LABEL }, owner: OWNER };

interface Metadata {
  readonly annotations?: object;
  readonly [field: string]: unknown;
}

/** `type` is `v1 Secret`. */
export function object(
  type: string,
  name: string,
  expect?: string,
  metadata: Metadata = {},
  fields: object = {},
) {
  const [apiVersion, kind] = type.split(" ");
  const annotations = { "kgc/expect": expect, ...metadata.annotations };
  return { apiVersion, kind, metadata: { name, ...metadata, annotations }, ...fields };
}

export const environment = (name: string, metadata: Metadata = {}) =>
  object("preview.example.com/v1 Environment", name, undefined, { namespace: "previews", ...metadata });

/** A Secret of the Environment `owner`. */
export const secretOf = (owner: string, expect?: string, metadata: Metadata = {}, fields: object = {}) =>
  object(
    "v1 Secret",
    `${owner}-db`,
    expect,
    { namespace: "shop", labels: { [LABEL]: owner }, ...metadata },
    fields,
  );

export const yamlOf = (objects: readonly unknown[]): string =>
  objects.map((each) => stringify(each)).join("---\n");

/** `output` has both streams. */
export async function rulesTest(
  objects: readonly unknown[] | string,
  config: object = { rules: [RULE] },
  flags = "",
) {
  const file = tempFile("cases.yaml", typeof objects === "string" ? objects : yamlOf(objects));
  const { exitCode, stdout, stderr } = await kgc(`rules test ${file} ${flags}`, { config });
  return { exitCode, output: stdout + stderr, file };
}
