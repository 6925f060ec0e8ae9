import { beforeAll, expect } from "vitest";
import type { Cluster } from "../../support/index.ts";
import type { RunResult } from "../../support/kgc.ts";
import { scene, SWEEP } from "../sweep/fixtures.ts";

export const ENV = "Env.example.com";
export const ENV_OWNER = { kind: ENV, name: { label: "env" } };

/** Installs the Env kind. The result gives a test a namespace, and a rule that judges only its objects. */
export function useEnvs(cluster: Cluster) {
  beforeAll(() => cluster.crd("example.com/v1", "Env"));
  return async () => {
    const at = await scene(cluster);
    const labelled = (labels: object, more: object = {}) => ({
      labels: { ...at.labels, ...labels },
      ...more,
    });
    const dependents = (kind: string) => ({ kinds: [kind], selector: `scene=${at.namespace}` });
    return {
      ...at,
      labelled,
      dependents,
      env: (name: string, more?: object, fields?: object) =>
        at.make("example.com/v1", "Env", name, more, fields),
      /** A Secret whose label names an Env. */
      secretOf: (env: string, name: string, more?: object) => at.secret(name, labelled({ env }, more)),
      rule: (keys: object = {}) => ({
        id: "by-env",
        action: "delete",
        dependents: dependents("Secret"),
        owner: ENV_OWNER,
        ...keys,
      }),
      sweep: (rules: object[], flags = "", { kgc }: Pick<Cluster, "kgc"> = cluster) =>
        kgc(`${SWEEP} -n ${at.namespace} ${flags}`, { config: { rules } }),
    };
  };
}

/** The object is unknown for this reason, and its finding names what may have been meant. */
export function expectDoubt(result: RunResult, name: string, reason: string, candidate: string): void {
  expect(result.finding(name)).toMatchObject({
    decision: "unknown",
    reason,
    message: expect.stringContaining(candidate),
  });
}
