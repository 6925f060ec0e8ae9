import type { Kind } from "../model/kind.ts";
import { compareText } from "../model/text.ts";
import { CLUSTER, type Grants, type Verb } from "./grants.ts";

const GROUP = "rbac.authorization.k8s.io";

export interface ServiceAccount {
  readonly namespace: string;
  readonly name: string;
}

interface PolicyRule {
  readonly apiGroups: readonly [string];
  readonly resources: string[];
  readonly verbs: readonly Verb[];
}

/** A role for each place, and with an account its binding. */
export function rolesOf(grants: Grants, name: string, account: ServiceAccount | undefined): object[] {
  return grants.byPlace().flatMap(([place, verbs]) => {
    const kind = place === CLUSTER ? "ClusterRole" : "Role";
    const metadata = place === CLUSTER ? { name } : { name, namespace: place };
    const role = { apiVersion: `${GROUP}/v1`, kind, metadata, rules: policyRules(verbs) };
    if (account === undefined) return role;
    const binding = {
      apiVersion: role.apiVersion,
      kind: `${kind}Binding`,
      metadata: { ...metadata },
      roleRef: { apiGroup: GROUP, kind, name },
      subjects: [{ kind: "ServiceAccount", ...account }],
    };
    return [role, binding];
  });
}

/** One role with no binding, for grants that all hold everywhere. */
export function clusterRoleOf(grants: Grants, metadata: object, more: readonly object[]): object {
  const rules = [...grants.byPlace().flatMap(([, verbs]) => policyRules(verbs)), ...more];
  return { apiVersion: `${GROUP}/v1`, kind: "ClusterRole", metadata, rules };
}

/** Never `*`: that would cover subresources, and `get` on pods/exec or nodes/proxy runs commands. */
function policyRules(needed: ReadonlyMap<Kind, readonly Verb[]>): PolicyRule[] {
  const rules = new Map<string, PolicyRule>();
  const sorted = [...needed].sort(
    ([a], [b]) => compareText(a.group, b.group) || compareText(a.plural, b.plural),
  );
  for (const [{ group, plural }, verbs] of sorted) {
    const key = [group, ...verbs].join(" ");
    const rule = rules.get(key) ?? { apiGroups: [group], resources: [], verbs };
    rule.resources.push(plural);
    rules.set(key, rule);
  }
  return [...rules.values()];
}
