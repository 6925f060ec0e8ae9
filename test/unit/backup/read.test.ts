import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readBackup } from "../../../src/backup/read.ts";
import { UsageError } from "../../../src/model/errors.ts";
import { entry, newStore, object, scratchFolder } from "./fixtures.ts";

/** Backups like this one exist on users' disks. It must never be changed to suit the code. */
const VERSION_1 = `# kgc-backup {"version":1,"cluster":{"server":"https://a","context":"b"},"savedAt":"2026-03-01T12:00:00.000Z","missing":["pods"]}
apiVersion: v1
kind: Secret
metadata:
  name: db
  namespace: shop
  uid: "1"
data:
  password: hunter2
---
apiVersion: example.com/v1
kind: Widget
metadata:
  name: "on"
  uid: "2"
# kgc-backup-end
`;

async function read(content, folder?) {
  folder ??= await scratchFolder();
  await writeFile(join(folder, "000001-a.yaml"), content);
  return readBackup(folder);
}

async function refusal(content, folder?) {
  const error = await read(content, folder).catch((caught) => caught);
  expect(error).toBeInstanceOf(UsageError);
  expect(error.message).toContain("000001-a.yaml");
  expect(error.message).not.toContain("hunter2");
  return error.message;
}

test.each([
  ["as written", VERSION_1],
  ["with a BOM and CRLF", `\ufeff${VERSION_1.replaceAll("\n", "\r\n")}`],
  ["with CR line ends", VERSION_1.replaceAll("\n", "\r")],
  ["as UTF-16", Buffer.from(`\ufeff${VERSION_1}`, "utf16le")],
  ["with comments and empty documents", VERSION_1.replace("---", "---\n# note\n---")],
  ["with comments around it", `# from the incident\n${VERSION_1}\n# checked\n`],
  ["without the last newline", VERSION_1.trimEnd()],
])("reads a version 1 backup %s", async (_, content) => {
  expect(await read(content)).toMatchObject({
    headers: [{ cluster: { server: "https://a", context: "b" }, missing: ["pods"] }],
    objects: [
      { group: "", kind: "Secret", namespace: "shop", name: "db", object: { data: { password: "hunter2" } } },
      { group: "example.com", kind: "Widget", name: "on", uid: "2" },
    ],
  });
});

test("notices a cut at every byte", async () => {
  const folder = await scratchFolder();
  for (let end = 0; end < VERSION_1.trimEnd().length; end++) {
    expect(await refusal(VERSION_1.slice(0, end), folder)).toContain("cut short");
  }
}, 60_000);

test.each([
  ["a manifest", "kind: Secret\ndata: hunter2\n", /not a kgc backup/],
  ["text after its end", `${VERSION_1}hunter2\n`, /goes on after .* line 17/],
  ["a later format", '# kgc-backup {"version":2}\n', /format version 2.*newer kgc/],
  ["a damaged header", VERSION_1.replace('"cluster"', "hunter2"), /damaged first line/],
  ["broken YAML", VERSION_1.replace("hunter2", "hunter2: a: b"), /line 9: this is not YAML/],
  ["Latin-1", Buffer.from(VERSION_1.replace("hunter2", "hunter2é"), "latin1"), /not valid UTF-8/],
  [
    "broken YAML with CR line ends",
    VERSION_1.replace("hunter2", "hunter2: a: b").replaceAll("\n", "\r"),
    /line 9:/,
  ],
  ["an unknown alias", VERSION_1.replace("hunter2", "*hunter2"), /aliases/],
  ["a circular alias", VERSION_1.replace("hunter2", "&a [*a]"), /aliases/],
  ["a name that is a path", VERSION_1.replace('"on"', "../hunter2"), /line 11: this is not a whole/],
])("refuses %s", async (_, content, cause) => {
  expect(await refusal(content)).toMatch(cause);
});

test("points from the backup directory to its newest run", async () => {
  const { directory, store } = await newStore();
  await expect(readBackup(directory)).rejects.toThrow("holds no backup");
  await store.save(entry(object("Secret", "db")));
  await expect(readBackup(directory)).rejects.toThrow(`newest: ${store.location}`);
});
