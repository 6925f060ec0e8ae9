import type { Finding } from "../../../src/model/report.ts";
import { isReadOnly, ITEM } from "../memory/kinds.ts";
import { label, type Thing } from "../memory/thing.ts";
import { demand, type Run } from "./run.ts";

const isAbout = ({ object }: Pick<Finding, "object">, { kind, name, uid }: Thing): boolean =>
  object.name === name && (kind === ITEM ? object.kind === "External" : object.uid === uid);

/** Throws a Violation if the report says what didn't happen, or hides what did. */
export function checkHonesty({ log, report, settings, approved, wasSignalled }: Run): void {
  const writes = log.flatMap(({ verb, effect, fault }) => (effect ? [{ verb, fault, ...effect }] : []));
  demand(!wasSignalled || report?.stopped === "signal", () => "it gave no report of the signal");
  if (report === undefined) return demand(writes.length === 0, () => "it wrote, and gave no report");
  const deletions = writes.filter(({ verb }) => verb === "delete");

  for (const finding of report.findings) {
    const { outcome, object } = finding;
    const deletion = deletions.find(({ before }) => isAbout(finding, before));
    const sights = () => log.map(({ world }) => world.find((thing) => isAbout(finding, thing)));
    const isTrue =
      outcome === "deleted"
        ? deletion !== undefined && deletion.after === undefined
        : outcome === "terminating"
          ? deletion?.after !== undefined || sights().some((thing) => thing?.terminating)
          : outcome === "gone"
            ? deletion !== undefined || sights().includes(undefined)
            : outcome !== "planned" || report.dryRun;
    demand(isTrue, () => `it reported ${object.kind} ${object.name} as ${outcome}, which is not so`);
  }
  for (const { before, fault } of deletions) {
    const admissions = fault ? ["deleted", "terminating", "gone", "failed"] : ["deleted", "terminating"];
    const outcomes = report.findings.filter((each) => isAbout(each, before)).map(({ outcome }) => outcome);
    demand(
      outcomes.some((outcome) => admissions.includes(outcome)),
      () => `it deleted ${label(before)}, and reported that as ${outcomes.join() || "nothing"}`,
    );
  }
  for (const { before, after, fault } of writes.filter(({ verb }) => verb === "patch")) {
    // After a lost reply, all that can be told of an object that went is that it is gone.
    if (fault !== undefined && after === undefined) continue;
    const wentSince = fault !== undefined && !log.at(-1)?.world.some(({ uid }) => uid === before.uid);
    const isTold = report.changes.some(
      (each) =>
        isAbout(each, before) &&
        (["done", "failed"].includes(each.outcome) || (wentSince && each.message === "it is gone")),
    );
    demand(isTold, () => `it patched ${label(before)}, and did not report it`);
  }

  // Under -n a listing has a second chance, and after a question the report is that of a second scan.
  if (settings.scope.namespaces.length > 0 || approved !== undefined) return;
  const lists = log.filter(({ verb, kind }) => verb === "list" && kind && kind !== ITEM && !isReadOnly(kind));
  const gap = lists.find(
    (each) => each.fault && lists.every((other) => other.kind !== each.kind || other.fault),
  );
  demand(
    gap === undefined || !report.complete,
    () => `it never listed ${gap?.kind?.plural}, yet is complete`,
  );
}
