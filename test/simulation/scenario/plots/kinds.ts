import type { Kind } from "../../../../src/model/kind.ts";
import * as kinds from "../../memory/kinds.ts";
import { dangling, referenceTo } from "../../memory/thing.ts";
import { type Plot, type Stage, TIES } from "./stage.ts";

const { BUNDLE, DEPLOYMENT, FORMER_BUNDLE, FORMER_GAUGE, GAUGE, MOVED_TENANT, RELIC, TENANT } = kinds;

/** A dependent whose reference has its owner's name and UID, but another apiVersion or kind. */
function misspell(
  stage: Stage,
  form: string,
  kind: Kind,
  type: { apiVersion?: string; kind?: string },
): void {
  const name = `${form}-owner`;
  stage.install(kind);
  const isLive = stage.random.percent(50);
  const reference = isLive ? referenceTo(stage.add(kind, name)) : dangling(kind, name);
  stage.child(`${form}-of-${isLive ? "live" : "dead"}`, { ...reference, ...type }, { kind, name });
}

export const bareKinds: Plot = (stage) => {
  if (stage.random.percent(70)) stage.enforce("removed-kinds");
  misspell(stage, "no-group", BUNDLE, { apiVersion: stage.random.pick(["v1beta1", "v1"]) });
  misspell(stage, "wrong-group", BUNDLE, { apiVersion: kinds.apiVersion(FORMER_BUNDLE) });
  const kind = stage.random.pick([DEPLOYMENT, BUNDLE]);
  misspell(stage, "lower-case-kind", kind, { kind: kind.kind.toLowerCase() });
};

/** The owners were made again in another group, so they have new UIDs. */
export const movedKinds: Plot = (stage) => {
  const { random } = stage;
  stage.enforce("removed-kinds");
  stage.install(BUNDLE);
  for (const fate of random.some(70, ["live", "dead"])) {
    const name = `${fate}-bundle`;
    if (fate === "live") stage.add(BUNDLE, name);
    stage.child(`moved-reference-of-${fate}`, dangling(FORMER_BUNDLE, name), { kind: BUNDLE, name });
  }
  if (random.percent(50)) return;
  stage.enforce("tenancy");
  stage.uninstall(TENANT);
  // With its kind gone the rule finds no owner present.
  stage.settings = { ...stage.settings, allowNoOwners: true };
  stage.add(MOVED_TENANT, "live-tenant");
  for (const fate of ["live", "dead"])
    stage.dependent({ ...TIES.tenancy, owner: MOVED_TENANT }, `moved-label-of-${fate}`, `${fate}-tenant`);
};

/** The references name a removed kind, and the UID is in a kind that no sweep needs to list. */
export const readOnlyKinds: Plot = (stage) => {
  stage.enforce("removed-kinds");
  stage.uninstall(RELIC);
  misspell(stage, "read-only", GAUGE, { apiVersion: kinds.apiVersion(FORMER_GAUGE) });
  misspell(stage, "read-only-renamed", GAUGE, { apiVersion: kinds.apiVersion(RELIC), kind: RELIC.kind });
  misspell(stage, "read-only-named", GAUGE, {});
};
