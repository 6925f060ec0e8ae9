import pMap from "p-map";
import type { AdminApi } from "../../cluster/api.ts";
import { type KubeObject, named } from "../../cluster/objects.ts";
import { type App, appsOf, type FarSize } from "./apps.ts";
import { manifestsOf } from "./chart.ts";
import { CONTROLLERS, DEPLOYMENT_STATUS, furnish, publish, rollOut } from "./controllers.ts";
import { installCrds } from "./crds.ts";
import * as tools from "./tools.ts";
import { writeAs } from "./write.ts";

const { ARGO_CD, FIELD_MANAGERS, FLUX } = tools;

/** Fills an empty cluster, in which no controllers run. */
export async function loadFar(api: AdminApi, size: FarSize): Promise<void> {
  await installCrds(api, size.crds);
  // Flux's own Kustomization applies the Namespaces and the owners of its apps.
  const fleet: KubeObject[] = [];
  const addToFleet = (object: KubeObject, statusManager?: string): Promise<KubeObject> => {
    fleet.push(object);
    return writeAs(api, FIELD_MANAGERS.Kustomization, tools.ofFlux(object, "kustomize", FLUX), statusManager);
  };
  const addNamespace = async (name: string, isInFleet: boolean): Promise<void> => {
    await (isInFleet ? addToFleet(named("v1", "Namespace", name)) : api.namespace(name));
    await furnish(api, name);
  };

  async function addApp(app: App): Promise<void> {
    const { name, owner } = app;
    const manager = FIELD_MANAGERS[owner];
    await addNamespace(name, app.tool === "Flux");
    const objects = await install(api, app);
    // A HelmRelease that is deleted while suspended leaves its records too.
    if (owner === "HelmRelease" || (owner === "release" && !app.isOwnerGone)) {
      for (const record of tools.releaseRecords(name, owner === "release" ? name : FLUX, objects))
        await writeAs(api, manager, record);
    }
    if (app.isOwnerGone) return;
    if (owner === "Kustomization") await addToFleet(tools.kustomization(name, objects));
    if (owner === "HelmRelease") await addToFleet(tools.helmRelease(name), manager);
    if (owner === "Application")
      await writeAs(api, "argocd-server", tools.application(name, objects), manager);
  }

  await addNamespace(FLUX, true);
  await addNamespace(ARGO_CD, false);
  await addToFleet(tools.gitRepository(), "source-controller");
  await api.create(named("argoproj.io/v1alpha1", "AppProject", "default", ARGO_CD));
  await pMap(appsOf(size), addApp, { concurrency: 16 });
  await addToFleet(tools.kustomization(FLUX, [...fleet, tools.kustomization(FLUX, [])]));
}

/** Returns the manifests. */
export async function install(api: AdminApi, app: App): Promise<KubeObject[]> {
  const manifests = manifestsOf(app);
  const pods: KubeObject[] = [];
  for (const manifest of manifests) {
    const status = manifest.kind === "Deployment" ? DEPLOYMENT_STATUS : undefined;
    const object = { ...tools.asApplied(app, manifest), status };
    const written = await writeAs(api, FIELD_MANAGERS[app.owner], object, CONTROLLERS);
    if (manifest.kind === "Deployment") pods.push(...(await rollOut(api, written)));
    if (manifest.kind === "Service") await publish(api, written, pods);
  }
  return manifests;
}
