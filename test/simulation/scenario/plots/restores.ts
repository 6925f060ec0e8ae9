import { DAY, MINUTE } from "../../memory/timeline.ts";
import type { Plot } from "./stage.ts";

/** All of a rule's owners are lost. A sweep comes when the first are back, and the others return after it. */
export const restores: Plot = (stage) => {
  const { cluster, random } = stage;
  const tie = stage.anyTie();
  const ago = (time: number) => ({ createdAt: cluster.clock.now() - time });
  stage.enforce(tie.rule);
  if (random.percent(80)) stage.settings = { ...stage.settings, allowNoOwners: false };
  for (const owner of cluster.world.filter(({ kind }) => kind === tie.owner))
    cluster.update(owner, { terminating: true, finalizers: [] });

  // An owner that is no younger than its dependent was not restored, and shows that the rule works.
  const hasNewcomer = random.percent(20);
  if (hasNewcomer) {
    stage.add(tie.owner, "newcomer", ago(20 * MINUTE));
    stage.dependent(tie, "of-newcomer", "newcomer", ago(random.pick([10, 20]) * MINUTE));
  }
  const names = Array.from({ length: 4 + random.below(3) }, (_, index) => `customer-${index}`);
  for (const name of names)
    stage.dependent(tie, `${hasNewcomer ? "beside-newcomer" : "restoring"}-${name}`, name, ago(30 * DAY));
  for (const name of names.splice(0, 1 + random.below(2)))
    stage.add(tie.owner, name, ago(random.pick([0, 10, 50]) * MINUTE));
  return { afterwards: () => names.forEach((name) => stage.add(tie.owner, name, ago(0))) };
};
