import { appsOf, FULL_SIZE } from "../far/apps.ts";
import { withFarCluster } from "../far/cluster.ts";
import { preparePreviews, sweepPreviews } from "../far/previews.ts";
import { questionsOf } from "../far/questions.ts";
import { cost } from "../far/traffic.ts";
import { amount, atLeast, atMost, beside, type Figure, type Options } from "../figures.ts";
import { builds, onceEach } from "../released.ts";

const COUNT = 20;

export async function* previews({ home }: Options): AsyncIterable<Figure> {
  const programs = await builds(home);
  const sweeps = await withFarCluster(home, FULL_SIZE, async (far) => {
    const env = await preparePreviews(far);
    return onceEach(programs, async (program) => {
      // Before the previews exist, so that the plan's reads for them count as theirs.
      const scan = await questionsOf(far, appsOf(FULL_SIZE)).wholeDryRun(program, env);
      const sweep = await sweepPreviews(far, COUNT, { program, env });
      return { ...sweep, requestsEach: (sweep.passages.length - scan.passages.length) / COUNT };
    });
  });
  const quarter = sweeps.released.requestsEach / 4;
  yield beside(sweeps, ({ passages, seconds }) => ({
    what: `a sweep of ${COUNT} preview Namespaces`,
    value: `${cost(passages)}, ${amount(Math.round(seconds), "s")}`,
  }));
  yield beside(sweeps, ({ ages }) => atLeast("Namespaces deleted", ages.length, COUNT));
  yield beside(sweeps, ({ requestsEach }) =>
    atMost("requests for each, beyond the scan", requestsEach, quarter),
  );
  yield beside(sweeps, ({ ages }) => {
    const longest = Math.max(0, ...ages.map(({ round }) => round));
    return atMost("from the end of the guards' round to a DELETE, at worst", longest, 10, "s");
  });
  yield beside(sweeps, ({ ages }) => ({
    what: "from the oldest read of that round",
    value: amount(Math.max(0, ...ages.map(({ oldest }) => oldest)), "s"),
  }));
}
