import { kindKey } from "../model/kind.ts";
import { isRecord, type KubeObject } from "../model/object.ts";
import type { CreateResult } from "../ports/writer.ts";
import type { Adjustment } from "./adjustment.ts";
import { claim } from "./claim.ts";
import { accountOf } from "./companions.ts";
import { fieldAt, recordsAt, removeFields, type Saved } from "./saved.ts";

const NODE = { group: "", kind: "Node" };
const ACCOUNT = { group: "", kind: "ServiceAccount" };
const PRIORITY_CLASS = { group: "scheduling.k8s.io", kind: "PriorityClass" };
const JOB_UID_LABELS = ["controller-uid", "batch.kubernetes.io/controller-uid"];
const JOB_ENDINGS = ["Complete", "Failed", "SuccessCriteriaMet", "FailureTarget"];

const job: Adjustment = ({ metadata, spec }, saved) => {
  if (!isRecord(spec)) return [];
  if (spec.manualSelector !== true) {
    removeFields(spec, "selector");
    removeFields(metadata.labels, ...JOB_UID_LABELS);
    removeFields(fieldAt(spec, "template", "metadata", "labels"), ...JOB_UID_LABELS);
  }
  const status = saved.object.status;
  const hadFinished =
    fieldAt(status, "completionTime") != null ||
    recordsAt(status, "conditions").some(
      (each) => each.status === "True" && JOB_ENDINGS.includes(String(each.type)),
    );
  if (!hadFinished) return spec.suspend === true ? [] : ["it had not finished, and starts again"];
  spec.suspend = true;
  return ["suspended, since it had finished"];
};

const pod: Adjustment = async ({ spec }, _, { outlook }) => {
  // Admission fills in the last three from the Pod's classes, and refuses values that differ from today's.
  removeFields(spec, "ephemeralContainers", "priority", "preemptionPolicy", "overhead");
  const notes: string[] = [];
  const [node, priorityClass] = [fieldAt(spec, "nodeName"), fieldAt(spec, "priorityClassName")];
  // Kubernetes deletes a Pod that is bound to a Node that is gone.
  if (typeof node === "string" && (await outlook.isGone(NODE, node))) {
    removeFields(spec, "nodeName");
    notes.push("its Node is gone, so it is scheduled anew");
  }
  if (typeof priorityClass === "string" && (await outlook.isGone(PRIORITY_CLASS, priorityClass))) {
    removeFields(spec, "priorityClassName");
    notes.push(`its PriorityClass ${priorityClass} is gone, so it has the default priority`);
  }
  return notes;
};

/** Kubernetes deletes a token whose account is gone or has another UID, and fills in a missing one. */
const secret: Adjustment = async ({ metadata, data }, saved, { outlook }) => {
  const account = accountOf(saved);
  if (account === undefined) return [];
  if (await outlook.isGone(ACCOUNT, account, saved.namespace)) {
    return {
      refusal: `Kubernetes would delete it at once, since its ServiceAccount ${account} is gone. Restore that first`,
    };
  }
  removeFields(metadata.annotations, "kubernetes.io/service-account.uid");
  removeFields(data, "token");
  return ["Kubernetes issues a new token. Give that to whatever had the old one"];
};

/** With its old claim's UID it would count as released, and be reclaimed. */
const volume: Adjustment = ({ spec }) => {
  removeFields(fieldAt(spec, "claimRef"), "uid", "resourceVersion");
  return ["data that was deleted with it does not come back"];
};

const ADJUSTMENTS = new Map([
  ["Job.batch", job],
  ["Pod", pod],
  ["Secret", secret],
  ["PersistentVolumeClaim", claim],
  ["PersistentVolume", volume],
]);

export const adjust: Adjustment = (manifest, saved, context) =>
  ADJUSTMENTS.get(kindKey(saved))?.(manifest, saved, context) ?? [];

/** Takes from a Service the address or port that the server refused. Undefined if that was not the trouble. */
export function yieldTaken({ spec }: KubeObject, saved: Saved, refusal: CreateResult): string | undefined {
  if (kindKey(saved) !== "Service" || !isRecord(spec) || !("message" in refusal)) return undefined;
  const fields = refusal.status === "invalid" ? refusal.fields : [];
  if (fields.some((field) => field.startsWith("spec.clusterIP")) && (spec.clusterIP ?? "None") !== "None") {
    removeFields(spec, "clusterIP", "clusterIPs");
    return "its cluster IP was not free, so it has a new one";
  }
  const port = recordsAt(spec, "ports").find((_, index) => fields.includes(`spec.ports[${index}].nodePort`));
  if (typeof port?.nodePort === "number") {
    const note = `the node port ${port.nodePort} was not free, so it has a new one`;
    removeFields(port, "nodePort");
    return note;
  }
  // The server reports this one as an internal error, with no field.
  if (/HealthCheck ?NodePort/i.test(refusal.message) && spec.healthCheckNodePort !== undefined) {
    removeFields(spec, "healthCheckNodePort");
    return "its health check port was not free, so it has a new one";
  }
  return undefined;
}
