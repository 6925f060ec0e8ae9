import { type App, appsOf, FULL_SIZE, TOOLS } from "../far/apps.ts";
import { type FarCluster, withFarCluster } from "../far/cluster.ts";
import type { Passage } from "../far/proxy.ts";
import { type Questions, questionsOf } from "../far/questions.ts";
import { bytesOf, clusterWidePaths, cost, type FarRun, pathOnly } from "../far/traffic.ts";
import { amount, atMost, beside, type Figure, type Options, ratio, usage } from "../figures.ts";
import { inTurns, median } from "../measure.ts";
import { builds, contenders, onceEach, type Pair } from "../released.ts";

/** Longer than any read of the guards counts, so that the plan's reads serve no deletion. */
const READING_THE_PLAN_MS = 10_500;

const APPS = appsOf(FULL_SIZE);
const firstOfEachTool = (isOwnerGone: boolean): App[] =>
  TOOLS.flatMap((tool) => APPS.find((app) => app.tool === tool && app.isOwnerGone === isOwnerGone) ?? []);
const [HEALTHY, ABANDONED] = [firstOfEachTool(false), firstOfEachTool(true)];

type Traffic = Pick<FarRun, "passages" | "seconds">;

interface Scene {
  readonly cluster: FarCluster;
  readonly ask: Questions;
  readonly programs: Pair<string>;
  /** Of the released build's whole dry run. */
  readonly wholeBytes: number;
}

export async function* far({ home, rounds }: Options): AsyncIterable<Figure> {
  const programs = await builds(home);
  yield* await withFarCluster(home, FULL_SIZE, async (cluster) => {
    const ask = questionsOf(cluster, APPS);
    const whole = await inTurns(rounds, contenders(programs, ask.wholeDryRun));
    const wholeBytes = median(whole.released.map(({ passages }) => bytesOf(passages)));
    const scene = { cluster, ask, programs, wholeBytes };
    const { scanned } = JSON.parse(whole.kgc[0]?.stdout ?? "").summary;
    const what = `a dry run of ${amount(scanned)} objects and ${FULL_SIZE.crds} CRDs`;
    return [
      beside(whole, (runs) => usage(what, runs)),
      beside(whole, (runs) => ({ what: "  its traffic", value: cost(runs.at(-1)?.passages ?? []) })),
      atMost("  its time over the released build's", ratio(whole.kgc, whole.released), 0.5, "×"),
      ...(await narrowQuestions(scene)),
      ...(await widePaths(scene)),
    ];
  });
}

async function narrowQuestions(scene: Scene): Promise<Figure[]> {
  const { ask, programs } = scene;
  const mistyped = await onceEach(programs, (program) => ask.explainMistyped(HEALTHY[0] as App, program));
  return [
    ...(await inEach(HEALTHY, "explain -n of a Pod", ask.explainPod, scene)),
    beside(mistyped, ({ passages }) =>
      atMost("explain -n of a mistyped name", passages.length, 10, "requests"),
    ),
    ...(await inEach([...HEALTHY, ...ABANDONED], "a dry run with -n", ask.dryRunIn, scene)),
  ];
}

async function inEach(
  apps: readonly App[],
  what: string,
  question: (app: App, program: string) => Promise<FarRun>,
  scene: Scene,
): Promise<Figure[]> {
  const [figures, all]: [Figure[], Pair<FarRun>[]] = [[], []];
  for (const app of apps) {
    const runs = await onceEach(scene.programs, (program) => question(app, program));
    figures.push(traffic(`${what}: ${app.tool}${app.isOwnerGone ? ", its owner gone" : ""}`, runs));
    all.push(runs);
  }
  const most = (build: keyof Pair<unknown>): number =>
    Math.max(...all.map((runs) => bytesOf(runs[build].passages)));
  return [...figures, share("the most bytes", { released: most("released"), kgc: most("kgc") }, scene)];
}

/** The two questions that must not list each kind in all namespaces. */
async function widePaths(scene: Scene): Promise<Figure[]> {
  const { cluster, ask, programs } = scene;
  const paths = await clusterWidePaths(cluster);
  const wide = ({ passages }: Traffic): number => passages.filter((each) => paths.has(pathOnly(each))).length;
  const isRefused = ({ status }: Passage): boolean => status === 403;
  const [healthy, abandoned] = [HEALTHY[0] as App, ABANDONED[0] as App];

  const yes = await onceEach(programs, (program) => ask.deleteOne(healthy, program, READING_THE_PLAN_MS));
  const user = await cluster.userOf(abandoned.name);
  const own = await onceEach(programs, (program) => ask.dryRunIn(abandoned, program, user));
  const tries = `  cluster-wide tries of the ${paths.size} namespaced kinds`;
  return [
    traffic("a dry run with -n, by a user of that namespace alone", own),
    beside(own, (run) => atMost(tries, wide(run), Math.floor(paths.size / 10))),
    beside(own, ({ passages }) => ({ what: "  all 403s", value: amount(passages.filter(isRefused).length) })),
    traffic('after "yes", for one deletion', yes),
    // The kind that its reference names.
    beside(yes, (run) => atMost("  cluster-wide listings of namespaced kinds", wide(run), 1)),
  ];
}

function traffic(what: string, runs: Pair<Traffic>): Figure {
  return beside(runs, ({ passages, seconds }) => ({
    what,
    value: `${cost(passages)}, ${seconds.toFixed(1)} s`,
  }));
}

function share(what: string, bytes: Pair<number>, { wholeBytes }: Scene): Figure {
  return beside(bytes, (each) =>
    atMost(`  ${what} over the released whole dry run's`, each / wholeBytes, 0.4, "×"),
  );
}
