import { compileRule } from "../compile.ts";
import { readShipped } from "../config/shipped.ts";
import type { Rule } from "../rule.ts";
import applyset from "./applyset.yaml";
import argoCd from "./argo-cd.yaml";
import certManager from "./cert-manager.yaml";
import eno from "./eno.yaml";
import externalSecrets from "./external-secrets.yaml";
import flux from "./flux.yaml";
import helm from "./helm.yaml";
import hnc from "./hnc.yaml";
import kubernetesLeftovers from "./kubernetes-leftovers.yaml";
import kubernetesStorage from "./kubernetes-storage.yaml";
import kubernetesTargets from "./kubernetes-targets.yaml";
import kustomize from "./kustomize.yaml";
import olm from "./olm.yaml";
import operatorSdk from "./operator-sdk.yaml";
import rancher from "./rancher.yaml";
import rbac from "./rbac.yaml";
import reflector from "./reflector.yaml";
import substrate from "./substrate.yaml";
import sveltos from "./sveltos.yaml";

const PRESETS: Readonly<Record<string, string>> = {
  applyset,
  "argo-cd": argoCd,
  "cert-manager": certManager,
  eno,
  "external-secrets": externalSecrets,
  flux,
  helm,
  hnc,
  "kubernetes-storage": kubernetesStorage,
  "kubernetes-targets": kubernetesTargets,
  "kubernetes-leftovers": kubernetesLeftovers,
  kustomize,
  olm,
  "operator-sdk": operatorSdk,
  rancher,
  rbac,
  reflector,
  substrate,
  sveltos,
};

/** The shipped rules, with ids `PRESET.RULE`. */
export function presetRules(): Rule[] {
  return Object.entries(PRESETS).flatMap(([name, text]) => {
    const { source, root } = readShipped(text, `${name}.yaml`);
    return (source.rules ?? []).map((rule, index) => compileRule(rule, root.at("rules", index), "preset"));
  });
}
