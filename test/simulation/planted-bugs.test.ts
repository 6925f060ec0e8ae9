import { expect, test } from "vitest";
import { PLANTED_BUGS } from "./planted-bugs.ts";
import { PLANTED_SOURCE_BUGS } from "./planted-source-bugs.ts";
import { PLANTED_USE_BUGS } from "./planted-use-bugs.ts";
import { plotOf } from "./scenario/plots/index.ts";
import { simulate } from "./simulate.ts";

test.each(Object.entries({ ...PLANTED_BUGS, ...PLANTED_USE_BUGS, ...PLANTED_SOURCE_BUGS }))(
  "the oracle catches an engine that %s",
  async (_, [tamper, charge, plot]) => {
    let caught: string | undefined;
    const lastSeed = plot === undefined ? 3000 : 20_000;
    for (let seed = 1; seed <= lastSeed && caught === undefined; seed++) {
      if (plot !== undefined && plotOf(seed) !== plot) continue;
      await simulate(seed, { tamper }).catch(({ message }: Error) => {
        if (!charge.test(message)) return;
        expect(message).toContain(`npm run simulate -- --seed ${seed}`);
        caught = message;
      });
    }
    expect(caught).toMatch(charge);
  },
);
