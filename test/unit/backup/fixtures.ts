import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { openBackupStore } from "../../../src/backup/store.ts";

export const CLUSTER = { server: "https://cluster.example", context: "staging", uid: "cluster-1" };

/** Text that YAML 1.1, YAML 1.2 or a careless writer reads as something else. */
export const TRICKY_STRINGS = [
  ...[
    "on",
    "Off",
    "y",
    "N",
    "yes",
    "NULL",
    "~",
    "",
    "true",
    "0777",
    "0o17",
    "0x1F",
    "0b1",
    "1_000",
    "1e3",
    "e3",
  ],
  ...[
    "123e4567",
    "1:30",
    "<<",
    "=",
    ".inf",
    ".NaN",
    "2024-01-02",
    "2024-01-02T03:04:05Z",
    "- a",
    "a: b",
    "a #b",
  ],
  ...[
    "*a",
    "&a",
    "!a",
    "|",
    "? a",
    " lead",
    "trail ",
    "a\n---\nb\n",
    "a\n# kgc-backup-end\n",
    "\r\n",
    "\t",
    "\\",
  ],
  ...["\0\x1b\x7f\x85\x9f\xa0", "\u2028\u2029\ufeff\ufffe\uffff", "é😀", "__proto__", "k".repeat(2000)],
  // A key of over 1,024 characters, as it is written, needs YAML's explicit form.
  ...["k".repeat(1024), "k".repeat(1025), "1".repeat(1022), "1".repeat(1023), "\u2028".repeat(1000)],
  ...["Two words", "a:b", "a:", "a, [b] {c}", "a 'b' \"c\"", "NaN", "Infinity", "a ? b - c"],
];

export async function scratchFolder() {
  const folder = await mkdtemp(join(tmpdir(), "kgc-backup-"));
  onTestFinished(() => rm(folder, { recursive: true, force: true }));
  return folder;
}

export function object(kind, name, metadata = {}, rest = {}) {
  const identity = { name, namespace: "shop", uid: `uid-${name}`, resourceVersion: "1" };
  return { apiVersion: "v1", kind, metadata: { ...identity, ...metadata }, ...rest };
}

export const entry = (first, ...cascade) => ({ object: first, cascade, missing: [] });

export async function newStore(cluster = CLUSTER) {
  const directory = await scratchFolder();
  return { directory, store: await openBackupStore({ directory, cluster }) };
}
