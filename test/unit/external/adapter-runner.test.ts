import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterEach, beforeEach, expect, it, vi } from "vitest";
import { createAdapterRunner } from "../../../src/external/adapter-runner.ts";
import { permitFor } from "../../support/permits.ts";

vi.setConfig({ testTimeout: 60_000 });

let folder;
let runner;
beforeEach(() => void (folder = mkdtempSync(join(tmpdir(), "kgc-runner-"))));
afterEach(async () => {
  await runner?.close();
  rmSync(folder, { recursive: true });
});

function start(options = {}) {
  const env = { PATH: process.env.PATH, DIR: folder, KUBECONFIG: "/prod", KUBERNETES_SERVICE_HOST: "prod" };
  const defaults = { kubeconfig: () => "staging", self: ["false"], concurrency: 2, env };
  return (runner = createAdapterRunner({ ...defaults, ...options }));
}

const script = (body, timeoutMs = 30_000) => ({
  command: ["sh", "-c", `cd "$DIR"; ${body}`, "sh"],
  timeoutMs,
});
const read = (name) => readFileSync(join(folder, name), "utf8");
const eventually = (check) => vi.waitFor(check, { timeout: 20_000 });
const written = (name) => eventually(() => expect(read(name)).toMatch(/\n$/));
const WAIT_FOR_GO = "until [ -e go ]; do sleep 0.05; done";
const go = () => writeFileSync(join(folder, "go"), "");

async function expectEnded(pidFile) {
  const state = () => spawnSync("ps", ["-o", "stat=", "-p", read(pidFile).trim()]).stdout.toString();
  await eventually(() => expect(state().trim()).toMatch(/^(Z.*)?$/));
}

it("passes the verb last and the id only as data on stdin", async () => {
  const id = `-rf "a b" '$(touch pwned)' ../x`;
  const { command } = script(`printf '%s\\n' "$@" > args; cat > request; echo '{"result":"deleted"}'`);
  const adapter = { command: [...command, "$(touch pwned)", "*"], timeoutMs: 30_000 };
  expect(await start().writer.delete(permitFor({ adapter, id }))).toEqual({ status: "deleted" });
  expect(read("args")).toBe("$(touch pwned)\n*\ndelete\n");
  expect(JSON.parse(read("request"))).toEqual({ version: 1, id });
  expect(readdirSync(folder).sort()).toEqual(["args", "request"]);
});

it("runs the running kgc for a command named kgc", async () => {
  const self = script(`echo "$@" > args; cat > request; echo '{"items":[]}'`).command;
  const result = await start({ self }).reader.list({ command: ["kgc", "adapter", "x"], timeoutMs: 2 ** 40 });
  expect(result).toEqual({ status: "complete", items: [] });
  expect([read("args"), read("request")]).toEqual(["adapter x list\n", '{"version":1}\n']);
});

it("gives adapters kgc's cluster alone, in a private file that lasts until close", async () => {
  const kubeconfig = vi.fn(() => "staging");
  const { reader, close } = start({ kubeconfig });
  expect(kubeconfig).not.toHaveBeenCalled();
  await reader.list(
    script(`env > env; cp "$KUBECONFIG" seen; ls -ld "\${KUBECONFIG%/*}" "$KUBECONFIG" > modes`),
  );
  expect(read("seen")).toBe("staging");
  expect(read("modes")).toMatch(/^drwx------.*\n-rw-------/);
  expect(read("env")).not.toContain("KUBERNETES_SERVICE_HOST");
  const file = /^KUBECONFIG=(.*)$/m.exec(read("env"))[1];
  expect(existsSync(file)).toBe(true);
  await close();
  expect(existsSync(dirname(file))).toBe(false);
});

it("runs nothing when there is no kubeconfig to give", async () => {
  const kubeconfig = () => {
    throw new Error("no cluster");
  };
  const result = await start({ kubeconfig }).reader.list(script("touch ran"));
  expect(result.message).toContain("could not be given a kubeconfig: no cluster");
  expect(readdirSync(folder)).toEqual([]);
});

