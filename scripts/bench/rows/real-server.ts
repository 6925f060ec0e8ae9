import assert from "node:assert/strict";
import type { ControlPlane } from "../../cluster/control-plane.ts";
import { configOf } from "../config.ts";
import { dryRun } from "../dry-run.ts";
import { amount, atMost, beside, type Figure, type Options, ratio, usage } from "../figures.ts";
import { families, heavySecrets, withFixture } from "../fixtures.ts";
import { inTurns, KGC, medianOf, type Run, runBare } from "../measure.ts";
import { type Link, ORPHAN_EVERY, OWNER_LABEL } from "../objects.ts";
import { builds, contenders } from "../released.ts";

const COUNT = 100_000;

export async function* byReference(options: Options): AsyncIterable<Figure> {
  const programs = await builds(options.home);
  const runs = await besideTheFloor(options, COUNT, "reference", (run) => contenders(programs, run));
  const { floor, kgc } = runs;
  yield usage("the floor, 100,000 objects", floor);
  yield beside(runs, (each) => usage("a dry run", each));
  yield beside(runs, (each) => atMost("its time over the floor's", ratio(each, floor), 0.85, "×"));
  yield beside(runs, (each) => atMost("its peak memory", medianOf(each, "peakMiB"), 160, "MiB"));
  yield* requestCounts(kgc);

  const tenth = await besideTheFloor(options, COUNT / 10, "reference", thisBuild);
  yield usage("a dry run of 10,000 objects", tenth.kgc);
  yield atMost("the time of 100,000 over that of 10,000", ratio(kgc, tenth.kgc), 10, "×");
}

export async function* byLabel(options: Options): AsyncIterable<Figure> {
  const { floor, kgc } = await besideTheFloor(options, COUNT, "label", thisBuild);
  yield usage("the floor, 100,000 objects", floor);
  yield usage("a dry run under a rule with a keepIf", kgc);
  yield atMost("its time over the floor's", ratio(kgc, floor), 1.5, "×");
  yield* requestCounts(kgc);
}

export async function* heavy({ home, rounds }: Options): AsyncIterable<Figure> {
  const measureAt = (count: number) =>
    withFixture(home, heavySecrets(count), async (cluster) => {
      const expected = { objects: count, orphans: 0 };
      const readingData = await labelRule(cluster, "'keep' in object.data");
      return inTurns(
        Math.min(rounds, 3),
        {
          metadata: () => dryRun(cluster, expected),
          data: () => dryRun(cluster, expected, readingData),
        },
        { warmUp: false },
      );
    });
  const [few, many] = [await measureAt(250), await measureAt(1000)];
  for (const [key, what] of [
    ["metadata", "default rules"],
    ["data", "a rule that reads their data"],
  ] as const) {
    yield usage(`250 heavy Secrets, ${what}`, few[key]);
    yield usage(`1,000 heavy Secrets, ${what}`, many[key]);
    const growth = medianOf(many[key], "peakMiB") / medianOf(few[key], "peakMiB");
    yield atMost("peak memory at four times the Secrets", growth, 1.25, "×");
  }
}

type DryRunOf = (program: string) => Promise<Run>;

const thisBuild = (run: DryRunOf) => ({ kgc: () => run(KGC) });

function besideTheFloor<Name extends string>(
  { home, rounds }: Options,
  count: number,
  link: Link,
  contendersFor: (run: DryRunOf) => Record<Name, () => Promise<Run>>,
): Promise<Record<Name | "floor", Run[]>> {
  return withFixture(home, families(count, link), async (cluster) => {
    const env =
      link === "label" ? await labelRule(cluster, "object.metadata.name.startsWith('golden-')") : {};
    const expected = { objects: count, orphans: count / ORPHAN_EVERY };
    return inTurns<Name | "floor", Run>(rounds, {
      async floor() {
        const run = await runBare("floor", cluster);
        assert.ok(Number(run.stdout) >= count, `the floor saw ${run.stdout} objects`);
        return run;
      },
      ...contendersFor((program) => dryRun(cluster, expected, env, program)),
    });
  });
}

function labelRule(cluster: ControlPlane, keepIf: string): Promise<Record<string, string>> {
  return configOf(cluster, {
    id: "bench",
    dependents: { kinds: ["Secret"], selector: OWNER_LABEL },
    owner: { kind: "ConfigMap", name: { label: OWNER_LABEL } },
    keepIf,
  });
}

function* requestCounts(runs: readonly Run[]): Iterable<Figure> {
  const urls = runs.at(-1)?.requests.map(({ url }) => url) ?? [];
  assert.ok(urls.length > 0, "the probe saw no request");
  const count = (pattern: RegExp): number => urls.filter((url) => pattern.test(url)).length;
  const [discovery, pages, owners] = [count(/^\/apis?$/), count(/[?&]limit=/), count(/\/configmaps\/gone-/)];
  yield { what: "requests for discovery and for pages", value: `${amount(discovery)} and ${amount(pages)}` };
  yield atMost("GETs of the 100 doubted owners", owners, COUNT / ORPHAN_EVERY);
  yield atMost("other requests", urls.length - discovery - pages - owners, 0);
}
