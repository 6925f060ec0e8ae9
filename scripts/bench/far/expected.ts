// A run that misses an orphan, or finds one too many, is no measurement.
import assert from "node:assert/strict";
import type { Json } from "../../cluster/connection.ts";
import type { KubeObject } from "../../cluster/objects.ts";
import type { App } from "./apps.ts";
import { manifestsOf } from "./chart.ts";

const idOf = (kind: string, { namespace = "", name }: Json): string => `${kind} ${namespace}/${name}`;

const idsOf = (objects: readonly KubeObject[]): string[] =>
  objects.map(({ kind, metadata }) => idOf(kind, metadata)).sort();

const idsIn = (findings: readonly Json[]): string[] =>
  findings.map(({ object }) => idOf(object.kind, object)).sort();

/** All that the tools applied for owners that are gone. What controllers made of that has a live owner. */
export function leftoversOf(apps: readonly App[], namespace?: string): KubeObject[] {
  const all = apps.filter(({ isOwnerGone }) => isOwnerGone).flatMap(manifestsOf);
  return namespace === undefined ? all : all.filter(({ metadata }) => metadata.namespace === namespace);
}

/** The report has a finding for each of these, none of them in doubt, and no other. */
export function assertFound({ findings }: Json, orphans: readonly KubeObject[]): void {
  assert.deepEqual(idsIn(findings.filter(({ decision }: Json) => decision === "unknown")), []);
  assert.deepEqual(idsIn(findings), idsOf(orphans));
}

/** The report has these as due, and no others. */
export function assertDue({ findings }: Json, orphans: readonly KubeObject[]): void {
  assert.deepEqual(idsIn(findings.filter(({ decision }: Json) => decision === "delete")), idsOf(orphans));
}
