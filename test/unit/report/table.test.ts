import { stripVTControlCharacters } from "node:util";
import fc from "fast-check";
import stringWidth from "string-width";
import { describe, expect, it } from "vitest";
import { renderReport } from "../../../src/report/formats.ts";
import { groupGaps } from "../../../src/report/gaps.ts";
import { wrap } from "../../../src/report/table/screen.ts";
import { kindCount } from "../../../src/report/wording.ts";
import {
  DUE,
  finding,
  forbidden,
  HELD,
  LIMIT,
  many,
  object,
  report,
  TYPICAL,
  UNENFORCED,
  UNKNOWN,
  withOutcome,
} from "./fixtures.ts";

const table = (data, width = undefined, color = false) => renderReport("table", data, { width, color });
const widest = (text) => Math.max(...text.split("\n").map((line) => stringWidth(line)));
const unfolded = (text) => text.replace(/\s+/g, " ");

describe.each([40, 60, 80, 120, 200])("at %i columns", (width) => {
  it("says what goes, why, what stays and what would change that", async () => {
    const text = await table(TYPICAL, width);
    expect(widest(text)).toBeLessThanOrEqual(width);
    for (const phrase of [
      "staging",
      "Would delete: 4 objects, and 3 more with them",
      "ReplicaSet/web-5d4f8c7b9",
      "Deployment web was not found",
      "3 Pods",
      "To enforce: --enforce removed-kinds",
      "To review: 3 objects",
      "Advisory, never deleted.",
      "To lift: --allow-kinds PersistentVolumeClaim",
      "Unknown, so kept: 1 object",
      "503 ServiceUnavailable",
      "Start the grace period",
      "3m ahead",
    ]) {
      expect(unfolded(text)).toContain(phrase);
    }
  });

  it.each(["q", "語", "🧹"])("loses no character of a long name made of %s", async (letter) => {
    const long = finding({ object: object("Secret", "n".repeat(63), letter.repeat(253)) });
    const text = await table(report({ findings: [...many(60), long] }), width);
    expect(widest(text)).toBeLessThanOrEqual(width);
    expect(text.split(letter).length - 1).toBe(253);
  });
});

it("never wraps a name without a terminal", async () => {
  const name = "long-".repeat(100);
  const text = await table(report({ findings: [finding({ object: object("Secret", "shop", name) })] }));
  expect(text).toContain(`Secret/${name}`);
});

it("keeps its rows when a terminal claims no width at all", async () => {
  expect(widest(await table(TYPICAL, 0))).toBeLessThanOrEqual(30);
});

it("wraps any text to fit, losing only spaces", () => {
  const text = fc.string({ unit: fc.constantFrom(..."ab /語"), maxLength: 80, size: "max" });
  const holds = (input, room) => {
    const lines = wrap(input, room);
    expect(lines.join("").replaceAll(" ", "")).toBe(input.replaceAll(" ", ""));
    expect(widest(lines.join("\n"))).toBeLessThanOrEqual(room);
  };
  fc.assert(fc.property(text, fc.integer({ min: 4, max: 30 }), holds), { seed: 1 });
  fc.assert(
    fc.property(
      text.map((each) => each.replaceAll("語", "c")),
      fc.integer({ min: 4, max: 30 }),
      holds,
    ),
    { seed: 1 },
  );
});

it("lists all of 3,000 deletions, and summarises 2,000 objects that stay", async () => {
  const due = many(3000);
  const text = await table(
    report({ findings: [...due, ...many(1000, UNENFORCED, "u"), ...many(1000, HELD, "h")] }),
    80,
  );
  const words = new Set(text.split(/\s+/));
  expect(due.filter(({ object }) => !words.has(`${object.kind}/${object.name}`))).toEqual([]);
  expect(text.split("\n").length).toBeLessThan(3060);
  expect(unfolded(text)).toContain("In all: 2,000 ConfigMaps, 1,000 Secrets; in team-0 (75), team-1 (75)");
  expect(unfolded(text)).toMatch(
    /and 995 more: 663 ConfigMaps, 332 Secrets; in .* -o json lists them all\. Not enforced \(report\)\. To enforce: --enforce removed-kinds/,
  );
});

