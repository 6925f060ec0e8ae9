import { execa } from "execa";
import { stringify } from "yaml";
import { CHART } from "../../../scripts/manifests/render.ts";
import { tempFile, tool } from "../../support/index.ts";
import { inRepository, objectsIn } from "./files.ts";

/** What `helm package manifests/chart` made at the released commit, 29813fe. */
export const RELEASED_CHART = inRepository("test/fixtures/released-chart/kgc-0.1.0.tar.gz");

export async function chartObjects(values = {}, { release = "kgc", chart = CHART } = {}) {
  const args = ["template", release, chart, "--namespace=kgc", "-f", tempFile("v.yaml", stringify(values))];
  const objects = objectsIn((await execa(await tool("helm"), args)).stdout);
  const one = (kind) => objects.find((object) => object.kind === kind);
  const pod = one("CronJob").spec.jobTemplate.spec.template;
  return { objects, one, pod, container: pod.spec.containers[0] };
}
