// Deletions that each rest on a listing, which grows with them.
import assert from "node:assert/strict";
import pMap from "p-map";
import type { ControlPlane } from "../../cluster/control-plane.ts";
import { type KubeObject, named } from "../../cluster/objects.ts";
import { configOf } from "../config.ts";
import { NO_HOLDS } from "../dry-run.ts";
import { type FarCluster, withProxy } from "../far/cluster.ts";
import { assertDue } from "../far/expected.ts";
import { bytesOf, kilobytes, runFar } from "../far/traffic.ts";
import { atMost, beside, type Figure, type Options } from "../figures.ts";
import { withCluster } from "../fixtures.ts";
import { OWNER_LABEL, padded } from "../objects.ts";
import { builds, onceEach } from "../released.ts";

const [FEW, MANY] = [20, 200];
const NAMESPACE = "shop";
const API_VERSION = "bench.example.com/v1";
const OWNER_KIND = "Environment.bench.example.com";

interface Case {
  readonly rules: readonly object[];
  /** The kinds of which each environment, live or gone, has one object. */
  readonly kinds: readonly string[];
}

const dependents = (kind: string): object => ({ kinds: [kind], selector: OWNER_LABEL });
const owner = { kind: OWNER_KIND, name: { label: OWNER_LABEL } };
const claimedBy = { kind: OWNER_KIND, names: { field: "spec.secretName" } };

const CASES: Record<string, Case> = {
  claimedBy: { rules: [{ id: "claimed", dependents: dependents("Secret"), claimedBy }], kinds: ["Secret"] },
  after: {
    rules: [
      { id: "first", dependents: dependents("ConfigMap"), owner },
      { id: "second", dependents: dependents("Secret"), owner, after: ["first"] },
    ],
    kinds: ["ConfigMap", "Secret"],
  },
};

/** On an empty cluster, since a large scan would hide the growth. */
export async function* sharedListings({ home }: Options): AsyncIterable<Figure> {
  const programs = await builds(home);
  for (const [name, each] of Object.entries(CASES)) {
    const bytes = await withCluster({}, async (direct) => {
      await direct.crd(API_VERSION, "Environment");
      await direct.namespace(NAMESPACE);
      return withProxy(direct, (far) =>
        onceEach(programs, async (program) => {
          const bytesAt = (count: number): Promise<number> => sweep(far, each, count, program);
          const empty = await bytesAt(0);
          return { few: (await bytesAt(FEW)) - empty, many: (await bytesAt(MANY)) - empty };
        }),
      );
    });
    yield beside(bytes, ({ few, many }) => ({
      what: `${name}: ${FEW} and ${MANY} owners gone, beyond an empty sweep`,
      value: `${kilobytes(few)} and ${kilobytes(many)}`,
    }));
    yield beside(bytes, ({ few, many }) =>
      atMost("  the bytes at ten times the deletions", many / few, 15, "×"),
    );
  }
}

/** Sweeps `count` environments that are gone beside as many live ones, and empties the namespace. */
async function sweep(
  far: FarCluster,
  { rules, kinds }: Case,
  count: number,
  program: string,
): Promise<number> {
  const { direct } = far;
  const add = (isLive: boolean) => (number: number) => addEnvironment(direct, kinds, number, isLive);
  const kept = (await pMap(Array(count).keys(), add(true), { concurrency: 16 })).flat();
  const orphans = (await pMap(Array(count).keys(), add(false), { concurrency: 16 })).flat();
  const env = await configOf(direct, ...rules);
  const { stdout, passages } = await runFar(far, `sweep --yes ${NO_HOLDS} -o json`, { program, env });
  assertDue(JSON.parse(stdout), orphans);
  const left = await Promise.all(kinds.map((kind) => direct.list("v1", kind, { namespace: NAMESPACE })));
  const uidsOf = (objects: KubeObject[]): string[] => objects.map(({ metadata }) => metadata.uid).sort();
  assert.deepEqual(uidsOf(left.flat()), uidsOf(kept));
  await direct.call("DELETE", `/apis/${API_VERSION}/namespaces/${NAMESPACE}/environments`);
  await pMap(kept, (object) => direct.delete(object), { concurrency: 16 });
  return bytesOf(passages);
}

/** Returns its dependents. */
async function addEnvironment(
  direct: ControlPlane,
  kinds: readonly string[],
  number: number,
  isLive: boolean,
): Promise<KubeObject[]> {
  const name = `${isLive ? "live" : "gone"}-${padded(number)}`;
  if (isLive)
    await direct.create({
      ...named(API_VERSION, "Environment", name, NAMESPACE),
      spec: { secretName: name },
    });
  const metadata = { namespace: NAMESPACE, name, labels: { [OWNER_LABEL]: name } };
  return pMap(kinds, (kind) => direct.create({ apiVersion: "v1", kind, metadata }));
}
