import { fileURLToPath } from "node:url";
import { parse } from "yaml";
import { kgc } from "./kgc.ts";

const pathOf = (name: string): string => fileURLToPath(new URL(`../fixtures/${name}`, import.meta.url));

export const CASES = pathOf("rule-test/cases.yaml");
export const CASES_CONFIG = pathOf("rule-test/kgc.yaml");

/** Each is named for its preset, or for its advisory rule. */
export const PRESET_FIXTURES = [
  "argo-cd.applications",
  "eno",
  "external-secrets",
  "flux.kustomizations",
  "helm.releases",
  "hnc",
  "kubernetes",
  "reflector",
  "sveltos",
].map((name) => ({ name, file: pathOf(`presets/${name}.yaml`) }));

/** An advisory rule can't be enforced, so a copy that can takes its place, as the manual says. */
export async function configFor(name: string): Promise<object> {
  const config = { only: name, allowKinds: "pvc" };
  if (!name.includes(".")) return config;
  const rule = parse((await kgc(`rules show ${name}`)).stdout);
  return { ...config, rules: [{ ...rule, action: "report", nextStep: undefined }] };
}
