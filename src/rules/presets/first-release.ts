import type { Rule } from "../rule.ts";

const FIRST_RELEASE: ReadonlySet<string> = new Set([
  "argo-cd.applications",
  "cert-manager.secrets",
  "eno.slices",
  "external-secrets.owned",
  "external-secrets.unowned",
  "flux.helm-releases",
  "flux.kustomizations",
  "helm.releases",
  "hnc.copies",
  "olm.owners",
  "rbac.bindings",
  "reflector.mirrors",
  "substrate.golden-actors",
  "sveltos.config",
  "sveltos.profiles",
  "sveltos.reports",
]);

/** A preset's rule that an upgrade switched on. It makes no gap, and its doubts fail no pipeline that doesn't name it. */
export function isLaterPreset(rule: Rule | undefined): boolean {
  return rule?.origin === "preset" && !FIRST_RELEASE.has(rule.id);
}

const HAD_A_KEEP_IF: ReadonlySet<string> = new Set([
  "hnc.copies",
  "reflector.mirrors",
  "sveltos.config",
  "sveltos.profiles",
]);

/** A preset's `keepIf` that came by an upgrade limits its own rule, and holds no cascade that went before. */
export function keepsCascades({ id, origin, keepIf }: Rule): boolean {
  return keepIf !== undefined && (origin === "config" || HAD_A_KEEP_IF.has(id));
}
