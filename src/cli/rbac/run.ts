import { sourcesInUse } from "../../engine/scan/open-sources.ts";
import { excludedKinds } from "../../read/exclusion.ts";
import { Catalog } from "../../model/catalog.ts";
import { UsageError } from "../../model/errors.ts";
import { isDnsLabel, isDnsSubdomain, isPathSegment } from "../../model/names.ts";
import { printable } from "../../model/text.ts";
import { needsOf } from "../../rbac/needs.ts";
import { notesOn, shortfallsOf } from "../../rbac/notes.ts";
import { rolesOf, type ServiceAccount } from "../../rbac/roles.ts";
import { sourceRoleOf } from "../../rbac/source-roles.ts";
import { renderJson } from "../../report/json.ts";
import { renderYaml } from "../../report/yaml.ts";
import { withCluster } from "../access.ts";
import { parsed } from "../flags/values.ts";
import type { Invocation } from "../invocation.ts";
import { loadSetup } from "../setup.ts";
import { print } from "../terminal/output.ts";
import type { RbacFlags } from "./flags.ts";
import { catalogsOfSources, notesOnSource } from "./sources.ts";

export async function runRbac(invocation: Invocation, flags: RbacFlags): Promise<void> {
  const account = parsed("service-account", flags.serviceAccount, parseAccount);
  const name = flags.name ?? (account ? `kgc:${account.namespace}:${account.name}` : "kgc");
  if (!isPathSegment(name)) throw new UsageError(`--name: ${JSON.stringify(name)} can't be a role's name.`);
  const setup = await loadSetup(flags);
  const { events } = setup.settings;
  const { job, discovery, sources } = await withCluster(invocation, flags, setup, async ({ job }) => ({
    job,
    discovery: await job.source.reader.discover(),
    sources: await catalogsOfSources(job),
  }));
  const { rules, uses, policy, source } = job;
  const catalog = new Catalog(discovery, { sources });
  const excluded = excludedKinds(policy.excludedKinds, catalog, false);
  const sweep = { catalog, rules, uses, policy, excluded, events, dryRun: flags.dryRun ?? "none" };
  const items = rolesOf(needsOf(sweep), name, account);
  for (const warning of [...source.warnings, ...shortfallsOf(sweep)]) invocation.log.warn(warning);
  const ofSources = sourcesInUse(rules).flatMap(({ type, name: source }) => {
    const { whyDown } = catalog.of(source);
    if (whyDown !== undefined)
      invocation.log.warn(`The role for the source ${source} is left out: ${whyDown}`);
    if (type !== "cluster" || whyDown !== undefined) return [];
    const role = `${name}:source:${source}`;
    const there = excludedKinds(policy.excludedKinds, catalog.of(source), true);
    return {
      role: sourceRoleOf(source, role, { ...sweep, excluded: there }),
      notes: notesOnSource(source, role),
    };
  });
  if (flags.output === "json")
    return print(
      renderJson({ apiVersion: "v1", kind: "List", items: [...items, ...ofSources.map(({ role }) => role)] }),
    );
  const documents = [
    ...items.map(renderYaml),
    ...ofSources.map(({ role, notes }) => comment(notes) + renderYaml(role)),
  ];
  await print(comment(["The roles that kgc needs.", ...notesOn(sweep)]) + documents.join("---\n"));
}

function comment(notes: readonly string[]): string {
  return notes.map((note) => `# ${printable(note)}\n`).join("");
}

function parseAccount(text: string): ServiceAccount {
  const [namespace = "", name = "", ...rest] = text.split("/");
  if (isDnsLabel(namespace) && isDnsSubdomain(name) && rest.length === 0) return { namespace, name };
  throw new UsageError(`${JSON.stringify(text)} is not NAMESPACE/NAME.`);
}
