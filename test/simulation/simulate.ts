import type { Report } from "../../src/model/report.ts";
import type { MemoryCluster } from "./memory/cluster.ts";
import { label, type Thing } from "./memory/thing.ts";
import { HOUR, MINUTE } from "./memory/timeline.ts";
import { type Compared, compareQuestions } from "./narrow/compare.ts";
import { twistOf } from "./narrow/twists.ts";
import { checkCounts } from "./oracle/counts.ts";
import { checkHonesty } from "./oracle/honesty.ts";
import { checkNothingIsLeft, checkOneSweepWillDo } from "./oracle/progress.ts";
import { demand, type Run, Violation } from "./oracle/run.ts";
import { checkSafety } from "./oracle/safety.ts";
import { type Marks, Truth } from "./oracle/truth.ts";
import { type Opening, openingOf } from "./scenario/opening.ts";
import { type Outage, play, type Script } from "./scenario/play.ts";
import { NO_PLOT, plotOf } from "./scenario/plots/index.ts";
import type { Random } from "./scenario/random.ts";
import { SourceTrouble } from "./scenario/source-trouble.ts";
import type { Things } from "./scenario/things.ts";
import { adopt, Turbulence } from "./scenario/turbulence.ts";
import type { Users } from "./scenario/users.ts";

const MAX_CALM_SWEEPS = 60;
/** Chosen by the seed's number, since a draw would change what every other seed plays. */
const SEEDS_PER_BATCH = 11;
/** It has room for any cycle of users. */
const CALM_BATCH = 5;

export interface Options extends Pick<Script, "tamper"> {
  /** Called with each run, before the oracle judges it. */
  readonly onRun?: (run: Run) => void;
}

/** Plays one seed. A failure says how to replay it. */
export async function simulate(seed: number, options: Options = {}): Promise<void> {
  await finish(new Simulation(seed, options));
}

/** What a seed's sweeps remove or leave terminating, cascades included. Any two engines meet the same cluster. */
export function deletionsOf(seed: number, options: Options = {}): Promise<string[]> {
  return finish(new Simulation(seed, { ...options, isComparison: true }));
}

/** Asks about some namespaces of a seed's cluster, and compares the answers with the whole sweep's. */
export function compareNarrow(seed: number): Promise<Compared> {
  const opening = openingOf(seed);
  const { cluster } = opening.things;
  return finish({ seed, cluster, run: () => compareQuestions(opening, twistOf(seed)) });
}

async function finish<T>(simulation: {
  seed: number;
  cluster: MemoryCluster;
  run(): Promise<T>;
}): Promise<T> {
  const { seed } = simulation;
  const hang = async () => {
    await simulation.cluster.clock.idle();
    throw new Violation("it hangs");
  };
  try {
    return await Promise.race([simulation.run(), hang()]);
  } catch (cause) {
    throw new Error(
      `Seed ${seed} (${plotOf(seed) ?? NO_PLOT}): ${String(cause)}\nReplay it with: npm run simulate -- --seed ${seed}`,
      {
        cause,
      },
    );
  }
}

/** A random cluster, with the plot of its seed, goes through storms and then a calm. */
class Simulation {
  readonly cluster: MemoryCluster;
  readonly #opening: Opening;
  readonly #random: Random;
  readonly #things: Things;
  readonly #marks: Marks = new Map();
  readonly #deleted: Thing[] = [];
  #users: Users | undefined;

