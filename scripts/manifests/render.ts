import { execa } from "execa";
import { fileURLToPath } from "node:url";
import { format, resolveConfig } from "prettier";
import { parseAllDocuments, stringify } from "yaml";
import { tool } from "../cluster/programs.ts";

const inManifests = (path: string): string =>
  fileURLToPath(new URL(`../../manifests/${path}`, import.meta.url));

export const CHART = inManifests("chart");

/** Each generated file, and the chart's values for it. */
export const PLAIN_MANIFESTS = {
  [inManifests("generated/dry-run.yaml")]: "armed=false",
  [inManifests("generated/armed-with-backups.yaml")]: "armed=true,backup.volume=new",
  [inManifests("generated/armed-without-backups.yaml")]: "armed=true,backup.volume=none",
};

export async function helmTemplate(args: readonly string[], release = "kgc"): Promise<string> {
  return (await execa(await tool("helm"), ["template", release, CHART, "--namespace=kgc", ...args])).stdout;
}

/** Helm manages none of the plain manifests' objects, so they don't say so. */
function withoutHelmLabels(key: unknown, value: unknown): unknown {
  return key === "app.kubernetes.io/managed-by" || key === "helm.sh/chart" ? undefined : value;
}

/** Written anew from the data, so that the text doesn't depend on Helm's version. */
export async function renderPlain(path: string, values: string): Promise<string> {
  const documents = parseAllDocuments(await helmTemplate(["--set", values]))
    .map((document) => document.toJS())
    .filter(Boolean)
    .map((object) => stringify(object, withoutHelmLabels, { version: "1.1" }));
  const text = `# Generated from the chart with ${values}, by "npm run manifests".\n${documents.join("---\n")}`;
  return format(text, { ...(await resolveConfig(path)), filepath: path });
}
