import { execa } from "execa";
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { describe, expect, test as anyTest } from "vitest";
import { parse, stringify } from "yaml";
import { CHART, helmTemplate, PLAIN_MANIFESTS, renderPlain } from "../../../scripts/manifests/render.ts";
import { tempDir, tempFile, tool } from "../../support/index.ts";
import { lacks } from "../../support/programs.ts";
import { codeBlock, objectsIn, yamlOf } from "./files.ts";

const test = anyTest.skipIf(lacks("helm"));
const ARMED = { armed: true, backup: { volume: "none" } };
const RBAC = "rbac.authorization.k8s.io/v1";

async function render(values = {}, release = "kgc") {
  const objects = objectsIn(await helmTemplate(["-f", tempFile("values.yaml", stringify(values))], release));
  const all = (kind) => objects.filter((object) => object.kind === kind);
  const [cronJob] = all("CronJob");
  const pod = cronJob.spec.jobTemplate.spec.template.spec;
  const verbs = [...all("ClusterRole"), ...all("Role")].flatMap((role) => role.rules.flatMap((r) => r.verbs));
  return {
    all,
    cronJob,
    pod,
    container: pod.containers[0],
    verbs,
    config: all("ConfigMap")[0].data["kgc.yaml"],
  };
}

test.each(Object.entries(PLAIN_MANIFESTS).map(([path, values]) => [basename(path), path, values]))(
  "%s is what the chart renders",
  async (_, path, values) => {
    expect(readFileSync(path, "utf8"), 'run "npm run manifests"').toBe(await renderPlain(path, values));
  },
);

test("passes helm lint, and has the package's version", async () => {
  expect((await execa(await tool("helm"), ["lint", "--strict", CHART])).stdout).toContain(
    "0 chart(s) failed",
  );
  const { version } = yamlOf("package.json");
  expect(yamlOf("manifests/chart/Chart.yaml")).toMatchObject({ version, appVersion: version });
});

