import { label, type Thing } from "./memory/thing.ts";
import type { Run } from "./oracle/run.ts";

function describe(thing: Thing): string {
  const { uid, version, labels, annotations, owners, finalizers, terminating, spec, body } = thing;
  const details = JSON.stringify({ labels, annotations, owners, finalizers, terminating, spec, ...body });
  const meant = Object.entries(thing.meant)
    .filter(([key, { name }]) => labels[key] !== name)
    .map(([key, { kind, name }]) => ` ${key} means ${kind.kind}.${kind.group} ${name}`);
  const created = Number.isNaN(thing.createdAt) ? "" : new Date(thing.createdAt).toISOString();
  return `${label(thing)} ${uid}@${version} ${created} ${details.replace(/"\w+":(\{\}|\[\]|false),?|"/g, "")}${meant.join()}`;
}

/** A run in words: its settings, each request with what changed before it, and its findings. */
export function traceOf({ settings, log, report }: Run): string {
  const lines = [
    `\nSWEEP ${JSON.stringify({ ...settings, rules: settings.rules.map(({ source }) => source), uses: settings.uses.length })}`,
  ];
  let last: readonly Thing[] = [];
  for (const { verb, source, kind, namespace, name, fault, wasSwapped, effect, servedAt, world } of log) {
    for (const thing of last)
      if (!world.some(({ uid }) => uid === thing.uid)) lines.push(`  - ${label(thing)}`);
    for (const thing of world) if (!last.includes(thing)) lines.push(`  + ${describe(thing)}`);
    last = world;
    const what = kind ? label({ kind, namespace, name: name ?? "*" }) : source;
    const time = new Date(servedAt).toISOString().slice(11, -1);
    lines.push(
      [time, verb, what, fault && `[${fault}]`, wasSwapped && "[swapped]", effect && "[took effect]"]
        .filter(Boolean)
        .join(" "),
    );
  }
  for (const { object, decision, outcome, message, outcomeMessage = "" } of report?.findings ?? []) {
    lines.push(
      `  = ${object.kind} ${object.name} ${object.uid}: ${decision}, ${outcome}: ${message}. ${outcomeMessage}`,
    );
  }
  return lines.join("\n");
}
