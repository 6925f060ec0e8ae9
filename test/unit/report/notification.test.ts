import fc from "fast-check";
import { expect, test } from "vitest";
import { notificationOf } from "../../../src/report/notification.ts";
import { CLAIM, finding, HELD, object, owner, report, UNENFORCED } from "./fixtures.ts";

const UNDO = "kgc restore /backups/run --context admin@prod";
const deleted = (more = {}) => finding({ outcome: "deleted", ...more });
const textOf = (more, errors = []) =>
  notificationOf({ report: report({ dryRun: false, ...more }), cluster: undefined, exitCode: 0, errors })
    ?.text;

/** A run in which every text that a cluster or a user supplies is `text`. */
function saying(text, count = 2) {
  const about = { object: object(text, text, text), owners: [owner(text, text, text)], rule: text };
  const cascade = { count: 1, kinds: { [text]: 1 }, volumes: [text] };
  const many = (each) => Array.from({ length: count }, () => each);
  const findings = [
    ...many(deleted({ ...about, cascade })),
    ...many(finding({ ...about, outcome: "failed", outcomeMessage: text })),
  ];
  const changes = ["done", "blocked"].map((outcome) => ({
    action: "mark",
    ...about,
    outcome,
    message: text,
  }));
  const limitsExceeded = [{ limit: "max-deletes", allowed: 1, needed: 2, remedy: text }];
  const cluster = { server: text, context: text, uid: text };
  return textOf({ findings, changes, limitsExceeded, cluster, restoreCommand: text }, many(text));
}

test("findings that stay are no reason to send", () => {
  expect(textOf({ findings: [HELD, UNENFORCED, finding({ outcome: "gone" })] })).toBeUndefined();
});

test("a deletion is told with its cluster, its cause and its undo, ready to paste", () => {
  expect(textOf({ findings: [deleted()], restoreCommand: UNDO }).split("\n")).toEqual([
    "*kgc: Deleted 1 object.*",
    "Cluster: `staging (https://127.0.0.1:6443)`",
    "Deleted: 1",
    "```",
    "ReplicaSet/web-5d4f8c7b9 in shop: Deployment web was not found (rule owner-refs)",
    "```",
    "To undo this sweep:",
    `\`\`\`${UNDO}\`\`\``,
  ]);
});

test("it promises no more than the backup holds", () => {
  expect(textOf({ findings: [deleted()] })).toContain("No backup was made");
  const text = textOf({ findings: [{ ...CLAIM, outcome: "deleted" }], restoreCommand: UNDO });
  expect(text).toMatch(/To undo part of this sweep.*Not saved: `the data of/s);
});

test("5,000 deletions fit one Slack message, with the undo and the count of the rest", () => {
  const text = textOf({ findings: Array.from({ length: 5000 }, () => deleted()), restoreCommand: UNDO });
  expect(text.length).toBeLessThanOrEqual(4000);
  const shown = text.match(/^ReplicaSet/gm).length;
  expect(shown).toBeGreaterThan(30);
  expect(text).toContain(`and ${(5000 - shown).toLocaleString("en")} more`);
  expect(text).toContain(UNDO);
});

test("whatever the cluster says, the text fits, pings nobody and stays in its code", () => {
  const pieces = [
    "<!channel>",
    "<@U1>",
    "@here",
    "x@everyone",
    "@bob",
    "```",
    "`",
    "\n",
    "&",
    " ",
    "<https://a|b>",
  ];
  const hostile = fc.tuple(fc.array(fc.constantFrom(...pieces), { minLength: 1 }), fc.nat(60));
  fc.assert(
    fc.property(hostile, fc.integer({ min: 1, max: 30 }), ([words, repeats], count) => {
      const text = saying(`${words.join("").repeat(repeats + 1)}.`, count);
      expect(text.length).toBeLessThanOrEqual(4000);
      expect(text).not.toMatch(/[<>]|&(?!amp;|lt;|gt;)|@(here|everyone)|\W@bob/);
      expect(text.replace(/```[^`]*```|`[^`\n]*`/g, "")).not.toMatch(/[`@&]/);
    }),
    { seed: 1, numRuns: 150 },
  );
});
