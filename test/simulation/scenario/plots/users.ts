import * as kinds from "../../memory/kinds.ts";
import { dangling, type Fields, referenceTo, type Thing } from "../../memory/thing.ts";
import { SECOND } from "../../memory/timeline.ts";
import type { Fault } from "../../memory/wire.ts";
import type { Outage } from "../play.ts";
import { HELD, KEPT, ORPHANED } from "../users.ts";
import { outageOf } from "./outages.ts";
import { type Plot, type Scene, type Stage, TIES } from "./stage.ts";

const { BUNDLE, CLUSTER_ROLE, CONFIG_MAP, DEPLOYMENT, JOB, NAMESPACE, POD, PV, PVC, REPLICA_SET } = kinds;
const { SECRET, SERVICE, SERVICE_ACCOUNT, TENANT, WIDGET } = kinds;

/** With no scene, the storms meet the plot whole. */
const calmOrStorm = ({ random }: Stage): Scene | undefined =>
  random.pick([{}, {}, {}, { backupMs: 0 }, undefined, undefined]);

const atDeletionOf =
  ({ kind, name }: Thing, fault: Fault): Outage =>
  (request) =>
    request.verb === "delete" && request.kind === kind && request.name === name ? fault : undefined;

export const usedOrphans: Plot = (stage) => {
  const users = stage.withUsers();
  const orphan = (kind: Thing["kind"], name: string) => stage.add(kind, name, ORPHANED);
  const finished = (user: Thing | undefined) => user && users.finish(user);
  const cases = [
    () => orphan(SECRET, "unused"),
    () => users.gainUser(orphan(SECRET, "of-running-pod"), POD),
    () => finished(users.gainUser(orphan(SECRET, "of-finished-pod"), POD)),
    () => finished(users.gainUser(orphan(CONFIG_MAP, "of-finished-job"), JOB)),
    () => users.gainUser(orphan(CONFIG_MAP, "of-template"), DEPLOYMENT),
    () => users.gainUser(orphan(SECRET, "pulled-with"), SERVICE_ACCOUNT),
    () => users.gainUser(orphan(SECRET, "of-other-namespace"), BUNDLE),
    () => users.gainUser(orphan(SECRET, "of-cluster-scoped"), stage.random.pick([PV, TENANT])),
    () => stage.add(POD, "of-default", { namespace: orphan(SERVICE_ACCOUNT, "default").namespace }),
    () => users.accompany(orphan(SERVICE, "with-endpoints"), {}),
    () => users.accompany(orphan(SERVICE, "with-kept-endpoints"), KEPT),
    () => users.accompany(orphan(SERVICE_ACCOUNT, "with-token"), {}),
    () => users.accompany(orphan(SERVICE_ACCOUNT, "with-kept-token"), KEPT),
    () => {
      const token = users.accompany(orphan(SERVICE_ACCOUNT, "with-used-token"), {});
      if (token !== undefined) users.gainUser(token, POD);
    },
    () => {
      const owners = [referenceTo(orphan(CONFIG_MAP, "with-used-child"))];
      users.gainUser(stage.add(SECRET, "used-child", { owners }));
    },
    () => {
      stage.allow(NAMESPACE);
      const isShared = stage.random.percent(50);
      const { name: namespace } = orphan(NAMESPACE, isShared ? "shared-preview" : "preview");
      const secret = stage.add(SECRET, "inside", { namespace });
      users.gainUser(secret, isShared ? BUNDLE : POD);
    },
  ];
  for (const add of stage.random.some(35, cases)) add();
  return calmOrStorm(stage);
};

