import type { GroupKind } from "../../model/kind.ts";
import type { KubeObject } from "../../model/object.ts";
import type { ScannedObject } from "../../model/scanned.ts";
import { Details, fieldAt, listAt, textAt } from "../details.ts";
import type { Inventory } from "../scan/inventory.ts";

export interface Condition {
  readonly type: string | undefined;
  readonly status: string | undefined;
  readonly reason: string | undefined;
  readonly message: string | undefined;
}

export interface Reference {
  readonly namespace: string | undefined;
  readonly name: string;
  readonly uid?: string | undefined;
}

export interface PodState {
  readonly nodeName: string | undefined;
  /** The kubelet sets the grace period to zero once the containers have stopped. */
  readonly isShutDown: boolean;
  /** Those that it keeps from going, once it is on a Node. */
  readonly claims: readonly string[];
}

export interface NamespaceState {
  readonly finalizers: readonly string[];
  /** Those that are true. */
  readonly conditions: readonly Condition[];
}

export interface ApiServiceState {
  readonly service: Reference | undefined;
  readonly available: Condition | undefined;
}

/** What tells why an object is still there. Each kind is listed only when a wait leads to it. */
export class States {
  readonly inventory: Inventory;
  readonly pods: Details<PodState>;
  readonly namespaces: Details<NamespaceState>;
  readonly apiServices: Details<ApiServiceState>;
  /** A Node's `Ready` condition. */
  readonly readiness: Details<Condition>;
  /** A volume's `claimRef`. */
  readonly claimRefs: Details<Reference>;
  /** The UIDs of the terminating owners that an object blocks. */
  readonly blockedOwners: Details<readonly string[]>;

  constructor(inventory: Inventory) {
    this.inventory = inventory;
    this.pods = new Details(inventory, "full", podState);
    this.namespaces = new Details(inventory, "full", namespaceState);
    this.apiServices = new Details(inventory, "full", (manifest) => ({
      service: referenceAt(manifest.spec, "service"),
      available: conditionsOf(manifest).find(({ type }) => type === "Available"),
    }));
    this.readiness = new Details(inventory, "full", (manifest) =>
      conditionsOf(manifest).find(({ type }) => type === "Ready"),
    );
    this.claimRefs = new Details(inventory, "full", ({ spec }) => referenceAt(spec, "claimRef"));
    this.blockedOwners = new Details(inventory, "metadata", ({ metadata }) => {
      const uids = (metadata.ownerReferences ?? [])
        .filter((each) => fieldAt(each, "blockOwnerDeletion") === true)
        .map(({ uid }) => uid)
        .filter((uid) => inventory.graph.get(uid)?.terminating);
      return uids.length === 0 ? undefined : uids;
    });
  }

  find(groupKind: GroupKind, { namespace, name }: Reference): ScannedObject | undefined {
    const { catalog, graph } = this.inventory;
    const kind = catalog.get(groupKind);
    return kind && graph.find(kind, namespace, name);
  }

  /** How to say that an object is missing, unless the scan could have overlooked it. */
  absenceOf(groupKind: GroupKind, reference: Reference): string | undefined {
    const { catalog, coverage, source } = this.inventory;
    const kind = catalog.get(groupKind);
    const wasListed = kind && coverage.resultFor(kind, reference.namespace)?.status === "complete";
    if (!wasListed || this.find(groupKind, reference) !== undefined) return undefined;
    return source.isLive ? "is gone" : "is not in the dump";
  }
}

function podState({ metadata, spec }: KubeObject): PodState | undefined {
  const isShutDown = metadata.deletionTimestamp != null && metadata.deletionGracePeriodSeconds === 0;
  const claims = listAt(spec, "volumes").flatMap((volume) => {
    const isEphemeral = fieldAt(volume, "ephemeral") != null && !isShutDown;
    if (isEphemeral) return `${metadata.name}-${textAt(volume, "name") ?? ""}`;
    return textAt(volume, "persistentVolumeClaim", "claimName") ?? [];
  });
  if (claims.length === 0 && metadata.deletionTimestamp == null) return undefined;
  return { nodeName: textAt(spec, "nodeName"), isShutDown, claims };
}

function namespaceState(manifest: KubeObject): NamespaceState | undefined {
  if (manifest.metadata.deletionTimestamp == null) return undefined;
  return {
    finalizers: listAt(manifest.spec, "finalizers").flatMap((each) => textAt(each) ?? []),
    conditions: conditionsOf(manifest).filter(({ status }) => status === "True"),
  };
}

function conditionsOf({ status }: KubeObject): Condition[] {
  return listAt(status, "conditions").map((condition) => ({
    type: textAt(condition, "type"),
    status: textAt(condition, "status"),
    reason: textAt(condition, "reason"),
    message: textAt(condition, "message"),
  }));
}

function referenceAt(spec: unknown, field: string): Reference | undefined {
  const name = textAt(spec, field, "name");
  if (name === undefined) return undefined;
  return { name, namespace: textAt(spec, field, "namespace"), uid: textAt(spec, field, "uid") };
}
