import { spawnSync } from "node:child_process";
import { chmodSync, existsSync, readdirSync, renameSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { runName } from "../../../src/backup/format.ts";
import { readBackup } from "../../../src/backup/read.ts";
import {
  danglingRef,
  fault,
  kgc,
  KGC_BIN,
  ownerRef,
  tempDir,
  tempFile,
  useCluster,
} from "../../support/index.ts";
import { backUp } from "./fixtures.ts";

const cluster = useCluster();

async function orphan() {
  const namespace = await cluster.namespace();
  const secret = await cluster.secret(
    namespace,
    "db",
    { ownerReferences: [danglingRef()] },
    { big: "x".repeat(200_000) },
  );
  return { namespace, secret, sweep: `sweep --yes --min-age 0 -n ${namespace} -o json` };
}

/** A small tmpfs that only this command sees, and that goes with it. */
const onSmallDisk = (folder) => [
  "unshare",
  "-rm",
  "sh",
  "-c",
  'mount -t tmpfs -o size=64k none "$0" && exec "$@"',
  folder,
];
const [unshare, ...probe] = [...onSmallDisk(tempDir()), "true"];
const canMount = spawnSync(unshare, probe).status === 0;
const isRoot = process.getuid?.() === 0;

async function expectNoDeletion(wrapper, directory, cause) {
  const { secret, sweep } = await orphan();
  const proxy = await cluster.proxy();
  const result = await proxy.kgc(`${sweep} --backup-dir ${directory}`, {
    command: [...wrapper, process.execPath, KGC_BIN],
  });
  expect(result.exitCode).toBe(1);
  expect(result.finding(secret)).toMatchObject({
    outcome: "failed",
    outcomeMessage: expect.stringContaining(cause),
  });
  expect(result.report.backup).toBeUndefined();
  expect(proxy.writes()).toEqual([]);
}

test("an object and its cascade are on disk before its DELETE is sent", async () => {
  const { namespace, secret, sweep } = await orphan();
  const child = await cluster.configMap(
    namespace,
    "child",
    { ownerReferences: [ownerRef(secret)] },
    { a: "b" },
  );
  const directory = tempDir();
  const proxy = await cluster.proxy();
  let saved;
  proxy.on(
    "DELETE",
    fault.before(async () => (saved = await readBackup(join(directory, readdirSync(directory)[0])))),
  );

  const { report } = await proxy.kgc(`${sweep} --backup-dir ${directory}`);

  expect(saved.objects.map(({ object }) => object.data)).toEqual([secret.data, child.data]);
  expect(readdirSync(directory)).toEqual([basename(report.backup)]);
});

test.skipIf(!canMount)("a full disk means no deletion", async () => {
  const directory = tempDir();
  await expectNoDeletion(onSmallDisk(directory), directory, "ENOSPC");
});

test("a write that fails halfway means no deletion, and leaves no file", async () => {
  const directory = tempDir();
  await expectNoDeletion(["sh", "-c", 'ulimit -f 64 && exec "$@"', "sh"], directory, "EFBIG");
  expect(readdirSync(directory).flatMap((run) => readdirSync(join(directory, run)))).toEqual([]);
});

async function expectNoRequest(wrapper, directory, cause) {
  const { sweep } = await orphan();
  const proxy = await cluster.proxy();
  const result = await proxy.kgc(`${sweep} --backup-dir ${directory}`, {
    command: [...wrapper, process.execPath, KGC_BIN],
  });
  expect(result).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining(`cannot write backups to "${directory}": ${cause}`),
  });
  expect(proxy.requests).toEqual([]);
}

test("a backup folder that can't be made means no deletion", async () => {
  await expectNoRequest([], join(tempFile("file", ""), "backups"), "ENOTDIR");
});

test.skipIf(isRoot && !canMount)("an unwritable backup folder means no deletion", async () => {
  const directory = tempDir();
  chmodSync(directory, 0o500);
  // In a user namespace of its own, root no longer overrides a folder's mode.
  await expectNoRequest(isRoot ? ["unshare", "-U"] : [], directory, "EACCES");
});

