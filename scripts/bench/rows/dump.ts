import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { type KubeObject, named } from "../../cluster/objects.ts";
import { NO_HOLDS } from "../dry-run.ts";
import { assertFound } from "../far/expected.ts";
import { ofRelease } from "../far/tools.ts";
import { atMost, beside, type Figure, type Options, ratio, usage } from "../figures.ts";
import { withFolder } from "../folder.ts";
import { inTurns, measure, type Run } from "../measure.ts";
import { padded, uidOf } from "../objects.ts";
import { builds, contenders, type Pair } from "../released.ts";

/** One for all, as a CI system uses it. A search for a record then has the most to pass over. */
const NAMESPACE = "ci";

export async function* deadReleases({ home, rounds }: Options): AsyncIterable<Figure> {
  const programs = await builds(home);
  const [few, many] = [await judge(1000, programs, rounds), await judge(10_000, programs, rounds)];
  const growth = { released: ratio(many.released, few.released), kgc: ratio(many.kgc, few.kgc) };
  yield beside(few, (runs) => usage("a dump with 1,000 dead Helm releases", runs));
  yield beside(many, (runs) => usage("with 10,000", runs));
  yield beside(growth, (each) => atMost("the time of 10,000 over that of 1,000", each, 10, "×"));
}

function judge(count: number, programs: Pair<string>, rounds: number): Promise<Pair<Run[]>> {
  return withFolder(async (folder) => {
    const file = join(folder, "dump.json");
    const [dead, live] = [releases("dead", count), releases("live", count / 2)];
    await writeFile(file, JSON.stringify(dumpOf([...dead, ...live, ...live.map(recordOf)])));
    const args = ["sweep", "--from", file, ...`--dry-run ${NO_HOLDS} -o json`.split(" ")];
    const run = async (program: string): Promise<Run> => {
      const result = await measure([program, ...args], {});
      assertFound(JSON.parse(result.stdout), dead);
      return { ...result, stdout: "" };
    };
    return inTurns(Math.min(rounds, 3), contenders(programs, run), { warmUp: false });
  });
}

/** A ConfigMap of each. */
function releases(prefix: string, length: number): KubeObject[] {
  const names = Array.from({ length }, (_, number) => `${prefix}-${padded(number)}`);
  return names.map((name) => ofRelease(named("v1", "ConfigMap", name, NAMESPACE), name, NAMESPACE));
}

function recordOf({ metadata: { name, namespace } }: KubeObject): KubeObject {
  const metadata = { name: `sh.helm.release.v1.${name}.v1`, namespace, labels: { owner: "helm", name } };
  return { apiVersion: "v1", kind: "Secret", metadata };
}

function dumpOf(objects: readonly KubeObject[]): object {
  const items = [named("v1", "Namespace", NAMESPACE), ...objects].map((object, index) => ({
    ...object,
    metadata: {
      ...object.metadata,
      uid: uidOf(index),
      resourceVersion: "1",
      creationTimestamp: "2020-01-01T00:00:00Z",
    },
  }));
  return { apiVersion: "v1", kind: "List", items };
}
