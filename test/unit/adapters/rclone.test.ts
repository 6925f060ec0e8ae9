import { existsSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { beforeAll, describe, expect, it, vi } from "vitest";
import { rcloneAdapter } from "../../../src/adapters/rclone/adapter.ts";
import { rcloneEnvironment } from "../../../src/adapters/rclone/environment.ts";
import { UsageError } from "../../../src/model/errors.ts";
import { BLOB_PLACES, folderPlace } from "../../fixtures/adapters/blob-places.ts";
import { filesIn, scratchFolder, writeFiles } from "../../fixtures/adapters/files.ts";
import { tool } from "../../support/index.ts";
import { lacks } from "../../support/programs.ts";

vi.setConfig({ testTimeout: 180_000 });

let rclone;
beforeAll(async () => {
  if (!lacks("rclone")) rclone = await tool("rclone");
}, 300_000);

async function open(makePlace, files, env = {}) {
  const place = await makePlace(rclone);
  writeFiles(place.folder, files);
  const options = { location: place.location, layout: "{namespace}/{name}", env: { ...place.env, ...env } };
  return { ...place, adapter: rcloneAdapter(options) };
}

const idsIn = async (adapter) => (await adapter.list()).map(({ id }) => id);

describe.skipIf(lacks("rclone")).each(BLOB_PLACES)("in %s", (_, makePlace) => {
  it("makes each prefix an item, as old as its newest blob", async () => {
    const { adapter, folder } = await open(makePlace, [
      "shop/app/a",
      "shop/app/z",
      "shop/db/a",
      "shop/blob",
      "top",
    ]);
    writeFiles(folder, ["shop/app/deep/er/new"], new Date("2024-06-01T00:00:00Z"));
    const app = {
      id: "shop/app",
      createdAt: "2024-06-01T00:00:00.000Z",
      labels: { namespace: "shop", name: "app" },
    };
    const db = {
      id: "shop/db",
      createdAt: "2024-01-01T00:00:00.000Z",
      labels: { namespace: "shop", name: "db" },
    };
    expect(await adapter.list()).toEqual([app, db]);
    expect(await adapter.get("shop/app")).toEqual(app);
    expect(await adapter.get("shop/ap")).toBeNull();
    expect(await adapter.get("none/app")).toBeNull();
  });

  it("deletes app, and neither app-2 nor anything else", async () => {
    const others = ["other/app/a", "other/shop/app/a", "shop/App/a", "shop/app-2/a", "shop/app.txt"];
    const { adapter, folder } = await open(makePlace, ["shop/app/a", "shop/app/b/c", ...others]);
    expect(await adapter.delete("shop/app")).toEqual({ result: "deleted" });
    expect(filesIn(folder)).toEqual(others);
    expect(await adapter.delete("shop/app")).toEqual({ result: "absent" });
  });

  it("keeps an item for good, at its old age, and no other", async () => {
    const { adapter, folder } = await open(makePlace, ["shop/a*p/a", "shop/app/a"]);
    const [before, other] = await adapter.list();
    await adapter.keep("shop/a*p");
    await adapter.keep("shop/a*p");
    const kept = { ...before, labels: { ...before.labels, "kgc/keep": "true" } };
    expect(await adapter.list()).toEqual([kept, other]);
    expect(await adapter.get("shop/a*p")).toEqual(kept);
    expect((await adapter.delete("shop/a*p")).result).toBe("blocked");
    expect(filesIn(folder)).toEqual(["shop/a*p/.kgc-keep", "shop/a*p/a", "shop/app/a"]);
  });

  it("makes no item by keeping one, or of a keep file alone", async () => {
    const files = ["shop/a␊b/f", "shop/blob", "shop/emptied/.kgc-keep"];
    const { adapter, folder } = await open(makePlace, files);
    for (const id of ["shop/gone", "shop/blob", "shop/emptied", "shop/a␊b", "shop/..", "shop"])
      await expect(adapter.keep(id), id).rejects.toThrow();
    expect(await adapter.get("shop/emptied")).toBeNull();
    expect(await adapter.delete("shop/emptied")).toEqual({ result: "absent" });
    expect(filesIn(folder)).toEqual(files);
  });

  it("deletes nothing that another layout has kept, above an item or inside it", async () => {
    const files = ["a/.kgc-keep", "a/app/f", "b/app/f", "b/app/part/.kgc-keep", "c/app/f"];
    const { adapter, folder } = await open(makePlace, files);
    const items = await adapter.list();
    expect(items.map(({ labels }) => labels["kgc/keep"])).toEqual(["true", "true", undefined]);
    for (const item of items) expect(await adapter.get(item.id)).toEqual(item);
    for (const { id } of items) await adapter.delete(id);
    expect(filesIn(folder)).toEqual(files.slice(0, -1));
  });

  it("never takes a blob for the prefix of the same name", async () => {
    const { adapter, folder } = await open(makePlace, ["shop/app"]);
    expect(await adapter.get("shop/app")).toBeNull();
    expect(await adapter.delete("shop/app")).toEqual({ result: "absent" });
    expect(filesIn(folder)).toEqual(["shop/app"]);
  });

  it("treats every name as data", async () => {
    const names = [
      "*",
      "**",
      "?pp",
      "[a]pp",
      "{app,x}",
      "{{.*}}",
      "a\\pp",
      "a b",
      " app ",
      `'q"`,
      "$(touch x)",
    ];
    names.push("--dry-run", "..app", "#app", "a:b", "%61pp", "a+b", "(app|x)", "é", "＊");
    let left = ["-n/app/a", ...names.map((name) => `-n/${name}/${name}`)].sort();
    const { adapter, folder } = await open(makePlace, left);
    expect(await idsIn(adapter)).toEqual([...names, "app"].map((name) => `-n/${name}`).sort());
    for (const name of names) {
      expect(await adapter.delete(`-n/${name}`), name).toEqual({ result: "deleted" });
      left = left.filter((path) => path !== `-n/${name}/${name}`);
      expect(filesIn(folder), name).toEqual(left);
    }
  });

  it("refuses an id that is not exactly one prefix", async () => {
    const { adapter, folder } = await open(makePlace, ["shop/app/a/b"]);
    for (const id of [
      "/",
      ".",
      "shop",
      "shop/",
      "/shop",
      "shop/.",
      "shop/..",
      "../data",
      "shop/app/",
      "shop/app/a",
    ]) {
      await expect(adapter.delete(id), id).rejects.toThrow(UsageError);
      await expect(adapter.get(id), id).rejects.toThrow(UsageError);
    }
    expect(filesIn(folder)).toEqual(["shop/app/a/b"]);
  });

  it("is not misled by rclone settings meant for other jobs", async () => {
    const env = { RCLONE_MIN_AGE: "1h", RCLONE_EXCLUDE: "a", RCLONE_MAX_DEPTH: "1", RCLONE_DRY_RUN: "true" };
    const { adapter, folder } = await open(makePlace, ["shop/app/a"], { ...env, RCLONE_PROGRESS: "true" });
    writeFiles(folder, ["shop/app/new", "shop/db/a"], new Date());
    expect(Date.parse((await adapter.get("shop/app")).createdAt)).toBeGreaterThan(Date.parse("2024-06-01"));
    expect(await adapter.delete("shop/app")).toEqual({ result: "deleted" });
    expect(filesIn(folder)).toEqual(["shop/db/a"]);
  });

  it.each([
    ["RCLONE_FILES_FROM_RAW", "/dev/null"],
    ["RCLONE_DIRS_ONLY", "true"],
    ["RCLONE_STAT", "true"],
    ["RCLONE_ENCRYPTED", "true"],
    ["RCLONE_ERROR_ON_NO_TRANSFER", "true"],
    ["RCLONE_NO_CREATE", "true"],
    ["RCLONE_RECURSIVE", "true"],
    ["RCLONE_DUMP", "filters"],
    ["RCLONE_LOCAL_TIME_TYPE", "ctime"],
    ["RCLONE_S3_VERSION_AT", "2020-01-01"],
  ])("lists, keeps and deletes as ever under %s=%s", async (name, value) => {
    const { adapter, folder } = await open(makePlace, ["shop/app/a", "shop/app/b", "shop/db/a"], {
      [name]: value,
    });
    const createdAt = "2024-01-01T00:00:00.000Z";
    expect(await adapter.list()).toMatchObject([
      { id: "shop/app", createdAt },
      { id: "shop/db", createdAt },
    ]);
    await adapter.keep("shop/db");
    expect(await adapter.delete("shop/app")).toEqual({ result: "deleted" });
    expect(filesIn(folder)).toEqual(["shop/db/.kgc-keep", "shop/db/a"]);
  });

  it("stops at the user's RCLONE_MAX_DELETE, as version 0.1 did", async () => {
    const files = ["shop/app/a", "shop/app/b", "shop/app/c"];
    const { adapter, folder } = await open(makePlace, files, { RCLONE_MAX_DELETE: "1" });
    await expect(adapter.delete("shop/app")).rejects.toThrow("max-delete");
    expect(filesIn(folder)).toHaveLength(2);
  });

  it("blocks prefixes whose names rclone rewrites, and blobs under a level like ..", async () => {
    const files = [
      "shop/a\nb/f",
      "shop/a␊b/f",
      "shop/a／b/f",
      "shop/．．/f",
      "shop/app/．．/live/f",
      "shop/live/f",
    ];
    const { adapter, folder } = await open(makePlace, files);
    for (const id of ["shop/a\nb", "shop/a␊b", "shop/a‛␊b", "shop/a／b", "shop/．．", "shop/app"]) {
      expect((await adapter.delete(id)).result, id).toBe("blocked");
    }
    expect(filesIn(folder)).toEqual(files.sort());
  });
});

describe.skipIf(lacks("rclone"))("in a folder", () => {
  it("follows no symlink, even where the user's rclone would", async () => {
    const { adapter, folder, env } = await open(folderPlace, ["shop/app/a"], { RCLONE_COPY_LINKS: "true" });
    writeFileSync(env.RCLONE_CONFIG, "[disk]\ntype = local\ncopy_links = true\n");
    const configured = rcloneAdapter({ location: `disk:${folder}`, layout: "{namespace}/{name}", env });
    const outside = scratchFolder();
    writeFiles(outside, ["app/precious"]);
    for (const link of ["linked", "shop/linked", "shop/app/linked"]) symlinkSync(outside, join(folder, link));
    for (const each of [adapter, configured]) {
      writeFiles(folder, ["shop/app/a"]);
      expect(await idsIn(each)).toEqual(["shop/app"]);
      expect(await each.delete("linked/app")).toEqual({ result: "absent" });
      expect(await each.delete("shop/linked")).toEqual({ result: "absent" });
      await expect(each.keep("linked/app")).rejects.toThrow("no blob");
      expect(await each.delete("shop/app")).toEqual({ result: "deleted" });
      expect(filesIn(outside)).toEqual(["app/precious"]);
    }
  });

  it("lists no symlink over SFTP, where rclone follows them by default", async () => {
    const { folder, env } = await open(folderPlace, ["shop/app/a", "shop/db/a"]);
    mkdirSync(join(folder, "shop/linked"));
    symlinkSync("../db", join(folder, "shop/linked/db"));
    const ssh = join(scratchFolder(), "ssh");
    writeFileSync(ssh, `#!/bin/sh\nexec "${rclone}" serve sftp --stdio --links "${folder}"\n`, {
      mode: 0o755,
    });
    const sftp = { ...env, RCLONE_SFTP_SSH: ssh, RCLONE_SFTP_SHELL_TYPE: "none" };
    expect(await idsIn(rcloneAdapter({ location: ":sftp:shop", layout: "{name}", env: sftp }))).toEqual([
      "app",
      "db",
    ]);
  });

  it("removes the item's emptied folder, and not its parent", async () => {
    const { adapter, folder } = await open(folderPlace, ["shop/app/a/b", "shop/app/line\nbreak"]);
    await adapter.delete("shop/app");
    expect([existsSync(join(folder, "shop/app")), existsSync(join(folder, "shop"))]).toEqual([false, true]);
  });

  it("keeps a blob that is written during the deletion, and asks for a retry", async () => {
    const bin = scratchFolder();
    const { adapter, folder } = await open(folderPlace, ["shop/app/old"], { PATH: bin });
    const late = `[ "$1" = delete ] && : > "${folder}/shop/app/late"`;
    writeFileSync(join(bin, "rclone"), `#!/bin/sh\n${late}\nexec "${rclone}" "$@"\n`, { mode: 0o755 });
    expect((await adapter.delete("shop/app")).result).toBe("retry");
    expect(filesIn(folder)).toEqual(["shop/app/late"]);
  });

  it("fails, and never says empty or gone, when the folder is missing", async () => {
    const { folder, env } = await folderPlace(rclone);
    const adapter = rcloneAdapter({ location: join(folder, "unmounted"), layout: "{name}", env });
    await expect(adapter.list()).rejects.toThrow("directory not found");
    await expect(adapter.get("a")).rejects.toThrow("directory not found");
    await expect(adapter.delete("a")).rejects.toThrow("directory not found");
  });
});

describe("of the user's variables", () => {
  const passed = (names) => {
    const env = rcloneEnvironment(Object.fromEntries(names.map((name) => [name, "theirs"])));
    return names.filter((name) => env[name] === "theirs");
  };
  const variablesIn = (help) =>
    [...help.matchAll(/^ +(?:-\w, )?--([\w-]+)/gm)].map(
      ([, flag]) => `RCLONE_${flag.toUpperCase().replaceAll("-", "_")}`,
    );

  it.skipIf(lacks("rclone"))(
    "rclone gets none for a filter, or for a flag of a command that kgc runs",
    async () => {
      for (const command of ["lsjson", "delete", "touch", "rmdirs"]) {
        const { stdout } = await execa(rclone, [command, "--help"]);
        const sections = stdout
          .split("\n\n")
          .filter((section) => /^Flags:|^.*\(flag group Filter\):/.test(section));
        const variables = variablesIn(sections.join("\n"));
        expect(variables).toContain(command === "rmdirs" ? "RCLONE_LEAVE_ROOT" : "RCLONE_EXCLUDE_IF_PRESENT");
        expect(passed(variables), command).toEqual([]);
      }
    },
  );

  it("rclone gets none for a filter of a later release, or in Windows' other letter case", () => {
    expect(passed(["RCLONE_FILES_FROM0", "Rclone_Exclude"])).toEqual([]);
  });

  it.skipIf(lacks("rclone"))("rclone gets those for the network, remotes and credentials", async () => {
    const { stdout } = await execa(rclone, ["help", "flags", "--group", "Networking"]);
    const network = variablesIn(stdout).filter((name) => name !== "RCLONE_HELP");
    expect(network).toContain("RCLONE_CA_CERT");
    const remotes = [
      "RCLONE_CONFIG",
      "RCLONE_CONFIG_PASS",
      "RCLONE_CONFIG_FILTER_TYPE",
      "RCLONE_HASHER_REMOTE",
    ];
    const names = [...network, ...remotes, "RCLONE_PASSWORD_COMMAND", "RCLONE_S3_ENDPOINT", "AWS_PROFILE"];
    expect(passed(names)).toEqual(names);
  });
});

it.each(["", "/", ".", "..", "s3:", "s3:/"])("refuses the root %j", (location) => {
  expect(() => rcloneAdapter({ location, layout: "{name}", env: {} })).toThrow(UsageError);
});

it.skipIf(lacks("rclone"))("keeps a connection string's credentials out of its errors", async () => {
  const { env } = await folderPlace(rclone);
  const adapter = rcloneAdapter({ location: 'typo,key="hunter2":bucket', layout: "{name}", env });
  const { message } = await adapter.list().catch((error) => error);
  expect(message).toContain("typo,…:bucket");
  expect(message).not.toContain("hunter2");
});

it.each(["", "["])("fails, and never says empty or gone, when rclone prints only %j", async (output) => {
  const bin = scratchFolder();
  writeFileSync(join(bin, "rclone"), `#!/bin/sh\nprintf '${output}'\n`, { mode: 0o755 });
  const adapter = rcloneAdapter({ location: scratchFolder(), layout: "{name}", env: { PATH: bin } });
  await expect(adapter.list()).rejects.toThrow("no whole listing");
  await expect(adapter.get("a")).rejects.toThrow("no whole listing");
  await expect(adapter.delete("a")).rejects.toThrow("no whole listing");
});

it("says so when rclone is missing", async () => {
  const adapter = rcloneAdapter({ location: "/srv/data", layout: "{name}", env: { PATH: scratchFolder() } });
  await expect(adapter.list()).rejects.toThrow("rclone was not found");
});
