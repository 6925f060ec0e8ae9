// Why src/kube/config and src/kube/auth exist. Each test runs @kubernetes/client-node, and each group
// names the file that stands in for it. When an upgrade fails one, that code can go.
import { KubeConfig } from "@kubernetes/client-node/dist/config.js";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { afterEach, describe, expect, test, vi } from "vitest";
import { stringify } from "yaml";
import type { Json } from "../../../scripts/cluster/connection.ts";
import { tempDir, tempFile } from "../../support/index.ts";
import { EXEC_V1, plugin, SECRET } from "./fixtures.ts";

afterEach(() => vi.unstubAllEnvs());

const text = ({ name = "main", cluster = {}, user = {} } = {}) =>
  stringify({
    "current-context": name,
    clusters: [{ name, cluster: { server: `https://${name}.invalid`, ...cluster } }],
    users: [{ name, user }],
    contexts: [{ name, context: { cluster: name, user: name } }],
  });

function loaded(...files: string[]): KubeConfig {
  vi.stubEnv("KUBECONFIG", files.join(delimiter));
  const config = new KubeConfig();
  config.loadFromDefault();
  return config;
}
const saved = (parts = {}) => tempFile("config", text(parts));
const configOf = (parts = {}) => loaded(saved(parts));

async function applied(config: KubeConfig): Promise<Json> {
  const options = {};
  await config.applyToHTTPSOptions(options);
  return options;
}
const headersOf = async (user: object) => (await applied(configOf({ user }))).headers;

describe("config/files.ts", () => {
  test("the last file's current context wins, where kubectl takes the first", () => {
    expect(loaded(saved({ name: "dev" }), saved({ name: "prod" })).currentContext).toBe("prod");
  });

  test("a name in two files, a missing file and an empty one are errors", () => {
    expect(() => loaded(saved(), saved())).toThrow("Duplicate cluster");
    expect(() => loaded(saved(), join(tempDir(), "missing"))).toThrow("ENOENT");
    expect(() => loaded(saved(), tempFile("empty", ""))).toThrow(TypeError);
  });

  test("a syntax error quotes the credentials", () => {
    expect(() => loaded(tempFile("config", `token: "${SECRET}`))).toThrow(SECRET);
  });
});

describe("config/resolve.ts and config/in-cluster.ts", () => {
  test("with no config it picks a cluster anyway: localhost:8080, or in a Pod that Pod's", () => {
    vi.stubEnv("HOME", tempDir());
    const { name, server } = loaded().getCurrentCluster();
    expect(name === "inCluster" ? name : server).toMatch(/^(http:\/\/localhost:8080|inCluster)$/);
  });

  test("an unknown context is no error", async () => {
    const config = configOf({ user: { token: SECRET } });
    config.setCurrentContext("typo");
    expect((await applied(config)).headers).toBeUndefined();
  });

  test("credentials go to a server without TLS", async () => {
    const cluster = { server: "http://main.invalid", "insecure-skip-tls-verify": true };
    const { headers } = await applied(configOf({ cluster, user: { token: SECRET } }));
    expect(headers).toEqual({ Authorization: `Bearer ${SECRET}` });
  });

  test("in a Pod, port 8001 is taken for plain HTTP", () => {
    vi.stubEnv("KUBERNETES_SERVICE_HOST", "main.invalid").stubEnv("KUBERNETES_SERVICE_PORT", "8001");
    const config = new KubeConfig();
    config.loadFromCluster(tempDir());
    expect(config.getCurrentCluster().server).toBe("http://main.invalid:8001");
  });
});

describe("config/fields.ts, config/cluster.ts and config/identity.ts", () => {
  test("a value of the wrong type is sent as it is", async () => {
    expect(await headersOf({ token: { value: SECRET } })).toEqual({
      Authorization: "Bearer [object Object]",
    });
  });

  test("an authority beside insecure-skip-tls-verify, which kubectl refuses, turns the check off", async () => {
    const cluster = { "certificate-authority-data": btoa("ca"), "insecure-skip-tls-verify": true };
    expect(await applied(configOf({ cluster }))).toMatchObject({ rejectUnauthorized: false });
  });

  test("a key that is pasted in place of its path is quoted", async () => {
    await expect(headersOf({ "client-key": SECRET })).rejects.toThrow(SECRET);
  });

  test("a plugin starts for a user who has a token", async () => {
    const { exec, starts } = plugin([{ token: "t" }]);
    vi.stubEnv("KUBERNETES_EXEC_INFO", "{}");
    await headersOf({ exec, token: SECRET });
    expect(starts()).toHaveLength(1);
  });

  test("a plugin's relative path is not taken from the kubeconfig's folder", async () => {
    const folder = tempDir();
    const exec = { ...plugin([{ token: "t" }], folder).exec, command: "bin/login" };
    const config = loaded(tempFile("config", text({ user: { exec } }), folder));
    await expect(applied(config)).rejects.toThrow("ENOENT");
  });
});

