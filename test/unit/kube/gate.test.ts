import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { Gate, type Lane } from "../../../src/kube/http/gate.ts";
import type { Outcome } from "../../../src/kube/http/messages.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const reply = (code: number, bytes = 100, retryAfterMs?: number): Outcome => ({
  code,
  body: Buffer.alloc(bytes),
  retryAfterMs,
});
const SMALL = reply(200);
const FAR_MS = 100;

/** Requests wait at a gate, and each round answers all that are in flight. */
function queueAt(gate: Gate) {
  const inFlight: Lane[] = [];
  const settle = () => vi.advanceTimersByTimeAsync(0);
  return {
    inFlight,
    async add(lane: Lane, count: number) {
      for (let each = 0; each < count; each++) void gate.enter(lane).then(() => inFlight.push(lane));
      await settle();
    },
    /** Returns the number in flight after each round. */
    async answer(rounds: number, outcome = SMALL, roundTripMs = FAR_MS) {
      const widths = [];
      while (widths.length < rounds) {
        for (const lane of inFlight.splice(0)) {
          gate.observe(outcome, roundTripMs);
          gate.leave(lane);
        }
        await settle();
        widths.push(inFlight.length);
      }
      return widths;
    },
  };
}

async function reading(concurrency?: number) {
  const queue = queueAt(new Gate(concurrency, undefined));
  await queue.add("read", 2000);
  return queue;
}

describe("with no bound from the user", () => {
  test.each([200, 403, 404])("small %is from afar widen the reads from 8 to 64", async (code) => {
    const queue = await reading();
    expect(queue.inFlight).toHaveLength(8);
    expect(await queue.answer(2, reply(code))).toEqual([64, 64]);
  });

  test.each([
    [2, 8],
    [20, 20],
  ])(
    "a round trip of %i ms allows %i reads, however slow the server then gets",
    async (roundTripMs, width) => {
      const queue = await reading();
      await queue.answer(1, SMALL, roundTripMs);
      expect(await queue.answer(3, SMALL, 500)).toEqual([width, width, width]);
    },
  );

  test.each<[string, Outcome]>([
    ["a 429", reply(429)],
    ["a 503 with Retry-After", reply(503, 100, 1000)],
    ["a dropped connection", { cause: "dropped", why: "" }],
    ["a time-out", { cause: "timeout", why: "" }],
  ])("%s narrows it at once, and it then widens by about one a round", async (_name, outcome) => {
    const queue = await reading();
    await queue.answer(2);
    expect(await queue.answer(1, outcome, 1)).toEqual([8]);
    expect(await queue.answer(4)).toEqual([8, 9, 10, 11]);
  });

  test("one broken API doesn't narrow it, however quickly it fails", async () => {
    const queue = await reading();
    await queue.answer(2);
    expect(await queue.answer(1, reply(503), 1)).toEqual([64]);
  });

  test.each<[number, Outcome]>([
    [64, reply(200, 2 ** 18)],
    [16, reply(200, 2 ** 20)],
    [8, reply(200, 2 ** 21)],
    [8, { cause: "too-large", why: "" }],
  ])("large replies hold it to 16 MiB in flight for as long as they come: %i", async (width, outcome) => {
    const queue = await reading();
    await queue.answer(1);
    expect(await queue.answer(2, outcome)).toEqual([width, width]);
    expect((await queue.answer(4)).at(-1)).toBe(64);
  });

  test.each<[Lane, Lane]>([
    ["delete", "write"],
    ["next-page", "bulky"],
  ])("%s and %s together stay at 8, while the reads are wide", async (first, second) => {
    const queue = await reading();
    await queue.answer(2);
    await queue.add(first, 5);
    await queue.add(second, 50);
    expect(await queue.answer(1)).toEqual([64]);
    expect(queue.inFlight.filter((lane) => lane !== "read")).toHaveLength(8);
  });

  test("a DELETE doesn't wait for a place that reads hold", async () => {
    const queue = await reading();
    await queue.add("delete", 1);
    expect(queue.inFlight.slice(8)).toEqual(["delete"]);
  });
});

describe("--concurrency", () => {
  test.each([1, 8, 100])("%i is the width, whatever the replies", async (bound) => {
    const queue = await reading(bound);
    expect(await queue.answer(2)).toEqual([bound, bound]);
    expect(await queue.answer(1, reply(429))).toEqual([bound]);
  });

  test("bounds a DELETE too, which gets the next place, and then a listing that has begun", async () => {
    const queue = await reading(3);
    await queue.add("next-page", 1);
    await queue.add("delete", 1);
    expect(queue.inFlight).toHaveLength(3);
    await queue.answer(1);
    expect(queue.inFlight).toEqual(["delete", "next-page", "read"]);
  });
});

describe("--qps", () => {
  test("holds on a far server", async () => {
    const gate = new Gate(undefined, 200);
    let sent = 0;
    const reads = Array.from({ length: 1000 }, async () => {
      if (!(await gate.enter("read"))) return;
      sent++;
      setTimeout(() => {
        gate.observe(SMALL, FAR_MS);
        gate.leave("read");
      }, FAR_MS);
    });
    await vi.advanceTimersByTimeAsync(1990);
    gate.close();
    await Promise.all(reads);
    // Eight at a time would be 160.
    expect(sent).toBeGreaterThan(350);
    expect(sent).toBeLessThanOrEqual(400);
  });

  test.each([8, undefined])("counts a DELETE, which doesn't wait behind reads (%s)", async (concurrency) => {
    const gate = new Gate(concurrency, 10);
    const sent = { reads: 0, deletes: 0, longestWait: 0 };
    async function work() {
      while (await gate.enter("read")) {
        sent.reads++;
        gate.leave("read");
        const provenAt = performance.now();
        if (!(await gate.enter("delete"))) return;
        sent.deletes++;
        sent.longestWait = Math.max(sent.longestWait, performance.now() - provenAt);
        gate.leave("delete");
      }
    }
    const workers = Array.from({ length: 8 }, work);
    await vi.advanceTimersByTimeAsync(9950);
    gate.close();
    await Promise.all(workers);
    expect(sent).toEqual({ reads: 50, deletes: 50, longestWait: 0 });
  });
});
