import { readdir, readFile, rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { readBackup } from "../../../src/backup/read.ts";
import { openBackupStore } from "../../../src/backup/store.ts";
import { RunError } from "../../../src/model/errors.ts";
import { writeYaml } from "../../../src/model/yaml/write.ts";
import { CLUSTER, entry, newStore, object, scratchFolder, TRICKY_STRINGS } from "./fixtures.ts";

const savedObjects = async (folder) => (await readBackup(folder)).objects.map((saved) => saved.object);

test("makes a new private folder for each run, on its first save", async () => {
  const { directory, store } = await newStore();
  expect(store.location).toBeUndefined();
  expect(await readdir(directory)).toEqual([]);
  const other = await openBackupStore({ directory, cluster: CLUSTER });
  await Promise.all([store, other].map((each) => each.save(entry(object("Secret", "db")))));
  expect(store.location).not.toBe(other.location);
  expect((await stat(store.location)).mode & 0o777).toBe(0o700);
  expect(await readdir(store.location)).toEqual(["000001-secret_shop_db.yaml"]);
  expect((await stat(join(store.location, "000001-secret_shop_db.yaml"))).mode & 0o777).toBe(0o600);
});

test("fails at once if the directory can't be made", async () => {
  const file = join(await scratchFolder(), "file");
  await writeFile(file, "");
  for (const directory of [file, join(file, "below"), ""]) {
    const opening = openBackupStore({ directory, cluster: CLUSTER });
    await expect(opening).rejects.toThrow(RunError);
    await expect(opening).rejects.toThrow(`cannot write backups to "${directory}"`);
  }
});

test("gives concurrent saves of any names short, safe files that differ in more than case", async () => {
  const { store } = await newStore();
  const names = ["Admin", "admin", "a:b", "a*b", "..\\..\\x", "CON", "é".repeat(2000), "a\nb", "-rf"];
  const objects = names.map((name) => object("Role", name));
  await Promise.all(objects.map((each) => store.save(entry(each))));
  const files = await readdir(store.location);
  expect(files).toHaveLength(names.length);
  for (const file of files) expect(file).toMatch(/^\d{6}-[a-z0-9_.-]{1,100}\.yaml$/);
  expect(await savedObjects(store.location)).toEqual(objects);
});

test("writes an object once for each version, and reads back the last", async () => {
  const { store } = await newStore();
  const [a, b, shared] = ["a", "b", "shared"].map((name) => object("Secret", name));
  const changed = object("Secret", "a", { resourceVersion: "2" });
  const terminating = object("Secret", "b", {
    resourceVersion: "2",
    deletionTimestamp: "2026-01-01T00:00:00Z",
  });
  for (const each of [entry(a, shared), entry(a, shared), entry(b, shared), entry(changed, terminating)]) {
    await store.save(each);
  }
  const files = await readdir(store.location);
  const texts = await Promise.all(files.map((file) => readFile(join(store.location, file), "utf8")));
  expect(texts.map((text) => text.match(/^kind:/gm).length)).toEqual([2, 1, 2]);
  expect(await savedObjects(store.location)).toEqual([changed, shared, b]);
});

test("rejects rather than overwrite a file, and saves the object on a later try", async () => {
  const { store } = await newStore();
  await store.save(entry(object("Secret", "a")));
  const taken = join(store.location, "000002-secret_shop_b.yaml");
  await writeFile(taken, "foreign");
  await expect(store.save(entry(object("Secret", "b")))).rejects.toThrow(/cannot save a backup.*EEXIST/);
  expect(await readFile(taken, "utf8")).toBe("foreign");
  await rm(taken);
  await store.save(entry(object("Secret", "b")));
  expect(await readdir(store.location)).toEqual(["000001-secret_shop_a.yaml", "000003-secret_shop_b.yaml"]);
});

test("records the cluster and what is missing, rounded integers included", async () => {
  const { store } = await newStore();
  await store.save({
    object: object("Widget", "big", {}, { n: 2 ** 60 }),
    cascade: [],
    missing: ["a\u2028b\nc"],
  });
  expect((await readBackup(store.location)).headers).toMatchObject([
    {
      version: 1,
      cluster: CLUSTER,
      missing: ["a\u2028b\nc", expect.stringMatching(/2\^53 in Widget shop\/big/)],
    },
  ]);
});

test("writes YAML that means the same in versions 1.1 and 1.2", () => {
  const sameInBoth = (value) => {
    for (const version of ["1.1", "1.2"] as const) {
      expect(JSON.stringify(parse(writeYaml(value), { version }))).toBe(JSON.stringify(value));
    }
  };
  sameInBoth(Object.fromEntries(TRICKY_STRINGS.map((text) => [text, [text, { [text]: { a: text } }]])));
  sameInBoth([1e21, 1e-7, -1.5, [], {}, [[null]]]);
  fc.assert(fc.property(fc.jsonValue({ stringUnit: "binary" }), sameInBoth), { seed: 5, numRuns: 300 });
});