/** A Deployment, with its ReplicaSet and Pod, and the Secret that they use are orphans. */
export const orphanedUsers: Plot = (stage) => {
  const { random, cluster } = stage;
  const users = stage.withUsers();
  const form = random.pick([
    "plain",
    "plain",
    "finalizer",
    "second-owner",
    "dead-owner",
    "kept",
    "denied",
    "lost",
  ]);
  const secret = stage.add(SECRET, `beside-${form}`, ORPHANED);
  const chain = users.deploy(stage.add(DEPLOYMENT, "app", ORPHANED), secret);
  const link = random.pick(chain);
  const alsoOwnedBy = (owner: Thing["owners"][number]): Fields => ({ owners: [...link.owners, owner] });
  if (form === "finalizer") cluster.update(link, HELD);
  if (form === "kept") cluster.update(link, KEPT);
  if (form === "second-owner")
    cluster.update(link, alsoOwnedBy(referenceTo(stage.add(CLUSTER_ROLE, "live"))));
  if (form === "dead-owner") cluster.update(link, alsoOwnedBy(dangling(CONFIG_MAP, "dead")));
  if (random.percent(40)) {
    const account = stage.add(SERVICE_ACCOUNT, "runner", ORPHANED);
    users.takeUp(account, stage.add(SECRET, `pulled-beside-${form}`, ORPHANED));
    users.takeUp(chain[2], account);
  }
  if (form === "denied") return { outage: atDeletionOf(chain[0], random.pick(["forbidden", "error"])) };
  return form === "lost" ? { outage: atDeletionOf(chain[0], "cut") } : calmOrStorm(stage);
};

export const useCycles: Plot = (stage) => {
  const { random, cluster } = stage;
  const users = stage.withUsers();
  const form = random.pick(["closed", "closed", "used", "kept", "finalizer", "denied"]);
  const add = (index: number) => stage.add(BUNDLE, `${form}-${index}`, ORPHANED);
  const first = add(0);
  const ring = [first, ...[1, 2].slice(0, 1 + random.below(2)).map(add)];
  ring.forEach((each, index) => users.takeUp(each, ring[index + 1] ?? first));
  users.takeUp(first, stage.add(SECRET, `below-${form}`, ORPHANED));
  const one = random.pick(ring);
  if (form === "used") users.takeUp(stage.add(BUNDLE, "outsider"), one);
  if (form === "kept" || form === "finalizer") cluster.update(one, form === "kept" ? KEPT : HELD);
  return form === "denied" ? { outage: atDeletionOf(one, "forbidden") } : calmOrStorm(stage);
};

export const volumes: Plot = (stage) => {
  const { random } = stage;
  const users = stage.withUsers();
  stage.allow(PVC);
  for (const form of random.some(40, ["unmarked", "kept", "kept-retained", "mounted", "finished", "child"])) {
    const parent = form === "child" ? stage.add(CONFIG_MAP, "with-kept-volume", ORPHANED) : undefined;
    const claim = stage.add(PVC, `claim-${form}`, parent ? { owners: [referenceTo(parent)] } : ORPHANED);
    const isKept = form.startsWith("kept") || parent !== undefined;
    const volume = users.bind(claim, form === "kept-retained" ? "Retain" : "Delete", isKept ? KEPT : {});
    if (random.percent(40)) users.takeUp(volume, stage.add(SECRET, `of-volume-${form}`, ORPHANED));
    const pod = ["mounted", "finished"].includes(form) ? users.gainUser(claim, POD) : undefined;
    if (pod !== undefined && form === "finished") users.finish(pod);
  }
  if (random.percent(20)) {
    // A provisioned volume names its claim before the claim names it.
    const claim = stage.add(PVC, "claim-half-bound", ORPHANED);
    users.bind(claim, "Delete", KEPT);
    users.set(claim, "spec.volumeName", undefined);
  }
  if (random.percent(30)) {
    stage.allow(PV);
    users.bind(stage.add(PVC, "live-claim"), random.pick(["Delete", "Retain"]), ORPHANED);
  }
  return calmOrStorm(stage);
};