it.each(["deleted", "terminating", "waiting", "blocked", "failed", "gone"])(
  "lists every name that is %s, with its own message",
  async (outcome) => {
    const findings = many(40).map((each, n) => ({ ...each, outcome, outcomeMessage: `answer ${n}.` }));
    const text = await table(report({ dryRun: false, findings }));
    findings.forEach(({ object }, n) =>
      expect(text).toMatch(new RegExp(`/${object.name} .*\\n.*answer ${n}\\.`)),
    );
  },
);

it("gives every remedy of a summarised group, not only those of its sample", async () => {
  const findings = [...many(30, HELD), { ...HELD, remedy: "--allow-kinds Node" }];
  const text = await table(report({ findings }));
  expect(text).toContain(
    "30 of them: Held (protected): a protected kind. To lift: --allow-kinds PersistentVolumeClaim",
  );
  expect(text).toContain("1 of them: Held (protected): a protected kind. To lift: --allow-kinds Node");
});

it("names the finalizers of a terminating orphan", async () => {
  const held = { ...HELD, reason: "terminating", finalizers: ["example.com/drain"] };
  expect(await table(report({ findings: [held] }))).toContain("finalizers: example.com/drain");
});

it("leaves the restore command on one line, to be pasted", async () => {
  const restoreCommand = `kgc restore /var/${"backups/".repeat(12)}run --context staging`;
  expect(await table(report({ backup: "run", restoreCommand }), 60)).toContain(`\n  ${restoreCommand}\n`);
});

it("uses colour only when asked, and says the same without it", async () => {
  const [plain, colored] = [await table(TYPICAL, 80), await table(TYPICAL, 80, true)];
  expect(plain).not.toContain("\x1b");
  expect(colored).toContain("\x1b[31m");
  expect(stripVTControlCharacters(colored)).toBe(plain);
});

it.each([
  ["No orphans found.", {}],
  ["No orphans found in this scope.", { scope: ["-n shop"] }],
  ["Nothing to delete, but 1 finding to review.", { findings: [HELD] }],
  ["About to delete 4 objects, and 3 more with them.", { dryRun: false, findings: DUE }],
  ["Deleted 4 objects, and 3 more with them.", { dryRun: false, findings: withOutcome("deleted") }],
  ["Nothing was deleted. 4 deletions did not succeed.", { dryRun: false, findings: withOutcome("blocked") }],
  ["Nothing was deleted. 4 deletions would fail.", { findings: withOutcome("blocked") }],
  ["Nothing was deleted.", { dryRun: false, findings: withOutcome("skipped") }],
  [
    "Declined. Nothing was deleted.",
    { dryRun: false, stopped: "declined", findings: withOutcome("skipped") },
  ],
  [
    "Stopped by a signal. Deleted 1 object, and 3 more with it.",
    {
      dryRun: false,
      stopped: "signal",
      findings: [
        { ...DUE[0], outcome: "deleted" },
        { ...DUE[1], outcome: "skipped" },
      ],
    },
  ],
  [
    "Refused by a limit. Nothing was deleted.",
    { dryRun: false, limitsExceeded: [LIMIT], findings: withOutcome("skipped") },
  ],
  [
    "Dry run: a limit would refuse to delete 4 objects, and 3 more with them. Nothing was changed.",
    { limitsExceeded: [LIMIT], findings: DUE },
  ],
])("closes with: %s", async (headline, fields) => {
  expect((await table(report(fields))).split("\n").at(-3)).toBe(headline);
});

it("says which limit was exceeded and how to get past it", async () => {
  const text = await table(report({ limitsExceeded: [LIMIT], findings: DUE }));
  expect(text).toContain(`4 objects are due for deletion, and --max-deletes allows 2.\n  ${LIMIT.remedy}`);
});

it("counts an object in two cascades once", async () => {
  const twice = report({ findings: [DUE[0], { ...DUE[1], cascade: DUE[0].cascade }] });
  const text = await table({ ...twice, summary: { ...twice.summary, cascade: 3 } });
  expect(text).toContain("Would delete: 2 objects, and 3 more with them");
});

it("groups gaps that differ only in their own name, and no others", () => {
  const other = { what: "pods", why: "403 Forbidden: ci-bot may not list pods in shop" };
  expect(groupGaps([...forbidden(60), other]).map(({ whats, why }) => [whats.length, why])).toEqual([
    [60, "403 Forbidden: ci-bot may not list … cluster-wide"],
    [1, other.why],
  ]);
});

