import { describe, expect, test } from "vitest";
import { createAdapterRunner } from "../../../src/external/adapter-runner.ts";
import { Writer } from "../../../src/kube/writer.ts";
import type { Verdict } from "../../../src/model/owner.ts";
import { type Grounds, Permit } from "../../../src/proof/permit.ts";
import { permitFor } from "../../support/permits.ts";
import { reply, senderThat } from "../verify/sender.ts";
import { type Answers, candidate, DEPENDENT, finding, mangled, proveOn, queryOf } from "./fixtures.ts";

const NOW = 100_000;
const FRESH = { startedAt: NOW, endedAt: NOW };

/** Its proof has a read of each freshness. */
function verdictOn(answers: Answers = {}, dependent = DEPENDENT): Verdict {
  const query = queryOf({ dependent, name: mangled("web"), uid: "uid-of-web" });
  return proveOn(query, { new: FRESH, recent: FRESH, ...answers }).verdict;
}

const grant = (more: Partial<Grounds> = {}) =>
  Permit.grant({
    object: DEPENDENT,
    verdicts: [verdictOn()],
    guardsReadAt: NOW,
    readyAt: NOW,
    now: () => NOW,
    ...more,
  });

function redeemed(): Verdict {
  const verdict = verdictOn();
  grant({ verdicts: [verdict] });
  return verdict;
}

describe("a permit", () => {
  test("names the object that was judged, in that very version", () => {
    expect(Permit.spend(grant()!)).toEqual({ ...DEPENDENT, timeLeftMs: 5000 });
  });

  test("is granted where two links share one absence", () => {
    const verdict = verdictOn();
    expect(grant({ verdicts: [verdict, verdict] })).toBeInstanceOf(Permit);
  });

  test("is refused for an object with no owner", () => {
    expect(() => grant({ verdicts: [] })).toThrow("it has no owner");
  });

  test.each<[string, () => Verdict, string]>([
    ["a present owner", () => verdictOn({ new: finding(candidate()) }), "no unused proof"],
    ["an unknown owner", () => verdictOn({ new: null }), "no unused proof"],
    ["a copy of an absence", () => ({ ...verdictOn() }), "no unused proof"],
    ["an heir of an absence", () => Object.create(verdictOn()), "no unused proof"],
    ["an absence that was used before", redeemed, "no unused proof"],
    [
      "an absence about another object",
      () => verdictOn({}, { ...DEPENDENT, uid: "other" }),
      "another object",
    ],
    ["an absence about one with its UID", () => verdictOn({}, { ...DEPENDENT, name: "x" }), "another object"],
    ["an absence from a dump", () => verdictOn({ new: { ...FRESH, isLive: false } }), "a dump"],
    ["an absence that is partly from a dump", () => verdictOn({ scan: { isLive: false } }), "a dump"],
    [
      "a read that began before the slow work ended",
      () => verdictOn({ new: { ...FRESH, startedAt: NOW - 1 } }),
      "not read again",
    ],
    ["a read with no time", () => verdictOn({ new: { startedAt: NaN } }), "not read again"],
  ])("is refused on %s, beside a sound absence", (_, verdict, why) => {
    expect(() => grant({ verdicts: [verdictOn(), verdict()] })).toThrow(why);
  });

  test.each([
    [0, 5000],
    [7000, 3000],
    [9999, 1],
    [10_000, undefined],
    [Infinity, undefined],
    [NaN, undefined],
  ])("on guards or lookalikes that were read %s ms ago has this many left: %s", (age, left) => {
    const permits = [
      grant({ guardsReadAt: NOW - age }),
      grant({ verdicts: [verdictOn({ recent: { endedAt: NOW - age } }), verdictOn()] }),
    ];
    expect(permits.map((permit) => permit && Permit.spend(permit).timeLeftMs)).toEqual([left, left]);
  });

  test.each([
    [0, 1000],
    [999, 1],
    [1000, undefined],
    [NaN, undefined],
  ])("on a shared listing that ended %s ms ago has this many left: %s", (age, left) => {
    const shared = { startedAt: 0, endedAt: NOW - age, isShared: true };
    const permits = [
      grant({ verdicts: [verdictOn({ new: shared }), verdictOn()], readyAt: 0 }),
      grant({ sharedListingEndedAt: NOW - age }),
    ];
    expect(permits.map((permit) => permit && Permit.spend(permit).timeLeftMs)).toEqual([left, left]);
  });

  test("ages while it waits to be spent", () => {
    let now = NOW;
    const permit = grant({ now: () => now })!;
    now += 6000;
    expect(Permit.spend(permit).timeLeftMs).toBe(-1000);
  });

  test("is made by nothing but grant", () => {
    const key = Symbol("only grant makes a permit");
    expect(() => Reflect.construct(Permit, [key, DEPENDENT, () => 1])).toThrow("only grant");
  });
});

const ITEM = { adapter: { command: ["never-started"], timeoutMs: 1000 }, id: "db" } as const;
const errorOf = (deletion: Promise<unknown>) => deletion.then(() => "no error", String);

async function deleteItem(permit: Permit) {
  let starts = 0;
  const kubeconfig = (): string => {
    starts++;
    throw new Error("no adapter is started here");
  };
  const runner = createAdapterRunner({ kubeconfig, self: ["never-started"], concurrency: 1, env: {} });
  const error = await errorOf(runner.writer.delete(permit));
  await runner.close();
  return { error, sent: starts };
}

async function deleteObject(permit: Permit) {
  const sender = senderThat(() => reply(200, { kind: "Status", status: "Success" }));
  return { error: await errorOf(new Writer(sender, "real").delete(permit)), sent: sender.sent.length };
}

describe.each([
  ["the cluster's writer", deleteObject, DEPENDENT],
  ["an adapter's writer", deleteItem, ITEM],
] as const)("%s", (_, send, target) => {
  const REFUSED = { error: expect.stringContaining("refused to delete"), sent: 0 };

  test("spends a permit once", async () => {
    const permit = permitFor(target);
    expect([await send(permit), await send(permit)]).toEqual([{ error: "no error", sent: 1 }, REFUSED]);
  });

  test.each<[string, (permit: Permit) => object]>([
    ["a spread copy of a permit", (permit) => ({ ...permit })],
    ["an heir of a permit", (permit) => Object.create(permit)],
    ["an object that is cast to a permit", (permit) => Permit.spend(permit)],
  ])("sends nothing for %s", async (_, forge) => {
    expect(await send(forge(permitFor(target)) as Permit)).toEqual(REFUSED);
  });
});

test("a DELETE goes to the transport with the time that its permit has left", async () => {
  const sender = senderThat(() => reply(200, {}));
  await new Writer(sender, "real").delete(grant({ guardsReadAt: NOW - 7000 })!);
  expect(sender.sent).toMatchObject([{ timeLeftMs: 3000 }]);
});

test("no adapter is started on a permit that has run out", async () => {
  let now = NOW;
  const permit = grant({
    object: { ...DEPENDENT, external: { ...ITEM, labels: {}, namespaces: [] } },
    verdicts: [verdictOn({}, { ...DEPENDENT, namespace: undefined })],
    now: () => now,
  })!;
  now += 5000;
  expect(await deleteItem(permit)).toEqual({ error: "no error", sent: 0 });
});