/** A change comes with any request. A slow backup or a DELETE that stalls then outlasts the reads before it. */
export const userRaces: Plot = (stage) => {
  const { random, cluster } = stage;
  const users = stage.withUsers();
  const form = random.pick(["new-user", "edited-user", "reparented-user", "reclaimed", "adopted-mate"]);
  const kind = form === "reclaimed" ? PVC : form === "adopted-mate" ? BUNDLE : SECRET;
  const orphan = stage.add(kind, `before-${form}`, ORPHANED);
  const race = {
    "new-user": () => () => users.gainUser(orphan),
    "edited-user": () => {
      const user = stage.add(random.pick([POD, DEPLOYMENT, SERVICE_ACCOUNT]), "idle");
      return () => users.takeUp(user, orphan);
    },
    "reparented-user": () => {
      const root = stage.add(
        DEPLOYMENT,
        "app",
        random.percent(50) ? ORPHANED : { owners: [referenceTo(orphan)] },
      );
      const user = random.pick(users.deploy(root, orphan));
      return () => users.reparent(user);
    },
    reclaimed: () => {
      stage.allow(PVC);
      const volume = users.bind(orphan, "Retain", KEPT);
      return () => users.flipPolicy(volume);
    },
    "adopted-mate": () => {
      const mate = users.takeUp(stage.add(BUNDLE, "mate", ORPHANED), orphan);
      users.takeUp(orphan, mate);
      return () => users.reparent(mate);
    },
  }[form]();

  const backupMs = random.percent(40) ? 15 * SECOND : undefined;
  const stalled = new Set<string | undefined>();
  let countdown = cluster.kinds.length + random.below(90);
  const outage: Outage = ({ verb, name }) => {
    const stalls = verb === "delete" && backupMs === undefined && !stalled.has(name);
    if (stalls) stalled.add(name);
    if (countdown > 0 && stalls && name === orphan.name) countdown = 1;
    if (--countdown === 0) race();
    return stalls ? "stall" : undefined;
  };
  return { outage, backupMs };
};

export const unlistedUsers: Plot = (stage) => {
  const { random } = stage;
  const users = stage.withUsers();
  stage.allow(PVC);
  const kind = random.pick([POD, POD, DEPLOYMENT, REPLICA_SET, PV]);
  const { form, outage } = outageOf(kind, random);
  stage.add(SECRET, `${form}-unused`, ORPHANED);
  users.gainUser(stage.add(SECRET, `${form}-used`, ORPHANED), kind);
  const claim = stage.add(PVC, `${form}-claim`, ORPHANED);
  users.bind(claim, "Delete", kind === PV && random.percent(50) ? KEPT : {});
  if (random.percent(50)) users.gainUser(claim, kind);
  if (form === "forbidden" && random.percent(30)) {
    stage.settings = { ...stage.settings, excludedKinds: [kind.kind] };
    return {};
  }
  const hidesVolumes = kind === PV && random.percent(60);
  return { outage: (request) => outage(hidesVolumes ? { ...request, verb: "list" } : request) };
};

/** An orphan's child has another owner, by a rule or by a reference. */
export const sharedChildren: Plot = (stage) => {
  const { random } = stage;
  stage.withUsers();
  const tie = stage.establish(TIES.labelled);
  for (const form of random.some(50, ["live", "dead", "along", "orphaned", "referenced", "contents"])) {
    const root = stage.add(form === "contents" ? NAMESPACE : CONFIG_MAP, `above-${form}`, ORPHANED);
    const owners = [referenceTo(root)];
    const name = `${form}-owner`;
    if (form === "contents") {
      stage.allow(NAMESPACE);
      const selector = { namespace: root.name, labels: { team: "outside" } };
      stage.enforce("sought");
      stage.add(DEPLOYMENT, name, { labels: selector.labels });
      stage.add(CONFIG_MAP, "content", selector);
    } else if (form === "referenced") {
      stage.add(SECRET, "shared-child", { owners: [...owners, referenceTo(stage.add(WIDGET, name))] });
    } else {
      if (form !== "dead")
        stage.add(WIDGET, name, form === "along" ? { owners } : form === "live" ? {} : ORPHANED);
      stage.dependent(tie, `child-of-${form}`, name, { owners });
    }
  }
  return random.percent(25) ? outageOf(WIDGET, random) : calmOrStorm(stage);
};
