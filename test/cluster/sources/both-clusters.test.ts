import { setTimeout as sleep } from "node:timers/promises";
import { beforeAll, describe, expect, test } from "vitest";
import { parseAllDocuments } from "yaml";
import { fault, tempDir, uniqueName, useCluster, waitFor } from "../../support/index.ts";
import { DRY_RUN, isDeleted, pinOf, SWEEP } from "./stage.ts";

const spoke = useCluster();
const hub = useCluster();
let uid;

beforeAll(async () => {
  uid = await pinOf(hub);
});

/** A rule under `presets` that seeks its owners in both clusters. */
async function fleet({ inSpoke = true, inHub = true } = {}) {
  const name = uniqueName("t").replace(/[^a-z0-9]/g, "");
  const [group, Kind] = [`${name}.example.com`, `T${name}`];
  const namespace = await spoke.namespace();
  await hub.namespace(namespace);
  const local = inSpoke ? await spoke.crd(`${group}/v1`, Kind) : undefined;
  const remote = inHub ? await hub.crd(`${group}/v1`, Kind) : undefined;
  const of = (label) => spoke.secret(namespace, label, { labels: { [name]: label } });
  const owner = { kind: `${Kind}.${group}`, name: { label: name } };
  const config = (keys = {}, source = {}) => ({
    namespace: [namespace],
    sources: { hub: { kubeconfig: hub.kubeconfig, uid, presets: ["mine"], ...source } },
    rules: [
      { id: "mine", action: "delete", dependents: { kinds: ["Secret"], selector: name }, owner, ...keys },
    ],
  });
  return { name, group, Kind, namespace, local, remote, of, owner, config };
}

/** The same, with a Secret whose owner is called `live`. */
async function scene(options = {}) {
  const made = await fleet(options);
  const { name, namespace } = made;
  const secret = await spoke.secret(namespace, "owned", { labels: { [name]: "live" } });
  return { ...made, secret, live: { namespace, name: "live" } };
}

async function expectKept(object, result) {
  expect(result.report).toBeDefined();
  expect(await spoke.exists(object), result.finding(object)?.message).toBe(true);
}

async function stopServing(cluster, crd) {
  const versions = crd.definition.spec.versions.map((each) => ({ ...each, served: false }));
  await cluster.patch(crd.definition, { spec: { versions } });
  await waitFor(
    "it to go",
    async () => (await cluster.request("GET", `/apis/${crd.apiVersion}`)).status === 404,
  );
}

test("a live owner in the hub keeps it", async () => {
  const { remote, live, secret, config } = await scene();
  await remote.create(live);
  await expectKept(secret, await spoke.kgc(SWEEP, { config: config() }));
});

describe("a kind that the hub's discovery lacks proves nothing if", () => {
  test("the hub's CRD and the owner come back before the DELETE", async () => {
    const { group, Kind, live, secret, config } = await scene({ inHub: false });
    const proxy = await spoke.proxy();
    let restored;
    const restore = async () => void (restored = await (await hub.crd(`${group}/v1`, Kind)).create(live));
    proxy.on("GET /secrets/owned", fault.before(restore), { times: 1 });
    const result = await proxy.kgc(`${SWEEP} --backup-dir ${tempDir()}`, { config: config() });
    expect(restored).toBeDefined();
    await expectKept(secret, result);
  });

  test("the kind has moved to another group in the hub", async () => {
    const { group, Kind, live, secret, config } = await scene({ inHub: false });
    await (await hub.crd(`new.${group}/v1`, Kind)).create(live);
    await expectKept(secret, await spoke.kgc(SWEEP, { config: config() }));
  });

  test("the hub serves the kind in another version than the rule spells", async () => {
    const { group, Kind, live, owner, secret, config } = await scene({ inHub: false });
    await (await hub.crd(`${group}/v2`, Kind)).create(live);
    const spelt = { ...owner, kind: `${Kind}.v1.${group}` };
    await expectKept(secret, await spoke.kgc(SWEEP, { config: config({ owner: spelt }) }));
  });

  test("the hub reports the kind's API down, and the rule spells no group", async () => {
    const { group, Kind, remote, live, owner, secret, config } = await scene();
    await remote.create(live);
    const proxy = await hub.proxy();
    const markDown = (body) => {
      for (const each of body.items.find(({ metadata }) => metadata.name === group).versions)
        Object.assign(each, { freshness: "Stale", resources: [] });
    };
    proxy.on(({ path }) => path === "/apis", fault.rewrite(markDown));
    proxy.on(({ path }) => path.startsWith(`/apis/${group}`), fault.answer(503));
    const keys = { owner: { ...owner, kind: Kind } };
    await expectKept(
      secret,
      await spoke.kgc(SWEEP, { config: config(keys, { kubeconfig: proxy.kubeconfig }) }),
    );
  });
});