const refusal = (verb, resource, group, name = "") =>
  `403 Forbidden: ${[resource, group].filter(Boolean).join(".")}${name && ` "${name}"`} is forbidden: User "ci" cannot ${verb} resource "${resource}" in API group "${group}" in the namespace "shop"`;

it("gives RBAC's refusals as one cause with one remedy, whatever their API groups", async () => {
  const gaps = [
    ["pods", ""],
    ["jobs", "batch"],
    ["roles", "rbac.authorization.k8s.io"],
  ].map(([resource, group]) => ({
    what: `${[resource, group].filter(Boolean).join(".")} in shop`,
    why: refusal("list", resource, group),
    remedy: "grant the roles",
  }));
  expect(await table(report({ gaps }))).toContain(
    [
      "  pods, jobs.batch, roles.rbac.authorization.k8s.io, all in shop",
      '    · 403 Forbidden: User "ci" cannot list these in the namespace "shop"',
      "    What to do: grant the roles\n",
    ].join("\n"),
  );
});

it("says once why an owner could not be read, for each object of a large group's sample", async () => {
  const findings = many(20, UNKNOWN).map((each, n) => {
    const why = refusal("get", "jobs", "batch", `run-${n}`);
    const owners = [{ ...each.owners[0], evidence: `GET /run-${n}: ${why}` }];
    return { ...each, owners, message: `Job.batch shop/run-${n}: ${why}` };
  });
  const text = await table(report({ findings }));
  expect(text.match(/Job.batch shop\/run-\d: 403 Forbidden: User "ci" cannot get/g)).toHaveLength(5);
  expect(text.match(/403/g)).toHaveLength(5);
});

it("leaves out a message that repeats its heading, and finalizers that hold nothing up", async () => {
  const kept = (message) => ({ ...HELD, reason: "kept", message, remedy: undefined });
  const findings = [
    { ...HELD, finalizers: ["kubernetes.io/pvc-protection"] },
    kept("it is marked kgc/keep"),
    kept("its Namespace billing is marked kgc/keep"),
  ];
  const notes = (await table(report({ findings }))).match(/· .*/g);
  expect(notes).toEqual(["· its Namespace billing is marked kgc/keep"]);
});

it("shows only what became of a plan that is already on the screen", async () => {
  const after = (fields) =>
    renderReport("table", report({ dryRun: false, ...fields }), {
      width: 80,
      color: false,
      followsPlan: true,
    });
  const done = await after({ findings: [...withOutcome("deleted"), HELD] });
  expect(done).toContain("ReplicaSet/web-5d4f8c7b9");
  expect(done).not.toContain(HELD.object.name);
  expect(done).toContain("4 deleted, 1 held");
  const declined = await after({ stopped: "declined", findings: [...withOutcome("skipped"), HELD] });
  expect(declined).toMatch(/^Declined\. Nothing was deleted\.\nScanned .*\n$/);
});

it("counts kinds in the plural", () => {
  const kinds = [
    "Pod",
    "Ingress",
    "NetworkPolicy",
    "Gateway",
    "Endpoints",
    "Prometheus",
    "Widget.example.com",
  ];
  expect(kinds.map((kind) => kindCount(kind, 2)).join()).toBe(
    "2 Pods,2 Ingresses,2 NetworkPolicies,2 Gateways,2 Endpoints,2 Prometheuses,2 Widget.example.com",
  );
});

it.each([
  [80, "Secret", "sh.helm.release.v1.kube-prometheus-stack-grafana-dashboards.v12"],
  [60, "PersistentVolumeClaim", "prometheus-kube-prometheus-db-prometheus-kube-0"],
])("at %i columns, splits no name that a line can hold", async (width, kind, name) => {
  const long = finding({ object: object(kind, "observability-production", name) });
  for (const others of [[], many(200)]) {
    const text = await table(report({ findings: [long, ...others] }), width);
    expect(widest(text)).toBeLessThanOrEqual(width);
    for (const whole of [name, "observability-production"]) expect(text).toContain(whole);
    expect(text).toContain("Deployment web in shop was not found");
  }
});

it("keeps a count on the line of what it counts", () => {
  expect(wrap("4 to delete, 1,200 unknown.", 20)).toEqual(["4 to delete,", "1,200 unknown."]);
});
