import { CLUSTER_ROLE, CONFIG_MAP, SECRET } from "../../memory/kinds.ts";
import { dangling, referenceTo } from "../../memory/thing.ts";
import type { Plot } from "./stage.ts";

/** An orphan has one child more than `--max-cascade` allows, or just as many. */
export const wideCascades: Plot = (stage) => {
  const maxCascade = stage.random.below(4);
  const excess = stage.random.below(2);
  stage.settings = { ...stage.settings, maxCascade };
  const root = stage.add(CONFIG_MAP, excess > 0 ? "over-limit" : "at-limit", {
    owners: [dangling(CLUSTER_ROLE, "gone")],
  });
  for (let index = 0; index < maxCascade + excess; index++)
    stage.add(SECRET, `member-${index}`, { owners: [referenceTo(root)] });
  // The limit is judged only in a sweep that nothing disturbs.
  return {};
};