test("a copy with its original's name is kept by the original in the hub", async () => {
  const { name, namespace, secret, config } = await scene({ inHub: false, inSpoke: false });
  await hub.secret(namespace, "owned", { annotations: { replicate: "true" } });
  const owner = {
    kind: "Secret",
    name: { field: "metadata.name" },
    releasedIf: "owner.metadata.?annotations[?'replicate'].orValue('') != 'true'",
  };
  expect(secret.metadata.labels[name]).toBe("live");
  await expectKept(secret, await spoke.kgc(SWEEP, { config: config({ owner }) }));
});

test("a copy that records its original's UID is kept by the original in the hub", async () => {
  const { namespace, secret, config } = await scene({ inHub: false, inSpoke: false });
  const original = await hub.secret(namespace, "owned");
  await spoke.patch(secret, { metadata: { annotations: { origin: original.metadata.uid } } });
  const owner = { kind: "Secret", name: { field: "metadata.name" }, uid: { annotation: "origin" } };
  await expectKept(
    secret,
    await spoke.kgc(`${SWEEP} --enforce replaced-owners:mine`, { config: config({ owner }) }),
  );
});

test("a settled owner in the spoke doesn't vouch for an emptied hub", async () => {
  const { name, namespace, local, remote, secret, config } = await scene();
  for (const each of ["b", "c", "d"])
    await spoke.secret(namespace, each, { labels: { [name]: `in-hub-${each}` } });
  const before = await spoke.kgc(DRY_RUN, { config: config() });
  expect(before.finding(secret).reason).toBe("no-owner-present");

  await local.create({ namespace, name: "local" });
  await spoke.secret(namespace, "local", { labels: { [name]: "local" } });
  const after = await spoke.kgc(SWEEP, { config: config() });
  expect(after.finding(secret).message).toContain("4 owners absent and none present in the source hub");

  await remote.create({ namespace, name: "in-hub-b" });
  expect((await spoke.kgc(SWEEP, { config: config() })).finding(secret).outcome).toBe("deleted");
});

describe("a keepIf's lookup of the owners' kind", () => {
  async function held() {
    const made = await scene();
    await made.remote.create({ namespace: made.namespace, name: "successor" });
    const keys = (kind) => ({ lookups: { all: { kind } }, keepIf: "size(lookups.all) > 0" });
    return { ...made, keys };
  }

  test("sees the hub", async () => {
    const { owner, keys, secret, config } = await held();
    expect((await spoke.kgc(SWEEP, { config: config(keys(owner.kind)) })).finding(secret).reason).toBe(
      "keep-if",
    );
  });

  test("sees the hub when it is spelt by its plural", async () => {
    const { remote, group, keys, secret, config } = await held();
    await expectKept(secret, await spoke.kgc(SWEEP, { config: config(keys(`${remote.plural}.${group}`)) }));
  });

  test("is refused where it would miss an owner.source", async () => {
    const { owner, keys, secret, config } = await held();
    const rule = { ...keys(owner.kind), owner: { ...owner, source: "hub" } };
    const { exitCode, stderr } = await spoke.kgc(SWEEP, { config: config(rule, { presets: undefined }) });
    expect([exitCode, stderr]).toEqual([2, expect.stringContaining("Add mine to that source's presets")]);
    await expectKept(secret, await spoke.kgc(SWEEP, { config: config(rule) }));
  });

  test("holds a Namespace where the hub has no pin", async () => {
    const { name, namespace, owner, keys, config } = await held();
    const home = await spoke.patch(
      { apiVersion: "v1", kind: "Namespace", metadata: { name: namespace } },
      { metadata: { labels: { [`${name}-of`]: "gone" } } },
    );
    const run = (args, source) => {
      const { sources, rules } = config(keys(owner.kind), source);
      const previews = {
        id: "previews",
        action: "delete",
        dependents: { kinds: ["Namespace"], selector: `${name}-of` },
        owner: { kind: "ConfigMap", namespace: "default", name: { label: `${name}-of` } },
        allowKinds: ["Namespace"],
      };
      return spoke.kgc(args, { config: { only: ["previews"], sources, rules: [...rules, previews] } });
    };
    expect((await run(DRY_RUN, {})).finding(home).reason).toBe("cascade-protected");
    await run(SWEEP, { kubeconfig: spoke.kubeconfig, uid: undefined });
    expect(await isDeleted(spoke, home)).toBe(false);
  });
});

