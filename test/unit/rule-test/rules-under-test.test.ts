import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { kgc, tempDir, tempFile } from "../../support/index.ts";
import { environment, LABEL, object, OWNER, RULE, rulesTest, secretOf } from "./fixtures.ts";

const ending = (exitCode: number, text = "") => ({ exitCode, output: expect.stringContaining(text) });
const REFLECTOR = "reflector.v1.k8s.emberstack.com";
const annotations = { [`${REFLECTOR}/reflects`]: "certs/gone", [`${REFLECTOR}/auto-reflects`]: "True" };
const mirror = object("v1 Secret", "mirror", "delete", { annotations });
const orphan = secretOf("pr-41", "delete");

/** An adapter that leaves a file behind if it is ever run. */
function tellingAdapter() {
  const trace = join(tempDir(), "ran");
  return { command: [tempFile("adapter", `#!/bin/sh\ntouch ${trace}\n`)], hasRun: () => existsSync(trace) };
}

test("a preset is enforced where it is named, or where the config has no rule", async () => {
  expect(await rulesTest([mirror])).toMatchObject(ending(3, "--enforce reflector.mirrors"));
  expect(await rulesTest([mirror], undefined, "--enforce reflector")).toMatchObject(ending(0));
  expect(await rulesTest([mirror], undefined, "--only reflector")).toMatchObject(ending(0));
  expect(await rulesTest([mirror], {})).toMatchObject(ending(0));
});

test("a rule that --only or --disable leaves out deletes nothing", async () => {
  expect(await rulesTest([orphan], undefined, "--only reflector")).toMatchObject(ending(3));
  expect(await rulesTest([orphan], undefined, "--disable previews")).toMatchObject(ending(3));
});

test("a weaker proof counts only where it is enforced", async () => {
  const config = { rules: [{ ...RULE, owner: { ...OWNER, uid: { annotation: "owner-uid" } } }] };
  const objects = [
    environment("pr-41", { uid: "new" }),
    secretOf("pr-41", "delete", { annotations: { "owner-uid": "old" } }),
  ];

  expect(await rulesTest(objects, config)).toMatchObject(ending(3, "--enforce replaced-owners:previews"));
  expect(await rulesTest(objects, config, "--enforce replaced-owners:previews")).toMatchObject(ending(0));
});

test("a pass names the rules that had nothing to judge", async () => {
  const idle = { ...RULE, id: "idle", dependents: { kinds: ["Widget.example.com"] } };

  expect(await rulesTest([orphan], { rules: [RULE, idle] })).toMatchObject(
    ending(0, "No object here is a dependent of idle."),
  );
});

test("an advisory rule deletes nothing, and alone is nothing to test", async () => {
  const advisory = { ...RULE, id: "hint", action: "advisory" };
  const other = { ...RULE, dependents: { kinds: ["ConfigMap"], selector: LABEL } };
  const why = "hint can't be tested: an advisory rule never deletes";

  expect(await rulesTest([secretOf("pr-41", "keep")], { rules: [advisory] })).toMatchObject(ending(2, why));
  expect(await rulesTest([secretOf("pr-41", "keep")], { rules: [advisory, other] })).toMatchObject(
    ending(0, why),
  );
  expect(await rulesTest([orphan], { rules: [advisory, other] })).toMatchObject(
    ending(3, "is only reported"),
  );
  expect(await rulesTest([orphan], {}, "--only helm")).toMatchObject(ending(2, "never deletes"));
});

test("an external rule is named as untested, its adapter never runs, and nothing waits for its items", async () => {
  const { command, hasRun } = tellingAdapter();
  const buckets = {
    id: "buckets",
    dependents: { external: { command } },
    owner: { ...OWNER, name: { label: "env" } },
  };
  const why = "buckets can't be tested: manifests can't stand for the items of an adapter";

  expect(await rulesTest([orphan], { rules: [buckets, { ...RULE, after: ["buckets"] }] })).toMatchObject(
    ending(0, why),
  );
  expect(await rulesTest([orphan], { rules: [buckets] })).toMatchObject(ending(2, why));
  expect(hasRun()).toBe(false);
});

test.each(["command", "cluster"])(
  "an owner in a %s source is refused, and the source is never asked",
  async (type) => {
    const { command, hasRun } = tellingAdapter();
    const source =
      type === "command"
        ? { command, anchor: "main" }
        : { context: "hub", uid: "5f0c5f0c-0000-4000-8000-000000000000" };
    const owner = { source: "far", name: { label: "far" }, ...(type === "cluster" && { kind: "Namespace" }) };
    const config = {
      sources: { far: source },
      rules: [RULE, { id: "remote", dependents: { kinds: ["ConfigMap"] }, owner }],
    };
    const dependent = object("v1 ConfigMap", "settings", "keep", { labels: { far: "x" } });

    expect(await rulesTest([orphan, dependent], config)).toMatchObject(
      ending(2, "seeks an owner of ConfigMap default/settings in the source far"),
    );
    expect(await rulesTest([orphan], config)).toMatchObject(ending(0, "remote can't be tested"));
    expect(await rulesTest([orphan], config, "--only remote")).toMatchObject(
      ending(2, "there is no rule to test"),
    );
    expect(await rulesTest([orphan, dependent], config, "--disable remote")).toMatchObject(ending(0));
    expect(hasRun()).toBe(false);
  },
);

test("a config that is given as a manifest, or not at all, is noticed", async () => {
  const config = tempFile("kgc.yaml", JSON.stringify({ version: 1, rules: [RULE] }));
  const cases = tempFile("cases.json", JSON.stringify(secretOf("pr-41", "keep")));

  expect((await kgc(`rules test ${config} ${cases}`)).stderr).toContain("Give it with --config");
  expect((await kgc(`rules test ${cases}`)).stdout).toContain("For a rule of yours, add --config");
});