  constructor(
    readonly seed: number,
    /** A comparison has no oracle, and no storms, since their faults and changes follow the engine's requests. */
    private readonly options: Options & { readonly isComparison?: boolean },
  ) {
    this.#opening = openingOf(seed);
    this.#things = this.#opening.things;
    ({ cluster: this.cluster, random: this.#random } = this.#things);
  }

  async run(): Promise<string[]> {
    const { stage, scene } = this.#opening;
    const { settings } = stage;
    this.#users = stage.users;
    if (scene) {
      const { outage, backupMs } = scene;
      if (stage.users && !outage && backupMs === undefined) await this.#calmSweep(settings);
      else await this.#play({ mode: "sweep", settings, outage, backupMs, backsUp: backupMs !== undefined });
      scene.afterwards?.();
    }
    const isPaced = this.seed % SEEDS_PER_BATCH === 0 && !this.options.isComparison;
    const inBatches = (batch: number) => (isPaced ? { ...settings, batch } : settings);
    if (!this.options.isComparison) await this.#storms(inBatches(1 + (this.seed % 3)));
    const calm = { ...inBatches(CALM_BATCH), excludedKinds: [], maxDeletes: Infinity, maxCascade: Infinity };
    const { sources } = stage;
    if (sources && !this.options.isComparison && this.#random.percent(40)) {
      const source = this.#random.pick(sources.names);
      const { intercept } = new SourceTrouble(sources, source, this.#random.pick(["down", "swapped"]));
      await this.#calm({ ...calm, unreachable: [source] }, intercept);
    }
    await this.#calm(calm);
    return [...new Set(this.#deleted.map(label))].sort();
  }

  async #storms(settings: Script["settings"]): Promise<void> {
    for (let rounds = 1 + this.#random.below(settings.graceMs > 0 ? 3 : 2); rounds > 0; rounds--) {
      await this.#storm(settings);
      const marked = this.cluster.world.filter(({ uid }) => this.#marks.has(uid));
      for (const thing of this.#random.some(25, marked)) adopt(this.#things, thing);
      this.cluster.clock.advance(this.#random.pick([MINUTE, 2 * HOUR]));
    }
  }

  async #storm(settings: Script["settings"]): Promise<void> {
    const random = this.#random;
    const turbulence = new Turbulence(this.#things, this.#users, this.#opening.stage.sources);
    const stopsAt = random.percent(12) ? random.below(60) : undefined;
    const script: Script = { mode: "sweep", settings, turbulence, stopsAt, backsUp: random.percent(15) };
    const dice = random.below(100);
    if (dice < 10) {
      turbulence.hasStruck = true;
      await this.#play(script, script);
    } else if (dice < 22) {
      const [dry] = await this.#play({ ...script, mode: random.pick(["dry-run", "server-dry-run"]) });
      turbulence.change();
      await this.#play({ ...script, savedPlan: dry?.report });
    } else await this.#play({ ...script, mode: dice < 34 ? "ask" : "sweep" });
  }

  async #calm(settings: Script["settings"], outage?: Outage): Promise<void> {
    const { cluster } = this;
    for (let sweeps = 0; sweeps < MAX_CALM_SWEEPS; sweeps++) {
      cluster.clock.advance(2 * HOUR);
      const run = await this.#calmSweep(settings, outage);
      // Only `--owner-kinds` can end a calm sweep, where it names a kind that is gone.
      if (run?.report === undefined) return demand(settings.scope.ownerKinds.length > 0, () => "it gave up");
      if (run.log.some(({ verb }) => verb === "delete" || verb === "patch")) continue;
      if (this.options.isComparison) return;
      return checkNothingIsLeft(new Truth(cluster.truth, settings, cluster.clock.now(), this.#marks));
    }
    throw new Violation("its sweeps never stop writing");
  }

  async #calmSweep(settings: Script["settings"], outage?: Outage): Promise<Run | undefined> {
    const rehearses = this.#random.percent(this.#users ? 40 : 10);
    const [dry] = rehearses ? await this.#play({ mode: "dry-run", settings, outage }) : [];
    const marks = new Map(this.#marks);
    const [run] = await this.#play({ mode: "sweep", settings, outage });
    if (run?.report === undefined || this.options.isComparison) return run;
    const decisions = ({ findings }: Report) =>
      findings.map(({ object, decision }) => object.uid + decision).join();
    const isAlike = dry?.report === undefined || decisions(dry.report) === decisions(run.report);
    demand(isAlike, () => "a dry run decided otherwise than the sweep");
    checkOneSweepWillDo(run, dry, marks, this.cluster.truth);
    return run;
  }

  /** Several scripts run at once. */
  async #play(...scripts: Script[]): Promise<Run[]> {
    const { tamper, onRun, isComparison } = this.options;
    const { cluster } = this;
    const before = cluster.world;
    const runs = await Promise.all(scripts.map((script) => play(this.#things, { ...script, tamper })));
    for (const run of runs) onRun?.(run);
    if (isComparison) {
      const isDeleted = (thing: Thing) => cluster.current(thing)?.terminating !== thing.terminating;
      this.#deleted.push(...before.filter(isDeleted));
      return runs;
    }
    checkSafety(runs, this.#marks);
    for (const run of runs) {
      checkHonesty(run);
      checkCounts(run);
    }
    return runs;
  }
}
