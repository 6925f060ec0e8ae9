import { MemoryCluster } from "../memory/cluster.ts";
import { plotOf, PLOTS } from "./plots/index.ts";
import { type Scene, Stage } from "./plots/stage.ts";
import { Random } from "./random.ts";
import { randomSettings } from "./settings.ts";
import { Things } from "./things.ts";

/** These go by the seed's number, since a draw would change what every other seed plays. */
const SEEDS_PER_VIEW = 21;
const SEEDS_PER_NARROW_SCAN = 5;
const NARROW_SCOPES = [["a"], ["a"], ["b"], ["a", "b"]];

export interface Opening {
  readonly things: Things;
  readonly stage: Stage;
  readonly scene: Scene | void;
}

/** A seed's cluster and settings, with its plot, before any sweep. */
export function openingOf(seed: number): Opening {
  const random = new Random(seed);
  const things = new Things(new MemoryCluster({ collects: random.percent(50) }), random);
  const stage = new Stage(things, randomSettings(random));
  if (seed % SEEDS_PER_NARROW_SCAN === 1) stage.narrowTo(NARROW_SCOPES[(seed % 7) % NARROW_SCOPES.length]!);
  things.populate();
  if (seed % SEEDS_PER_VIEW === 0) things.addViews();
  const plot = plotOf(seed);
  return { things, stage, scene: plot && PLOTS[plot](stage) };
}
