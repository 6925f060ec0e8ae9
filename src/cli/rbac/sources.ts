import type { Job } from "../../engine/job.ts";
import { readerOf, sourcesInUse } from "../../engine/scan/open-sources.ts";
import { Catalog } from "../../model/catalog.ts";
import { messageOf } from "../../model/errors.ts";
import { shellWord } from "../../model/text.ts";
import { SOURCE_LABEL } from "../../rbac/source-roles.ts";

/** By discovery alone, since the right to check a pin is one of those to be printed. */
export function catalogsOfSources(job: Job): Promise<Catalog[]> {
  return Promise.all(
    sourcesInUse(job.rules).map(async (spec) => {
      try {
        return new Catalog(await (await readerOf(spec, job)).discover(), {
          source: spec.name,
          isPinned: true,
        });
      } catch (error) {
        return Catalog.ofSourceDown(spec.name, messageOf(error));
      }
    }),
  );
}

export function notesOnSource(source: string, role: string): string[] {
  return [
    `For the source ${source}. Apply it in that cluster, and bind it to the identity that kgc has there:`,
    `  kubectl apply -l ${SOURCE_LABEL}=${source} -f THIS-FILE`,
    `  kubectl create clusterrolebinding ${shellWord(role)} --clusterrole ${shellWord(role)} --serviceaccount NAMESPACE:NAME`,
    `In the swept cluster, -l '!${SOURCE_LABEL}' leaves it out.`,
  ];
}
