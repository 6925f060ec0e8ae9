import type { ClusterWriter, DeleteResult, PatchResult } from "../../../src/ports/writer.ts";
import { Permit } from "../../../src/proof/permit.ts";
import { patched } from "./patch.ts";
import { SECOND } from "./timeline.ts";
import type { Wire } from "./wire.ts";

export function writerOn(wire: Wire, { isDryRun = false } = {}): ClusterWriter {
  const { cluster } = wire;
  return {
    delete(permit) {
      const { kind, namespace, name, uid, resourceVersion } = Permit.spend(permit);
      return wire.send({ verb: "delete", kind, namespace, name }, (exchange): DeleteResult => {
        const { fault } = exchange;
        if (fault === "forbidden") return { status: "blocked", message: fault };
        if (fault === "throttled")
          return { status: "retry", message: fault, afterMs: 10 * SECOND, hadNoEffect: true };
        if (fault === "error" || fault === "stall") return { status: "retry", message: fault };
        const before = cluster.find(kind, namespace, name);
        // As on a real server, a precondition that is left empty holds.
        const holds = (given: string, actual: string) => given === "" || given === actual;
        const isSame = before && holds(uid, before.uid) && holds(resourceVersion, String(before.version));
        if (isSame && !isDryRun) {
          cluster.delete(before);
          exchange.effect = { before, after: cluster.current(before) };
        }
        if (fault === "cut") return { status: "retry", message: "the reply was lost" };
        if (before === undefined) return { status: "gone" };
        if (!isSame) return { status: "conflict", message: "409 Conflict" };
        const { finalizers } = before;
        return finalizers.length === 0 ? { status: "deleted" } : { status: "terminating", finalizers };
      });
    },

    patch: ({ kind, namespace, name }, operations) =>
      wire.send({ verb: "patch", kind, namespace, name }, (exchange): PatchResult => {
        const { fault } = exchange;
        if (fault === "forbidden") return { status: "blocked", message: fault };
        if (fault !== undefined && fault !== "cut") return { status: "failed", message: fault };
        const before = cluster.find(kind, namespace, name);
        if (before === undefined) return { status: "gone" };
        const fields = patched(before, operations);
        if (fields === undefined) return { status: "conflict", message: "422 Invalid" };
        if (!isDryRun) {
          cluster.update(before, fields);
          exchange.effect = { before, after: cluster.current(before) };
        }
        return fault === "cut" ? { status: "failed", message: "the reply was lost" } : { status: "patched" };
      }),

    create: () => Promise.reject(new Error("a sweep creates nothing")),
  };
}
