import { describe, expect, test } from "vitest";
import type { Kind } from "../../../src/model/kind.ts";
import {
  DEPLOYMENT,
  type Fault,
  GAUGE,
  ITEM,
  NAMESPACE,
  NODE,
  SECRET,
  WIDGET,
} from "../../simulation/memory/index.ts";
import { scan } from "../../../src/engine/scan/scan.ts";
import { byApp, clusterWith, exportsByApp, jobOn, type Options, outageOf, run } from "../verify/fixtures.ts";

/** Too many for a narrow scan. */
const MANY = ["shop", "billing", "search", "mail"];

function setUp() {
  const cluster = clusterWith(WIDGET, GAUGE);
  for (const name of MANY) cluster.add(NAMESPACE, name);
  return cluster;
}

const reportOn = async (options: Options) => (await run(setUp(), options)).report;
const IN_BOTH = { scope: { namespaces: ["shop", "billing"] } };

/** A kind's requests meet the fault everywhere but in these namespaces. */
const failing = (failed: Kind, fault: Fault, ...open: string[]): Options => ({
  intercept: ({ kind, namespace = "" }) => (kind === failed && !open.includes(namespace) ? fault : undefined),
});

describe("the scan's gaps", () => {
  test.each<[string, Options, string[]]>([
    ["nothing in a whole scan", {}, []],
    ["a forbidden kind", failing(SECRET, "forbidden"), ["secrets"]],
    ["a kind that fails", failing(SECRET, "error"), ["secrets"]],
    ["an API that is down", { discovery: outageOf(WIDGET) }, ["example.com/v1"]],
    ["no excluded kind", { excludedKinds: ["secrets"] }, []],
    [
      "only the namespace that fails, under -n",
      { ...IN_BOTH, ...failing(SECRET, "forbidden", "shop") },
      ["secrets in billing"],
    ],
    ["no forbidden kind without a namespace, under -n", { ...IN_BOTH, ...failing(NODE, "forbidden") }, []],
    ["a kind without a namespace that fails, under -n", { ...IN_BOTH, ...failing(NODE, "error") }, ["nodes"]],
    ["a rule's kind that is not served", { rules: [byApp({}, { kind: "Relic" })] }, ["the kind Relic"]],
    [
      "an adapter that fails",
      { rules: [exportsByApp()], ...failing(ITEM, "error") },
      ["the items of exports"],
    ],
    [
      "no adapter that --only leaves out",
      { rules: [exportsByApp()], only: ["owner-refs"], ...failing(ITEM, "error") },
      [],
    ],
    [
      "no adapter that --kinds leaves out",
      { rules: [exportsByApp()], scope: { kinds: ["secrets"] }, ...failing(ITEM, "error") },
      [],
    ],
  ])("name %s", async (_, options, expected) => {
    expect((await reportOn(options)).gaps.map(({ what }) => what)).toEqual(expected);
  });

  test.each<[string, Options, string | undefined, string | undefined]>([
    ["a 403", failing(SECRET, "forbidden"), "by-app", '"kgc rbac" prints'],
    [
      "a 403 under -n",
      { ...IN_BOTH, ...failing(SECRET, "forbidden", "shop") },
      "by-app",
      '"kgc rbac -n shop -n billing"',
    ],
    ["an error", failing(SECRET, "error"), "by-app", undefined],
    [
      "a rule that --only leaves out",
      { only: ["owner-refs"], ...failing(SECRET, "error") },
      undefined,
      undefined,
    ],
    ["a kind that is no rule's dependent", failing(DEPLOYMENT, "error"), undefined, undefined],
  ])("name the rule that is blinded, and the roles that would help: %s", async (_, options, rule, remedy) => {
    const { gaps } = await reportOn({ rules: [byApp()], ...options });
    expect(gaps.map((gap) => [gap.rule, gap.remedy])).toEqual([
      [rule, remedy && expect.stringContaining(remedy)],
    ]);
  });

  test.each<[Fault, string]>([
    ["forbidden", "secrets outside shop"],
    ["error", "secrets"],
  ])("leave out the context's own namespace only after a 403: %s gives %s", async (fault, what) => {
    const { job } = jobOn(setUp(), failing(SECRET, fault, "shop"));
    const { gaps } = await scan({ ...job, source: { ...job.source, homeNamespace: "shop" } });
    expect(gaps).toMatchObject([{ what }]);
  });
});

test.each<[string, Options, string[]]>([
  [
    "nothing that exists",
    { scope: { namespaces: ["shop"], excludedNamespaces: ["billing"], kinds: ["secrets", "external"] } },
    [],
  ],
  ["a mistyped -n", { scope: { namespaces: ["shpo"] } }, ['no namespace "shpo"']],
  ["a mistyped exclusion", { scope: { excludedNamespaces: ["shpo"] } }, ['no namespace "shpo"']],
  [
    "no namespace, where those can't be listed",
    { scope: { excludedNamespaces: ["shop"] }, unlisted: [NAMESPACE] },
    [],
  ],
  [
    "kinds that only -n could list",
    { scope: { namespaces: MANY }, ...failing(SECRET, "forbidden", ...MANY) },
    ["1 kind could not"],
  ],
  [
    "no kind that a narrow scan did without",
    { ...IN_BOTH, ...failing(SECRET, "forbidden", "shop", "billing") },
    [],
  ],
  [
    "cluster-scoped kinds that a narrow scan was refused",
    { ...IN_BOTH, unlisted: [NODE] },
    ["1 kind could not"],
  ],
  ["--kinds that are never swept", { scope: { kinds: ["gauges"] } }, ["never sweeps"]],
  [
    "--kinds that are excluded",
    { scope: { kinds: ["secrets"] }, excludedKinds: ["secrets"] },
    ["leaves out"],
  ],
  ["no --kinds that are a gap already", { scope: { kinds: ["secrets"] }, unlisted: [SECRET] }, []],
])("the scan warns of %s", async (_, options, expected) => {
  expect((await reportOn(options)).warnings).toEqual(expected.map((text) => expect.stringContaining(text)));
});

test.each<[Fault, Options, RegExp]>([
  ["error", {}, /cannot list any kind: error\.$/],
  [
    "forbidden",
    { excludedKinds: ["namespaces"] },
    /cannot list any kind: forbidden\. .* name it with -n\. "kgc rbac"/,
  ],
  ["forbidden", IN_BOTH, /cannot list any kind: forbidden\. "kgc rbac -n shop/],
])(
  "a scan in which every listing meets %s is an error, not a clean cluster (%#)",
  async (fault, options, message) => {
    const intercept: Options["intercept"] = ({ verb }) => (verb === "list" ? fault : undefined);
    expect(await reportOn({ ...options, intercept }).catch(String)).toMatch(message);
  },
);