describe("http/headers.ts and config/export.ts", () => {
  const as = { as: "bob", "as-uid": "1", "as-groups": ["dev"], "as-user-extra": { team: ["a"] } };

  test("of an impersonation, only the user is sent", async () => {
    expect(await headersOf(as)).toEqual({ "Impersonate-User": "bob" });
  });

  test("an export loses the rest of it, a token file, and the cluster's settings for a plugin", () => {
    const cluster = { "disable-compression": true, extensions: [{ name: "exec", extension: {} }] };
    const exported = configOf({ cluster, user: { ...as, tokenFile: "token" } }).exportConfig();
    expect(exported).toContain('"as":"bob"');
    expect(exported).not.toMatch(/as-|tokenFile|disable-compression|extensions/);
  });
});

describe("config/proxy.ts and http/route.ts", () => {
  test("HTTPS_PROXY is ignored, and the agent keeps no connection", async () => {
    vi.stubEnv("HTTPS_PROXY", "http://proxy.invalid:3128");
    const { agent } = await applied(configOf());
    expect([agent.constructor.name, agent.keepAlive]).toEqual(["Agent", false]);
  });
});

describe("http/authorities.ts", () => {
  test("SSL_CERT_FILE is ignored", async () => {
    vi.stubEnv("SSL_CERT_FILE", tempFile("ca.crt", "-----BEGIN CERTIFICATE-----"));
    expect((await applied(configOf())).agent.options.ca).toBeUndefined();
  });
});

describe("the token file of auth/sources.ts", () => {
  const inPod = (file: string) => configOf({ user: { "auth-provider": { config: { tokenFile: file } } } });

  test("a kubeconfig's tokenFile is ignored", async () => {
    expect(await headersOf({ tokenFile: tempFile("token", SECRET) })).toEqual({});
  });

  test("the authenticator for a Pod's token keeps a line end, and can't be told of a 401", async () => {
    const file = tempFile("token", "first\n");
    const config = inPod(file);
    await applied(config);
    writeFileSync(file, "second");
    expect((await applied(config)).headers).toEqual({ Authorization: "Bearer first\n" });
  });

  test("and it fails while the file is missing, though it has a token", async () => {
    const file = tempFile("token", "first");
    const config = inPod(file);
    await applied(config);
    rmSync(dirname(file), { recursive: true });
    vi.setSystemTime(Date.now() + 61_000);
    await expect(applied(config).finally(vi.useRealTimers)).rejects.toThrow("ENOENT");
  });
});

describe("auth/exec-plugin.ts and auth/credentials.ts", () => {
  const script = (body: string) => ({
    apiVersion: EXEC_V1,
    command: tempFile("login", `#!/bin/sh\n${body}\n`),
  });
  const expirationTimestamp = "2999-01-01T00:00:00Z";

  test("a plugin gets no KUBERNETES_EXEC_INFO", async () => {
    const exec = script(`printf '{"status":{"token":"%s"}}' "\${KUBERNETES_EXEC_INFO-unset}"`);
    expect(await headersOf({ exec })).toEqual({ Authorization: "Bearer unset" });
  });

  test("its prompt is held back until it has failed", async () => {
    const exec = script("echo Please visit the login page >&2; exit 1");
    await expect(headersOf({ exec })).rejects.toThrow("Please visit the login page");
  });

  test("output that is no JSON is quoted", async () => {
    await expect(headersOf({ exec: script(`echo ${SECRET}`) })).rejects.toThrow(SECRET.slice(0, 6));
  });

  test.each([
    ["concurrent", { token: "t", expirationTimestamp }, (get) => Promise.all([get(), get()])],
    ["later, if its token has no expiry", { token: "t" }, (get) => get().then(get)],
  ])("it starts again for each request: %s", async (_when, status, twice) => {
    const log = tempFile("starts", "");
    const config = configOf({
      user: { exec: script(`echo >> ${log}; echo '${JSON.stringify({ status })}'`) },
    });
    await twice(() => applied(config));
    expect(readFileSync(log, "utf8")).toBe("\n\n");
  });
});
