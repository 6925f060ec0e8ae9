import type { Kind } from "../../../src/model/kind.ts";
import { type Fields, SECRET, type Thing } from "../../simulation/memory/index.ts";
import type { Options } from "./fixtures.ts";

export const DELETED = "deleted: owner-absent";
export const IN_USE = "protected: in-use";
export const PROTECTED = "protected: cascade-protected";
export const UNREADABLE = "protected: cascade-unreadable";

export const CLAIMS_ALLOWED: Options = { allowedKinds: ["PersistentVolumeClaim"] };

/** A kind that the cluster in memory holds, but doesn't offer in discovery. */
const extra = (group: string, kind: string, plural: string): Kind => ({ ...SECRET, group, kind, plural });
export const SERVICE = extra("", "Service", "services");
export const ENDPOINTS = extra("", "Endpoints", "endpoints");
export const ACCOUNT = extra("", "ServiceAccount", "serviceaccounts");
export const ROLLOUT: Kind = { ...extra("argoproj.io", "Rollout", "rollouts"), versions: ["v1", "v1alpha1"] };

export const serving = (...more: Kind[]): Options => ({
  discovery: ({ kinds }) => ({ kinds: [...kinds, ...more] }),
});

const VOLUMES: Record<string, (name: string) => object> = {
  Secret: (secretName) => ({ secret: { secretName } }),
  ConfigMap: (name) => ({ configMap: { name } }),
  PersistentVolumeClaim: (claimName) => ({ persistentVolumeClaim: { claimName } }),
};

/** A workload whose template mounts these. */
export const mounting = (...things: Thing[]): Fields => ({
  spec: { template: { spec: { volumes: things.map(({ kind, name }) => VOLUMES[kind.kind]!(name)) } } },
});

/** A volume that is bound to this claim. */
export const boundTo = ({ namespace, name, uid }: Thing, policy = "Delete"): Fields => ({
  spec: { claimRef: { namespace, name, uid }, persistentVolumeReclaimPolicy: policy },
});

export const deletesIn = (requests: readonly string[]): string[] =>
  requests.flatMap((request) => /^delete .*[ /](.+)$/.exec(request)?.[1] ?? []);
