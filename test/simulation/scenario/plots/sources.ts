import { ITEM, NAMESPACE, SECRET, WIDGET } from "../../memory/kinds.ts";
import { dangling } from "../../memory/thing.ts";
import { HOUR, SECOND } from "../../memory/timeline.ts";
import { BRANCH, HUB_WIDGET } from "../../oracle/source-rules.ts";
import { mangle, RESPELLINGS } from "../names.ts";
import { SourceTrouble, TROUBLES } from "../source-trouble.ts";
import { type Bond, Sources } from "../sources.ts";
import { HOME, type Plot, type Scene, SPEC, type Stage } from "./stage.ts";

/** `cast` opens the plot's source, and names its rules. Each gets the same dependents. */
function withSources(cast: (sources: Sources, stage: Stage) => Record<string, Bond>): Plot {
  return (stage) => {
    const { random } = stage;
    const sources = (stage.sources = new Sources(stage));
    if (random.percent(20)) stage.settings = { ...stage.settings, graceMs: HOUR };
    const bonds = Object.entries(cast(sources, stage));
    sources.entangle();
    for (const [form, bond] of bonds) {
      for (const name of [`${form}-of-live`, `below-${form}-of-live`]) sources.addOwner(bond, name);
      for (const fate of ["live", "dead"]) {
        sources.addDependent(bond, `${form}-of-${fate}`);
        if (random.percent(50))
          sources.addCascade(bond, `above-${form}-of-${fate}`, `below-${form}-of-${fate}`);
      }
    }
    stage.add(SECRET, "bystander", { owners: [dangling(SECRET, "gone")] });
    return random.percent(80) ? troubled(sources) : undefined;
  };
}

/** A slow backup makes the pause in which a source can be swapped unseen. */
function troubled(sources: Sources): Scene {
  const { random, names } = sources;
  const form = random.pick([...TROUBLES, "gets-swapped", "swapped-unseen"]);
  const { intercept } = new SourceTrouble(sources, random.pick(names), form);
  return {
    outage: intercept,
    backupMs: form === "swapped-unseen" || random.percent(20) ? 2 * SECOND : undefined,
  };
}

export const hubOwners = withSources((sources, stage) => {
  const { random } = stage;
  const { named, claimed } = sources.withHubOwners();
  if (random.percent(20)) sources.withBranches();
  // The swept cluster's object of that name is no owner.
  stage.add(WIDGET, "named-of-dead");
  const { name, label } = random.pick(mangle(RESPELLINGS, random));
  named.homes[0]?.add(WIDGET, name, { namespace: HOME, spec: SPEC });
  sources.addDependent(named, "mangled-of-live", {
    ...named.fields(label),
    meant: { fleet: { kind: HUB_WIDGET, name } },
  });
  return { named, claimed };
});

export const hubPresets = withSources((sources, { cluster, random }) => {
  const either = sources.withHubPreset();
  if (random.percent(20)) sources.withBranches();
  for (const home of either.homes) {
    const name = home === cluster ? "of-live-here" : "of-live-in-hub";
    sources.addOwner(either, name, home);
    sources.addDependent(either, name);
  }
  return { either };
});

export const commandOwners = withSources((sources, stage) => {
  const { named, labelled } = sources.withBranches();
  for (const name of ["preview-of-live", "preview-of-dead"]) {
    stage.add(NAMESPACE, name, named.fields(name));
    stage.add(SECRET, "content", { namespace: name });
  }
  sources.addOwner(named, "preview-of-live");
  // A pipeline has written down the slug in place of the branch's name.
  const [name, slug] = ["shop/login", "shop-login"];
  named.homes[0]?.add(ITEM, name, { labels: { slug } });
  sources.addDependent(named, "slug-of-live", {
    ...named.fields(slug),
    meant: { branch: { kind: BRANCH, name } },
  });
  return { named, labelled };
});
