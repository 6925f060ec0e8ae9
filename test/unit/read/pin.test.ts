import { expect, test } from "vitest";
import { Pin } from "../../../src/read/pin.ts";

const turn = () => new Promise(setImmediate);

/** A pin whose checks see `world.failure` as they start, and end when `finish` says so. */
function stage({ isManual = false } = {}) {
  const world = { now: 0, failure: undefined, log: [], finish: [] };
  const pin = new Pin(
    async () => {
      const { failure } = world;
      world.log.push("check");
      if (isManual) await new Promise((resolve) => world.finish.push(resolve));
      return failure;
    },
    { monotonic: () => world.now },
  );
  const read = (during = () => undefined) =>
    pin.around(async () => {
      world.log.push("read");
      await during();
      return { answer: true };
    });
  return { world, read };
}

test("a read lies between two checks, and the earlier may be a second old", async () => {
  const { world, read } = stage();
  expect(await read()).toEqual({ answer: true });
  world.now = 999;
  await read();
  world.now = 1999;
  await read();
  expect(world.log.join(" ")).toBe("check read check read check check read check");
});

test("a swap during the read voids it, and nothing is read afterwards, even once it is undone", async () => {
  const { world, read } = stage();
  expect(await read(() => void (world.failure = "swapped"))).toBe("swapped");
  Object.assign(world, { failure: undefined, now: 60_000 });
  expect(await read()).toBe("swapped");
  expect(world.log).toEqual(["check", "read", "check"]);
});

test("a check that began before a read ended doesn't vouch for it, and those who wait share the next", async () => {
  const { world, read } = stage({ isManual: true });
  let endSlow;
  const slow = new Promise((resolve) => (endSlow = resolve));
  const reads = [read(), read(() => slow), read(() => slow)];
  world.finish.shift()();
  await turn();
  world.failure = "swapped";
  endSlow();
  await turn();
  for (let checks = 0; checks < 2; checks++) {
    world.finish.shift()();
    await turn();
  }
  expect(await Promise.all(reads)).toEqual([{ answer: true }, "swapped", "swapped"]);
  expect(world.log.filter((each) => each === "check")).toHaveLength(3);
});