test("the printed undo command works when pasted into a shell", async () => {
  const { namespace, secret } = await orphan();
  const cwd = tempDir();
  const args = ["sweep", "--yes", "--min-age=0", "-n", namespace, "--backup-dir", "Ann's $backups"];
  const { stdout } = await kgc([...args, "--kubeconfig", cluster.kubeconfig], { cwd });
  expect(await cluster.exists(secret)).toBe(false);

  const pasted = `kgc() { "$NODE" "$KGC" "$@"; }; ${/^ *(kgc restore .*)$/m.exec(stdout)[1]}`;
  const env = { NODE: process.execPath, KGC: KGC_BIN };
  const undone = await kgc([pasted], { command: ["sh", "-c"], env, cwd, terminal: true, input: "y\n" });

  expect(undone).toMatchObject({ exitCode: 0, stdout: expect.stringContaining("1 restored") });
  expect((await cluster.get(secret)).data).toEqual(secret.data);
});

test("a restore says which kinds the sweep could not save, and shows no data", async () => {
  const { namespace, secret, sweep } = await orphan();
  const proxy = await cluster.proxy();
  proxy.on("GET /leases", fault.answer(403));
  const { report } = await proxy.kgc(`${sweep} --exclude-kinds services --backup-dir ${tempDir()}`);

  const { stdout } = await cluster.kgc(`restore ${report.backup} --yes -o json`);

  const { summary, objects, missing } = JSON.parse(stdout);
  expect(summary).toEqual({ restored: 1, linked: 0, exists: 0, skipped: 0, failed: 0 });
  expect(objects).toMatchObject([
    { object: { apiVersion: "v1", kind: "Secret", namespace, name: "db" }, outcome: "restored" },
  ]);
  expect(missing.sort()).toEqual([expect.stringContaining("leases"), expect.stringContaining("services")]);
  expect(stdout).not.toContain(secret.data.big.slice(0, 20));
});

test("a child of an excluded kind is named as not saved, by the sweep and by the restore", async () => {
  const namespace = await cluster.namespace();
  const parent = await cluster.configMap(namespace, "parent", { ownerReferences: [danglingRef()] });
  await cluster.secret(namespace, "child", { ownerReferences: [ownerRef(parent)] });
  const directory = tempDir();

  const swept = await cluster.kgc(
    `sweep --yes --min-age 0 -n ${namespace} --exclude-kinds secrets --backup-dir ${directory}`,
  );
  const undone = await cluster.kgc(`restore ${join(directory, readdirSync(directory)[0])} --yes`);

  expect(swept.stdout).toMatch(/Not all is backed up.*kgc restore.*Not saved: .*secrets/s);
  expect(undone.stdout).toMatch(/can't bring back.*any secrets that went along/s);
});

test("an object that can't be read whole is not deleted", async () => {
  const { secret, sweep } = await orphan();
  const proxy = await cluster.proxy();
  proxy.on(
    ({ method, path, accept }) =>
      method === "GET" && path.includes("/secrets") && !accept.includes("PartialObjectMetadata"),
    fault.answer(403),
  );
  const result = await proxy.kgc(`${sweep} --backup-dir ${tempDir()}`);
  expect(result.finding(secret).outcome).not.toBe("deleted");
  expect(proxy.writes()).toEqual([]);
});

test("retention removes older runs, but not this one, and nothing in a dry run", async () => {
  const { secret, sweep } = await orphan();
  const directory = tempDir();
  const old = join(directory, runName(new Date(Date.now() - 86_400_000)));
  renameSync(await backUp(cluster, [secret]), old);
  const flags = `--backup-dir ${directory} --backup-retention 1ms`;

  expect((await cluster.kgc(`${sweep} ${flags} --dry-run`)).exitCode).toBe(0);
  expect(existsSync(old)).toBe(true);
  const { report } = await cluster.kgc(`${sweep} ${flags}`);

  expect(readdirSync(directory)).toEqual([basename(report.backup)]);
});