test("is by default a bounded, read-only dry run every five minutes, of an image that can't be pulled", async () => {
  const { cronJob, container, verbs } = await render();
  expect(cronJob.spec).toMatchObject({
    schedule: "*/5 * * * *",
    concurrencyPolicy: "Forbid",
    startingDeadlineSeconds: 240,
    failedJobsHistoryLimit: 3,
    jobTemplate: { spec: { backoffLimit: 0, activeDeadlineSeconds: 900 } },
  });
  expect(container.args).toContain("--dry-run");
  expect(container.securityContext.readOnlyRootFilesystem).toBe(true);
  expect(container.image).toMatch(/^[a-z]+\.invalid\//);
  expect(verbs).toEqual(["get", "list"]);
});

test.each([
  ["arming with no word on backups", { armed: true }, "backup.volume=none"],
  ["armed as text", { armed: "false" }, "armed"],
  ["an existing claim with no name", { armed: true, backup: { volume: "existing" } }, "backup.claimName"],
  ["a claim that would go unused", { backup: { volume: "new", claimName: "mine" } }, "backup.claimName"],
  ["a misspelt key", { backups: {} }, "backups"],
  ["two configs", { config: { minAge: "1h" }, configFile: "version: 1" }, "Keep one"],
  ["an empty config file", { configFile: "" }, "configFile"],
  ["an empty roles file", { rbac: { roles: "" } }, "roles"],
  ["a roles file with no role", { rbac: { roles: "# nothing\n" } }, "no Role or ClusterRole"],
  ["a roles file of something else", { rbac: { roles: "kind: Pod" } }, "something else: Pod"],
  ["too little memory", { resources: { limits: { memory: "64Mi" } } }, "at least 192Mi"],
  ["no memory limit", { resources: { limits: null } }, "limits"],
])("refuses %s", async (_, values, message) => {
  await expect(render(values)).rejects.toMatchObject({ stderr: expect.stringContaining(message) });
});

test.each([
  ["256Mi", 128],
  ["512Mi", 384],
  ["1.5Gi", 1152],
  ["1G", 714],
])("a limit of %s gives Node a heap of %i MiB", async (memory, heap) => {
  const { container } = await render({ resources: { limits: { memory } } });
  expect(container.env).toContainEqual({ name: "NODE_OPTIONS", value: `--max-old-space-size=${heap}` });
});

test("saves to an existing claim, and makes none", async () => {
  const { all, pod, container } = await render({
    armed: true,
    backup: { volume: "existing", claimName: "mine" },
  });
  expect(all("PersistentVolumeClaim")).toEqual([]);
  expect(pod.volumes).toContainEqual({ name: "backups", persistentVolumeClaim: { claimName: "mine" } });
  expect(container.args).toContain("--backup-dir=/backups");
});

test("passes a config on unchanged", async () => {
  const config = {
    maxDeletes: 10_000_000,
    batch: 0,
    rules: [{ id: "a", keepIf: 'object.x == "{{ y }}"\n' }],
  };
  expect(parse((await render({ config })).config)).toEqual({ version: 1, ...config });
  const configFile = "\ufeff  # <mine>\r\nversion: 1\r\n";
  expect((await render({ configFile })).config).toBe(configFile);
});

test("names no CronJob too long for its Jobs", async () => {
  expect((await render({}, "r".repeat(53))).cronJob.metadata.name).toHaveLength(52);
});

test("leaves the ids to a platform that assigns them", async () => {
  const { pod } = await render({ podSecurityContext: { runAsUser: null, runAsGroup: null, fsGroup: null } });
  expect(Object.keys(pod.securityContext)).toEqual(["fsGroupChangePolicy", "runAsNonRoot", "seccompProfile"]);
});

describe("a source's kubeconfig", () => {
  const documented = parse(codeBlock("docs/running.md", "kubeconfigs:"));
  const { config } = documented;
  const secret = (name, key, path) => ({ secret: { name, optional: true, items: [{ key, path }] } });
  const projectedIn = (pod) => pod.volumes.find(({ projected }) => projected)?.projected;

  test("is mounted where the config names it, for any user to read", async () => {
    const { pod, container, config: text } = await render(documented);
    expect(parse(text)).toEqual({ version: 1, ...config });
    expect(container.volumeMounts).toContainEqual({
      name: "kgc-kubeconfigs",
      mountPath: "/etc/kubeconfigs",
      readOnly: true,
    });
    expect(pod.volumes).toContainEqual({
      name: "kgc-kubeconfigs",
      projected: { defaultMode: 0o444, sources: [secret("hub-kubeconfig", "kubeconfig", "hub")] },
    });
  });

  test("may be one of several, and serve two sources of a config file", async () => {
    const sources = {
      east: { kubeconfig: "/etc/kubeconfigs/fleet", context: "east" },
      west: { kubeconfig: "/etc/kubeconfigs/fleet", context: "west" },
      old: { kubeconfig: "/etc/kubeconfigs/2024" },
      branches: { command: ["kgc", "adapter", "git", "https://git.example.com/shop.git"] },
    };
    const { pod } = await render({
      configFile: `\ufeff${stringify({ version: 1, sources })}`.replaceAll("\n", "\r\n"),
      kubeconfigs: { fleet: { secretName: "fleet", key: "value" }, 2024: { secretName: "123" } },
    });
    expect(projectedIn(pod).sources).toEqual([
      secret("123", "kubeconfig", "2024"),
      secret("fleet", "value", "fleet"),
    ]);
  });

  const ownMount = (mountPath) => ({ config, volumeMounts: [{ name: "mine", mountPath }] });

  test.each([
    ["values from before the key", { kubeconfigs: null }],
    ["an entry that is taken out", { kubeconfigs: { hub: null } }],
    ["a file elsewhere", { config: { sources: { hub: { kubeconfig: "/mine/hub" } } } }],
    ["the user's own mount of the folder", ownMount("/etc/kubeconfigs/")],
    ["the user's own mount of the file", ownMount("/etc/kubeconfigs/hub")],
    ["sources as a list, which kgc refuses", { config: { sources: ["hub"] } }],
    ["an empty source, which kgc refuses", { configFile: "sources: { hub: }" }],
  ])("gets no volume for %s", async (_, values) => {
    expect(projectedIn((await render(values)).pod)).toBeUndefined();
  });

  const entry = (hub) => ({ config, kubeconfigs: { hub } });

  test.each([
    ["no entry", { config }, "Set kubeconfigs.hub.secretName"],
    ["no source", { kubeconfigs: documented.kubeconfigs }, "`kubeconfig: /etc/kubeconfigs/hub`"],
    ["no Secret", entry({ key: "value" }), "secretName"],
    ["an empty Secret name", entry({ secretName: "" }), "secretName"],
    ["a Secret of another namespace", entry({ secretName: "argocd/hub" }), "secretName"],
    ["a misspelt field", entry({ secretName: "hub", secretKey: "value" }), "secretKey"],
    ["text for an entry", entry("hub-kubeconfig"), "object"],
    ["a path for a name", { kubeconfigs: { "../hub": { secretName: "hub" } } }, "../hub"],
  ])("is refused with %s", async (_, values, message) => {
    await expect(render(values)).rejects.toMatchObject({ stderr: expect.stringContaining(message) });
  });
});

describe("a command source", () => {
  const config = {
    sources: { pulls: { command: ["kgc", "adapter", "github", "acme/shop"], anchor: "repository-1296269" } },
    rules: [
      {
        id: "previews",
        action: "delete",
        dependents: { kinds: ["Namespace"], selector: "preview.example.com/pull" },
        owner: { source: "pulls", name: { label: "preview.example.com/pull" } },
        allowKinds: ["Namespace"],
        grace: "1h",
      },
    ],
  };

  test("gets its token from a Secret, and its rule the rights to mark and delete Namespaces", async () => {
    const { env } = parse(codeBlock("docs/outside.md", "name: GITHUB_TOKEN"));
    const envFrom = [{ secretRef: { name: "gitlab" } }];
    const { all, container, config: text } = await render({ ...ARMED, config, env, envFrom });
    expect(container).toMatchObject({ env: expect.arrayContaining(env), envFrom });
    expect(parse(text)).toEqual({ version: 1, ...config });
    expect(all("ClusterRole")[0].rules).toEqual([
      { apiGroups: ["*"], resources: ["*"], verbs: ["get", "list", "delete", "patch"] },
    ]);
    expect((await render({ config })).verbs).toEqual(["get", "list"]);
  });

  test("gets git the documented credential, for one host only", async () => {
    const { container } = await render(parse(codeBlock("docs/running.md", "GIT_CONFIG_COUNT")));
    const env = Object.fromEntries(container.env.map(({ name, value = "the-token" }) => [name, value]));
    const fill = (host) =>
      execa("git", ["credential", "fill"], {
        input: `url=https://${host}/shop.git\n`,
        env: {
          ...env,
          PATH: process.env.PATH,
          HOME: tempDir(),
          GIT_CONFIG_NOSYSTEM: "1",
          GIT_TERMINAL_PROMPT: "0",
        },
        extendEnv: false,
        cwd: tempDir(),
        reject: false,
      });
    expect((await fill("git.example.com")).stdout).toContain("password=the-token");
    expect(await fill("other.example.com")).toMatchObject({ failed: true, stdout: "" });
  });
});

describe("the role", () => {
  test.each([
    [{}, []],
    [{ config: { grace: "1h" } }, ["patch"]],
    [{ configFile: "finalize: [exports]" }, ["patch"]],
    [{ config: { rules: [{ id: "a", finalizer: true }, { id: "b" }] } }, ["patch"]],
    [{ extraArgs: ["--grace=1h"] }, ["patch"]],
    [{ config: { rules: [{ id: "a", grace: "1d" }] } }, ["patch"]],
    [{ config: { enforce: ["sveltos", "kubernetes"] } }, ["patch"]],
    [{ configFile: "enforce: kubernetes.statefulset-claims" }, ["patch"]],
    [{ extraArgs: ["--enforce", "kubernetes"] }, ["patch"]],
    [{ config: { enforce: ["kubernetes.node-leases"] }, extraArgs: ["--enable=kubernetes"] }, []],
  ])("armed with %j adds delete and %j", async (values, more) => {
    expect((await render({ ...ARMED, ...values })).verbs).toEqual(["get", "list", "delete", ...more]);
  });

  const rule = (...verbs) => ({ apiGroups: [""], resources: ["configmaps"], verbs });

  test("has the given rules, without their writes until armed", async () => {
    const rbac = { rules: [rule("list", "delete"), rule("patch"), rule("*")] };
    const rulesOf = async (values) => (await render(values)).all("ClusterRole")[0].rules;
    expect(await rulesOf({ rbac })).toEqual([rule("list"), rule("get", "list", "watch")]);
    expect(await rulesOf({ ...ARMED, rbac })).toEqual(rbac.rules);
  });

  const printed = [
    { apiVersion: RBAC, kind: "Role", metadata: { name: "a", namespace: "shop" }, rules: [rule("delete")] },
    { apiVersion: RBAC, kind: "RoleBinding", metadata: { name: "a" }, subjects: [{ name: "other" }] },
    { apiVersion: RBAC, kind: "Role", metadata: { name: "b", namespace: "123" }, rules: [rule("get")] },
  ]
    .map((object) => `---\n# A comment.\n${stringify(object)}`)
    .join("");

  test.each([
    ["as printed", printed],
    ["with a BOM, CRLF and an empty document", `\ufeff${printed}---\n`.replaceAll("\n", "\r\n")],
  ])("is bound where a roles file %s says, and nowhere else", async (_, roles) => {
    const { all } = await render({ ...ARMED, rbac: { roles } });
    expect([...all("ClusterRole"), ...all("ClusterRoleBinding")]).toEqual([]);
    expect(all("Role").map(({ metadata, rules }) => [metadata.namespace, rules])).toEqual([
      ["123", [rule("get")]],
      ["shop", [rule("delete")]],
    ]);
    expect(all("RoleBinding").map(({ metadata, subjects }) => [metadata.namespace, subjects])).toEqual(
      ["123", "shop"].map((where) => [where, [{ kind: "ServiceAccount", name: "kgc", namespace: "kgc" }]]),
    );
  });
});
