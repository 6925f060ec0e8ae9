import { BUNDLE, CONFIG_MAP, PVC, SECRET, WIDGET } from "../../memory/kinds.ts";
import { dangling, referenceTo } from "../../memory/thing.ts";
import { KEPT, ORPHANED } from "../users.ts";
import { HOME, type Plot, type Stage, TIES } from "./stage.ts";

export const AWAY = "b";
const THERE = { namespace: AWAY };

/** The reference's kind and UID are right, and its owner is in the wrong namespace. */
function strayOwner(stage: Stage): void {
  const owner = stage.add(BUNDLE, "stray", THERE);
  stage.child("of-stray-owner", referenceTo(owner), owner);
  stage.child("of-dead-owner", dangling(BUNDLE, "dead"), { kind: BUNDLE, name: "dead" });
}

/** Three owners are absent, and only the other namespace tells whether the rule is believed. */
function ownersCountedElsewhere(stage: Stage): void {
  const { cluster, random } = stage;
  const tie = TIES.leased;
  stage.enforce(tie.rule);
  stage.install(WIDGET);
  stage.settings = { ...stage.settings, allowNoOwners: false };
  for (const thing of cluster.world.filter(({ labels }) => tie.key in labels))
    cluster.update(thing, { terminating: true, finalizers: [] });
  const isBelieved = random.percent(50);
  stage.dependent(tie, isBelieved ? "believed-here" : "doubted-here", "lost-0");
  for (const owner of ["lost-1", "lost-2"])
    stage.dependent(tie, `of-${owner}`, owner, isBelieved ? {} : THERE);
  if (!isBelieved) return;
  stage.add(WIDGET, "veteran", THERE);
  stage.dependent({ ...tie, dependent: random.pick([SECRET, CONFIG_MAP]) }, "witness", "veteran", THERE);
}

/** A claim's volume is cluster-scoped, and so may own something in any namespace. */
function cascadeThroughVolume(stage: Stage): void {
  const users = stage.users ?? stage.withUsers();
  const isKept = stage.random.percent(50);
  stage.allow(PVC);
  const claim = stage.add(PVC, isKept ? "above-kept" : "above-plain", ORPHANED);
  const owners = [referenceTo(users.bind(claim, "Delete"))];
  stage.add(CONFIG_MAP, "of-volume", { ...THERE, owners, ...(isKept && KEPT) });
}

export const ELSEWHERE = { strayOwner, ownersCountedElsewhere, cascadeThroughVolume };

/** One namespace is swept, and another has a say. */
export const elsewhere: Plot = (stage) => {
  stage.narrowTo([HOME]);
  stage.random.pick(Object.values(ELSEWHERE))(stage);
};