test("a slip in the hub's namespace is seen under presets too", async () => {
  const { remote, owner, secret, config } = await scene({ inSpoke: false });
  await hub.namespace("control-plane");
  await remote.create({ namespace: "control-plane", name: "live" });
  const slip = { ...owner, namespace: "control-plnae" };
  const alone = config({ owner: { ...slip, source: "hub" } }, { presets: undefined });
  expect((await spoke.kgc(DRY_RUN, { config: alone })).finding(secret).reason).toBe("rule-error");
  await expectKept(secret, await spoke.kgc(SWEEP, { config: config({ owner: slip }) }));
});

test.each(["flux", "helm.hooks"])("the hub's role for %s has only the owners' kinds", async (preset) => {
  if (preset === "flux") await hub.crd("kustomize.toolkit.fluxcd.io/v1", "Kustomization");
  const { stdout } = await spoke.kgc("rbac", {
    config: { sources: { hub: { kubeconfig: hub.kubeconfig, uid, presets: [preset] } } },
  });
  const role = parseAllDocuments(stdout)
    .map((document) => document.toJS())
    .find(({ metadata }) => metadata.labels?.["kgc/source"] === "hub");
  const resources = role.rules.flatMap((rule) => rule.resources);
  expect(resources, resources.join()).not.toContain(preset === "flux" ? "secrets" : "pods");
});

test("presets that names a rule with owner.source seeks in the swept cluster too", async () => {
  const { local, live, owner, secret, config } = await scene();
  await local.create(live);
  await spoke.kgc(SWEEP, { config: config({ owner: { ...owner, source: "hub" } }) });
  expect(await spoke.exists(secret)).toBe(true);
});

describe("a flag that names a kind of the hub's stops no sweep:", () => {
  test("--owner-kinds, while the hub is down", async () => {
    const { owner, config } = await scene({ inSpoke: false });
    const args = `${DRY_RUN} --owner-kinds ${owner.kind},Secret`;
    expect((await spoke.kgc(args, { config: config() })).exitCode).toBe(0);
    const down = await spoke.kgc(args, { config: config({}, { kubeconfig: "/no/such/file" }) });
    expect(down.exitCode, down.stderr).toBe(0);
  });

  test("--exclude-kinds, which is then not requested there", async () => {
    const { owner, secret, config } = await scene({ inSpoke: false });
    const result = await spoke.kgc(`${SWEEP} --exclude-kinds ${owner.kind}`, { config: config() });
    expect(result.finding(secret).message).toContain("--exclude-kinds");
  });

  test("--exclude-kinds that is ambiguous only in the hub", async () => {
    const { group, Kind, config } = await scene();
    await hub.crd(`other.${group}/v1`, Kind);
    const result = await spoke.kgc(`${DRY_RUN} --exclude-kinds ${Kind}`, { config: config() });
    expect(result.exitCode, result.stderr).toBe(0);
  });
});

test("owner.source with ifKindRemoved sees a CRD that serves no version", async () => {
  const { remote, live, owner, secret, config } = await scene();
  await remote.create(live);
  await stopServing(hub, remote);
  const keys = { owner: { ...owner, source: "hub", ifKindRemoved: "absent" } };
  const args = `${SWEEP} --enforce removed-kinds`;
  await expectKept(secret, await spoke.kgc(args, { config: config(keys, { presets: undefined }) }));
});

