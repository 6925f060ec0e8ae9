import { CONFIG_MAP, DEPLOYMENT, SECRET, WIDGET } from "../../memory/kinds.ts";
import { CUTS, mangle, RESPELLINGS } from "../names.ts";
import { outageOf } from "./outages.ts";
import { type Plot, SPEC, TIES } from "./stage.ts";

const mangledBy =
  (forms: Parameters<typeof mangle>[0]): Plot =>
  (stage) => {
    const { random } = stage;
    const tie = stage.establish(stage.anyTie());
    for (const owner of random.some(50, mangle(forms, random))) {
      const fate = random.pick(["live", "live", "dead", tie === TIES.exports ? "finalizing" : "dead"]);
      const ending = fate === "finalizing" ? { finalizers: ["kgc/exports"], terminating: true } : {};
      if (fate !== "dead") stage.add(tie.owner, owner.name, ending);
      stage.dependent(tie, `${owner.form}-of-${fate}`, owner);
      if (tie === TIES.ordered) stage.dependent(TIES.labelled, `before-${owner.form}`, owner);
    }
  };

export const longNames = mangledBy(CUTS);
export const mangledNames = mangledBy(RESPELLINGS);

const STAMPED = { rule: "stamped", dependent: SECRET, key: "release", owner: DEPLOYMENT };
const RESERVED = { rule: "reserved", dependent: SECRET, key: "site", owner: WIDGET };

/** Another object has exactly the name in the label. */
export const namesakes: Plot = (stage) => {
  const { random } = stage;
  const owner = random.pick(mangle(random.pick([CUTS, CUTS, RESPELLINGS]), random));
  const fate = random.pick(["live", "live", "dead"]);
  const role = random.pick(["uid", "uid", "lessor", "pin"]);
  const name = `namesake-${role}-of-${fate}`;
  if (role === "uid") {
    const stamp = ({ uid }: { uid: string }) => ({ labels: { "release-uid": uid } });
    stage.establish(STAMPED, stamp);
    stage.enforce("replaced-owners");
    const real = fate === "live" ? stage.add(DEPLOYMENT, owner.name) : { uid: "uid-of-old" };
    stage.dependent(STAMPED, name, owner, stamp(real));
    stage.dependent(STAMPED, "of-namesake", owner.label, stamp(stage.add(DEPLOYMENT, owner.label)));
    // Then no listing shows where the UID is.
    return outageOf(DEPLOYMENT, random);
  }
  if (role === "lessor") {
    stage.dependent(stage.establish(TIES.leased), name, owner);
    stage.add(WIDGET, owner.label, { spec: { ...SPEC, released: [name] } });
    if (fate === "live") stage.add(WIDGET, owner.name);
  } else {
    stage.dependent(stage.establish(RESERVED), name, owner);
    stage.add(CONFIG_MAP, owner.label);
    if (fate === "live") stage.add(CONFIG_MAP, owner.name, { spec: { ...SPEC, claims: [name] } });
  }
};

/** None is a mangled form of another. The long ones differ within the shortest cut. */
const LOOK_ALIKES = [
  ["pr-41", "pr-42", "pr-410"],
  ["web", "web-2"],
  ["preview-41-of-the-storefront-in-europe-west4", "preview-42-of-the-storefront-in-europe-west4"],
];

export const lookAlikes: Plot = (stage) => {
  const tie = stage.establish(stage.anyTie());
  for (const names of LOOK_ALIKES) {
    const dead = stage.random.pick(names);
    for (const name of names) {
      if (name !== dead) stage.add(tie.owner, name);
      stage.dependent(tie, `${name}-of-${name === dead ? "dead" : "live"}`, name);
    }
  }
};
