import { describe, expect, test as anyTest } from "vitest";
import { lacks } from "../../support/programs.ts";
import { chartObjects } from "./chart-objects.ts";

const test = anyTest.skipIf(lacks("helm"));
const ARMED = { armed: true, backup: { volume: "none" } };
const everyKind = (...verbs) => ({ apiGroups: ["*"], resources: ["*"], verbs });
const CREATE_EVENTS = { apiGroups: [""], resources: ["events"], verbs: ["create"] };
const rulesOf = async (values) => (await chartObjects(values)).one("ClusterRole").rules;

test.each([[{}], [{ events: null, notify: null }]])("tells nobody under %j", async (values) => {
  const { container, one } = await chartObjects({ ...ARMED, ...values });
  expect(container.args).not.toContain("--events");
  expect(container.env.map(({ name }) => name)).toEqual(["NODE_OPTIONS", "HOME"]);
  expect(one("ClusterRole").rules).toEqual([everyKind("get", "list", "delete")]);
});

describe("Events", () => {
  test("are asked for by the value", async () => {
    expect((await chartObjects({ ...ARMED, events: true })).container.args).toContain("--events");
  });

  test.each([
    [{ events: true }],
    [{ config: { events: true } }],
    [{ configFile: "\ufeffversion: 1\r\nevents: true\r\n" }],
    [{ extraArgs: ["--events"] }],
  ])("under %j get their right, and only once armed", async (values) => {
    expect(await rulesOf({ ...ARMED, ...values })).toEqual([
      everyKind("get", "list", "delete"),
      CREATE_EVENTS,
    ]);
    expect(await rulesOf(values)).toEqual([everyKind("get", "list")]);
  });

  test("widen no role of the user's", async () => {
    const rules = [everyKind("delete")];
    expect(await rulesOf({ ...ARMED, events: true, rbac: { rules } })).toEqual(rules);
  });
});

describe("the notification's URL", () => {
  const URL = "https://hooks.example.com/T0/s3cret";

  test.each([
    [{ secretName: "slack" }, { name: "slack", key: "url" }],
    [
      { secretName: "123", key: "456" },
      { name: "123", key: "456" },
    ],
    [
      { secretName: "slack", key: null },
      { name: "slack", key: "url" },
    ],
  ])("comes from the Secret in %j, which must exist", async (notify, secretKeyRef) => {
    const mine = { name: "MINE", value: "too" };
    const { container } = await chartObjects({ ...ARMED, notify, env: [mine] });
    expect(container.env.slice(-2)).toEqual([{ name: "KGC_NOTIFY_URL", valueFrom: { secretKeyRef } }, mine]);
  });

  test.each([
    ["an inline config", { config: { notify: URL } }],
    ["extraArgs", { extraArgs: [`--notify=${URL}`] }],
    ["extraArgs, as two words", { extraArgs: ["--notify", URL] }],
    ["a config file", { configFile: `version: 1\nnotify: ${URL}\n` }],
    ["a file with a BOM and CRLF", { configFile: `\ufeffnotify: ${URL}\r\nversion: 1\r\n` }],
    ["a file that starts with an empty document", { configFile: `---\n---\nversion: 1\nnotify: ${URL}\n` }],
    ["JSON", { configFile: JSON.stringify({ version: 1, notify: URL }) }],
    ["JSON with a comment", { configFile: `// Ours.\n{ "version": 1, "notify": "${URL}" }` }],
  ])("is refused in %s, and not repeated", async (_, values) => {
    const { stderr } = await chartObjects(values).catch((error) => error);
    expect(stderr).toContain("notify.secretName");
    expect(stderr).not.toContain("s3cret");
  });

  test("is not seen in a label or a comment that says notify", async () => {
    const configFile = `# notify: ${URL}\nrules: [{ id: a, owner: { labels: { "notify": ops } } }]\n`;
    expect((await chartObjects({ configFile })).one("ConfigMap").data["kgc.yaml"]).toBe(configFile);
  });

  test.each([
    [{ notify: { url: URL } }, "url"],
    [{ notify: { secretName: "ops/slack" } }, "secretName"],
    [{ notify: { secretName: "slack" }, env: [{ name: "KGC_NOTIFY_URL", value: URL }] }, "Keep one"],
  ])("is refused as %j", async (values, message) => {
    await expect(chartObjects(values)).rejects.toMatchObject({ stderr: expect.stringContaining(message) });
  });
});