it.each([
  [`echo '{"items":[]}'; echo denied >&2; exit 3`, "adapter sh list exited with status 3; stderr: denied"],
  [`echo '{"items":[]}'; kill -9 $$`, "was ended by SIGKILL"],
  [`echo rubbish; echo hint >&2`, /outside the protocol.*stderr: hint$/],
  ["true", "it is empty"],
  ["head -c 1073741824 /dev/zero", "printed more than 64 MiB"],
  [`yes | head -c 9000000 >&2; printf '\\033[2Jlast' >&2; exit 1`, /stderr: ….{900,3000}\\x1b\[2Jlast$/],
])("proves nothing by: %s", async (body, message) => {
  const result = await start().reader.list(script(body));
  expect(result.status).toBe("failed");
  expect(result.message).toMatch(message);
});

it.each([
  ["missing", "was not found"],
  ["plain", "is not executable"],
  ["nul\0", "could not be started"],
])("fails, without its arguments in the message, for the program %j", async (name, message) => {
  writeFileSync(join(folder, "plain"), "");
  const result = await start().reader.list({ command: [join(folder, name), "hunter2"], timeoutMs: 30_000 });
  expect(result).toEqual({ status: "failed", message: expect.stringContaining(message) });
  expect(result.message).not.toContain("hunter2");
});

it("fails, without the argument in the message, for one that holds a NUL", async () => {
  const { message } = await start().reader.list({ command: ["true", "hunter2\0"], timeoutMs: 30_000 });
  expect(message).toContain("could not be started");
  expect(message).not.toContain("hunter2");
});

it("ends an adapter that goes on past the output limit, with its children", async () => {
  const adapter = script(
    `sleep 600 & echo $! > child; trap '' PIPE; head -c 2000000 /dev/zero; wait`,
    600_000,
  );
  expect((await start().reader.get({ adapter, id: "a" })).message).toContain("printed more than 1 MiB");
  await expectEnded("child");
});

it("gives a failed adapter's status, and ends the child that keeps its pipes open", async () => {
  const result = await start().reader.list(script("sleep 600 & echo $! > child; exit 3", 600_000));
  expect(result.message).toContain("exited with status 3");
  await expectEnded("child");
});

it("ends a child that holds no pipe once the adapter has replied", async () => {
  const adapter = script(`sleep 600 >/dev/null 2>&1 </dev/null & echo $! > child; echo '{"items":[]}'`);
  expect((await start().reader.list(adapter)).status).toBe("complete");
  await expectEnded("child");
});

it("takes the reply of an adapter that never reads a long request", async () => {
  const result = await start().reader.get({
    adapter: script(`echo '{"item":null}'`),
    id: "x".repeat(2 ** 20),
  });
  expect(result.status).toBe("absent");
});

it("starts no adapter after a signal that came while it was being prepared", async () => {
  const stop = new AbortController();
  const kubeconfig = () => (stop.abort(), "staging");
  const result = await start({ signal: stop.signal, kubeconfig }).reader.list(script("touch ran"));
  expect(result.message).toContain("interrupted");
  expect(readdirSync(folder)).toEqual([]);
});

it("ends a hanging adapter with its children, though they ignore SIGTERM", async () => {
  const adapter = script(`trap '' TERM; sleep 600 & echo $! > child; echo stuck >&2; wait`, 2000);
  expect((await start().reader.list(adapter)).message).toMatch(/timed out after 2s; stderr: stuck$/);
  await expectEnded("child");
});

it("ends a child that keeps stdout open after the adapter exited", async () => {
  const result = await start().reader.list(script(`sleep 600 & echo $! > child; echo '{"items":[]}'`, 2000));
  expect(result.message).toContain("kept its stdout open");
  await expectEnded("child");
});

it("takes the reply, and ends the child, when only stderr is kept open", async () => {
  const result = await start().reader.list(
    script(`sleep 600 >/dev/null & echo $! > child; echo '{"items":[]}'`),
  );
  expect(result.status).toBe("complete");
  await expectEnded("child");
});

it("bounds reads, and lets a deletion pass them", async () => {
  const { reader, writer } = start();
  const slow = script(`echo >> started; ${WAIT_FOR_GO}; echo '{"item":null}'`);
  const reads = ["a", "b", "c", "d"].map((id) => reader.get({ adapter: slow, id }));
  await eventually(() => expect(read("started")).toBe("\n\n"));
  const deletion = await writer.delete(
    permitFor({ adapter: script(`sleep 0.3; echo '{"result":"absent"}'`), id: "x" }),
  );
  expect([deletion.status, read("started")]).toEqual(["absent", "\n\n"]);
  go();
  expect((await Promise.all(reads)).map(({ status }) => status)).toEqual(Array(4).fill("absent"));
});

it("on a signal ends reads, awaits the deletion under way and starts no other", async () => {
  const stop = new AbortController();
  const { reader, writer } = start({ signal: stop.signal, concurrency: 1 });
  const reads = [1, 2].map(() => reader.list(script("echo $$ >> reader; sleep 600")));
  const adapter = script(`cat >> deleting; ${WAIT_FOR_GO}; echo '{"result":"deleted"}'`);
  const deletions = ["a", "b"].map((id) => writer.delete(permitFor({ adapter, id })));
  await Promise.all([written("reader"), written("deleting")]);
  stop.abort();
  for (const { message } of await Promise.all(reads)) expect(message).toContain("interrupted");
  await expectEnded("reader");
  go();
  expect((await Promise.all(deletions)).map(({ status }) => status)).toEqual(["deleted", "retry"]);
  expect(read("deleting")).toBe('{"version":1,"id":"a"}\n');
});

it("keeps the kubeconfig on close until the deletion under way is over", async () => {
  const { writer, close } = start();
  const adapter = script(
    `echo > deleting; ${WAIT_FOR_GO}; [ -e "$KUBECONFIG" ] && echo '{"result":"deleted"}'`,
  );
  const deletion = writer.delete(permitFor({ adapter, id: "a" }));
  await written("deleting");
  const closing = close();
  go();
  await closing;
  expect(await deletion).toEqual({ status: "deleted" });
});
