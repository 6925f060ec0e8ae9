#!/usr/bin/env node
// A kgc adapter for a folder of files named NAMESPACE_TENANT.csv. Usage: exports.mjs FOLDER VERB
import { readdir, stat, unlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { json } from "node:stream/consumers";

const [folder, verb] = process.argv.slice(2);
const request = await json(process.stdin);
if (request.version !== 1) throw new Error(`unknown protocol version ${request.version}`);

// A folder that can't be read throws: it must never look like an empty one.
const files = await readdir(folder);

async function describe(id) {
  const labels = /^(?<namespace>[a-z0-9-]+)_(?<tenant>[a-z0-9.-]+)\.csv$/.exec(id)?.groups;
  if (!labels || !files.includes(id)) return null;
  const { mtime } = await stat(join(folder, id));
  if (files.includes(`${id}.keep`)) labels["kgc/keep"] = "true";
  return { id, createdAt: mtime.toISOString(), labels };
}

const verbs = {
  list: async () => ({ items: (await Promise.all(files.map(describe))).filter(Boolean), verbs: ["keep"] }),
  get: async () => ({ item: await describe(request.id) }),
  async delete() {
    if (!(await describe(request.id))) return { result: "absent" };
    await unlink(join(folder, request.id));
    return { result: "deleted" };
  },
  async keep() {
    if (!(await describe(request.id))) throw new Error("there is no such item");
    await writeFile(join(folder, `${request.id}.keep`), "", { flag: "a" });
    return { result: "kept" };
  },
};

console.log(JSON.stringify(await verbs[verb]()));
