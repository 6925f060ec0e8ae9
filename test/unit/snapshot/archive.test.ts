import { linkSync, readdirSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { create, Header } from "tar";
import { expect, test } from "vitest";
import { MAX_ARCHIVE_BYTES, MAX_BYTES, MAX_FILES } from "../../../src/snapshot/limits.ts";
import { folderOf, listOf, MUST_GATHER, object, opened, refusalOf } from "./fixtures.ts";

const pack = (folder, paths = ["."]) => create({ cwd: folder }, paths).concat();
const PODS = listOf("", object("Pod", "shop/web"));

function header(path, size) {
  const block = Buffer.alloc(512);
  new Header({ path, size, type: "File" }).encode(block);
  return block;
}

test.each(["dump.tar", "dump.tar.gz", "dump.tgz", "-"])("%s reads as its folder does", async (name) => {
  const tar = await pack(folderOf({ ...MUST_GATHER, "._pods.yaml": Buffer.from([0, 5, 22, 7]) }));
  const bytes = name === "dump.tar" ? tar : gzipSync(tar);
  const folder = folderOf({ [name]: bytes });

  const dump = await opened(name === "-" ? bytes : join(folder, name));

  expect(await dump.ask("ReplicaSet", "a/web")).toBe("found");
  expect(await dump.ask("ReplicaSet", "b/old")).toBe("absent");
  expect(await dump.ask("ServiceAccount", "b/robot")).toContain("no list of serviceaccounts");
  expect(dump.warnings.join()).toContain("Skipped 3 files");
  expect(dump.gaps).toEqual([]);
  expect(readdirSync(folder)).toEqual([name]);
});

test("an archive was made when its files were, not when it was packed", async () => {
  const folder = folderOf({ "pods.yaml": PODS });
  const madeAt = new Date("2020-01-01T00:00:10Z");
  utimesSync(join(folder, "pods.yaml"), madeAt, madeAt);
  expect((await opened(await pack(folder))).clock.now()).toBe(madeAt.getTime());
});

test("a link is a gap only if its target is not in the archive", async () => {
  const folder = folderOf({ "a/pods.json": PODS });
  symlinkSync("pods.json", join(folder, "a/soft.yaml"));
  linkSync(join(folder, "a/pods.json"), join(folder, "hard.json"));
  symlinkSync("../outside.yaml", join(folder, "lost.yaml"));
  const { gaps } = await opened(await pack(folder));
  expect(gaps).toEqual([{ what: "the file lost.yaml", why: "it links to a file that was not read" }]);
});

test("an archive that is cut short is refused, also between two files", async () => {
  const tar = await pack(folderOf({ "a.yaml": PODS, "b.yaml": PODS }), ["a.yaml", "b.yaml"]);
  for (const end of [512, 600, 1024, 1100, 2048])
    expect(await refusalOf(tar.subarray(0, end))).toMatch(/^UsageError.*tar archive is cut short/);
  expect(await refusalOf(gzipSync(tar).subarray(0, -4))).toMatch(/^UsageError.*gzip data is cut short/);
});

test("a damaged archive is refused", async () => {
  const tar = await pack(folderOf({ "a.yaml": PODS, "b.yaml": PODS }), ["a.yaml", "b.yaml"]);
  const gzipped = gzipSync(tar);
  gzipped[gzipped.length - 6] ^= 1;
  tar[1024] ^= 1;
  expect(await refusalOf(tar)).toMatch(/^UsageError.*tar archive is damaged/);
  expect(await refusalOf(gzipped)).toMatch(/^UsageError.*gzip data is damaged/);
});

test("an archive past a limit is refused by its headers alone", async () => {
  expect(await refusalOf(header("pods.json", MAX_BYTES + 1))).toContain("larger than 500 MB");
  expect(await refusalOf(header("app.log", MAX_ARCHIVE_BYTES + 1))).toContain("more than 10 GB");
  const many = Buffer.alloc(512 * (MAX_FILES + 1), header("app.log", 0));
  expect(await refusalOf(many)).toContain("more than 200,000 files");
});

test("an archive of other things is refused", async () => {
  expect(await refusalOf(await pack(folderOf({ "app.log": "started" })))).toContain("holds no .yaml");
});
