import type { Job } from "../../../src/engine/job.ts";
import { dryRun } from "../../../src/engine/sweep.ts";
import { explain } from "../../../src/engine/views/explain.ts";
import type { Finding, Report } from "../../../src/model/report.ts";
import type { World } from "../memory/cluster.ts";
import { connect } from "../memory/connect.ts";
import { isReadOnly, ITEM } from "../memory/kinds.ts";
import { label, type Thing } from "../memory/thing.ts";
import { cascadeOf, mayDescend } from "../oracle/cascade.ts";
import { LONGEST_LATENCY } from "../oracle/freshness.ts";
import type { Opening } from "../scenario/opening.ts";
import { optionsOf } from "../scenario/play.ts";
import { HOME } from "../scenario/plots/stage.ts";
import { demandAlike, orRefusal, widely } from "./answers.ts";
import { lessSlipsElsewhere, removeExceptions } from "./exceptions.ts";
import { type TwistName, TWISTS } from "./twists.ts";

const SCOPES = [["a"], ["a"], ["b"], ["b"], ["kube-system"], ["a", "b"], ["a", "kube-system"]];

/** How much one seed's comparison covered. */
export interface Compared {
  readonly findings: number;
  /** Those that were also compared in full with a sweep that has no `-n`. */
  readonly findingsWithoutScope: number;
  readonly linksRemoved: number;
  /** Whether some kind was never listed in every namespace. */
  readonly stayedNarrow: boolean;
}

/** On a calm cluster, a narrow scan must give every answer that a scan of all namespaces gives. */
export async function compareQuestions({ stage }: Opening, twist: TwistName | undefined): Promise<Compared> {
  const { cluster, random } = stage;
  const before = new Set(cluster.world);
  const second = random.some(25, [random.pick(Object.values(TWISTS))]);
  for (const add of new Set(twist ? [TWISTS[twist], ...second] : [])) add(stage);
  const added = cluster.world.filter((thing) => !before.has(thing));
  const namespaces = twist ? [HOME] : random.pick(SCOPES);
  const linksRemoved = removeExceptions(cluster, namespaces);
  const options = optionsOf(stage.settings);
  const start = cluster.clock.now();
  const open = (names = namespaces) => {
    // No object may come of age between two questions.
    cluster.clock.advance(start - cluster.clock.now());
    return connect(cluster, {
      ...options,
      scope: { ...options.scope, namespaces: names },
      concurrency: random.pick([1, 3, 8]),
      latency: () => 1 + random.below(LONGEST_LATENCY),
    });
  };
  const flag = `-n ${namespaces.join()}`;

  const { job, log } = open();
  const narrow = await orRefusal(dryRun(job));
  demandAlike(
    `sweep ${flag}`,
    narrow,
    lessSlipsElsewhere(await orRefusal(dryRun(widely(open().job))), narrow, narrow),
  );
  // Naming a protected namespace is what lifts its guard.
  const all = namespaces.includes("kube-system") ? "" : await orRefusal(dryRun(open([]).job));
  const isAnswered = typeof narrow !== "string" && typeof all !== "string";
  const findingsWithoutScope = isAnswered ? compareWithoutScope(narrow, all, namespaces, cluster.world) : 0;

  const isNear = ({ kind, namespace }: Thing) =>
    kind !== ITEM && !isReadOnly(kind) && namespaces.includes(namespace ?? namespaces[0]!);
  const focus = random.pick(
    [added, cluster.world].map((each) => each.filter(isNear)).find((each) => each.length > 0)!,
  );
  const { kind, name } = focus;
  const ask = (asked: Job) =>
    orRefusal(explain(asked, { kind: kind.group ? `${kind.kind}.${kind.group}` : kind.kind, name }));
  const explained = await ask(open().job);
  demandAlike(
    `explain ${label(focus)} ${flag}`,
    explained,
    lessSlipsElsewhere(await ask(widely(open().job)), explained, narrow),
  );

  const isWidened = (each: Thing["kind"]) =>
    log.some(({ verb, kind: listed, namespace }) => verb === "list" && listed === each && !namespace);
  return {
    findings: typeof narrow === "string" ? 0 : narrow.findings.length,
    findingsWithoutScope,
    linksRemoved,
    stayedNarrow: !cluster.kinds.filter((each) => !isReadOnly(each)).every(isWidened),
  };
}

/**
 * A sweep with no `-n` has the same findings in those namespaces. Its deletions elsewhere may take away a keeper,
 * what an orphan waits for or a descendant's second owner, so there only the owners are compared. An outcome's
 * message may tell of them too. Returns how many were compared in full.
 */
function compareWithoutScope(
  narrow: Report,
  all: Report,
  namespaces: readonly string[],
  world: World,
): number {
  const isInside = ({ object }: Pick<Finding, "object">) => namespaces.includes(object.namespace ?? "");
  const goesElsewhere = all.findings.some((each) => !isInside(each) && each.decision !== "unknown");
  const isHeldByOthers = ({ reason, outcome, usedBy }: Finding) =>
    usedBy !== undefined || outcome === "waiting" || reason === "in-use" || reason === "cascade-protected";
  const outside = all.findings.filter((each) => !isInside(each) && each.decision === "delete");
  const isShared = ({ owners }: Thing) =>
    owners.length > 1 && owners.some(({ uid }) => outside.some(({ object }) => object.uid === uid));
  const sharesMember = ({ object }: Finding) =>
    cascadeOf(
      world.filter(({ uid }) => uid === object.uid),
      world,
      mayDescend,
    ).some(isShared);
  const bound = new Set(
    narrow.findings
      .filter((each) => goesElsewhere && (isHeldByOthers(each) || sharesMember(each)))
      .map(({ object }) => object.uid),
  );
  const cut = ({ findings }: Report) =>
    findings
      .filter(isInside)
      .map((each) =>
        bound.has(each.object.uid)
          ? { object: each.object, owners: each.owners }
          : { ...each, outcomeMessage: undefined },
      );
  demandAlike(`sweep -n ${namespaces.join()}, against no -n,`, cut(narrow), cut(all));
  return narrow.findings.length - bound.size;
}