test("a hub that never answers is a gap", async () => {
  const { secret, config } = await scene({ inHub: false });
  const proxy = await hub.proxy();
  proxy.on(/./, fault.stall());
  const result = await spoke.kgc(`${SWEEP} --request-timeout 2s`, {
    config: config({}, { kubeconfig: proxy.kubeconfig }),
  });
  expect(result.report.gaps.map(({ what }) => what)).toContain("the source hub");
  await expectKept(secret, result);
});

test("a hub that doesn't serve the kind holds no rule that has a settled owner in the spoke", async () => {
  const { local, namespace, of, config } = await fleet({ inHub: false });
  await local.create({ namespace, name: "local" });
  await Promise.all(["local", "a", "b", "c"].map(of));
  expect((await spoke.kgc(SWEEP, { config: config() })).report.summary.outcomes.deleted).toBe(3);
});

test("a settled owner in the hub doesn't vouch for a half-restored spoke", async () => {
  const { local, remote, namespace, of, config } = await fleet();
  await remote.create({ namespace, name: "in-hub" });
  const [secret] = await Promise.all(["a", "b", "c", "d", "restored", "in-hub"].map(of));
  // Creation times are whole seconds, and the restored owner must be the younger.
  await sleep(2100);
  await local.create({ namespace, name: "restored" });
  const alone = await spoke.kgc("sweep --dry-run --min-age 1s -o json", {
    config: { ...config(), sources: undefined },
  });
  expect(alone.finding(secret).reason).toBe("no-owner-present");
  await expectKept(secret, await spoke.kgc("sweep --yes --min-age 1s -o json", { config: config() }));
});

test.each([
  ["first", "hub"],
  ["hub", "first"],
  ["hub", "unlisted"],
])("presets adds its cluster to a rule with another owner.source, in the order %s, %s", async (...order) => {
  const { remote, namespace, of, owner, config } = await fleet();
  await remote.create({ namespace, name: "live" });
  const secret = await of("live");
  const other = { kubeconfig: spoke.kubeconfig, uid: await pinOf(spoke) };
  const all = { ...config().sources, first: { ...other, presets: ["mine"] }, unlisted: other };
  const source = order.find((each) => each !== "hub");
  const sources = Object.fromEntries(order.map((each) => [each, all[each]]));
  await expectKept(
    secret,
    await spoke.kgc(SWEEP, { config: { ...config({ owner: { ...owner, source } }), sources } }),
  );
});

describe("a keepIf's lookup of the owners' kind sees the hub, or is refused,", () => {
  async function held() {
    const made = await fleet();
    await made.remote.create({ namespace: made.namespace, name: "successor" });
    const keys = (kind) => ({ lookups: { all: { kind } }, keepIf: "size(lookups.all) > 0" });
    const secret = await made.of("gone");
    const expectSafe = async (config) => {
      const result = await spoke.kgc(SWEEP, { config });
      if (!result.stderr.includes("it reads the swept cluster")) await expectKept(secret, result);
    };
    return { ...made, keys, expectSafe };
  }

  test("with owner.source and no group", async () => {
    const { Kind, owner, keys, config, expectSafe } = await held();
    const rule = { ...keys(Kind), owner: { ...owner, kind: Kind, source: "hub" } };
    await expectSafe(config(rule, { presets: undefined }));
  });

  test("under presets, where the owner's kind is computed", async () => {
    const { owner, keys, config, expectSafe } = await held();
    const kind = { cel: `object.metadata.?annotations.?kind.orValue('${owner.kind}')` };
    await expectSafe(config({ ...keys(owner.kind), owner: { ...owner, kind } }));
  });
});

test.each(["Secret", "v1/Secret"])("an unreadable claim on the kind %s is a doubt", async (kind) => {
  const { local, namespace, of, owner, config } = await fleet({ inHub: false });
  await local.create({ namespace, name: "x" }, { spec: { refs: [{ kind, name: `${namespace}/live` }] } });
  const claimedBy = {
    kind: owner.kind,
    each: { field: "spec.refs" },
    dependentKind: { cel: "item.kind" },
    names: { cel: "item.name" },
  };
  const secret = await of("live");
  const alone = { ...config({ owner: undefined, claimedBy }), sources: undefined };
  await expectKept(secret, await spoke.kgc(SWEEP, { config: alone }));
});
