import type { Job } from "../../engine/job.ts";
import { isWrong } from "../../model/rule-test.ts";
import { listed } from "../../model/text.ts";
import { renderRuleTest } from "../../report/table/rule-test.ts";
import { applyManifests } from "../../snapshot/manifests-apply.ts";
import { ServedKinds } from "../../snapshot/manifests-kinds.ts";
import type { Manifest } from "../../snapshot/manifests.ts";
import type { JudgingFlags } from "../flags/groups.ts";
import type { Invocation } from "../invocation.ts";
import { loadSetup } from "../setup.ts";
import { print, styleOf } from "../terminal/output.ts";
import { readManifests } from "./files.ts";
import { jobOn } from "./job.ts";
import { unservedOwnerKinds } from "./links.ts";
import { serveNamedKinds } from "./named-kinds.ts";
import { sweepUntilQuiet } from "./sweeps.ts";
import { RulesUnderTest } from "./under-test.ts";

export async function runRuleTest(
  invocation: Invocation,
  paths: readonly string[],
  flags: JudgingFlags,
): Promise<void> {
  const setup = await loadSetup(flags);
  const underTest = new RulesUnderTest(setup.rules);
  const manifests = await readManifests(paths, setup.configFile);

  const kinds = new ServedKinds(manifests);
  serveNamedKinds(
    kinds,
    underTest.statuses.flatMap(({ rule }) => rule ?? []),
    setup,
  );
  const [home = "default"] = flags.namespace?.length === 1 ? flags.namespace : [];
  const applied = applyManifests(manifests, kinds, home);
  const jobOf = (objects: readonly Manifest[]): Job => jobOn(objects, kinds, underTest.armed, setup);
  kinds.serve(await unservedOwnerKinds(jobOf(applied)));

  const { rules, ...swept } = await sweepUntilQuiet(applied, jobOf);
  const hasFailed = swept.checks.some(isWrong);
  const isUsersRule = underTest.statuses.some(({ rule }) => rule?.origin === "config");
  const warnings = [
    ...setup.warnings,
    ...swept.warnings,
    ...underTest.warnings(rules),
    ...(hasFailed || isUsersRule ? warningsOfScope(kinds) : []),
  ];
  invocation.note({ conditionHolds: hasFailed });
  await print(renderRuleTest({ ...swept, warnings }, styleOf(process.stdout)));
}

/** A wrong guess can pass a user's rule that seeks the owner in the wrong namespace. */
function warningsOfScope({ unscoped }: ServedKinds): string[] {
  if (unscoped.length === 0) return [];
  return [
    `No ${listed(unscoped, "or")} here has a namespace, so that is taken as cluster-scoped. If it is not, give one a namespace, or add the CRD.`,
  ];
}
