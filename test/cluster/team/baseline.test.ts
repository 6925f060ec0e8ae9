import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { danglingRef, fault, tempDir, tempFile, useCluster } from "../../support/index.ts";
import { leakyNamespace, orphanIn } from "../ship/orphans.ts";

const cluster = useCluster();

async function withOldOrphan() {
  const { namespace, orphan: old } = await leakyNamespace(cluster);
  const flags = `--min-age 0 -n ${namespace}`;
  const { stdout: saved } = await cluster.kgc(`sweep --dry-run ${flags} -o json`);
  const baseline = tempFile("baseline.json", saved);
  const gate = (more = "", file = baseline) =>
    cluster.kgc(
      `sweep --dry-run ${flags} --fail-on orphans,advisory,unknown,stuck --baseline ${file} ${more}`,
    );
  return { namespace, old, flags, saved, baseline, gate };
}

const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le");
const crlf = (text) => text.replaceAll("\n", "\r\n");

test.each([
  ["as kgc wrote it", (text) => text],
  ["as Windows PowerShell's > saves it", (text) => utf16(crlf(text))],
  ["as Out-File -Encoding utf8 saves it", (text) => `\ufeff${crlf(text)}`],
])("an old orphan passes the gate and a new one fails it, with the baseline %s", async (_, save) => {
  const { namespace, old, flags, saved, gate } = await withOldOrphan();
  const file = tempFile("baseline.json", save(saved));
  expect((await cluster.kgc(`sweep --dry-run ${flags} --fail-on orphans`)).exitCode).toBe(3);

  const before = await gate("", file);
  expect(before.exitCode, before.stderr).toBe(0);
  expect(before.stdout).not.toContain(old.metadata.name);
  expect(before.stdout.replace(/\s+/g, " ")).toContain("In the baseline, and not listed: 1 finding.");

  const fresh = await orphanIn(cluster, namespace);
  const after = await gate("", file);
  expect(after.exitCode).toBe(3);
  expect(after.stdout).toContain(fresh.metadata.name);
  expect(after.stdout).not.toContain(old.metadata.name);
});

test("an orphan that was made again under its old name is new", async () => {
  const { namespace, old, gate } = await withOldOrphan();
  await cluster.delete(old);
  await cluster.secret(namespace, old.metadata.name, { ownerReferences: [danglingRef()] });
  expect((await gate()).exitCode).toBe(3);
});

test("an object that another rule found in the baseline is new", async () => {
  const { saved, gate } = await withOldOrphan();
  const report = JSON.parse(saved);
  report.findings[0].rule = "another";
  expect((await gate("", tempFile("baseline.json", JSON.stringify(report)))).exitCode).toBe(3);
});

test("an object that was stuck in the baseline passes, and a newly stuck one fails", async () => {
  const namespace = await cluster.namespace();
  const stick = async (name) =>
    cluster.delete(await cluster.configMap(namespace, name, { finalizers: ["example.com/hold"] }));
  const sweep = `sweep --dry-run --min-age 0 -n ${namespace}`;
  await stick("old-one");
  const baseline = tempFile("baseline.json", (await cluster.kgc(`${sweep} -o json`)).stdout);
  const gate = () => cluster.kgc(`${sweep} --fail-on stuck --baseline ${baseline}`);

  expect(await gate()).toMatchObject({ exitCode: 0, stdout: expect.not.stringContaining("old-one") });
  await stick("new-one");
  expect(await gate()).toMatchObject({ exitCode: 3, stdout: expect.stringContaining("new-one") });
});

test("JSON keeps an old finding, JUnit skips it, and Markdown and HTML only count it", async () => {
  const { old, gate } = await withOldOrphan();
  const folder = tempDir();
  const formats = ["junit", "markdown", "html"];
  const result = await gate(
    `-o json ${formats.map((each) => `--report ${each}=${folder}/${each}`).join(" ")}`,
  );
  const [junit, ...pages] = formats.map((each) => readFileSync(`${folder}/${each}`, "utf8"));

  expect(result.finding(old)).toMatchObject({ decision: "delete", inBaseline: true });
  expect(junit).toMatch(/failures="0" errors="0" .* skipped="1"/);
  for (const page of pages) {
    expect(page).not.toContain(old.metadata.name);
    expect(page).toContain("In the baseline, and not listed: 1 finding.");
  }
});

describe("a real sweep", () => {
  test("deletes an old orphan all the same, and names it", async () => {
    const { old, flags, baseline } = await withOldOrphan();
    const { stdout } = await cluster.kgc(`sweep --yes ${flags} --baseline ${baseline}`);
    expect(stdout).toContain(old.metadata.name);
    expect(await cluster.exists(old)).toBe(false);
  });

  test("fails when an old orphan's deletion does", async () => {
    const { flags, baseline } = await withOldOrphan();
    const proxy = await cluster.proxy();
    proxy.on("DELETE", fault.answer(400, "no"));
    expect((await proxy.kgc(`sweep --yes ${flags} --baseline ${baseline}`)).exitCode).toBe(1);
  });
});

test("a baseline of another cluster gets a warning", async () => {
  const { saved, gate } = await withOldOrphan();
  const report = { ...JSON.parse(saved), cluster: { server: "https://other.invalid", uid: "other" } };
  const file = tempFile("baseline.json", JSON.stringify(report));
  const whole = await cluster.kgc(`sweep --dry-run -o json --baseline ${file}`);
  expect(whole.report.warnings).toContain("The baseline is a report of another cluster.");
  expect((await gate("-o json")).report.warnings).toEqual([]);
});

test("a report of version 0.1 serves as a baseline", async () => {
  const { gate } = await withOldOrphan();
  const released = new URL("../../fixtures/version-1/plan.json", import.meta.url).pathname;
  expect((await gate("", released)).exitCode).toBe(3);
});

test("a baseline that is missing, empty, cut short or no report is refused, and never overwritten", async () => {
  const { saved, baseline, gate } = await withOldOrphan();
  for (const [file, cause] of [
    [`${baseline}.not`, "there is no such file"],
    [tempFile("baseline.json", ""), "is empty"],
    [tempFile("baseline.json", saved.slice(0, 900)), "cannot read the baseline"],
    [tempFile("baseline.json", "kind: Secret"), "is not a kgc report"],
  ])
    expect(await gate("", file)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(cause) });
  expect((await gate(`--report json=${baseline}`)).stderr).toContain("already reads or writes");
  expect(readFileSync(baseline, "utf8")).toBe(saved);
});
